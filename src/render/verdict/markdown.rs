//! A comparison as the comment on a pull request.

use super::{
    Headline, LISTED, Naming, cause, first, gate_failure, name_and_place, noise_note, reason, spending,
    suspect_growth,
};
use crate::profile::FunctionId;
use crate::render::summary;
use crate::render::text::printable;
use crate::render::units::{change, pair, signed_percent};
use crate::transform::Study;
use crate::view::diff::{Diff, Finding, Outcome};

impl Diff {
    /// A whole comment for a pull request.
    pub fn to_markdown(&self, study: &Study) -> String {
        let name = |id: FunctionId| code(&study.short_name(id).inline());
        let mark = match self.outcome() {
            Some(Outcome::Failed) => "❌ ",
            Some(Outcome::Inconclusive) => "❔ ",
            Some(Outcome::Passed) => "✅ ",
            None => "",
        };
        let (lead, rest) = Headline::new(study, self, &name).lead_and_rest();
        let mut blocks =
            vec![format!("### {mark}{lead}"), rest, self.facts(study), self.suspect_table(study, &name)];
        for suspect in first(&self.suspects, LISTED).0 {
            if !suspect.findings.is_empty() {
                let heading = format!("Under {}", name(suspect.function));
                blocks.push(finding_table(&heading, &suspect.findings, study, &name));
            }
        }
        if !self.improvements.is_empty() {
            blocks.push(finding_table("Improvements", &self.improvements, study, &name));
        }
        blocks.push(format!("{}.", noise_note(study, self)));
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n") + "\n"
    }

    /// What was compared, and against which limits.
    fn facts(&self, study: &Study) -> String {
        let mut facts = vec![
            format!("Total: {}", code(&summary::total(study))),
            format!("Runs: {}, {}", code(&summary::title(study)), summary::extent(study)),
        ];
        facts.extend(summary::filters(study).map(|filters| format!("Filters: {}", code(&filters))));
        if let Some(limit) = self.gate.limit {
            let growth = signed_percent(self.in_percent(self.real_growth));
            facts.push(match gate_failure(study, self) {
                Some(_) if self.total_is_over(limit) => format!("Limit: +{limit}. The total is over it"),
                _ if self.real_growth > 0.0 => {
                    format!("Limit: +{limit}. The regressions beyond noise add up to {growth}")
                }
                _ => format!("Limit: +{limit}"),
            });
        }
        facts.extend(self.gate.budgets.iter().map(|budget| format!("Budget: {}", spending(budget, code))));
        facts.iter().map(|fact| format!("- {fact}")).collect::<Vec<_>>().join("\n")
    }

    fn suspect_table(&self, study: &Study, name: Naming) -> String {
        let unit = study.metric().unit;
        let (suspects, more) = first(&self.suspects, LISTED);
        let rows = suspects.iter().map(|suspect| {
            let (function, place) = name_and_place(study, suspect.function);
            let place = place.map(|place| format!(" in {}", code(&place))).unwrap_or_default();
            let (growth, total) = (suspect_growth(suspect, unit), pair(suspect.inclusive, unit));
            format!(
                "| **{}**{place} | {growth} | {total} | {} |",
                code(&function),
                reason(suspect, unit, name)
            )
        });
        let head = "| Regression starts in | Growth | Total | Why |\n|---|--:|--:|---|";
        if suspects.is_empty() { String::new() } else { table(head, rows, more) }
    }
}

fn finding_table(heading: &str, findings: &[Finding], study: &Study, name: Naming) -> String {
    let unit = study.metric().unit;
    let (findings, more) = first(findings, LISTED);
    let rows = findings.iter().map(|finding| {
        format!(
            "| {} | {} | {} |",
            name(finding.function),
            change(finding.own, unit),
            cause(finding, unit, name)
        )
    });
    table(&format!("| {heading} | Self cost | Why |\n|---|--:|---|"), rows, more)
}

fn table(head: &str, rows: impl Iterator<Item = String>, more: Option<String>) -> String {
    let more = more.map(|more| format!("| {more} |"));
    [head.into()].into_iter().chain(rows).chain(more).collect::<Vec<_>>().join("\n")
}

/// A code span, in which nothing is markup. A bar would end the table's cell even there.
fn code(text: &str) -> String {
    let text = printable(text).replace("\\|", "\\ |").replace('|', "\\|");
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let gap = if text.contains('`') { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}
