//! A box for each function. Size and fill follow its charged cost, so that the hot spots stand out and `main` does not.

use petgraph::graph::NodeIndex;

use super::palette::*;
use super::{Arrow, NodeBox, SMALL_TEXT};
use crate::profile::{FunctionId, Unit};
use crate::render::names::ShortName;
use crate::render::scene::{Colour, Stroke, Text};
use crate::render::text::{counted, printable};
use crate::render::units::{about, amount, change, pair, percent, with_share};
use crate::view::diff::{Suspect, Verdict};
use crate::view::graph::{CallGraph, Node};
use crate::view::{Figure, Status};

/// A function with this share of the total is as hot as they get. Below it, a flat profile looks flat.
const FULL_HEAT_SHARE: f64 = 0.08;
/// From this heat up, a box's figures are set in bold.
const STRONG_HEAT: f64 = 0.25;
/// A cost below this share of the total gets no line.
const LEAST_WORDED: f64 = 0.0005;
const LEAST_WORDED_IN_LIBRARIES: f64 = 0.01;
/// A part that is this share of a total says nothing that the total does not.
const NEARLY_ALL: f64 = 0.98;
/// The size of a name at no heat, and at full heat.
const NAME_SIZES: (f64, f64) = (13.0, 24.0);
/// A library's text grows only this much as fast, so that it never outshines own code.
const BACKDROP_GROWTH: f64 = 0.45;

pub(super) fn boxes(graph: &CallGraph, names: &[ShortName], arrows: &[Arrow]) -> Vec<NodeBox> {
    let size = |node: NodeIndex| {
        let (charged, is_idle) = (heated_cost(graph, node), graph.graph[node].is_idle);
        if charged.is_within_noise() || is_idle { 0.0 } else { charged.size() }
    };
    let least = if graph.diff().is_some() { 0.0 } else { FULL_HEAT_SHARE * graph.whole };
    let hottest = graph.graph.node_indices().map(size).fold(least, f64::max).max(f64::MIN_POSITIVE);
    let mut on_spine = vec![false; names.len()];
    for arrow in arrows.iter().filter(|arrow| arrow.on_spine) {
        (on_spine[arrow.from], on_spine[arrow.to]) = (true, true);
    }
    let look = |node: NodeIndex| Look {
        graph,
        node,
        unit: graph.study.metric().unit,
        heat: (size(node) / hottest).min(1.0).powf(0.7),
    };
    graph
        .graph
        .node_indices()
        .map(|node| look(node).node_box(&names[node.index()], on_spine[node.index()]))
        .collect()
}

/// The cost that sizes and colours a box. The own hot spot and a suspect keep all of their libraries',
/// or the box to look at would be pale.
fn heated_cost(graph: &CallGraph, node: NodeIndex) -> Figure {
    let Node { function, charged, .. } = graph.graph[node];
    if let Some(suspect) = suspect(graph, function) {
        return Figure { now: suspect.change(), before: Some(0.0), verdict: Some(Verdict::Grew), ..charged };
    }
    let own_hot_spot = graph.hot_spots().own.filter(|own| own.function == function && graph.diff().is_none());
    own_hot_spot.map_or(charged, |own| own.cost)
}

/// In a comparison, the real growth that starts in `function`.
fn suspect<'a>(graph: &'a CallGraph, function: FunctionId) -> Option<&'a Suspect> {
    graph.diff()?.suspects.iter().find(|suspect| suspect.function == function)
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
        let (node, is_comparison) = (&self.graph.graph[self.node], self.graph.diff().is_some());
        let scope = (!name.scope.is_empty())
            .then(|| Text::plain(&name.scope, SMALL_TEXT + self.heat.round(), SOFT_INK));
        let mut lines: Vec<Text> = scope.into_iter().chain([self.name(name)]).collect();
        lines.extend(if is_comparison { self.change_lines() } else { self.cost_lines() });
        let (fill, mut outline) = if is_comparison { self.change_colours() } else { self.cost_colours() };
        if self.graph.study.focus.contains(&node.function) {
            outline = Stroke::solid(FOCUS, 3.5);
        } else if self.is_answer() {
            outline = Stroke::solid(if is_comparison { SLOWER } else { HEAT_OUTLINE[2] }, 3.5);
        } else if on_spine && !is_comparison {
            outline = Stroke::solid(SPINE, if self.is_backdrop() { 1.2 } else { 2.0 });
        }
        NodeBox { badges: self.badges(), lines, is_listing: false, fill, outline, tooltip: self.tooltip() }
    }

    /// Whether it is the function that the program's author should open.
    fn is_answer(&self) -> bool {
        let function = self.graph.graph[self.node].function;
        match self.graph.diff() {
            Some(diff) => diff.culprit().is_some_and(|culprit| culprit.function == function),
            None => self.graph.hot_spots().is_own_hot_spot(function),
        }
    }

    /// Whether it is library code in a picture that has the program's own.
    fn is_backdrop(&self) -> bool {
        self.graph.graph[self.node].is_library && self.graph.hot_spots().own.is_some()
    }

    /// Own code is bold, and libraries are not.
    fn name(&self, name: &ShortName) -> Text {
        let size = NAME_SIZES.0 + (NAME_SIZES.1 - NAME_SIZES.0) * self.heat;
        match self.is_backdrop() {
            true => {
                Text::plain(&name.name, (NAME_SIZES.0 + BACKDROP_GROWTH * (size - NAME_SIZES.0)).round(), INK)
            }
            false => Text::bold(&name.name, if self.is_answer() { NAME_SIZES.1 } else { size.round() }, INK),
        }
    }

    fn badges(&self) -> Vec<Text> {
        let (node, spots) = (&self.graph.graph[self.node], self.graph.hot_spots());
        let is_hot_spot = self.graph.diff().is_none() && spots.is_hot_spot(node.function);
        let is_suspect = suspect(self.graph, node.function).is_some();
        let badges = [
            (self.graph.study.focus.contains(&node.function), "FOCUS", FOCUS),
            (self.is_answer() && !is_hot_spot && !is_suspect, "OWN HOT SPOT", HEAT_OUTLINE[2]),
            (is_hot_spot && !self.is_backdrop(), "HOT SPOT", HEAT_OUTLINE[2]),
            (is_hot_spot && self.is_backdrop(), "hot spot", LIBRARY_OUTLINE[1]),
            (node.figures.status == Status::New, "NEW", SLOWER),
            (node.figures.status == Status::Gone, "GONE", FASTER),
            (is_suspect && self.is_answer(), "CULPRIT", SLOWER),
            (is_suspect && !self.is_answer(), "STARTS HERE", SLOWER),
            (node.is_idle, "idle", QUIET_BADGE),
            (node.figures.recursive && !self.is_backdrop(), "recursive", QUIET_BADGE),
        ];
        badges
            .into_iter()
            .filter(|badge| badge.0)
            .map(|(_, word, colour)| Text::bold(word, SMALL_TEXT, colour))
            .collect()
    }

    /// Freeing memory is not coloured like taking it.
    fn cost_colours(&self) -> (Colour, Stroke) {
        if self.graph.graph[self.node].charged.now < 0.0 {
            return (
                Colour::along(&FASTER_FILL, 0.8 * self.heat),
                Stroke::solid(FASTER_ARROW[0], 1.0 + self.heat),
            );
        }
        if self.is_backdrop() {
            return (
                Colour::along(&LIBRARY_HEAT, self.heat),
                Stroke::solid(Colour::along(&LIBRARY_OUTLINE, self.heat), 1.0),
            );
        }
        (
            Colour::along(&HEAT, self.heat),
            Stroke::solid(Colour::along(&HEAT_OUTLINE, self.heat), 1.0 + self.heat),
        )
    }

    fn figure_size(&self) -> f64 {
        (SMALL_TEXT + 4.0 * self.heat * if self.is_backdrop() { BACKDROP_GROWTH } else { 1.0 }).round()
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
        let (figures, heated) = (self.graph.graph[self.node].figures, heated_cost(self.graph, self.node));
        let is_hot = self.heat > STRONG_HEAT && !self.is_backdrop();
        let line = |word: &str, figure: Figure, more: &str, is_reason: bool| {
            let (words, bold) = (format!("{word} {}{more}", self.with_share(figure)), is_hot && is_reason);
            Text { bold, ..Text::plain(words, self.figure_size(), if bold { INK } else { SOFT_INK }) }
        };
        // The line that says why the box is hot is set in bold.
        let is_mostly_libraries = heated.size() > 2.0 * figures.own.size();
        let is_all_libraries = is_mostly_libraries && heated.size() >= NEARLY_ALL * figures.inclusive.size();
        let whole = self.whole_cost().map(|whole| format!(" (of {whole})")).unwrap_or_default();
        let mut lines = vec![line("total", figures.inclusive, &whole, is_all_libraries)];
        let least = if self.is_backdrop() { LEAST_WORDED_IN_LIBRARIES } else { LEAST_WORDED };
        if figures.own.now != 0.0 && figures.own.size() >= least * self.graph.whole {
            lines.push(line("self", figures.own, "", !is_mostly_libraries));
        }
        if is_hot && is_mostly_libraries && !is_all_libraries {
            lines.push(line("with libraries", heated, "", true));
        }
        let calls =
            figures.calls.now.map(|calls| if figures.inclusive.estimated { calls.ceil() } else { calls });
        lines.extend(calls.map(|calls| Text::plain(counted(calls, "call"), SMALL_TEXT, SOFT_INK)));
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
        let own = if self.heat < 0.03 {
            Verdict::Same
        } else {
            heated_cost(self.graph, self.node).verdict.unwrap_or_default()
        };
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
