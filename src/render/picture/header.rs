//! What a picture says about itself: title, totals, filters, findings and legend.

use super::findings::findings;
use super::palette::*;
use super::{Arrow, Header, Line, PictureOptions, Swatch, Tone, Word};
use crate::profile::FunctionId;
use crate::render::names::ShortName;
use crate::render::scene::{Colour, Stroke};
use crate::render::text::{clip, counted, printable};
use crate::render::units::{count, percent};
use crate::render::{spots, summary, verdict};
use crate::transform::Study;
use crate::view::graph::{CallGraph, Node};

pub(super) fn header(
    graph: &CallGraph,
    options: &PictureOptions,
    names: &[ShortName],
    arrows: &[Arrow],
) -> Header {
    let study = graph.study;
    let name = |id: FunctionId| match graph.node_of(id) {
        Some(node) => clip(&names[node.index()].inline(), 70),
        None => study.short_name(id).inline(),
    };
    let mut lines = vec![Line::totals(study)];
    match graph.diff() {
        Some(diff) => lines.extend(findings(graph, diff, &name)),
        None => lines.extend(hot_spots(graph, &name)),
    }
    lines.extend(summary::filters(study).map(Line::note));
    lines.extend(graph.diff().map(|diff| Line::remark(verdict::noise_note(study, diff))));
    lines.push(Line::remark(left_out(graph)));
    if graph.diff().is_none() && graph.graph.node_weights().any(|node| node.charged != node.figures.own) {
        lines.push(Line::remark(
            "Size and colour follow self cost plus hidden library calls. The own hot spot counts all its library calls",
        ));
    }
    lines.extend(graph.has_estimates().then(|| Line::remark(summary::ESTIMATE_NOTE)));

    let title =
        options.title.as_deref().map_or_else(|| summary::title(study), |title| printable(title).into());
    Header { title, lines, legend: if names.is_empty() { Vec::new() } else { legend(graph, arrows) } }
}

impl Line {
    pub(crate) fn totals(study: &Study) -> Self {
        Self::of([
            Word::bold(summary::total(study), Tone::Plain),
            Word::plain(summary::extent(study), Tone::Soft),
        ])
    }
}

fn hot_spots(graph: &CallGraph, name: &dyn Fn(FunctionId) -> String) -> Vec<Line> {
    let line = |sentence: spots::Sentence| {
        let (heading, subject) =
            if sentence.is_idle { (Tone::Soft, Tone::Soft) } else { (Tone::Hot, Tone::Plain) };
        Line::of([
            Word::bold(sentence.heading, heading),
            Word::bold(name(sentence.function), subject),
            Word::plain(sentence.cost, Tone::Soft),
        ])
    };
    spots::sentences(graph.study, graph.hot_spots(), graph.whole).into_iter().map(line).collect()
}

fn left_out(graph: &CallGraph) -> String {
    let (shown, threshold) = (graph.graph.node_count(), graph.options.threshold());
    if shown == graph.functions {
        return format!("Showing all {}", counted(shown as f64, "function"));
    }
    let own = graph.charged_cost();
    let signed = graph.study.metric().signed;
    let coverage = (graph.diff().is_none() && !signed)
        .then(|| format!(", which account for {} of the cost", percent(own, graph.total.now)));
    let of = if graph.diff().is_some() { " change" } else { "" };
    format!(
        "Showing {} of {}{} · threshold {threshold}{of}",
        count(shown as f64),
        counted(graph.functions as f64, "function"),
        coverage.unwrap_or_default(),
    )
}

fn legend(graph: &CallGraph, arrows: &[Arrow]) -> Vec<(Swatch, String)> {
    let fills = |ramp: &[Colour], stops: &[f64]| {
        Swatch::Fills(stops.iter().map(|&stop| Colour::along(ramp, stop)).collect())
    };
    let mut legend = match graph.diff() {
        None => {
            let has = |test: fn(&Node) -> bool| graph.graph.node_weights().any(test);
            let heat = fills(&HEAT, &[0.0, 0.25, 0.5, 0.75, 1.0]);
            let mut legend = match graph.hot_spots().own.is_some() && has(|node| node.is_library) {
                true => vec![
                    (heat, "own code".into()),
                    (fills(&LIBRARY_HEAT, &[0.0, 0.5, 1.0]), "libraries".into()),
                ],
                false => vec![(heat, "self cost".into())],
            };
            legend.extend(
                has(|node| node.charged.now < 0.0)
                    .then(|| (fills(&FASTER_FILL, &[0.3, 0.8]), "freed".into())),
            );
            legend
        }
        Some(_) => {
            let [more, less] = verdict::directions(graph.study.metric().unit);
            vec![
                (fills(&SLOWER_FILL, &[0.3, 1.0]), more.into()),
                (fills(&FASTER_FILL, &[0.3, 0.8]), less.into()),
                (Swatch::Fills(vec![UNCHANGED_FILL]), "within noise".into()),
            ]
        }
    };
    if arrows.iter().any(|arrow| arrow.on_spine) {
        legend.push((Swatch::Line(Stroke::solid(SPINE, 4.0)), "critical path".into()));
    }
    if arrows.iter().any(|arrow| arrow.stroke.dashed) {
        legend.push((
            Swatch::Line(Stroke { colour: FAINT_INK, width: 1.5, dashed: true }),
            "through functions not shown".into(),
        ));
    }
    legend
}
