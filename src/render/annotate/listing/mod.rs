//! Instructions with their shares beside them.

mod page;

use anstyle::Style;
use page::Page;

use super::sheet::{Sheet, Span};
use super::{AnnotationStyle, footnotes, style_of};
use crate::render::terminal::{FAINT, PLAIN, STRONG, Terminal};
use crate::render::text::{counted, printable};
use crate::render::units::{about, amount, change, signed};
use crate::view::Compared;
use crate::view::annotate::SourceFolders;
use crate::view::annotate::listing::{Listing, Routine, Step};

/// With a threshold: the cold instructions kept on each side of a warm one.
const CONTEXT: usize = 6;
const HOSTS_NAMED: usize = 5;

impl Listing<'_> {
    pub fn to_text(&self, style: &AnnotationStyle, folders: &SourceFolders, terminal: Terminal) -> String {
        let columns: &[&str] =
            if self.own.before.is_some() { &["before", "after", "change"] } else { &["percent"] };
        let mut text = self.subject.heading(&self.whole, self.total, terminal);
        let (quotes, mut left_out) = (self.quotes(folders), 0);
        for routine in &self.routines {
            let place = format!("  {:#x} in {}", routine.start(), self.binary.display());
            let title = vec![(printable(&routine.name).into(), STRONG), (printable(&place).into(), FAINT)];
            let mut sheet = Sheet::new(columns, title);
            let warm = self.warm(routine, style.threshold.unwrap_or(0.0));
            let page = Page::new(routine, style, &warm);
            page.write(
                &mut sheet,
                &quotes,
                |cost, estimated| self.figures(cost, estimated),
                |step| self.remark(&routine.steps[step], style),
            );
            left_out += page.arrows.left_out;
            text += &format!("\n{}", sheet.to_text(terminal));
        }
        let too_many = (left_out > 0).then(|| {
            format!("No lane was left for the arrows of {}.", counted(left_out as f64, "long jump"))
        });
        let has_estimates =
            self.routines.iter().flat_map(|routine| &routine.steps).any(|step| step.estimated);
        text + &footnotes(self.notes().into_iter().chain(too_many), has_estimates, terminal)
    }

    /// What the shares are of, where that is not plain, and what is not listed.
    pub(super) fn notes(&self) -> Vec<String> {
        let cost = |cost| change(cost, self.subject.unit());
        let basis = (cost(self.own) != cost(self.whole.own) && self.own.before.is_none()).then(|| {
            format!(
                "100% is the {} at these instructions, code that was inlined here included.",
                cost(self.own)
            )
        });
        let hosts = self.inlined_into.iter().take(HOSTS_NAMED);
        let hosts = hosts
            .map(|(name, spent)| format!("Not listed: {} where it was inlined into {name}.", cost(*spent)));
        basis.into_iter().chain(hosts).collect()
    }

    fn figures(&self, own: Compared<f64>, estimated: bool) -> Vec<Span> {
        let (unit, style) = (self.subject.unit(), style_of(own, self.own.larger()));
        let about = about(estimated && self.whole.estimated);
        match own.before {
            _ if own.larger() == 0.0 => Vec::new(),
            None if self.percent(own.now).abs() < 0.005 => vec![("<0.01".into(), FAINT)],
            None => vec![(format!("{about}{:.2}", self.percent(own.now)), style)],
            Some(before) => vec![
                (amount(before, unit), PLAIN),
                (amount(own.now, unit), PLAIN),
                (format!("{about}{}", signed(own.change(), unit)), style),
            ],
        }
    }

    pub(super) fn percent(&self, own: f64) -> f64 {
        if self.own.now == 0.0 { 0.0 } else { 100.0 * own / self.own.now.abs() }
    }

    /// The style of a step's code, and what its calls cost.
    fn remark(&self, step: &Step, style: &AnnotationStyle) -> (Style, Option<Span>) {
        let called = self
            .called(step, style)
            .map(|called| (called, style_of(step.called, self.whole.inclusive.larger())));
        (style_of(step.own, self.own.larger()), called)
    }

    /// For each step, whether it is near one whose share is at least `least`.
    fn warm(&self, routine: &Routine, least: f64) -> Vec<bool> {
        let is_near = |index: usize| {
            let near =
                &routine.steps[index.saturating_sub(CONTEXT)..routine.steps.len().min(index + CONTEXT + 1)];
            near.iter().any(|step| self.share(step) >= least)
        };
        (0..routine.steps.len()).map(is_near).collect()
    }
}
