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

/// A figure for people.
struct Cell {
    heading: String,
    text: String,
    style: Style,
}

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

    pub fn cell(mut self, heading: impl Into<String>, text: String, style: Style) -> Self {
        self.cells.push(Cell { heading: heading.into(), text, style });
        self
    }

    pub fn remark(self, remark: Option<(&str, Style)>) -> Self {
        Self { remark: remark.map(|(words, style)| (words.into(), style)), ..self }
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
                .cell(heading, now, style)
                .cell("%", percent(value.now, whole), FAINT);
        };
        let style = match value.change() {
            change if change.abs() < 0.001 * whole => PLAIN,
            0.0.. => WARM,
            _ => COOL,
        };
        row.number(measure, Some("before"), "", Some(before))
            .number(measure, Some("change"), "", Some(value.change()))
            .number(measure, Some("change"), "_percent", Some(100.0 * value.change() / before.abs()))
            .cell(format!("{heading} before"), amount(before, measure.unit), PLAIN)
            .cell("after", now, PLAIN)
            .cell("change", signed(value.change(), measure.unit), style)
            .cell("%", growth(value), FAINT)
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
        row.cell(measure.heading, text, PLAIN)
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
    /// Figures are set right, and the name comes last, so that only it is cut to fit. Empty columns are left out.
    pub fn to_text(&self, terminal: Terminal) -> String {
        let Some(first) = self.rows.first() else { return String::new() };
        let width = |column: usize| {
            self.rows.iter().map(|row| row.cells[column].text.width()).max().filter(|&widest| widest > 0)
        };
        let columns: Vec<(usize, usize)> = (0..first.cells.len())
            .filter_map(|column| Some((column, width(column)?.max(first.cells[column].heading.width()))))
            .collect();
        let used: usize = columns.iter().map(|(_, width)| width + GAP.len()).sum();
        let pad = |text: &str, style: Style, width: usize| {
            format!("{}{}{GAP}", " ".repeat(width - text.width()), terminal.paint(text, style))
        };

        let mut text: String =
            columns.iter().map(|&(column, width)| pad(&first.cells[column].heading, STRONG, width)).collect();
        text += &terminal.paint(self.name_heading, STRONG);
        for row in &self.rows {
            text.push('\n');
            text.extend(
                columns
                    .iter()
                    .map(|&(column, width)| pad(&row.cells[column].text, row.cells[column].style, width)),
            );
            text += &terminal
                .fit(&row.name, used + row.remark.as_ref().map_or(0, |(words, _)| GAP.len() + words.width()));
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
