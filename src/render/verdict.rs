//! A comparison in words, for a header, a terminal or a pull request.

use std::fmt::Write;

use super::summary;
use super::text::{counted, printable};
use super::units::{change, growth, pair, signed};
use crate::profile::{FunctionId, Unit};
use crate::transform::Study;
use crate::view::diff::{Basis, Cause, Diff, Finding, Verdict};

const FINDINGS_LISTED: usize = 5;

/// The words for more cost and for less.
pub(crate) fn directions(unit: Unit) -> [&'static str; 2] {
    if unit == Unit::Bytes { ["larger", "smaller"] } else { ["slower", "faster"] }
}

/// The verdict in one sentence.
pub(crate) fn headline(study: &Study, diff: &Diff) -> String {
    let [more, less] = directions(study.metric().unit);
    let by = growth(diff.total);
    let total = match diff.total_verdict {
        _ if diff.is_identical => return "The runs are identical.".into(),
        _ if by == "0%" => "The total is the same".into(),
        Verdict::Grew => format!("The total is {more} ({by})"),
        Verdict::Shrank => format!("The total is {less} ({by})"),
        Verdict::Same => format!("The total is within noise ({by})"),
    };
    match diff.regressions.len() {
        0 => format!(
            "{total}. No function regressed{}.",
            if diff.basis == Basis::Unknown { " by the threshold" } else { " beyond noise" }
        ),
        count => format!("{total}. {} regressed.", counted(count as f64, "function")),
    }
}

pub(crate) fn noise_note(study: &Study, diff: &Diff) -> &'static str {
    match diff.basis {
        Basis::Runs => "Noise is judged by the spread between runs",
        Basis::Samples => {
            "Noise is judged by sampling error alone; several runs a side would show the machine's too"
        }
        Basis::Unknown if study.side().runs > 1 => "Noise is unknown for files that hold both runs",
        Basis::Unknown => "Noise is unknown with one run a side; give several runs a side to have it tested",
    }
}

/// Why a function changed, as in `called more often: 12 → 480×, by render`.
pub(crate) fn cause(finding: &Finding, unit: Unit, name: &dyn Fn(FunctionId) -> String) -> String {
    let grew = finding.own.change() > 0.0;
    let direction = directions(unit)[usize::from(!grew)];
    let caller = |words: &str| {
        finding.cause.caller().map(|caller| format!("{words} {}", name(caller))).unwrap_or_default()
    };
    let why = match finding.cause {
        Cause::New { .. } => format!("new{}", caller(", called by")),
        Cause::Gone => "gone".into(),
        Cause::Calls { calls, .. } => format!(
            "called {} often: {}×{}",
            if grew { "more" } else { "less" },
            pair(calls, Unit::Count),
            caller(", by")
        ),
        Cause::PerCall { cost } => format!("{direction} per call: {}", pair(cost, unit)),
        Cause::Uncounted { .. } => format!("{}{}", pair(finding.own, unit), caller(", under")),
    };
    match finding.starts_in.filter(|&start| grew && Some(start) != finding.cause.caller()) {
        Some(start) => format!("{why}; starts in {}", name(start)),
        None => why,
    }
}

impl Diff {
    fn sections(&self) -> impl Iterator<Item = (&'static str, &[Finding])> {
        [("Regressions", &self.regressions[..]), ("Improvements", &self.improvements)]
            .into_iter()
            .filter(|(_, findings)| !findings.is_empty())
    }

    /// A short verdict for a terminal.
    pub fn to_text(&self, study: &Study) -> String {
        let unit = study.metric().unit;
        let name = |id: FunctionId| study.short_name(id).inline();
        let mut text = format!(
            "{}\n\n{}\n{} · {}\n",
            headline(study, self),
            summary::title(study),
            summary::total(study),
            summary::extent(study)
        );
        summary::filters(study).into_iter().for_each(|filters| _ = writeln!(text, "{filters}"));
        for (heading, findings) in self.sections() {
            _ = writeln!(text, "\n{heading}, by self cost:");
            for finding in findings.iter().take(FINDINGS_LISTED) {
                _ = writeln!(
                    text,
                    "{:>11}  {}\n{:13}{}",
                    signed(finding.own.change(), unit),
                    name(finding.function),
                    "",
                    cause(finding, unit, &name)
                );
            }
            if findings.len() > FINDINGS_LISTED {
                _ = writeln!(text, "{:13}and {} more", "", findings.len() - FINDINGS_LISTED);
            }
        }
        format!("{text}\n{}.\n", noise_note(study, self))
    }

    /// A short verdict for a pull request.
    pub fn to_markdown(&self, study: &Study) -> String {
        let unit = study.metric().unit;
        let name = |id: FunctionId| code(&study.short_name(id).inline());
        let mut text = format!(
            "### {}\n\n{}: {}\n",
            headline(study, self),
            code(&summary::title(study)),
            code(&summary::total(study))
        );
        summary::filters(study).into_iter().for_each(|filters| _ = writeln!(text, "\n{}", code(&filters)));
        for (heading, findings) in self.sections() {
            _ = writeln!(text, "\n| {heading} | Self cost | Why |\n|---|--:|---|");
            for finding in findings.iter().take(FINDINGS_LISTED) {
                _ = writeln!(
                    text,
                    "| {} | {} | {} |",
                    name(finding.function),
                    change(finding.own, unit),
                    cause(finding, unit, &name)
                );
            }
            if findings.len() > FINDINGS_LISTED {
                _ = writeln!(text, "| and {} more | | |", findings.len() - FINDINGS_LISTED);
            }
        }
        format!("{text}\n{}.\n", noise_note(study, self))
    }
}

/// A code span, in which nothing is markup. A bar would end the table's cell even there.
fn code(text: &str) -> String {
    let text = printable(text).replace("\\|", "\\ |").replace('|', "\\|");
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let gap = if text.contains('`') { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}
