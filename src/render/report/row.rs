//! One line of a report: a name and its figures.

use anstyle::Style;
use serde_json::{Map, Value};

use crate::profile::{FunctionId, Unit};
use crate::render::names::Names;
use crate::render::terminal::{COOL, FAINT, PLAIN, WARM, heat};
use crate::render::text::printable;
use crate::render::units::{about, amount, exact, growth, percent, signed};
use crate::transform::Study;
use crate::view::diff::Verdict;
use crate::view::{Compared, Figure};

/// Which columns a narrow terminal loses first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Extra,
    Sides,
    Share,
    Always,
}

/// A figure for people.
pub(super) struct Cell {
    /// The cost that it is a figure of. The first such column has that in its heading.
    pub subject: String,
    pub heading: String,
    pub text: String,
    pub style: Style,
    pub need: Need,
}

/// A function and its figures. People get rounded cells, and programs get exact fields.
#[derive(Default)]
pub(super) struct Row {
    pub cells: Vec<Cell>,
    /// Each key is a path into nested objects.
    pub fields: Vec<(Vec<String>, Value)>,
    /// What a row that is no function's is called.
    pub name: String,
    pub function: Option<FunctionId>,
    pub remark: Option<(String, Style)>,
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

    pub fn of(study: &Study, id: FunctionId) -> Self {
        let function = study.function(id);
        Self { function: Some(id), ..Self::default() }
            .field("name", &*function.name)
            .field("file", function.file.as_deref())
            .field("line", function.line)
            .field("module", function.module.as_deref())
    }

    pub fn label<'a>(&'a self, names: &'a Names) -> &'a str {
        self.function.map_or(&self.name, |function| names.of(function))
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
    pub fn cost(self, measure: Measure, figure: Figure, whole: f64) -> Self {
        let value = figure.values();
        let heading = printable(
            &measure.metric.map_or(measure.heading.into(), |metric| format!("{metric} {}", measure.heading)),
        )
        .into_owned();
        let now = format!("{}{}", about(figure.estimated), amount(value.now, measure.unit));
        let row = self.number(measure, None, "", Some(value.now));
        let Some(before) = value.before else {
            let style = if measure.key == "self" { heat(value.now / whole) } else { PLAIN };
            return row
                .number(measure, None, "_percent", Some(100.0 * value.now / whole))
                .cell_of(&heading, "", Need::Always, now, style)
                .cell_of(&heading, "%", Need::Share, percent(value.now, whole), FAINT);
        };
        let style = match figure.verdict {
            Some(Verdict::Grew) => WARM,
            Some(Verdict::Shrank) => COOL,
            Some(Verdict::Same) | None => PLAIN,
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
