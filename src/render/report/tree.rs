//! Call chains, as `perf report --stdio` prints them.

use std::fmt::Write;

use serde_json::json;

use super::row::{Measure, Row};
use crate::profile::MAX_FRAMES;
use crate::render::RenderError;
use crate::render::names::Names;
use crate::render::summary::ESTIMATE_NOTE;
use crate::render::terminal::{FAINT, PLAIN, STRONG, Terminal, heat, painted_width};
use crate::render::text::printable;
use crate::render::units::{about, change};
use crate::transform::Study;
use crate::view::Compared;
use crate::view::stacks::Stacks;
use crate::view::tree::Branch;

const INDENT: usize = 11;
/// For a tree that would leave names no room on a terminal.
const NARROW_INDENT: usize = 3;
/// Deeper branches are indented no further, so that the text grows only with the tree.
const DEEPEST_INDENT: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum TreeMode {
    /// Branches, with shares of the total.
    Graph,
    /// Branches, with shares of their parent.
    Fractal,
    /// Each whole chain, a frame a line.
    Flat,
    /// Each whole chain on one line.
    Folded,
}

/// A call tree, ready to be written.
pub(crate) struct Chains<'a> {
    pub study: &'a Study,
    pub stacks: Stacks,
    pub mode: TreeMode,
}

impl Chains<'_> {
    /// `41.46%`, or in a comparison the change as a share.
    fn share(&self, cost: Compared<f64>, whole: f64) -> String {
        let (mark, share) = (
            about(self.stacks.tree.estimated),
            if whole == 0.0 { 0.0 } else { 100.0 * cost.change() / whole },
        );
        if cost.before.is_some() { format!("{mark}{share:+.2}%") } else { format!("{mark}{share:.2}%") }
    }

    /// In a comparison, before and after.
    fn figures(&self, cost: Compared<f64>) -> String {
        if cost.before.is_some() {
            format!("  {}", change(cost, self.study.metric().unit))
        } else {
            String::new()
        }
    }

    pub fn to_text(&self, terminal: Terminal) -> Result<String, RenderError> {
        let mut text = super::heading(self.study, terminal);
        let functions = self.stacks.tree.branches.iter().filter_map(|branch| branch.function);
        let names = Names::new(self.study, functions, terminal.full_names);
        match self.mode {
            TreeMode::Graph | TreeMode::Fractal => {
                let wide = self.branches(&names, terminal, INDENT);
                let overflows = |width| wide.lines().any(|line| painted_width(line) > width);
                text += &if terminal.width.is_some_and(overflows) {
                    self.branches(&names, terminal, NARROW_INDENT)
                } else {
                    wide
                };
            }
            _ if self.stacks.frame_count() > MAX_FRAMES => return Err(RenderError::TooManyFrames),
            TreeMode::Flat | TreeMode::Folded => self.write_chains(&mut text, &names, terminal),
        }
        if self.stacks.tree.estimated {
            _ = writeln!(text, "\n{}", terminal.paint(ESTIMATE_NOTE, FAINT));
        }
        Ok(text)
    }

    fn branches(&self, names: &Names, terminal: Terminal, indent: usize) -> String {
        let mut text = String::new();
        let (branches, whole) = (&self.stacks.tree.branches, self.stacks.whole);
        // For each open level, whether more branches of it are still to be shown.
        let mut rails: Vec<bool> = Vec::new();
        let mut pending: Vec<(usize, usize, usize)> =
            branches[0].children.clone().rev().map(|index| (index, 0, 0)).collect();
        while let Some((index, parent, level)) = pending.pop() {
            let (branch, siblings) = (&branches[index], &branches[parent].children);
            let base = if self.mode == TreeMode::Fractal && parent > 0 {
                branches[parent].cost.larger()
            } else {
                whole
            };
            let share = self.share(branch.cost, base);
            let painted = terminal.paint(&share, heat(branch.cost.change() / whole));
            rails.truncate(level);
            let rail = |&open: &bool| format!("{:indent$}", if open { "|" } else { "" });
            let margin =
                " ".repeat(INDENT) + &rails.iter().take(DEEPEST_INDENT).map(rail).collect::<String>();

            let (lead, mut tail) = match siblings.len() {
                _ if parent == 0 => (
                    format!(
                        "\n{}{painted}  ",
                        " ".repeat((INDENT - 2).saturating_sub(share.chars().count()))
                    ),
                    self.figures(branch.cost),
                ),
                1 if branch.cost == branches[parent].cost => (margin.clone(), String::new()),
                1 => (margin.clone(), format!("  ({share}){}", self.figures(branch.cost))),
                _ => {
                    let is_last = index + 1 == siblings.end;
                    rails.push(!is_last);
                    // A sign would be lost among the dashes.
                    let gap = if branch.cost.before.is_some() { " " } else { "" };
                    (
                        format!(
                            "{margin}|\n{margin}{}--{gap}{painted}{gap}--",
                            if is_last { ' ' } else { '|' }
                        ),
                        self.figures(branch.cost),
                    )
                }
            };
            let used = painted_width(lead.rsplit('\n').next().unwrap_or_default());
            let name =
                terminal.fit(branch.function.map_or("", |id| names.of(id)), used + painted_width(&tail));
            tail = terminal.paint(&tail, FAINT);
            _ = writeln!(
                text,
                "{lead}{}{tail}",
                terminal.paint(&name, if parent == 0 { STRONG } else { PLAIN })
            );
            pending.extend(branch.children.clone().rev().map(|child| (child, index, rails.len())));
        }
        text
    }

    fn write_chains(&self, text: &mut String, names: &Names, terminal: Terminal) {
        let whole = self.stacks.whole;
        text.extend((self.mode == TreeMode::Folded).then_some('\n'));
        for stack in self.stacks.iter() {
            let cost = stack.cost.values();
            let share = terminal.paint(&self.share(cost, whole), heat(cost.change() / whole));
            if self.mode == TreeMode::Folded {
                // These lines are for other programs.
                let names = stack.frames.iter().map(|&id| printable(&self.study.function(id).name));
                _ = writeln!(text, "{share} {}{}", names.collect::<Vec<_>>().join(";"), self.figures(cost));
            } else {
                _ = writeln!(text, "\n    {share}{}", self.figures(cost));
                for &id in &stack.frames {
                    _ = writeln!(text, "{:INDENT$}{}", "", terminal.fit(names.of(id), INDENT));
                }
            }
        }
    }

    /// Branches name their parent, since nesting 10,000 deep would defeat most JSON readers.
    pub fn to_json(&self) -> String {
        let (profile, parents, whole) = (self.study.side(), &self.stacks.parents, self.stacks.whole);
        let measure = |key| Measure { heading: "", key, metric: None, unit: profile.metric().unit };
        let row = |(index, branch): (usize, &Branch)| {
            let row = Row::of(self.study, branch.function?)
                .field("id", index - 1)
                .field("parent", parents[index].checked_sub(1));
            Some(
                row.cost(measure("inclusive"), self.stacks.figure(branch.cost), whole)
                    .cost(measure("self"), self.stacks.figure(branch.own), whole)
                    .field("estimated", self.stacks.tree.estimated)
                    .to_json(),
            )
        };
        let mut document = super::envelope(self.study);
        document["estimated"] = json!(self.stacks.tree.estimated);
        document["branches"] = self.stacks.tree.branches.iter().enumerate().filter_map(row).collect();
        crate::render::json(&document)
    }
}
