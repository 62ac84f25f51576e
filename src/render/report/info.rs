//! What a profile holds.

use serde_json::{Value, json};

use super::Report;
use super::row::{Measure, Row};
use super::table::Table;
use crate::profile::{Edge, Metric, Unit};
use crate::render::terminal::{FAINT, PLAIN};
use crate::render::text::printable;
use crate::render::units::{change, count, exact, pair};
use crate::view::{Compared, Costs};

/// Text lists only the heaviest threads.
const THREADS_LISTED: usize = 20;

impl<'a> Report<'a> {
    /// Formats, counts, metrics, threads and warnings. `in_full` lists every thread.
    pub fn info(costs: &Costs<'a>, in_full: bool) -> Self {
        let (study, about, side) = (costs.study, costs.study.about(), costs.study.side());
        let mut threads = study.costs_by_value("thread");
        threads.retain(|(name, _)| *name != crate::transform::NO_VALUE);
        let mut report = Self::new(study);
        let shape = if side.has_stacks { "whole stacks" } else { "caller-to-callee totals" };
        report.preface.push(format!("{:11}{}, with {shape}", "format", about.formats.join(", ")));
        report.extras.extend([
            ("formats", json!(about.formats)),
            ("has_stacks", side.has_stacks.into()),
            ("warnings", study.warnings().collect()),
        ]);

        let stacks = study.compared(|side| {
            Some(side.columns[side.shown].own.iter().filter(|&&own| own != 0.0).count() as f64)
                .filter(|_| side.has_stacks)
        });
        let edges = costs.edges(|_| true, |_, _| true);
        let occurs = |edge: &Edge| edge.weight != 0.0 || edge.calls.is_some_and(|calls| calls > 0.0);
        let edges_now =
            edges.values().filter(|edge| edge.before.is_none() || occurs(&edge.now)).count() as f64;
        let counts = [
            ("runs", study.compared(|side| Some(side.runs as f64))),
            (
                "functions",
                costs
                    .totals
                    .map(|totals| Some(totals.costs.iter().filter(|cost| cost.present).count() as f64)),
            ),
            (
                "edges",
                Compared {
                    now: Some(edges_now),
                    before: study.earlier_side().map(|_| {
                        Some(edges.values().filter(|edge| edge.before.as_ref().is_some_and(occurs)).count()
                            as f64)
                    }),
                },
            ),
            ("stacks", stacks),
            ("calls", study.compared(|side| side.calls.as_ref().map(|calls| calls.iter().sum()))),
        ];
        let mut before = json!({"total": costs.total().before.map(exact)});
        for (key, number) in counts {
            report.extras.push((key, number.now.map(exact).into()));
            before[key] = Value::from(number.before.flatten().map(exact));
            if number.now.is_some() {
                report.preface.push(format!(
                    "{key:11}{}",
                    pair(number.map(|number| number.unwrap_or(0.0)), Unit::Count)
                ));
            }
        }
        report.extras.extend(study.earlier_side().map(|_| ("before", before)));

        let metric_row = |(index, metric): (usize, &Metric)| {
            let columns = study.columns_of(index);
            let total = Compared {
                now: study.side().columns[index].total(),
                before: columns
                    .and_then(|columns| Some(study.earlier_side()?.columns[columns.before?].total())),
            };
            let aliases: Vec<&str> =
                metric.aliases.iter().map(String::as_str).filter(|&alias| alias != metric.name).collect();
            let marks = [
                (!aliases.is_empty()).then(|| format!("also {}", printable(&aliases.join(", ")))),
                (index == side.shown).then(|| "shown".into()),
            ];
            let marks = marks.into_iter().flatten().collect::<Vec<_>>().join("; ");
            (Row::named(&metric.name)
                .field("name", &*metric.name)
                .field("aliases", aliases)
                .field("unit", metric.unit.name()))
            .field("total", exact(total.now))
            .field("total_before", total.before.map(exact))
            .cell("total", change(total, metric.unit), PLAIN)
            .remark((!marks.is_empty()).then_some((&format!("({marks})"), FAINT)))
        };
        report.tables.push((
            "metrics",
            Table { name_heading: "metric", rows: side.metrics.iter().enumerate().map(metric_row).collect() },
        ));

        let measure = Measure { heading: "total", key: "total", metric: None, unit: costs.metric().unit };
        let whole: f64 = threads.iter().map(|(_, cost)| cost).sum();
        let thread_row = |(name, cost): &(&str, f64)| {
            Row::named(name).field("name", &**name).cost(
                measure,
                Compared { now: *cost, before: None },
                whole,
                false,
            )
        };
        let listed = if in_full { usize::MAX } else { THREADS_LISTED };
        report.tables.push((
            "threads",
            Table { name_heading: "thread", rows: threads.iter().take(listed).map(thread_row).collect() },
        ));
        if threads.len() > listed {
            report.notes.push(format!(
                "Showing {listed} of {} threads; -T json shows all.",
                count(threads.len() as f64)
            ));
        }
        report.notes.extend(study.warnings().map(|warning| format!("warning: {}", printable(warning))));
        report
    }
}
