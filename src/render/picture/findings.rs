//! What the header of a comparison says has changed.

use super::{Line, Tone, Word};
use crate::profile::FunctionId;
use crate::render::units::signed;
use crate::render::verdict;
use crate::view::diff::{Diff, Verdict};
use crate::view::graph::CallGraph;

const FINDINGS_LISTED: usize = 3;

pub(super) fn findings(graph: &CallGraph, diff: &Diff, name: &dyn Fn(FunctionId) -> String) -> Vec<Line> {
    let unit = graph.study.metric().unit;
    let mut lines = Vec::new();
    if diff.regressions.is_empty() {
        let tone = if diff.total_verdict == Verdict::Grew { Tone::Grew } else { Tone::Plain };
        lines.push(Line::of([Word::bold(verdict::headline(graph.study, diff), tone)]));
    }
    for (findings, mark, tone) in
        [(&diff.regressions, "▲", Tone::Grew), (&diff.improvements, "▼", Tone::Shrank)]
    {
        lines.extend(findings.iter().take(FINDINGS_LISTED).map(|finding| {
            Line::of([
                Word::bold(format!("{mark} {}", signed(finding.own.change(), unit)), tone),
                Word::bold(name(finding.function), Tone::Plain),
                Word::plain(verdict::cause(finding, unit, name), Tone::Soft),
            ])
        }));
    }
    lines
}
