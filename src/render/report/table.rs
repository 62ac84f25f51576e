//! Rows as aligned text, JSON or CSV.

use anstyle::Style;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::row::{Cell, Need, Row};
use crate::render::names::Names;
use crate::render::terminal::{STRONG, Terminal};
use crate::render::text::printable;

const GAP: &str = "  ";

/// On a terminal, columns go until names have this much room.
const ROOM_FOR_NAMES: usize = 24;

/// The cell of each row that it shows, its heading and its width.
type Column = (usize, String, usize);

/// Rows that all have the same cells and fields.
#[derive(Default)]
pub(super) struct Table {
    pub name_heading: String,
    pub rows: Vec<Row>,
}

impl Table {
    /// The columns that are not empty, as far as they leave room for the names.
    fn columns(&self, cells: &[Cell], labels: &Names, terminal: Terminal) -> Vec<Column> {
        let widest = |width: &dyn Fn(&Row) -> usize| self.rows.iter().map(width).max().unwrap_or(0);
        let widths: Vec<usize> =
            (0..cells.len()).map(|index| widest(&|row| row.cells[index].text.width())).collect();
        let names = widest(&|row| row.label(labels).width().min(ROOM_FOR_NAMES) + remark_width(row));
        let mut shown: Vec<usize> = (0..cells.len()).filter(|&index| widths[index] > 0).collect();
        loop {
            let column = |(position, &index): (usize, &usize)| {
                let Cell { subject, heading, .. } = &cells[index];
                let is_named = position > 0 && cells[shown[position - 1]].subject == *subject;
                let heading =
                    if is_named { heading.clone() } else { format!("{subject} {heading}").trim().into() };
                let width = widths[index].max(heading.width());
                (index, heading, width)
            };
            let columns: Vec<Column> = shown.iter().enumerate().map(column).collect();
            let fits = terminal.width.is_none_or(|width| used(&columns) + names <= width);
            match shown.iter().rev().map(|&index| &cells[index]).min_by_key(|cell| cell.need) {
                Some(least) if !fits && least.need != Need::Always => shown.retain(|&index| {
                    let cell = &cells[index];
                    let is_pair = least.need == Need::Sides
                        && cell.need == Need::Sides
                        && cell.subject == least.subject;
                    !is_pair && !std::ptr::eq(cell, least)
                }),
                _ => return columns,
            }
        }
    }

    /// Figures are set right, and the name comes last, so that only it is cut to fit.
    pub fn to_text(&self, labels: &Names, terminal: Terminal) -> String {
        let Some(first) = self.rows.first() else { return String::new() };
        let columns = self.columns(&first.cells, labels, terminal);
        let used = used(&columns);
        let pad = |text: &str, style: Style, width: usize| {
            format!("{}{}{GAP}", " ".repeat(width - text.width()), terminal.paint(text, style))
        };

        let mut text: String =
            columns.iter().map(|(_, heading, width)| pad(heading, STRONG, *width)).collect();
        text += &terminal.paint(&self.name_heading, STRONG);
        for row in &self.rows {
            text.push('\n');
            text.extend(
                columns
                    .iter()
                    .map(|&(column, _, width)| pad(&row.cells[column].text, row.cells[column].style, width)),
            );
            text += &terminal.fit(row.label(labels), used + remark_width(row));
            text.extend(
                row.remark.iter().map(|(words, style)| format!("{GAP}{}", terminal.paint(words, *style))),
            );
        }
        text + "\n"
    }

    pub fn to_json(&self) -> Value {
        self.rows.iter().map(Row::to_json).collect()
    }
}

fn remark_width(row: &Row) -> usize {
    row.remark.as_ref().map_or(0, |(words, _)| GAP.len() + words.width())
}

fn used(columns: &[Column]) -> usize {
    columns.iter().map(|(.., width)| width + GAP.len()).sum()
}

/// The rows as CSV, with a column for every field that any has.
pub(super) fn to_csv<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> String {
    let keys: indexmap::IndexSet<&Vec<String>> =
        rows.clone().flat_map(|row| &row.fields).map(|(path, _)| path).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    if !keys.is_empty() {
        _ = writer.write_record(
            keys.iter().map(|path| inert(&path[usize::from(path[0] == "metrics")..].join("_"))),
        );
    }
    for row in rows {
        let mut record = vec![String::new(); keys.len()];
        for (index, value) in
            row.fields.iter().filter_map(|(path, value)| Some((keys.get_index_of(path)?, value)))
        {
            record[index] = match value {
                Value::Null => String::new(),
                Value::String(text) => inert(text),
                other => other.to_string(),
            };
        }
        _ = writer.write_record(record);
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into()
}

/// Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first.
fn inert(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::super::row::Measure;
    use super::*;
    use crate::profile::Unit;
    use crate::view::{Compared, Figure};

    #[test]
    fn a_narrow_terminal_loses_columns_before_it_loses_the_names() {
        let measure = |heading| Measure { heading, key: heading, metric: None, unit: Unit::Count };
        let cost = Compared { now: 30.0, before: Some(10.0) };
        let row = Row::named("shop::pricing::format").cost(measure("self"), Figure::new(cost, false), 100.0);
        let row = row
            .cost(measure("total"), Figure::new(cost, false), 100.0)
            .figure(measure("calls"), cost.map(|&calls| Some(calls)));
        let table = Table { name_heading: "function".into(), rows: vec![row] };
        let heading = |width| {
            let text = table.to_text(&Names::default(), Terminal { width, ..Terminal::default() });
            assert!(text.ends_with("shop::pricing::format\n"));
            assert!(text.lines().all(|line| line.width() <= width.unwrap_or(usize::MAX)));
            text.lines().next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
        };
        assert_eq!(heading(None), "self before after change % total before after change % calls function");
        assert_eq!(heading(Some(80)), "self before after change % total change % function");
        assert_eq!(heading(Some(50)), "self change total change function");
    }
}
