//! The rows of one routine: labels, arrows, marks and code.

use std::collections::BTreeMap;
use std::ops::Range;

use anstyle::{AnsiColor, Style};

use crate::render::annotate::arrows::Arrows;
use crate::render::annotate::sheet::{Sheet, Span};
use crate::render::annotate::{AnnotationStyle, CALL};
use crate::render::terminal::{FAINT, PLAIN};
use crate::render::text::counted;
use crate::symbols::elf::SourceLine;
use crate::symbols::elf::code::Flow;
use crate::view::Compared;
use crate::view::annotate::listing::Routine;

const ARROW: Style = AnsiColor::Magenta.on_default();
const SOURCE: Style = AnsiColor::Green.on_default();
const MNEMONIC_WIDTH: usize = 6;
/// Remarks start no further left than this, so that they line up.
const OPERANDS_WIDTH: usize = 22;

enum Row {
    Step(usize),
    /// The label of a step that is both a target and a jump, so that its two arrows have a row each.
    Label(usize),
    /// The source line of a step.
    Source(usize),
    Fold(Range<usize>),
}

pub(super) struct Page<'a> {
    routine: &'a Routine,
    style: &'a AnnotationStyle,
    rows: Vec<Row>,
    is_labelled: Vec<bool>,
    pub arrows: Arrows,
}

impl<'a> Page<'a> {
    /// Steps that are not `warm` fold.
    pub fn new(routine: &'a Routine, style: &'a AnnotationStyle, warm: &[bool]) -> Self {
        let (is_target, mut rows) = (routine.targets(), Vec::new());
        let (mut landings, mut jumps, mut line) = (vec![None; warm.len()], Vec::new(), None);
        for (index, step) in routine.steps.iter().enumerate() {
            if !warm[index] {
                match rows.last_mut() {
                    Some(Row::Fold(steps)) => steps.end += 1,
                    _ => rows.push(Row::Fold(index..index + 1)),
                }
                continue;
            }
            if step.line.is_some() && line.replace(&step.line) != Some(&step.line) {
                rows.push(Row::Source(index));
            }
            landings[index] = Some(rows.len());
            let jump = step.goes_to.filter(|_| !style.no_arrows);
            rows.extend(jump.filter(|_| is_target[index]).map(|_| Row::Label(index)));
            jumps.extend(jump.map(|target| (rows.len(), target)));
            rows.push(Row::Step(index));
        }
        let arrows =
            Arrows::new(jumps.into_iter().filter_map(|(row, target)| Some((row, landings[target]?))));
        let mut is_labelled = vec![style.full_addresses; rows.len()];
        for (&landing, is_target) in landings.iter().zip(is_target) {
            if is_target && let Some(row) = landing {
                is_labelled[row] = true;
            }
        }
        Self { routine, style, rows, is_labelled, arrows }
    }

    /// `figures` words a self cost, which may be an estimate. `remark` gives a step's style and what its calls cost.
    pub fn write(
        &self,
        sheet: &mut Sheet,
        quotes: &BTreeMap<&SourceLine, String>,
        figures: impl Fn(Compared<f64>, bool) -> Vec<Span>,
        remark: impl Fn(usize) -> (Style, Option<Span>),
    ) {
        let (steps, label) =
            (&self.routine.steps, |step| self.routine.label(step, self.style.full_addresses) + ":");
        let width = steps.len().checked_sub(1).map_or(0, |last| label(last).len());
        for (number, row) in self.rows.iter().enumerate() {
            let label = match *row {
                Row::Step(step) | Row::Label(step) if self.is_labelled[number] => label(step),
                _ => String::new(),
            };
            let mut code = vec![(format!("{label:>width$} "), FAINT), (self.arrows.draw(number), ARROW)];
            let figures = match row {
                Row::Label(_) => Vec::new(),
                Row::Source(step) => {
                    code.extend(
                        steps[*step].line.as_ref().map(|line| (format!(" {}", quotes[line]), SOURCE)),
                    );
                    Vec::new()
                }
                Row::Fold(folded) => {
                    code.push((format!("   ⋮ {}", counted(folded.len() as f64, "instruction")), FAINT));
                    figures(steps[folded.clone()].iter().map(|step| step.own).sum::<Compared<f64>>(), false)
                }
                &Row::Step(step) => {
                    code.extend(self.instruction(step, remark(step)));
                    figures(steps[step].own, steps[step].estimated)
                }
            };
            sheet.push(figures, code);
        }
    }

    fn instruction(&self, index: usize, (style, called): (Style, Option<Span>)) -> Vec<Span> {
        let step = &self.routine.steps[index];
        let mark = match (step.instruction.flow, step.goes_to) {
            (_, Some(target)) if target > index => ("↓", ARROW),
            (_, Some(_)) => ("↑", ARROW),
            (Flow::Call, _) => ("→", CALL),
            (Flow::Return, _) => ("←", CALL),
            (Flow::Jump | Flow::Branch, _) => ("↗", CALL),
            (Flow::Next | Flow::Trap, _) => (" ", PLAIN),
        };
        let operands = self.routine.operands(step, self.style);
        let remarks: Vec<Span> =
            step.comment(self.style).map(|comment| (comment, FAINT)).into_iter().chain(called).collect();
        let code = format!("{:MNEMONIC_WIDTH$} {operands:OPERANDS_WIDTH$}", step.instruction.mnemonic);
        let code = if remarks.is_empty() { code.trim_end().into() } else { code };
        let remarks = remarks.into_iter().map(|(text, style)| (format!("  {text}"), style));
        [(format!(" {} ", mark.0), mark.1), (code, style)].into_iter().chain(remarks).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::render::terminal::Terminal;
    use crate::view::annotate::blocks::tests::routine;

    /// Follows a line from a jump's row as a reader would, and gives the rows at which it has a head.
    fn follow(rows: &[Vec<char>], start: usize) -> Vec<usize> {
        let Some(lane) = rows[start].iter().position(|c| "┌├└".contains(*c)) else { return Vec::new() };
        let top = (0..=start)
            .rev()
            .take_while(|&row| "┌│├└".contains(rows[row][lane]))
            .find(|&row| rows[row][lane] == '┌');
        let bottom = (start..rows.len())
            .take_while(|&row| "┌│├└".contains(rows[row][lane]))
            .find(|&row| rows[row][lane] == '└');
        let reaches_head = |&row: &usize| {
            rows[row][lane] != '│' && rows[row][lane + 1..].iter().find(|c| !"─│".contains(**c)) == Some(&'►')
        };
        (top.unwrap()..=bottom.unwrap()).filter(reaches_head).collect()
    }

    /// For each instruction, perhaps a jump: mostly near, as in loops and conditions, and sometimes far, as to an exit.
    fn jumps() -> impl Strategy<Value = Vec<Option<usize>>> {
        let distance = prop_oneof![4 => Just(None), 3 => (-8..8isize).prop_map(Some), 1 => (-60..60isize).prop_map(Some)];
        prop::collection::vec(distance, 1..70).prop_map(|distances| {
            let target = |(at, distance): (usize, &Option<isize>)| {
                Some(at.saturating_add_signed((*distance)?).min(distances.len() - 1))
            };
            distances.iter().enumerate().map(target).collect()
        })
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn every_arrow_ends_on_its_target_and_on_nothing_else(jumps in jumps()) {
            let step = |&target: &Option<usize>| if target.is_some() { ("jne", Flow::Branch, target) } else { ("add", Flow::Next, None) };
            let (routine, style) = (routine(&jumps.iter().map(step).collect::<Vec<_>>()), AnnotationStyle::default());
            let (page, mut sheet) = (Page::new(&routine, &style, &vec![true; jumps.len()]), Sheet::new(&[], Vec::new()));
            page.write(&mut sheet, &BTreeMap::new(), |_, _| Vec::new(), |_| (PLAIN, None));
            let text = sheet.to_text(Terminal::default());
            let lines: Vec<&str> = text.lines().skip(1).map(|line| line.trim_start_matches(" │")).collect();
            let rows: Vec<Vec<char>> = lines.iter().map(|line| format!("{line:60}").chars().collect()).collect();

            let starts = (0..rows.len()).filter(|&row| lines[row].contains("jne"));
            let mut undrawn = 0;
            for (start, target) in starts.zip(jumps.iter().flatten()) {
                prop_assert!(lines[start].ends_with(&format!(" {target:x}")) && !lines[start].contains('►'), "\n{text}");
                match follow(&rows, start)[..] {
                    [] => undrawn += 1,
                    [head] => {
                        prop_assert!(lines[head].trim_start().starts_with(&format!("{target:x}:")), "\n{text}");
                        let is_step = |line: &&&str| line.contains("jne") || line.contains("add");
                        prop_assert_eq!(lines[..head].iter().filter(is_step).count(), *target, "\n{}", text);
                    }
                    _ => prop_assert!(false, "two heads:\n{text}"),
                }
            }
            prop_assert_eq!(undrawn, page.arrows.left_out, "\n{}", text);
        }
    }
}
