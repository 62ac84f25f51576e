//! What a profile holds.

use serde_json::{Value, json};

use super::Report;
use super::row::{Measure, Row};
use super::table::Table;
use crate::profile::{Unit, key};
use crate::render::terminal::{FAINT, PLAIN};
use crate::render::text::{counted, printable};
use crate::render::units::{amount, change, exact, pair};
use crate::transform::{NO_VALUE, Study};
use crate::view::overview::{KeyValues, MetricTotal, Overview, ValueCost};
use crate::view::{Compared, Figure};

/// Text lists only the heaviest values of a key.
const VALUES_LISTED: usize = 10;

impl<'a> Report<'a> {
    /// Formats, counts, metrics, keys and warnings.
    pub fn info(study: &'a Study, overview: &Overview) -> Self {
        let (mut report, formats) = (Self::new(study), &study.about().formats);
        let shape = if overview.has_stacks { "whole stacks" } else { "caller-to-callee totals" };
        report.preface.push(format!("{:11}{}, with {shape}", "format", formats.join(", ")));
        report.extras.extend([
            ("formats", json!(formats)),
            ("has_stacks", overview.has_stacks.into()),
            ("duration", overview.duration.map(exact).into()),
            ("warnings", study.warnings().collect()),
        ]);
        report.add_counts(overview);
        if let Some(duration) = overview.duration {
            report.preface.push(format!("{:11}{}", "time span", amount(duration, Unit::Nanoseconds)));
        }
        let rows = overview.metrics.iter().map(metric_row).collect();
        report.tables.push(("metrics", Table { name_heading: "metric".into(), rows }));
        report.add_keys(&overview.keys);
        report.notes.extend(study.warnings().map(|warning| format!("warning: {}", printable(warning))));
        report
    }

    fn add_counts(&mut self, overview: &Overview) {
        let known = |count: Compared<f64>| count.map(|&count| Some(count));
        let counts = [
            ("runs", known(overview.runs)),
            ("functions", known(overview.functions)),
            ("edges", known(overview.edges)),
            ("stacks", overview.stacks),
            ("calls", overview.calls),
        ];
        let mut before = json!({"total": self.study.earlier_side().map(|side| exact(side.total()))});
        for (key, count) in counts {
            self.extras.push((key, count.now.map(exact).into()));
            before[key] = Value::from(count.before.flatten().map(exact));
            if count.now.is_some() {
                self.preface
                    .push(format!("{key:11}{}", pair(count.map(|count| count.unwrap_or(0.0)), Unit::Count)));
            }
        }
        if self.study.is_comparison() {
            self.extras.push(("before", before));
        }
    }

    fn add_keys(&mut self, keys: &[KeyValues]) {
        let unit = self.study.metric().unit;
        let (mut listed, mut threads) = (Vec::new(), Vec::new());
        for KeyValues { key, values, whole } in keys {
            let mut rows: Vec<Row> = values.iter().map(|value| value_row(value, *whole, unit)).collect();
            listed.push(json!({"key": key, "values": rows.iter().map(Row::to_json).collect::<Value>()}));
            if *key == key::THREAD {
                threads = rows.iter().filter(|row| row.name != NO_VALUE).map(Row::to_json).collect();
            }
            if rows.len() > VALUES_LISTED {
                let (key, values) = (printable(key), counted(rows.len() as f64, "value"));
                self.notes.push(format!("Showing {VALUES_LISTED} of {values} of {key}; -T json shows all."));
                rows.truncate(VALUES_LISTED);
            }
            self.text_tables.push(Table { name_heading: printable(key).into(), rows });
        }
        self.extras.extend([("keys", listed.into()), ("threads", threads.into())]);
    }
}

fn metric_row(MetricTotal { metric, total, is_shown }: &MetricTotal) -> Row {
    let aliases: Vec<&str> =
        metric.aliases.iter().map(String::as_str).filter(|&alias| alias != metric.name).collect();
    let also = (!aliases.is_empty()).then(|| format!("also {}", printable(&aliases.join(", "))));
    let marks = [also, is_shown.then(|| "shown".into())].into_iter().flatten().collect::<Vec<_>>().join("; ");
    Row::named(&metric.name)
        .field("name", &*metric.name)
        .field("aliases", aliases)
        .field("unit", metric.unit.name())
        .field("total", exact(total.now))
        .field("total_before", total.before.map(exact))
        .cell("total", change(total.values(), metric.unit), PLAIN)
        .remark((!marks.is_empty()).then_some((&format!("({marks})"), FAINT)))
}

fn value_row(value: &ValueCost, whole: f64, unit: Unit) -> Row {
    let measure = |heading, key, unit| Measure { heading, key, metric: None, unit };
    let runs = value.runs.map(|runs| runs as f64);
    let labels: Vec<String> = value.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    Row::named(value.value)
        .field("name", value.value)
        .cost(measure("total", "total", unit), Figure { now: value.cost, ..Figure::default() }, whole)
        .figure(measure("runs", "runs", Unit::Count), Compared { now: runs, before: None })
        .figure(
            measure("per run", "per_run", unit),
            Compared { now: runs.map(|runs| value.cost / runs), before: None },
        )
        .field("labels", value.labels.iter().copied().collect::<Value>())
        .remark((!labels.is_empty()).then_some((&printable(&labels.join(" ")), FAINT)))
}
