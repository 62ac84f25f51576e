//! The reports whose rows are functions: top, find, path and peek.

use foldhash::HashMap;

use super::Report;
use super::row::{Measure, Row};
use super::table::Table;
use crate::profile::{Cost, Edge, FunctionId, Unit};
use crate::render::summary::ESTIMATE_NOTE;
use crate::render::terminal::{COOL, FAINT, HOT, WARM};
use crate::render::text::{counted, printable};
use crate::render::units::{about, amount, count};
use crate::transform::Study;
use crate::view::diff::{Diff, Verdict};
use crate::view::path::Step;
use crate::view::peek::{Neighbour, Peek};
use crate::view::{Compared, Costs, Status};

const CALLS: Measure = Measure { heading: "calls", key: "calls", metric: None, unit: Unit::Count };

/// Starts rows, and gives a place to each name that several functions have.
struct Namer<'a> {
    study: &'a Study,
    uses: HashMap<&'a str, u32>,
}

impl<'a> Namer<'a> {
    fn new(study: &'a Study, listed: impl Iterator<Item = FunctionId>) -> Self {
        let mut uses: HashMap<&str, u32> = listed.map(|id| (study.function(id).name.as_str(), 0)).collect();
        study.side().functions.iter().for_each(|function| {
            uses.get_mut(function.name.as_str()).into_iter().for_each(|count| *count += 1)
        });
        Self { study, uses }
    }

    fn row(&self, id: FunctionId) -> Row {
        let function = self.study.function(id);
        Row::of(function, self.uses[function.name.as_str()] > 1 && function.place().is_some())
    }
}

/// The first of a table's metrics is its main one, and the columns of the others say whose they are.
fn measure<'a>(metrics: &'a [Costs], index: usize, heading: &'a str, key: &'a str) -> Measure<'a> {
    let metric = metrics[index].metric();
    Measure { heading, key, metric: (index > 0).then_some(metric.name.as_str()), unit: metric.unit }
}

/// Adds a function's self and inclusive cost in one metric.
fn with_costs(row: Row, measure: Measure, cost: Compared<Cost>, whole: f64) -> Row {
    row.cost(
        Measure { heading: "self", key: "self", ..measure },
        cost.own(),
        whole,
        cost.iter().any(|cost| cost.own_estimated),
    )
    .cost(
        Measure { heading: "total", key: "inclusive", ..measure },
        cost.inclusive(),
        whole,
        cost.iter().any(|cost| cost.estimated),
    )
}

fn with_calls(row: Row, cost: Compared<Cost>, unit: Unit) -> Row {
    row.figure(CALLS, cost.map(|cost| cost.calls)).figure(
        Measure { heading: "per call", key: "per_call", metric: None, unit },
        cost.map(Cost::per_call),
    )
}

fn with_verdict(row: Row, diff: &Diff, id: FunctionId, cost: Compared<Cost>) -> Row {
    let remark = match (cost.status(), diff.own_verdict(id)) {
        (_, Verdict::Same) if cost.own().size() > 0.0 => Some(("(within noise)", FAINT)),
        (Status::New, _) => Some(("(new)", WARM)),
        (Status::Gone, _) => Some(("(gone)", COOL)),
        _ => None,
    };
    row.field("status", cost.status().name()).field("verdict", diff.own_verdict(id).name()).remark(remark)
}

impl<'a> Report<'a> {
    fn note_estimates(mut self, mut estimated: impl Iterator<Item = bool>) -> Self {
        self.notes.extend(estimated.any(|estimated| estimated).then(|| ESTIMATE_NOTE.into()));
        self
    }

    /// A row for each of `functions`, which are some of `available`, with its costs in each of `metrics`.
    pub fn functions(metrics: &[Costs<'a>], functions: &[FunctionId], available: usize) -> Self {
        let (main, study) = (&metrics[0], metrics[0].study);
        let (namer, diff) = (Namer::new(study, functions.iter().copied()), Diff::new(main, 1.0));
        let row = |&id: &FunctionId| {
            let in_metric = |row, (index, costs): (usize, &Costs)| {
                with_costs(row, measure(metrics, index, "", ""), costs.of(id), costs.whole())
            };
            let row = with_calls(
                metrics.iter().enumerate().fold(namer.row(id), in_metric),
                main.of(id),
                main.metric().unit,
            );
            diff.iter().fold(row.field("estimated", main.of(id).is_estimated()), |row, diff| {
                with_verdict(row, diff, id, main.of(id))
            })
        };
        let mut report = Self::new(study);
        report.tables.push((
            "functions",
            Table { name_heading: "function", rows: functions.iter().map(row).collect() },
        ));
        if functions.len() < available {
            report.notes.push(format!(
                "Showing {} of {}; -n 0 shows all.",
                count(functions.len() as f64),
                counted(available as f64, "function")
            ));
        }
        report.note_estimates(functions.iter().map(|&id| main.of(id).is_estimated()))
    }

    /// The steps of the critical path, with the one that costs most itself marked.
    pub fn path(costs: &Costs<'a>, steps: &[Step]) -> Self {
        let (namer, metrics) =
            (Namer::new(costs.study, steps.iter().map(|step| step.function)), std::slice::from_ref(costs));
        // Recursion spreads a function's cost over several steps.
        let mut own_by_function: HashMap<FunctionId, f64> = HashMap::default();
        steps.iter().for_each(|step| *own_by_function.entry(step.function).or_default() += step.own.change());
        let heat = |step: &Step| (own_by_function[&step.function].abs().to_bits(), step.own.size().to_bits());
        let hottest = (0..steps.len())
            .max_by_key(|&index| heat(&steps[index]))
            .filter(|&index| steps[index].own.size() > 0.0);
        let row = |(index, step): (usize, &Step)| {
            (namer.row(step.function))
                .cost(measure(metrics, 0, "total", "cost"), step.cost, costs.whole(), step.estimated)
                .cost(measure(metrics, 0, "self", "self"), step.own, costs.whole(), step.own_estimated)
                .figure(CALLS, Compared { now: step.calls, before: None })
                .field("hot_spot", hottest == Some(index))
                .remark((hottest == Some(index)).then_some(("◀ hot spot", HOT)))
        };
        let mut report = Self::new(costs.study);
        report.tables.push((
            "steps",
            Table { name_heading: "critical path", rows: steps.iter().enumerate().map(row).collect() },
        ));
        report.notes.extend(steps.is_empty().then(|| "Nothing reaches the threshold.".into()));
        report.note_estimates(steps.iter().map(|step| step.estimated || step.own_estimated))
    }

    /// One function in every metric, then the edges that touch it.
    pub fn peek(metrics: &[Costs<'a>], peek: &Peek) -> Self {
        let (study, id) = (metrics[0].study, peek.function);
        let (function, neighbours) = (study.function(id), || peek.callers.iter().chain(&peek.callees));
        let namer = Namer::new(study, neighbours().map(|neighbour| neighbour.function).chain([id]));
        let own_row = |costs: &Costs| {
            let (metric, cost) = (costs.metric(), costs.of(id));
            let row = Row::named(&metric.name)
                .field("role", "function")
                .field("metric", &*metric.name)
                .field("unit", metric.unit.name());
            with_calls(
                with_costs(row, Measure { unit: metric.unit, ..CALLS }, cost, costs.whole()),
                cost,
                metric.unit,
            )
        };
        let edge_row = |role: &str, neighbour: &Neighbour| {
            let (main, row) = (neighbour.edges[0], namer.row(neighbour.function).field("role", role));
            let is_estimated = main.iter().any(|edge| edge.estimated);
            let row = row.cost(
                measure(metrics, 0, &metrics[0].metric().name, "weight"),
                main.weight(),
                metrics[0].of(id).inclusive().larger(),
                is_estimated,
            );
            let other = |row: Row, (index, edge): (usize, &Compared<Edge>)| {
                row.figure(
                    measure(metrics, index, &printable(&metrics[index].metric().name), "weight"),
                    edge.map(|edge| Some(edge.weight)),
                )
            };
            neighbour
                .edges
                .iter()
                .enumerate()
                .skip(1)
                .fold(row, other)
                .figure(CALLS, main.map(|edge| edge.calls))
                .field("estimated", is_estimated)
        };

        let mut report = Self::new(study);
        report.preface.extend(
            [Some(function.name.clone()), function.place()]
                .into_iter()
                .flatten()
                .map(|line| printable(&line).into_owned()),
        );
        report.preface.extend(study.unfocused.iter().map(|whole| {
            let cost = whole.costs[id];
            format!(
                "Without the focus: total {}{}",
                about(cost.estimated),
                amount(cost.inclusive, metrics[0].metric().unit)
            )
        }));
        let mut subject = with_calls(
            with_costs(namer.row(id), measure(metrics, 0, "", ""), metrics[0].of(id), metrics[0].whole()),
            metrics[0].of(id),
            metrics[0].metric().unit,
        );
        subject = subject.field("recursive", metrics[0].of(id).now.recursive);
        report.extras.push(("function", subject.to_json()));
        report
            .tables
            .push(("metrics", Table { name_heading: "metric", rows: metrics.iter().map(own_row).collect() }));
        for (key, role, neighbours) in
            [("callers", "caller", &peek.callers), ("callees", "callee", &peek.callees)]
        {
            report.tables.push((
                key,
                Table {
                    name_heading: role,
                    rows: neighbours.iter().map(|neighbour| edge_row(role, neighbour)).collect(),
                },
            ));
        }
        let edges = neighbours().flat_map(|neighbour| neighbour.edges[0].iter()).map(|edge| edge.estimated);
        report.note_estimates(edges.chain([metrics[0].of(id).is_estimated()]))
    }
}
