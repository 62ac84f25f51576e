//! Annotated source and instructions, as text, JSON and a graph of basic blocks.

#[cfg(feature = "disassembly")]
mod arrows;
#[cfg(feature = "disassembly")]
mod blocks;
mod json;
#[cfg(feature = "disassembly")]
mod listing;
mod sheet;
mod source;
#[cfg(feature = "disassembly")]
mod step;

use anstyle::Style;
use unicode_width::UnicodeWidthChar;

use super::terminal::{COOL, FAINT, PLAIN, STRONG, Terminal, WARM, heat};
use super::text::{counted, printable};
use super::units::{about, change, pair, with_share};
use super::{report, summary};
use crate::profile::Unit;
use crate::view::Compared;
use crate::view::annotate::{Callee, Spot, Subject};

/// Calls stand apart from the code around them.
const CALL: Style = anstyle::AnsiColor::Cyan.on_default();
const TAB_WIDTH: usize = 4;
/// A change below this share of the function is not coloured.
const SMALLEST_CHANGE: f64 = 0.01;

/// Longer names lose their arguments, so that what follows them stays in sight.
const LONGEST_NAME: usize = 48;

/// How to show an annotation.
#[derive(Default)]
#[cfg_attr(not(feature = "disassembly"), expect(dead_code))]
pub(crate) struct AnnotationStyle {
    /// What costs less than this share of the function is cold, and folds.
    pub threshold: Option<f64>,
    /// The cold lines kept on each side of a warm one.
    pub context: u32,
    pub full_names: bool,
    /// Give every instruction its address, and not only jump targets their offset.
    pub full_addresses: bool,
    pub no_arrows: bool,
}

impl AnnotationStyle {
    /// `std::sort<…>(…)`.
    fn name(&self, name: &str) -> String {
        if self.full_names || name.len() <= LONGEST_NAME {
            return printable(name).into();
        }
        let (mut short, mut depth) = (String::new(), 0);
        for c in name.chars() {
            // Brackets that follow no word are part of the name, as in `<T as Trait>::f` and `pkg.(*T).f`.
            let opens = "<(".contains(c)
                && (depth > 0 || short.ends_with(|last: char| last.is_alphanumeric() || last == '>'));
            depth -= usize::from(depth > 0 && ">)".contains(c));
            short.extend((depth == 0).then_some(c));
            short.extend((opens && depth == 0).then_some('…'));
            depth += usize::from(opens);
        }
        printable(&if depth == 0 { short.replace("operator(…)", "operator()") } else { name.into() }).into()
    }
}

impl Subject<'_> {
    fn unit(&self) -> Unit {
        self.study.metric().unit
    }

    // self 41 ms 70%, total 43 ms 74%
    fn cost_summary(&self, whole: &Spot, total: f64) -> String {
        let figure = |word: &str, value: Compared<f64>| {
            let cost = match value.before {
                Some(_) => change(value, self.unit()),
                None => with_share(value.now, self.unit(), total),
            };
            format!("{word} {}{cost}", about(whole.estimated))
        };
        format!("{}, {}", figure("self", whole.own), figure("total", whole.inclusive))
    }

    /// The profile, the function and what it cost.
    fn heading(&self, whole: &Spot, total: f64, terminal: Terminal) -> String {
        let name = terminal.paint(&printable(&self.function.name), STRONG);
        format!("{}\n{name}: {}\n", report::heading(self.study, terminal), self.cost_summary(whole, total))
    }

    fn callee_name(&self, callee: &Callee) -> &str {
        &self.study.function(callee.function).name
    }
}

/// `705 calls`, where they were counted.
fn calls(callees: &[Callee]) -> Option<String> {
    let counts = callees.iter().map(|callee| callee.edge.map(|edge| edge.calls.unwrap_or(0.0).round()));
    let calls: Compared<f64> = counts.sum();
    (calls.larger() > 0.0).then(|| match calls.before {
        Some(before) if before != calls.now => format!("{} calls", pair(calls, Unit::Count)),
        _ => counted(calls.now, "call"),
    })
}

/// By its share of `whole` or, in a comparison, by the direction of its change.
fn style_of(cost: Compared<f64>, whole: f64) -> Style {
    match cost.before {
        None => heat(cost.now / whole),
        Some(_) if cost.size() < SMALLEST_CHANGE * whole => PLAIN,
        Some(_) if cost.change() > 0.0 => WARM,
        Some(_) => COOL,
    }
}

/// Source text without tabs, and without anything that could steer a terminal.
fn quotable(line: &str) -> String {
    let (mut text, mut column) = (String::new(), 0);
    for c in line.trim_end().chars() {
        let width = if c == '\t' { TAB_WIDTH - column % TAB_WIDTH } else { c.width().unwrap_or(0) };
        text.extend(if c == '\t' { std::iter::repeat_n(' ', width) } else { std::iter::repeat_n(c, 1) });
        column += width;
    }
    printable(&text).into()
}

/// Faint lines to end with.
fn footnotes(notes: impl IntoIterator<Item = String>, has_estimates: bool, terminal: Terminal) -> String {
    let notes = notes.into_iter().chain(has_estimates.then(|| summary::ESTIMATE_NOTE.into()));
    let text: String = notes.map(|note| terminal.paint(&printable(&note), FAINT) + "\n").collect();
    if text.is_empty() { text } else { format!("\n{text}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_lose_only_their_arguments() {
        let name = |name| AnnotationStyle::default().name(name);
        assert_eq!(
            name("std::vector<int, std::allocator<int> >::push_back(int const&)@plt"),
            "std::vector<…>::push_back(…)@plt"
        );
        for kept in [
            "net::send(int)",
            "golang.org/x/tools/go/packages.(*loader).loadRecursive",
            "<alloc::string::String as core::fmt::Write>::write_str",
            "logging::detail::BufferedStreamWriter::operator<<(int)",
        ] {
            assert_eq!(name(kept), kept);
        }
    }

    #[test]
    fn tabs_reach_the_next_stop_and_escapes_are_written_out() {
        assert_eq!(quotable("\tab\tc \x1b[2J\r"), "    ab  c \\u{1b}[2J");
    }
}
