//! A comparison for a terminal.

use super::{Headline, LISTED, cause, first, name_and_place, noise_note, reason, spending, suspect_growth};
use crate::profile::FunctionId;
use crate::render::summary;
use crate::render::units::{pair, signed};
use crate::transform::Study;
use crate::view::diff::{Diff, Finding};

/// The column of changes is this wide, and everything else starts after it and a gap.
const CHANGE_WIDTH: usize = 11;

impl Diff {
    /// A short verdict for a terminal.
    pub fn to_text(&self, study: &Study) -> String {
        let unit = study.metric().unit;
        let name = |id: FunctionId| study.short_name(id).inline();
        let row = |change: &str, words: &str| format!("{change:>CHANGE_WIDTH$}  {words}");
        let finding =
            |finding: &Finding| format!("{}: {}", name(finding.function), cause(finding, unit, &name));

        let (lead, rest) = Headline::new(study, self, &name).lead_and_rest();
        let mut lines: Vec<String> = [lead, rest].into_iter().filter(|line| !line.is_empty()).collect();
        lines.extend(self.gate.budgets.iter().map(|budget| spending(budget, str::to_owned) + "."));
        lines.extend([String::new(), summary::title(study)]);
        lines.push(format!("{} · {}", summary::total(study), summary::extent(study)));
        lines.extend(summary::filters(study));

        let (suspects, more) = first(&self.suspects, LISTED);
        if !suspects.is_empty() {
            lines.push("\nRegressions, by where they start:".into());
        }
        for suspect in suspects {
            let (function, place) = name_and_place(study, suspect.function);
            let place = place.map(|place| format!("  {place}")).unwrap_or_default();
            let (total, why) = (pair(suspect.inclusive, unit), reason(suspect, unit, &name));
            lines.push(row(&suspect_growth(suspect, unit), &(function + &place)));
            lines.push(row("", &format!("total {total}; {why}")));
            let (findings, more) = first(&suspect.findings, LISTED);
            for part in findings {
                lines.push(row("", &row(&signed(part.own.change(), unit), &finding(part))));
            }
            lines.extend(more.map(|more| row("", &row("", &more))));
        }
        lines.extend(more.map(|more| row("", &more)));

        let (improvements, more) = first(&self.improvements, LISTED);
        if !improvements.is_empty() {
            lines.push("\nImprovements, by self cost:".into());
        }
        lines.extend(improvements.iter().map(|part| row(&signed(part.own.change(), unit), &finding(part))));
        lines.extend(more.map(|more| row("", &more)));
        format!("{}\n\n{}.\n", lines.join("\n"), noise_note(study, self))
    }
}
