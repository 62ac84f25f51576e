//! What a picture says about itself: title, totals, filters, findings and legend.

use super::findings::findings;
use super::palette::*;
use super::{Arrow, Header, Line, PictureOptions, Swatch, Tone, Word};
use crate::profile::FunctionId;
use crate::render::names::ShortName;
use crate::render::scene::{Colour, Stroke};
use crate::render::text::{clip, counted, printable};
use crate::render::units::{count, percent, with_share};
use crate::render::{summary, verdict};
use crate::transform::Study;
use crate::view::diff::Basis;
use crate::view::graph::CallGraph;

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
        None => lines.extend(hot_spot(graph, &name)),
    }
    lines.extend(summary::filters(study).map(Line::note));
    lines.extend(graph.diff().map(|diff| Line::remark(verdict::noise_note(study, diff))));
    lines.push(Line::remark(left_out(graph)));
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

fn hot_spot(graph: &CallGraph, name: &dyn Fn(FunctionId) -> String) -> Option<Line> {
    let function = graph.path.hot_spots.any?;
    let own = graph.results.function(function).own;
    let cost = format!("self {}", with_share(own.now, graph.study.metric().unit, graph.whole));
    Some(Line::of([
        Word::bold("Hot spot", Tone::Hot),
        Word::bold(name(function), Tone::Plain),
        Word::plain(cost, Tone::Soft),
    ]))
}

fn left_out(graph: &CallGraph) -> String {
    let (shown, threshold) = (graph.graph.node_count(), graph.options.threshold());
    if shown == graph.functions {
        return format!("Showing all {}", counted(shown as f64, "function"));
    }
    let own = graph.shown_self_cost();
    let signed = graph.study.metric().signed;
    let coverage = (graph.diff().is_none() && !signed)
        .then(|| format!(", with {} of all self cost", percent(own, graph.total.now)));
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
        None => vec![(fills(&HEAT, &[0.0, 0.25, 0.5, 0.75, 1.0]), "self cost".into())],
        Some(diff) => {
            let [more, less] = verdict::directions(graph.study.metric().unit);
            let same = if diff.basis == Basis::Unknown { "unchanged" } else { "within noise" };
            vec![
                (fills(&SLOWER_FILL, &[0.3, 1.0]), more.into()),
                (fills(&FASTER_FILL, &[0.3, 0.8]), less.into()),
                (Swatch::Fills(vec![UNCHANGED_FILL]), same.into()),
            ]
        }
    };
    if arrows.iter().any(|arrow| arrow.on_spine) {
        legend.push((Swatch::Line(Stroke::solid(SPINE, 4.0)), "critical path".into()));
    }
    if arrows.iter().any(|arrow| arrow.stroke.dashed) {
        legend.push((
            Swatch::Line(Stroke { colour: FAINT_INK, width: 1.5, dashed: true }),
            "via calls not shown".into(),
        ));
    }
    legend
}
