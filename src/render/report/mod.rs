//! Answers in text, each of which is also data.

mod functions;
mod info;
mod row;
mod table;
mod tree;

use serde_json::{Value, json};
pub(crate) use tree::{Chains, TreeMode};

use super::graph_json::VERSION;
use super::names::Names;
use super::summary;
use super::terminal::{FAINT, STRONG, Terminal};
use super::units::exact;
use crate::profile::Side;
use crate::transform::Study;
use table::Table;

/// Some tables under a heading.
pub(crate) struct Report<'a> {
    study: &'a Study,
    /// Lines between the heading and the tables.
    preface: Vec<String>,
    /// JSON members beside the tables.
    extras: Vec<(&'static str, Value)>,
    /// Each table has its key in the JSON.
    tables: Vec<(&'static str, Table)>,
    /// Tables that only the text has, since the JSON holds them among the extras.
    text_tables: Vec<Table>,
    notes: Vec<String>,
}

/// What was read, its total, and the filters in force.
pub(super) fn heading(study: &Study, terminal: Terminal) -> String {
    let mut text = format!(
        "{}: {} · {}\n",
        summary::title(study),
        terminal.paint(&summary::total(study), STRONG),
        summary::extent(study)
    );
    text.extend(summary::filters(study).map(|filters| filters + "\n"));
    text
}

/// The members that every JSON report starts with.
pub(super) fn envelope(study: &Study) -> Value {
    let (metric, total) = (study.metric(), study.compared(Side::total));
    let mut document = json!({"version": VERSION, "metric": metric.name, "unit": metric.unit.name(), "total": exact(total.now)});
    if let Some(before) = total.before {
        document["before"] = json!({"total": exact(before)});
    }
    document
}

impl<'a> Report<'a> {
    fn new(study: &'a Study) -> Self {
        Self {
            study,
            preface: Vec::new(),
            extras: Vec::new(),
            tables: Vec::new(),
            text_tables: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub fn to_text(&self, terminal: Terminal) -> String {
        let functions = self.tables.iter().flat_map(|(_, table)| &table.rows).filter_map(|row| row.function);
        let names = Names::new(self.study, functions, terminal.full_names);
        let preface = self.preface.iter().map(|line| format!("{line}\n")).collect();
        let tables = self
            .tables
            .iter()
            .map(|(_, table)| table)
            .chain(&self.text_tables)
            .map(|table| table.to_text(&names, terminal));
        let notes = self.notes.iter().map(|note| terminal.paint(note, FAINT) + "\n").collect();
        let parts = [heading(self.study, terminal), preface].into_iter().chain(tables).chain([notes]);
        parts.filter(|part| !part.is_empty()).collect::<Vec<String>>().join("\n")
    }

    pub fn to_json(&self) -> String {
        let mut document = envelope(self.study);
        let tables = self.tables.iter().map(|(key, table)| (*key, table.to_json()));
        for (key, value) in self.extras.iter().cloned().chain(tables) {
            document[key] = value;
        }
        super::json(&document)
    }

    pub fn to_csv(&self) -> String {
        table::to_csv(self.tables.iter().flat_map(|(_, table)| &table.rows))
    }
}
