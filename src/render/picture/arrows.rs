//! An arrow for each edge, as wide as its cost.

use petgraph::visit::EdgeRef;

use super::palette::*;
use super::{Arrow, SMALL_TEXT};
use crate::profile::Unit;
use crate::render::scene::{Colour, Stroke, Text};
use crate::render::text::{counted, printable};
use crate::render::units::{about, amount, change, count, pair, percent, signed};
use crate::view::diff::Verdict;
use crate::view::graph::{CallGraph, Edge};

const WIDTHS: (f64, f64) = (1.0, 6.5);
const THINNEST_SPINE: f64 = 3.0;

pub(super) fn arrows(graph: &CallGraph, shows_spine: bool) -> Vec<Arrow> {
    let unit = graph.study.metric().unit;
    let largest_change =
        graph.graph.edge_weights().map(|call| call.figures.weight.size()).fold(0.05 * graph.whole, f64::max);
    let full_width = if graph.diff().is_some() { largest_change } else { graph.whole }.max(f64::MIN_POSITIVE);
    let arrow = |edge: petgraph::graph::EdgeReference<Edge>| {
        let (call, on_spine) = (edge.weight(), edge.weight().on_spine && shows_spine);
        let weight = (call.figures.weight.size() / full_width).min(1.0);
        let width = WIDTHS.0 + (WIDTHS.1 - WIDTHS.0) * weight.powf(0.7);
        let (ramp, ink) = match call.figures.weight.verdict {
            Some(Verdict::Grew) => (SLOWER_ARROW, SLOWER),
            Some(Verdict::Shrank) => (FASTER_ARROW, FASTER),
            Some(Verdict::Same) => ([ARROW[0]; 2], FAINT_INK),
            None => (ARROW, SOFT_INK),
        };
        let (colour, width, ink) = if on_spine {
            (SPINE, width.max(THINNEST_SPINE), SPINE)
        } else {
            (Colour::along(&ramp, weight.sqrt()), width, ink)
        };

        let ends = [edge.source(), edge.target()];
        let [caller, callee] = ends.map(|end| printable(&graph.function(end).name));
        let [of_caller, of_callee] =
            ends.map(|end| percent(call.figures.weight.now, graph.graph[end].figures.inclusive.now));
        let mut tooltip = format!(
            "{caller} → {callee}\n{}: {of_caller} of the caller, {of_callee} of the callee",
            change(call.figures.weight.values(), unit)
        );
        if call.figures.via > 0 {
            let partly = if call.is_bridge { "" } else { "partly " };
            tooltip += &format!("\n{partly}by way of {} not shown", counted(call.figures.via.into(), "call"));
        }
        Arrow {
            from: edge.source().index(),
            to: edge.target().index(),
            stroke: Stroke { colour, width, dashed: call.is_bridge },
            label: Some(Text::plain(label(call, unit), SMALL_TEXT, ink)),
            tooltip,
            weight,
            on_spine,
        }
    };
    graph.graph.edge_references().map(arrow).collect()
}

// 12 ms · 480× · via 3
fn label(call: &Edge, unit: Unit) -> String {
    let (weight, via) = (call.figures.weight.values(), call.figures.via);
    let estimated = about(call.figures.weight.estimated);
    let cost = match weight.before {
        None => amount(weight.now, unit),
        Some(_) if weight.size() == 0.0 => signed(0.0, unit),
        Some(_) => pair(weight, unit),
    };
    let calls = call.figures.calls.map(|calls| calls.unwrap_or(0.0).round());
    let calls = match calls.before {
        _ if calls.larger() <= 1.0 => None,
        Some(before) if before != calls.now => Some(format!("{}×", pair(calls, Unit::Count))),
        _ => Some(format!("{}×", count(calls.now))),
    };
    let parts = [Some(format!("{estimated}{cost}")), calls, call.is_bridge.then(|| format!("via {via}"))];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
