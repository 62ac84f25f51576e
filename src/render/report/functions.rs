//! The reports whose rows are functions: top, find, path and peek.

use super::Report;
use super::row::{Measure, Row};
use super::table::Table;
use crate::profile::Unit;
use crate::render::names::Names;
use crate::render::spots;
use crate::render::summary::ESTIMATE_NOTE;
use crate::render::terminal::{COOL, FAINT, HOT, WARM};
use crate::render::text::{counted, printable};
use crate::render::units::{about, amount, count};
use crate::transform::Study;
use crate::view::path::{CriticalPath, Step};
use crate::view::peek::{Neighbour, Peek};
use crate::view::table::{FunctionRow, FunctionTable, TableMetric};
use crate::view::{Compared, Figures, Status};

const CALLS: Measure = Measure { heading: "calls", key: "calls", metric: None, unit: Unit::Count };

/// The first of a table's metrics is its main one, and the columns of the others say whose they are.
fn measure<'a>(metrics: &'a [TableMetric], index: usize, heading: &'a str, key: &'a str) -> Measure<'a> {
    let metric = &metrics[index].metric;
    Measure { heading, key, metric: (index > 0).then_some(metric.name.as_str()), unit: metric.unit }
}

/// Adds a function's self and inclusive cost in one metric.
fn with_costs(row: Row, measure: Measure, figures: &Figures, whole: f64) -> Row {
    row.cost(Measure { heading: "self", key: "self", ..measure }, figures.own, whole).cost(
        Measure { heading: "total", key: "inclusive", ..measure },
        figures.inclusive,
        whole,
    )
}

/// Adds a function's calls, and whether it has an estimate.
fn with_calls(row: Row, figures: &Figures, unit: Unit) -> Row {
    row.figure(CALLS, figures.calls)
        .figure(Measure { heading: "per call", key: "per_call", metric: None, unit }, figures.per_call)
        .field("estimated", figures.has_estimate())
}

/// Says which of the two costs is the estimate.
fn with_marks(row: Row, figures: &Figures) -> Row {
    row.field("self_estimated", figures.own.estimated)
        .field("inclusive_estimated", figures.inclusive.estimated)
}

fn with_verdict(row: Row, figures: &Figures) -> Row {
    let Some(verdict) = figures.own.verdict else { return row };
    let remark = match figures.status {
        _ if figures.own.is_within_noise() && figures.own.size() > 0.0 => Some(("(within noise)", FAINT)),
        Status::New => Some(("(new)", WARM)),
        Status::Gone => Some(("(gone)", COOL)),
        Status::Both => None,
    };
    row.field("status", figures.status.name()).field("verdict", verdict.name()).remark(remark)
}

impl<'a> Report<'a> {
    fn note_estimates(mut self, mut estimated: impl Iterator<Item = bool>) -> Self {
        self.notes.extend(estimated.any(|estimated| estimated).then(|| ESTIMATE_NOTE.into()));
        self
    }

    pub fn functions(study: &'a Study, table: &FunctionTable) -> Self {
        let metrics = &table.metrics;
        let row = |FunctionRow { id, figures, .. }: &FunctionRow| {
            let mut row = Row::of(study, *id);
            for (index, figures) in figures.iter().enumerate() {
                row = with_costs(row, measure(metrics, index, "", ""), figures, metrics[index].whole);
            }
            let main = &figures[0];
            with_marks(with_verdict(with_calls(row, main, metrics[0].metric.unit), main), main)
        };
        let mut report = Self::new(study);
        report.tables.push((
            "functions",
            Table { name_heading: "function".into(), rows: table.rows.iter().map(row).collect() },
        ));
        if table.rows.len() < table.available {
            let (shown, available) =
                (count(table.rows.len() as f64), counted(table.available as f64, "function"));
            report.notes.push(format!("Showing {shown} of {available}; -n 0 shows all."));
        }
        report.note_estimates(table.rows.iter().map(|row| row.figures[0].has_estimate()))
    }

    pub fn path(study: &'a Study, path: &CriticalPath) -> Self {
        let measure = |heading, key| Measure { heading, key, metric: None, unit: study.metric().unit };
        let is_estimated = |step: &Step| step.cost.estimated || step.own.estimated;
        let row = |step: &Step| {
            let (is_hot_spot, is_own_hot_spot) =
                (path.hot_spots.is_hot_spot(step.function), path.hot_spots.is_own_hot_spot(step.function));
            let mark = match (is_hot_spot, is_own_hot_spot) {
                _ if study.is_comparison() => {
                    (path.goal == Some(step.function)).then_some("◀ where the change starts")
                }
                (true, _) => Some("◀ hot spot"),
                (false, true) => Some("◀ own hot spot"),
                (false, false) => None,
            };
            Row::of(study, step.function)
                .cost(measure("total", "cost"), step.cost, path.whole)
                .cost(measure("self", "self"), step.own, path.whole)
                .figure(CALLS, Compared { now: step.calls, before: None })
                .field("hot_spot", is_hot_spot)
                .field("estimated", is_estimated(step))
                .field("own_hot_spot", is_own_hot_spot)
                .remark(mark.map(|mark| (mark, HOT)))
        };
        let mut report = Self::new(study);
        report.tables.push((
            "steps",
            Table { name_heading: "critical path".into(), rows: path.steps.iter().map(row).collect() },
        ));
        if !study.is_comparison() {
            let lines = spots::sentences(study, &path.hot_spots, path.whole);
            let names = Names::new(study, lines.iter().map(|line| line.function), false);
            report.preface.extend(
                lines
                    .iter()
                    .map(|line| format!("{:14}{}  {}", line.heading, names.of(line.function), line.cost)),
            );
        }
        report.notes.extend(path.steps.is_empty().then(|| "Nothing reaches the threshold.".into()));
        report.note_estimates(path.steps.iter().map(is_estimated))
    }

    /// One function in every metric, then the edges that touch it.
    pub fn peek(study: &'a Study, peek: &Peek) -> Self {
        let (metrics, subject, main) = (&peek.metrics, &peek.subject, &peek.subject.figures[0]);
        let neighbours = || peek.callers.iter().chain(&peek.callees);
        let own_row = |(TableMetric { metric, whole }, figures): (&TableMetric, &Figures)| {
            let row = Row::named(&metric.name)
                .field("role", "function")
                .field("metric", &*metric.name)
                .field("unit", metric.unit.name());
            with_calls(
                with_costs(row, Measure { unit: metric.unit, ..CALLS }, figures, *whole),
                figures,
                metric.unit,
            )
        };
        let edge_row = |role: &str, Neighbour { id, edges, .. }: &Neighbour| {
            let weight = measure(metrics, 0, &metrics[0].metric.name, "weight");
            let mut row = Row::of(study, *id).field("role", role).cost(
                weight,
                edges[0].weight,
                main.inclusive.values().larger(),
            );
            for (index, edge) in edges.iter().enumerate().skip(1) {
                let heading = printable(&metrics[index].metric.name);
                row = row.figure(
                    measure(metrics, index, &heading, "weight"),
                    edge.weight.values().map(|&weight| Some(weight)),
                );
            }
            row = row.figure(CALLS, edges[0].calls).field("estimated", edges[0].weight.estimated);
            match edges[0].weight.verdict {
                Some(verdict) => row.field("verdict", verdict.name()),
                None => row,
            }
        };

        let mut report = Self::new(study);
        let names = [Some(subject.function.name.clone()), subject.function.place()];
        report.preface.extend(names.into_iter().flatten().map(|line| printable(&line).into_owned()));
        let unit = metrics[0].metric.unit;
        if let Some(whole) = peek.unfocused {
            report.preface.push(format!(
                "Without the focus: total {}{}",
                about(whole.estimated),
                amount(whole.now, unit)
            ));
        }
        let row = with_calls(
            with_costs(Row::of(study, subject.id), measure(metrics, 0, "", ""), main, metrics[0].whole),
            main,
            unit,
        );
        report.extras.push(("function", with_marks(row, main).field("recursive", main.recursive).to_json()));
        let rows = metrics.iter().zip(&subject.figures).map(own_row).collect();
        report.tables.push(("metrics", Table { name_heading: "metric".into(), rows }));
        for (key, role, neighbours) in
            [("callers", "caller", &peek.callers), ("callees", "callee", &peek.callees)]
        {
            let rows = neighbours.iter().map(|neighbour| edge_row(role, neighbour)).collect();
            report.tables.push((key, Table { name_heading: role.into(), rows }));
        }
        report.note_estimates(
            neighbours().map(|neighbour| neighbour.edges[0].weight.estimated).chain([main.has_estimate()]),
        )
    }
}
