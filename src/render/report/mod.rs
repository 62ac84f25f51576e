//! Answers in text, each of which is also data.

mod functions;
mod info;
mod row;
mod table;
mod tree;

use serde_json::{Value, json};
pub(crate) use tree::{Chains, TreeMode};

use super::graph_json::VERSION;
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
    total.before.into_iter().for_each(|before| document["before"] = json!({"total": exact(before)}));
    document
}

impl<'a> Report<'a> {
    fn new(study: &'a Study) -> Self {
        Self { study, preface: Vec::new(), extras: Vec::new(), tables: Vec::new(), notes: Vec::new() }
    }

    pub fn to_text(&self, terminal: Terminal) -> String {
        let preface = self.preface.iter().map(|line| format!("{line}\n")).collect();
        let tables = self.tables.iter().map(|(_, table)| table.to_text(terminal));
        let notes = self.notes.iter().map(|note| terminal.paint(note, FAINT) + "\n").collect();
        let parts = [heading(self.study, terminal), preface].into_iter().chain(tables).chain([notes]);
        parts.filter(|part| !part.is_empty()).collect::<Vec<String>>().join("\n")
    }

    pub fn to_json(&self) -> String {
        let mut document = envelope(self.study);
        self.extras.iter().for_each(|(key, value)| document[key] = value.clone());
        self.tables.iter().for_each(|(key, table)| document[key] = table.to_json());
        super::json(&document)
    }

    pub fn to_csv(&self) -> String {
        table::to_csv(self.tables.iter().flat_map(|(_, table)| &table.rows))
    }
}
