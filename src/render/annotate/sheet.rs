//! Columns of figures, a rule, and code beside it.

use anstyle::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::render::terminal::{FAINT, STRONG, Terminal};

/// Code is not cut below this, however narrow the terminal is.
const NARROWEST_CODE: usize = 40;

pub(super) type Span = (String, Style);

/// The figures may stop short of the last column.
#[derive(Default)]
pub(super) struct Row {
    pub figures: Vec<Span>,
    pub code: Vec<Span>,
}

/// The first row names the columns.
pub(super) struct Sheet(Vec<Row>);

impl Sheet {
    pub fn new(columns: &[&str], title: Vec<Span>) -> Self {
        Self(vec![Row { figures: columns.iter().map(|&name| (name.into(), STRONG)).collect(), code: title }])
    }

    pub fn push(&mut self, figures: Vec<Span>, code: Vec<Span>) {
        self.0.push(Row { figures, code });
    }

    pub fn to_text(&self, terminal: Terminal) -> String {
        let widest = |column: usize| {
            self.0.iter().filter_map(|row| row.figures.get(column)).map(|(text, _)| text.width()).max()
        };
        let widths: Vec<usize> = (0..).map_while(widest).map(|width| width + 2).collect();
        let used = widths.iter().sum::<usize>() + " │ ".width();
        let room = terminal.width.map_or(usize::MAX, |width| width.saturating_sub(used).max(NARROWEST_CODE));
        let mut text = String::new();
        for (index, row) in self.0.iter().enumerate() {
            for (column, width) in widths.iter().enumerate() {
                let (figure, style) = row.figures.get(column).cloned().unwrap_or_default();
                text += &" ".repeat(width - figure.width());
                text += &terminal.paint(&figure, style);
            }
            text += &format!(" {} ", terminal.paint("│", FAINT));
            // The title names a file, whose end matters most.
            let spans = cut(&row.code, if index == 0 { usize::MAX } else { room });
            text.extend(spans.iter().map(|(code, style)| terminal.paint(code, *style)));
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        text
    }
}

/// The start of `spans`, in at most `room` columns.
fn cut(spans: &[Span], room: usize) -> Vec<Span> {
    if spans.iter().map(|(text, _)| text.width()).sum::<usize>() <= room {
        return spans.into();
    }
    let mut used = 0;
    let mut fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < room
    };
    let kept = spans.iter().map(|(text, style)| (text.chars().take_while(&mut fits).collect(), *style));
    kept.chain([("…".into(), FAINT)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::terminal::{HOT, PLAIN};

    #[test]
    fn long_code_is_cut_at_the_terminals_edge_and_only_a_terminal_gets_colour() {
        let mut sheet = Sheet::new(&["self"], vec![("a.c".into(), PLAIN)]);
        sheet.push(vec![("7".into(), HOT)], vec![("x".repeat(30), PLAIN), ("字".repeat(30), PLAIN)]);
        let narrow = sheet.to_text(Terminal { width: Some(50), ..Terminal::default() });
        assert_eq!(narrow, format!("  self │ a.c\n     7 │ {}{}…\n", "x".repeat(30), "字".repeat(5)));
        assert!(
            sheet
                .to_text(Terminal { colour: true, ..Terminal::default() })
                .contains(&format!("{HOT}7{HOT:#}"))
        );
    }
}
