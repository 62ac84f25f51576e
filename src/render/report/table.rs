//! Rows of figures and a name, as aligned text, JSON or CSV.

use anstyle::Style;
use serde_json::{Map, Value};
use unicode_width::UnicodeWidthStr;

use crate::profile::{Function, Unit};
use crate::render::terminal::{COOL, FAINT, PLAIN, STRONG, Terminal, WARM, heat};
use crate::render::text::printable;
use crate::render::units::{about, amount, exact, growth, percent, signed};
use crate::view::Compared;

const GAP: &str = "  ";

/// On a terminal, columns go until names have this much room.
const ROOM_FOR_NAMES: usize = 24;

/// Which columns a narrow terminal loses first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Extra,
    Sides,
    Share,
    Always,
}

/// A figure for people.
struct Cell {
    /// The cost that it is a figure of. The first such column has that in its heading.
    subject: String,
    heading: String,
    text: String,
    style: Style,
    need: Need,
}

/// The cell of each row that it shows, its heading and its width.
type Column = (usize, String, usize);

/// A function and its figures. People get rounded cells, and programs get exact fields.
#[derive(Default)]
pub(super) struct Row {
    cells: Vec<Cell>,
    /// Each key is a path into nested objects.
    fields: Vec<(Vec<String>, Value)>,
    name: String,
    remark: Option<(String, Style)>,
}

/// How one cost is named and measured.
#[derive(Clone, Copy)]
pub(super) struct Measure<'a> {
    pub heading: &'a str,
    pub key: &'a str,
    /// The metric, where it is not the table's main one.
    pub metric: Option<&'a str>,
    pub unit: Unit,
}

impl Row {
    pub fn named(name: &str) -> Self {
        Self { name: printable(name).into(), ..Self::default() }
    }

    /// `has_namesakes` adds the function's place to the name that people see.
    pub fn of(function: &Function, has_namesakes: bool) -> Self {
        let row = Self::named(&if has_namesakes { function.qualified_name() } else { function.name.clone() });
        row.field("name", &*function.name)
            .field("file", function.file.as_deref())
            .field("line", function.line)
            .field("module", function.module.as_deref())
    }

    pub fn field(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.fields.push((vec![key.into()], value.into()));
        self
    }

    pub fn cell(self, heading: &str, text: String, style: Style) -> Self {
        self.cell_of("", heading, Need::Always, text, style)
    }

    fn cell_of(mut self, subject: &str, heading: &str, need: Need, text: String, style: Style) -> Self {
        self.cells.push(Cell { subject: subject.into(), heading: heading.into(), text, style, need });
        self
    }

    pub fn remark(self, remark: Option<(&str, Style)>) -> Self {
        Self { remark: remark.map(|(words, style)| (words.into(), style)), ..self }
    }

    fn remark_width(&self) -> usize {
        self.remark.as_ref().map_or(0, |(words, _)| GAP.len() + words.width())
    }

    fn number(mut self, measure: Measure, within: Option<&str>, suffix: &str, value: Option<f64>) -> Self {
        let path =
            measure.metric.into_iter().flat_map(|metric| ["metrics", metric]).chain(within).map(String::from);
        self.fields.push((
            path.chain([format!("{}{suffix}", measure.key)]).collect(),
            value.filter(|value| value.is_finite()).map(exact).into(),
        ));
        self
    }

    /// A cost and its share of `whole`. In a comparison: before, after, the change, and that in percent.
    pub fn cost(self, measure: Measure, value: Compared<f64>, whole: f64, estimated: bool) -> Self {
        let heading = printable(
            &measure.metric.map_or(measure.heading.into(), |metric| format!("{metric} {}", measure.heading)),
        )
        .into_owned();
        let now = format!("{}{}", about(estimated), amount(value.now, measure.unit));
        let row = self.number(measure, None, "", Some(value.now));
        let Some(before) = value.before else {
            let style = if measure.key == "self" { heat(value.now / whole) } else { PLAIN };
            return row
                .number(measure, None, "_percent", Some(100.0 * value.now / whole))
                .cell_of(&heading, "", Need::Always, now, style)
                .cell_of(&heading, "%", Need::Share, percent(value.now, whole), FAINT);
        };
        let style = match value.change() {
            change if change.abs() < 0.001 * whole => PLAIN,
            0.0.. => WARM,
            _ => COOL,
        };
        row.number(measure, Some("before"), "", Some(before))
            .number(measure, Some("change"), "", Some(value.change()))
            .number(measure, Some("change"), "_percent", Some(100.0 * value.change() / before.abs()))
            .cell_of(&heading, "before", Need::Sides, amount(before, measure.unit), PLAIN)
            .cell_of(&heading, "after", Need::Sides, now, PLAIN)
            .cell_of(&heading, "change", Need::Always, signed(value.change(), measure.unit), style)
            .cell_of(&heading, "%", Need::Share, growth(value), FAINT)
    }

    /// A figure that has no share, and may be unknown.
    pub fn figure(self, measure: Measure, value: Compared<Option<f64>>) -> Self {
        let row = self.number(measure, None, "", value.now);
        let row =
            value.before.into_iter().fold(row, |row, before| row.number(measure, Some("before"), "", before));
        let shown = value.map(|part| part.map(|part| amount(part, measure.unit)));
        let text = match (shown.before, shown.now) {
            (Some(before), now) if before != now => {
                format!("{} → {}", before.unwrap_or("-".into()), now.unwrap_or("-".into()))
            }
            (_, now) => now.unwrap_or_default(),
        };
        row.cell_of("", measure.heading, Need::Extra, text, PLAIN)
    }

    pub fn to_json(&self) -> Value {
        let mut object = Value::Object(Map::new());
        for (path, value) in &self.fields {
            *path.iter().fold(&mut object, |within, key| &mut within[key]) = value.clone();
        }
        object
    }
}

/// Rows that all have the same cells and fields.
#[derive(Default)]
pub(super) struct Table {
    pub name_heading: &'static str,
    pub rows: Vec<Row>,
}

impl Table {
    /// The columns that are not empty, as far as they leave room for the names.
    fn columns(&self, cells: &[Cell], terminal: Terminal) -> Vec<Column> {
        let widest = |width: &dyn Fn(&Row) -> usize| self.rows.iter().map(width).max().unwrap_or(0);
        let widths: Vec<usize> =
            (0..cells.len()).map(|index| widest(&|row| row.cells[index].text.width())).collect();
        let names = widest(&|row| row.name.width().min(ROOM_FOR_NAMES) + row.remark_width());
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
    pub fn to_text(&self, terminal: Terminal) -> String {
        let Some(first) = self.rows.first() else { return String::new() };
        let columns = self.columns(&first.cells, terminal);
        let used = used(&columns);
        let pad = |text: &str, style: Style, width: usize| {
            format!("{}{}{GAP}", " ".repeat(width - text.width()), terminal.paint(text, style))
        };

        let mut text: String =
            columns.iter().map(|(_, heading, width)| pad(heading, STRONG, *width)).collect();
        text += &terminal.paint(self.name_heading, STRONG);
        for row in &self.rows {
            text.push('\n');
            text.extend(
                columns
                    .iter()
                    .map(|&(column, _, width)| pad(&row.cells[column].text, row.cells[column].style, width)),
            );
            text += &terminal.fit(&row.name, used + row.remark_width());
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
    use super::*;

    #[test]
    fn a_narrow_terminal_loses_columns_before_it_loses_the_names() {
        let measure = |heading| Measure { heading, key: heading, metric: None, unit: Unit::Count };
        let cost = Compared { now: 30.0, before: Some(10.0) };
        let row = Row::named("shop::pricing::format").cost(measure("self"), cost, 100.0, false);
        let row = row
            .cost(measure("total"), cost, 100.0, false)
            .figure(measure("calls"), cost.map(|&calls| Some(calls)));
        let table = Table { name_heading: "function", rows: vec![row] };
        let heading = |width| {
            let text = table.to_text(Terminal { width, colour: false });
            assert!(text.ends_with("shop::pricing::format\n"));
            assert!(text.lines().all(|line| line.width() <= width.unwrap_or(usize::MAX)));
            text.lines().next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
        };
        assert_eq!(heading(None), "self before after change % total before after change % calls function");
        assert_eq!(heading(Some(80)), "self before after change % total change % function");
        assert_eq!(heading(Some(50)), "self change total change function");
    }
}
