//! What a picture says about itself: title, totals, filters, findings and legend.

use super::palette::*;
use super::{Arrow, Header, PictureOptions, Swatch};
use crate::profile::FunctionId;
use crate::render::names::ShortName;
use crate::render::scene::{Colour, Stroke, Text};
use crate::render::text::{clip, counted, printable};
use crate::render::units::{count, percent, signed, with_share};
use crate::render::{summary, verdict};
use crate::view::diff::{Basis, Diff, Verdict};
use crate::view::graph::CallGraph;

const TEXT: f64 = 13.0;
const FINDINGS_LISTED: usize = 3;

pub(super) fn header(
    graph: &CallGraph,
    options: &PictureOptions,
    names: &[ShortName],
    arrows: &[Arrow],
) -> Header {
    let study = graph.study;
    let name = |id: FunctionId| match graph.node_of(id) {
        Some(node) => clip(&names[node.index()].inline(), 70),
        None => ShortName::of(study.function(id)).inline(),
    };
    let soft = |words: String| vec![Text::plain(words, TEXT - 1.0, FAINT_INK)];
    let mut rows = vec![vec![
        Text::bold(summary::total(study), TEXT, INK),
        Text::plain(summary::extent(study), TEXT, SOFT_INK),
    ]];
    match &graph.diff {
        Some(diff) => rows.extend(findings(graph, diff, &name)),
        None => rows.extend(hot_spot(graph, &name)),
    }
    rows.extend(summary::filters(study).map(soft));
    rows.extend(graph.diff.iter().map(|diff| soft(verdict::noise_note(study, diff).into())));
    rows.push(soft(left_out(graph)));
    let has_estimates = graph.graph.node_weights().any(|node| node.cost.is_estimated())
        || graph.graph.edge_weights().any(|call| call.edge.iter().any(|edge| edge.estimated));
    rows.extend(has_estimates.then(|| soft(summary::ESTIMATE_NOTE.into())));

    let title =
        options.title.as_deref().map_or_else(|| summary::title(study), |title| printable(title).into());
    Header { title, rows, legend: if names.is_empty() { Vec::new() } else { legend(graph, arrows) } }
}

fn hot_spot(graph: &CallGraph, name: &dyn Fn(FunctionId) -> String) -> Option<Vec<Text>> {
    let node = graph
        .graph
        .node_weights()
        .max_by(|a, b| a.cost.now.own.abs().total_cmp(&b.cost.now.own.abs()))
        .filter(|node| node.cost.now.own != 0.0)?;
    let cost = format!("self {}", with_share(node.cost.now.own, graph.study.metric().unit, graph.whole));
    Some(vec![
        Text::bold("Hot spot", TEXT, HEAT_OUTLINE[2]),
        Text::bold(name(node.function), TEXT, INK),
        Text::plain(cost, TEXT, SOFT_INK),
    ])
}

fn findings(graph: &CallGraph, diff: &Diff, name: &dyn Fn(FunctionId) -> String) -> Vec<Vec<Text>> {
    let unit = graph.study.metric().unit;
    let mut rows = Vec::new();
    if diff.regressions.is_empty() {
        rows.push(vec![Text::bold(
            verdict::headline(graph.study, diff),
            TEXT,
            if diff.total_verdict == Verdict::Grew { SLOWER } else { INK },
        )]);
    }
    for (findings, mark, colour) in [(&diff.regressions, "▲", SLOWER), (&diff.improvements, "▼", FASTER)]
    {
        rows.extend(findings.iter().take(FINDINGS_LISTED).map(|finding| {
            let change = Text::bold(format!("{mark} {}", signed(finding.own.change(), unit)), TEXT, colour);
            vec![
                change,
                Text::bold(name(finding.function), TEXT, INK),
                Text::plain(verdict::cause(finding, unit, name), TEXT, SOFT_INK),
            ]
        }));
    }
    rows
}

fn left_out(graph: &CallGraph) -> String {
    let (shown, threshold) = (graph.graph.node_count(), graph.options.threshold());
    if shown == graph.functions {
        return format!("Showing all {}", counted(shown as f64, "function"));
    }
    let own = graph.graph.node_weights().fold(0.0, |sum, node| sum + node.cost.now.own);
    let signed = graph.study.metric().signed;
    let coverage = (graph.diff.is_none() && !signed)
        .then(|| format!(", with {} of all self cost", percent(own, graph.total.now)));
    let of = if graph.diff.is_some() { " change" } else { "" };
    format!(
        "Showing {} of {}{} · threshold {threshold}%{of}",
        count(shown as f64),
        counted(graph.functions as f64, "function"),
        coverage.unwrap_or_default(),
    )
}

fn legend(graph: &CallGraph, arrows: &[Arrow]) -> Vec<(Swatch, String)> {
    let fills = |ramp: &[Colour], stops: &[f64]| {
        Swatch::Fills(stops.iter().map(|&stop| Colour::along(ramp, stop)).collect())
    };
    let mut legend = match &graph.diff {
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
