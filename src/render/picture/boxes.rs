//! A box for each function. Size and fill follow self cost, so that the hot spot stands out and `main` does not.

use petgraph::graph::NodeIndex;

use super::palette::*;
use super::{Arrow, NodeBox, SMALL_TEXT};
use crate::profile::Unit;
use crate::render::names::ShortName;
use crate::render::scene::{Colour, Stroke, Text};
use crate::render::text::{counted, printable};
use crate::render::units::{about, amount, change, pair, percent, with_share};
use crate::view::diff::Verdict;
use crate::view::graph::CallGraph;
use crate::view::{Figure, Status};

/// A function with this share of the total is as hot as they get. Below it, a flat profile looks flat.
const FULL_HEAT_SHARE: f64 = 0.08;

pub(super) fn boxes(graph: &CallGraph, names: &[ShortName], arrows: &[Arrow]) -> Vec<NodeBox> {
    let size = |node: NodeIndex| {
        let own = graph.graph[node].figures.own;
        if own.is_within_noise() { 0.0 } else { own.size() }
    };
    let least = if graph.diff().is_some() { 0.0 } else { FULL_HEAT_SHARE * graph.whole };
    let hottest = graph.graph.node_indices().map(size).fold(least, f64::max).max(f64::MIN_POSITIVE);
    let mut on_spine = vec![false; names.len()];
    arrows
        .iter()
        .filter(|arrow| arrow.on_spine)
        .for_each(|arrow| (on_spine[arrow.from], on_spine[arrow.to]) = (true, true));
    let look = |node: NodeIndex| Look {
        graph,
        node,
        unit: graph.study.metric().unit,
        heat: (size(node) / hottest).powf(0.7),
    };
    graph
        .graph
        .node_indices()
        .map(|node| look(node).node_box(&names[node.index()], on_spine[node.index()]))
        .collect()
}

struct Look<'a> {
    graph: &'a CallGraph<'a>,
    node: NodeIndex,
    unit: Unit,
    /// From 0 to 1.
    heat: f64,
}

impl Look<'_> {
    fn node_box(&self, name: &ShortName, on_spine: bool) -> NodeBox {
        let node = &self.graph.graph[self.node];
        let scope = (!name.scope.is_empty())
            .then(|| Text::plain(&name.scope, SMALL_TEXT + self.heat.round(), SOFT_INK));
        let mut lines: Vec<Text> = scope
            .into_iter()
            .chain([Text::bold(&name.name, (13.0 + 11.0 * self.heat).round(), INK)])
            .collect();
        let (fill, mut outline) = match self.graph.diff() {
            None => {
                lines.extend(self.cost_lines());
                (
                    Colour::along(&HEAT, self.heat),
                    Stroke::solid(Colour::along(&HEAT_OUTLINE, self.heat), 1.0 + self.heat),
                )
            }
            Some(_) => {
                lines.extend(self.change_lines());
                self.change_colours()
            }
        };
        if on_spine && self.graph.diff().is_none() {
            outline = Stroke::solid(SPINE, 2.0);
        }
        let is_focus = self.graph.study.focus.contains(&node.function);
        if is_focus {
            outline = Stroke::solid(FOCUS, 3.5);
        }
        let starts_change = self
            .graph
            .diff()
            .iter()
            .flat_map(|diff| &diff.regressions)
            .any(|finding| finding.starts_in == Some(node.function));
        let badges = [
            (is_focus, "FOCUS", FOCUS),
            (node.figures.status == Status::New, "NEW", SLOWER),
            (node.figures.status == Status::Gone, "GONE", FASTER),
            (starts_change, "STARTS HERE", SLOWER),
            (node.figures.recursive, "recursive", Colour(0x7d8793)),
        ];
        let badges = badges
            .into_iter()
            .filter(|badge| badge.0)
            .map(|(_, word, colour)| Text::bold(word, SMALL_TEXT, colour))
            .collect();
        NodeBox { badges, lines, is_listing: false, fill, outline, tooltip: self.tooltip() }
    }

    fn figure_size(&self) -> f64 {
        (SMALL_TEXT + 4.0 * self.heat).round()
    }

    fn with_share(&self, figure: Figure) -> String {
        [about(figure.estimated), &with_share(figure.now, self.unit, self.graph.whole)].concat()
    }

    /// Under a focus, what the function costs without it, where that is more.
    fn whole_cost(&self) -> Option<String> {
        let node = &self.graph.graph[self.node];
        let whole = amount(self.graph.study.unfocused_cost(node.function)?.now, self.unit);
        (whole != amount(node.figures.inclusive.now, self.unit)).then_some(whole)
    }

    fn cost_lines(&self) -> Vec<Text> {
        let cost = self.graph.graph[self.node].figures;
        let whole = self.whole_cost().map(|whole| format!(" (of {whole})")).unwrap_or_default();
        let mut lines = vec![Text::plain(
            format!("total {}{whole}", self.with_share(cost.inclusive)),
            self.figure_size(),
            SOFT_INK,
        )];
        let own = format!("self {}", self.with_share(cost.own));
        let own = (cost.own.size() >= 0.0005 * self.graph.whole && cost.own.now != 0.0).then_some(own);
        let calls = cost
            .calls
            .now
            .map(|calls| counted(if cost.inclusive.estimated { calls.ceil() } else { calls }, "call"));
        let is_hot = self.heat > 0.25;
        lines.extend(own.map(|own| Text {
            bold: is_hot,
            ..Text::plain(own, self.figure_size(), if is_hot { INK } else { SOFT_INK })
        }));
        lines.extend(calls.map(|calls| Text::plain(calls, SMALL_TEXT, SOFT_INK)));
        lines
    }

    fn change_lines(&self) -> Vec<Text> {
        let node = &self.graph.graph[self.node];
        let line = |word: &str, figure: Figure| {
            let content = format!("{word} {}{}", about(figure.estimated), change(figure.values(), self.unit));
            let colour = match figure.verdict.unwrap_or_default() {
                _ if self.heat > 0.15 => INK,
                Verdict::Grew => SLOWER,
                Verdict::Shrank => FASTER,
                Verdict::Same => FAINT_INK,
            };
            Text::plain(content, self.figure_size(), colour)
        };
        let mut lines = vec![line("total", node.figures.inclusive)];
        if node.figures.own.size() >= 0.001 * self.graph.whole && node.figures.own.size() > 0.0 {
            lines.push(Text {
                bold: !node.figures.own.is_within_noise() && self.heat > 0.15,
                ..line("self", node.figures.own)
            });
        }
        let calls = node.figures.calls.map(|calls| calls.unwrap_or(0.0));
        if calls.larger() > 0.0 {
            let words = if calls.size() < 1e-9 {
                counted(calls.now, "call")
            } else {
                format!("{} calls", pair(calls, Unit::Count))
            };
            lines.push(Text::plain(words, SMALL_TEXT, SOFT_INK));
        }
        lines
    }

    /// The fill tells of the function itself, and the outline of everything under it.
    fn change_colours(&self) -> (Colour, Stroke) {
        let figures = self.graph.graph[self.node].figures;
        let own = if self.heat < 0.03 { Verdict::Same } else { figures.own.verdict.unwrap_or_default() };
        match (own, figures.inclusive.verdict.unwrap_or_default()) {
            (Verdict::Grew, _) => {
                (Colour::along(&SLOWER_FILL, self.heat), Stroke::solid(SLOWER, 1.0 + 2.0 * self.heat))
            }
            (Verdict::Shrank, _) => {
                (Colour::along(&FASTER_FILL, 0.8 * self.heat), Stroke::solid(FASTER, 1.0 + self.heat))
            }
            (Verdict::Same, Verdict::Grew) => (Colour::WHITE, Stroke::solid(SLOWER_ARROW[0], 1.2)),
            (Verdict::Same, Verdict::Shrank) => (Colour::WHITE, Stroke::solid(FASTER_ARROW[0], 1.2)),
            (Verdict::Same, Verdict::Same) => (UNCHANGED_FILL, Stroke::solid(HEAT_OUTLINE[0], 1.0)),
        }
    }

    fn tooltip(&self) -> String {
        let (function, cost) = (self.graph.function(self.node), self.graph.graph[self.node].figures);
        let figure = |word: &str, figure: Figure| {
            format!(
                "{word} {}{} {}",
                about(figure.estimated),
                change(figure.values(), self.unit),
                percent(figure.now, self.graph.whole)
            )
        };
        let names = [
            Some(function.name.clone()),
            function.place(),
            function.module.clone().filter(|_| function.file.is_some()),
        ];
        let names = names.into_iter().flatten().map(|name| printable(&name).into_owned());
        let calls = cost
            .calls
            .now
            .zip(cost.per_call.now)
            .map(|(calls, each)| format!("{}, {} each", counted(calls, "call"), amount(each, self.unit)));
        names
            .chain([figure("total", cost.inclusive), figure("self", cost.own)])
            .chain(calls)
            .collect::<Vec<_>>()
            .join("\n")
    }
}
