//! The words for one instruction, in text and in pictures.

use std::collections::BTreeMap;

use super::{AnnotationStyle, calls, quotable};
use crate::profile::file_name;
use crate::render::units::{about, change};
use crate::symbols::elf::SourceLine;
use crate::symbols::elf::code::Flow;
use crate::view::annotate::SourceFolders;
use crate::view::annotate::listing::{Listing, Routine, Step};

/// Callees named beside one instruction.
const CALLEES_NAMED: usize = 3;

impl Routine {
    /// An instruction's offset, or its whole address.
    pub(super) fn label(&self, step: usize, in_full: bool) -> String {
        format!("{:x}", self.steps[step].instruction.address - if in_full { 0 } else { self.start() })
    }

    /// With any target: by its label or its name.
    pub(super) fn operands(&self, step: &Step, style: &AnnotationStyle) -> String {
        let target = step.instruction.target.map(|target| match (step.goes_to, &step.mentions) {
            (Some(step), _) => self.label(step, style.full_addresses),
            (None, Some(name)) => style.name(name),
            (None, None) => format!("{target:#x}"),
        });
        step.instruction.operands.clone() + &target.unwrap_or_default()
    }
}

impl Step {
    /// The name of the memory that it refers to.
    pub(super) fn comment(&self, style: &AnnotationStyle) -> Option<String> {
        let name = self.mentions.as_ref().filter(|_| self.instruction.target.is_none())?;
        Some(format!("# {}", style.name(name)))
    }
}

impl Listing<'_> {
    /// What thresholds go by: a step's share of the self cost, or its calls' share of the function if that is more.
    pub(super) fn share(&self, step: &Step) -> f64 {
        let share = |part: f64, whole: f64| if part == 0.0 { 0.0 } else { part / whole };
        share(step.own.larger(), self.own.larger())
            .max(share(step.called.larger(), self.whole.inclusive.larger()))
    }

    /// What a step's calls cost: `12 ms in 705 calls`, or by callee where the instruction does not name it.
    pub(super) fn called(&self, step: &Step, style: &AnnotationStyle) -> Option<String> {
        let cost = |cost| format!("{}{}", about(step.estimated), change(cost, self.subject.unit()));
        let parts: Vec<String> = match &step.callees[..] {
            [] => return None,
            _ if step.instruction.flow == Flow::Next || step.goes_to.is_some() => {
                vec![format!("{} while interrupted", cost(step.called))]
            }
            callees if step.mentions.is_some() => {
                vec![format!("{} in {}", cost(step.called), calls(callees).unwrap_or("calls".into()))]
            }
            callees => (callees.iter().take(CALLEES_NAMED))
                .map(|callee| {
                    format!(
                        "{} in {}",
                        cost(callee.edge.weight()),
                        style.name(self.subject.callee_name(callee))
                    )
                })
                .chain((callees.len() > CALLEES_NAMED).then(|| "…".into()))
                .collect(),
        };
        Some(parts.join(", "))
    }

    /// `parse.c:12  return c;` for each line that an instruction has.
    pub(super) fn quotes(&self, folders: &SourceFolders) -> BTreeMap<&SourceLine, String> {
        let lines =
            self.routines.iter().flat_map(|routine| &routine.steps).filter_map(|step| step.line.as_ref());
        let mut quotes: BTreeMap<&SourceLine, String> = lines.map(|line| (line, String::new())).collect();
        let mut files = BTreeMap::new();
        // Backwards, so that each file's last line is met first.
        for (line, quote) in quotes.iter_mut().rev() {
            let file = files.entry(&line.file).or_insert_with(|| folders.read(&line.file, line.number).ok());
            let text = file.as_ref().and_then(|file| file.line(line.number)).unwrap_or_default();
            *quote = quotable(&format!("{}:{}  {}", file_name(&line.file), line.number, text.trim_start()));
        }
        quotes
    }
}
