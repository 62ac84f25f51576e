//! Source lines with their costs beside them.

use std::collections::BTreeSet;
use std::ops::Bound;

use super::sheet::{Sheet, Span};
use super::{AnnotationStyle, CALL, calls, footnotes, quotable, style_of};
use crate::render::terminal::{FAINT, PLAIN, STRONG, Terminal};
use crate::render::text::{counted, printable};
use crate::render::units::{about, change, percent};
use crate::view::Compared;
use crate::view::annotate::source::{Section, SourceView};
use crate::view::annotate::{Callee, Missing, Spot};

/// For one line, unless a threshold says otherwise.
const CALLEES_LISTED: usize = 6;
/// How much of a function to quote where no line has a cost.
const UNMARKED_LINES: u32 = 12;

/// One view, as it is being written.
struct Writer<'a> {
    view: &'a SourceView<'a>,
    style: &'a AnnotationStyle,
    /// What a line's share is of.
    whole: f64,
    /// Lines and callees that cost less are cold.
    least: f64,
    number_width: usize,
}

impl SourceView<'_> {
    pub fn to_text(&self, style: &AnnotationStyle, terminal: Terminal) -> String {
        let spots = || self.sections.iter().flat_map(|section| section.lines.values());
        let whole =
            spots().fold(self.whole.inclusive.larger(), |whole, spot| whole.max(spot.inclusive.larger()));
        let last_shown = |section: &Section| {
            let unmarked = self.subject.function.line.map(|start| start.saturating_add(UNMARKED_LINES));
            let last = section.lines.keys().last().copied().or(unmarked)?;
            Some(last.max(last.saturating_add(style.context).min(section.last_line())))
        };
        let number_width = self.sections.iter().filter_map(last_shown).max().unwrap_or(0).to_string().len();
        let writer =
            Writer { view: self, style, whole, least: style.threshold.unwrap_or(0.0) * whole, number_width };

        let is_compared = self.whole.own.before.is_some();
        let columns: &[&str] = if is_compared { &["self", "total"] } else { &["self", "total", "%"] };
        let mut sheet = Sheet::new(columns, title(&self.sections[0]));
        for (index, section) in self.sections.iter().enumerate() {
            if index > 0 && section.lines.values().any(|spot| writer.is_warm(spot)) {
                sheet.push(Vec::new(), Vec::new());
                sheet.push(Vec::new(), title(section));
            }
            writer.section(&mut sheet, section, index == 0);
        }
        writer.rest(&mut sheet);

        let is_estimate = |spot: &Spot| spot.estimated || spot.callees.iter().any(is_estimated);
        let has_estimates = spots().chain([&self.whole, &self.rest]).any(is_estimate);
        let heading = self.subject.heading(&self.whole, self.total, terminal);
        format!("{heading}\n{}{}", sheet.to_text(terminal), footnotes(self.notes(), has_estimates, terminal))
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.sections.iter().any(|section| section.source.is_err() && !section.file.is_empty()) {
            notes.push("Source is quoted only from under the current folder or a --source-dir.".into());
        }
        if self.subject.lumps_self_cost() {
            notes.push("This profiler puts all of a function's self cost on one line.".into());
        }
        if self.rest.own.larger() > 0.0
            && self.sections[0].lines.is_empty()
            && self.subject.original_file().is_some()
        {
            notes.push("A .cpuprofile has lines but no columns, so a script must not be minified to give costs by line.".into());
        }
        if self.whole.own.before.is_some() {
            let from =
                if self.subject.function.line.is_some() { " from the start of the function" } else { "" };
            notes.push(format!(
                "The runs' lines are paired by number{from}, so an edit shifts those below it."
            ));
        }
        notes
    }
}

fn is_estimated(callee: &Callee) -> bool {
    callee.edge.iter().any(|edge| edge.estimated)
}

/// The file that is quoted, or why none is.
fn title(section: &Section) -> Vec<Span> {
    let (name, remark) = match &section.source {
        Ok(source) => (source.path.to_string_lossy(), String::new()),
        Err(_) if section.file.is_empty() => ("(unknown file)".into(), String::new()),
        Err(Missing::NotFound) => ((&section.file).into(), "  (not found)".into()),
        Err(Missing::Outside) => ((&section.file).into(), "  (outside the current folder)".into()),
        Err(Missing::TooShort(path)) => {
            ((&section.file).into(), format!("  ({} is too short to be it)", path.display()))
        }
    };
    vec![(printable(&name).into(), STRONG), (printable(&remark).into(), FAINT)]
}

impl Section {
    /// The last line that can be quoted.
    fn last_line(&self) -> u32 {
        self.source.as_ref().map_or(0, |source| source.last_line())
    }
}

impl Writer<'_> {
    fn is_warm(&self, spot: &Spot) -> bool {
        let size = spot.inclusive.larger().max(spot.own.larger());
        size >= self.least && (size > 0.0 || !spot.callees.is_empty())
    }

    fn figure(&self, cost: Compared<f64>, estimated: bool) -> Span {
        let text = format!("{}{}", about(estimated), change(cost, self.view.subject.unit()));
        (if cost.larger() == 0.0 { String::new() } else { text }, style_of(cost, self.whole))
    }

    fn figures(&self, own: Span, inclusive: Compared<f64>, estimated: bool) -> Vec<Span> {
        let has_share = inclusive.before.is_none() && inclusive.now != 0.0;
        let share = has_share.then(|| (percent(inclusive.now, self.whole), style_of(inclusive, self.whole)));
        [own, self.figure(inclusive, estimated)].into_iter().chain(share).collect()
    }

    /// The numbers of the lines to show.
    fn shown(&self, section: &Section, is_own_file: bool) -> BTreeSet<u32> {
        let (quotable, context) = (1..=section.last_line(), self.style.context);
        let start = self.view.subject.function.line.filter(|start| is_own_file && quotable.contains(start));
        let mut shown: BTreeSet<u32> = start.into_iter().collect();
        if let Some(start) = start
            && section.lines.is_empty()
        {
            shown.extend(start..=start.saturating_add(UNMARKED_LINES.max(context)).min(section.last_line()));
        }
        let mut covered = 0;
        for (&number, _) in section.lines.iter().filter(|(_, spot)| self.is_warm(spot)) {
            let earliest = start.filter(|&start| start <= number).unwrap_or(1).max(covered);
            covered = number.saturating_add(context).min(section.last_line());
            shown.extend((number.saturating_sub(context).max(earliest)..=covered).chain([number]));
        }
        // A fold of one line would save nothing.
        let before_gaps = shown.iter().filter(|&&number| shown.contains(&number.saturating_add(2)));
        let gaps: Vec<u32> =
            before_gaps.map(|number| number.saturating_add(1)).filter(|gap| quotable.contains(gap)).collect();
        shown.extend(gaps);
        shown
    }

    fn section(&self, sheet: &mut Sheet, section: &Section, is_own_file: bool) {
        let (shown, width) = (self.shown(section, is_own_file), self.number_width);
        if shown.is_empty() && !is_own_file {
            return;
        }
        let mut previous = None;
        for number in shown {
            self.fold(sheet, section, previous.replace(number), Some(number));
            let text = section.source.as_ref().ok().and_then(|source| source.line(number)).map(quotable);
            let (text, spot) = (text.unwrap_or_default(), section.lines.get(&number));
            let indent = text.len() - text.trim_start_matches(' ').len();
            let figures = spot.map(|spot| {
                let own = self.figure(spot.own, spot.estimated && self.view.whole.estimated);
                self.figures(own, spot.inclusive, spot.estimated)
            });
            let style = if spot.is_some_and(|spot| self.is_warm(spot)) { PLAIN } else { FAINT };
            sheet.push(
                figures.unwrap_or_default(),
                vec![(format!("{number:width$}  "), FAINT), (text, style)],
            );
            if let Some(spot) = spot {
                self.callees(sheet, &spot.callees, width + 2 + indent);
            }
        }
        self.fold(sheet, section, previous, None);
    }

    /// One row for the lines between two that are shown, with their self cost.
    fn fold(&self, sheet: &mut Sheet, section: &Section, after: Option<u32>, before: Option<u32>) {
        let bound = |number: Option<u32>| number.map_or(Bound::Unbounded, Bound::Excluded);
        let folded = || section.lines.range((bound(after), bound(before)));
        let own = folded().map(|(_, spot)| spot.own).sum::<Compared<f64>>();
        let words = match after.zip(before).map(|(after, before)| before - after - 1) {
            Some(0) => return,
            Some(count) if section.source.is_ok() => counted(count.into(), "line"),
            _ if own.larger() > 0.0 => counted(folded().count() as f64, "line") + " with a cost",
            _ => return,
        };
        sheet.push(
            vec![self.figure(own, false)],
            vec![(format!("{:>1$}  {words}", "⋮", self.number_width), FAINT)],
        );
    }

    fn callees(&self, sheet: &mut Sheet, callees: &[Callee], indent: usize) {
        let warm = callees.partition_point(|callee| callee.edge.weight().larger() >= self.least);
        let is_crowded = warm > CALLEES_LISTED + 1 && self.style.threshold.is_none();
        let (listed, others) = callees[..warm].split_at(if is_crowded { CALLEES_LISTED } else { warm });
        let mut push = |callees: &[Callee], name: String| {
            let cost = callees.iter().map(|callee| callee.edge.weight()).sum();
            let figures = self.figures(Span::default(), cost, callees.iter().any(is_estimated));
            let calls = calls(callees).map(|calls| format!("  {calls}")).unwrap_or_default();
            let code = vec![(format!("{:indent$}→ {name}", ""), CALL), (calls, FAINT)];
            sheet.push(figures.into_iter().map(|(text, _)| (text, FAINT)).collect(), code);
        };
        for callee in listed {
            push(std::slice::from_ref(callee), self.style.name(self.view.subject.callee_name(callee)));
        }
        if !others.is_empty() {
            push(others, counted(others.len() as f64, "other function"));
        }
    }

    fn rest(&self, sheet: &mut Sheet) {
        let rest = &self.view.rest;
        if rest.own.larger() > 0.0 || !rest.callees.is_empty() {
            sheet.push(Vec::new(), Vec::new());
            sheet.push(vec![self.figure(rest.own, false)], vec![("On no recorded line".into(), STRONG)]);
            self.callees(sheet, &rest.callees, self.number_width + 2);
        }
    }
}
