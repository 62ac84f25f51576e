//! An arrow for each edge, as wide as its cost.

use petgraph::visit::EdgeRef;

use super::palette::*;
use super::{Arrow, SMALL_TEXT};
use crate::profile::Unit;
use crate::render::names::ShortName;
use crate::render::scene::{Colour, Stroke, Text};
use crate::render::text::counted;
use crate::render::units::{about, amount, change, count, pair, percent, signed};
use crate::view::diff::Verdict;
use crate::view::graph::{Call, CallGraph};

const WIDTHS: (f64, f64) = (1.0, 6.5);
const THINNEST_SPINE: f64 = 3.0;

pub(super) fn arrows(graph: &CallGraph, names: &[ShortName], shows_spine: bool) -> Vec<Arrow> {
    let unit = graph.study.metric().unit;
    let largest_change =
        graph.graph.edge_weights().map(|call| call.edge.weight().size()).fold(0.05 * graph.whole, f64::max);
    let full_width = if graph.diff.is_some() { largest_change } else { graph.whole }.max(f64::MIN_POSITIVE);
    let arrow = |edge: petgraph::graph::EdgeReference<Call>| {
        let (call, on_spine) = (edge.weight(), edge.weight().on_spine && shows_spine);
        let weight = (call.edge.weight().size() / full_width).min(1.0);
        let width = WIDTHS.0 + (WIDTHS.1 - WIDTHS.0) * weight.powf(0.7);
        let (ramp, ink) = match graph.call_verdict(call, edge.target()) {
            Verdict::Grew => (SLOWER_ARROW, SLOWER),
            Verdict::Shrank => (FASTER_ARROW, FASTER),
            Verdict::Same if graph.diff.is_some() => ([ARROW[0]; 2], FAINT_INK),
            Verdict::Same => (ARROW, SOFT_INK),
        };
        let (colour, width, ink) = if on_spine {
            (SPINE, width.max(THINNEST_SPINE), SPINE)
        } else {
            (Colour::along(&ramp, weight.sqrt()), width, ink)
        };

        let ends = [edge.source(), edge.target()];
        let [caller, callee] = ends.map(|end| names[end.index()].inline());
        let [of_caller, of_callee] =
            ends.map(|end| percent(call.edge.now.weight, graph.graph[end].cost.now.inclusive));
        let mut tooltip = format!(
            "{caller} → {callee}\n{}: {of_caller} of the caller, {of_callee} of the callee",
            change(call.edge.weight(), unit)
        );
        if call.edge.now.via > 0 {
            tooltip += &format!("\nby way of {} not shown", counted(call.edge.now.via.into(), "call"));
        }
        Arrow {
            from: edge.source().index(),
            to: edge.target().index(),
            stroke: Stroke { colour, width, dashed: call.edge.now.via > 0 },
            label: Some(Text::plain(label(call, unit), SMALL_TEXT, ink)),
            tooltip,
            weight,
            on_spine,
        }
    };
    graph.graph.edge_references().map(arrow).collect()
}

// 12 ms · 480×
fn label(call: &Call, unit: Unit) -> String {
    let (weight, via) = (call.edge.weight(), call.edge.now.via);
    let estimated = about(call.edge.iter().any(|edge| edge.estimated));
    let cost = match weight.before {
        None => amount(weight.now, unit),
        Some(_) if weight.size() == 0.0 => signed(0.0, unit),
        Some(_) => pair(weight, unit),
    };
    let calls = call.edge.map(|edge| edge.calls.unwrap_or(0.0).round());
    match () {
        () if via > 0 => format!("{estimated}{cost} · via {via}"),
        () if calls.larger() <= 1.0 => format!("{estimated}{cost}"),
        () if calls.before.is_none_or(|before| before == calls.now) => {
            format!("{estimated}{cost} · {}×", count(calls.now))
        }
        () => format!("{estimated}{cost} · {}×", pair(calls, Unit::Count)),
    }
}
