//! What a profile holds.

use foldhash::HashMap;
use serde::Serialize;

use super::{Compared, Costs, Figure};
use crate::profile::{Edge, Metric, Side, key};
use crate::transform::{NO_VALUE, Study};

/// Counts and totals. Those that a format does not have are `None`.
#[derive(Debug, Clone, Serialize)]
pub struct Overview<'a> {
    pub has_stacks: bool,
    pub runs: Compared<f64>,
    pub functions: Compared<f64>,
    pub edges: Compared<f64>,
    pub stacks: Compared<Option<f64>>,
    pub calls: Compared<Option<f64>>,
    /// The nanoseconds from the first sample to the last, in the longest run.
    pub duration: Option<f64>,
    pub metrics: Vec<MetricTotal>,
    /// Those of the later profile that tell its samples or runs apart.
    pub keys: Vec<KeyValues<'a>>,
}

#[derive(Debug, Clone, Serialize)]
pub struct MetricTotal {
    pub metric: Metric,
    pub total: Figure,
    pub is_shown: bool,
}

/// A key, and its values from the heaviest down. They are summed over the runs, before any filter on functions.
#[derive(Debug, Clone, Serialize)]
pub struct KeyValues<'a> {
    pub key: &'a str,
    pub values: Vec<ValueCost<'a>>,
    /// What the values add up to.
    pub whole: f64,
}

#[derive(Debug, Clone, Serialize)]
pub struct ValueCost<'a> {
    pub value: &'a str,
    pub cost: f64,
    /// For a key of whole runs, how many have this value.
    pub runs: Option<usize>,
    /// For a run, its other keys and values.
    pub labels: Vec<(&'a str, &'a str)>,
}

impl Study {
    /// Its counts, metrics and keys.
    pub fn overview(&self) -> Overview<'_> {
        let costs = Costs::new(self, 1.0);
        let edges = costs.edges(|_| true, |_, _| true);
        let occurs = |edge: &Edge| edge.weight != 0.0 || edge.calls.is_some_and(|calls| calls > 0.0);
        let now = edges.values().filter(|edge| edge.before.is_none() || occurs(&edge.now)).count();
        let before = edges.values().filter(|edge| edge.before.as_ref().is_some_and(occurs)).count();
        // Whether inlined frames were kept apart while reading must not change the count.
        let stacks = |side: &Side| {
            side.without_kinds().columns[side.shown].own.iter().filter(|&&own| own != 0.0).count() as f64
        };
        Overview {
            has_stacks: self.side().has_stacks,
            runs: self.compared(|side| side.runs as f64),
            functions: costs
                .totals
                .map(|totals| totals.costs.iter().filter(|cost| cost.present).count() as f64),
            edges: Compared { now: now as f64, before: self.is_comparison().then_some(before as f64) },
            stacks: self.compared(|side| side.has_stacks.then(|| stacks(side))),
            calls: self.compared(|side| side.calls.as_ref().map(|calls| calls.iter().sum())),
            duration: self.profile().duration(),
            metrics: self.with_all_metrics().metric_totals(),
            keys: self.keys(),
        }
    }

    fn metric_totals(&self) -> Vec<MetricTotal> {
        let side = self.side();
        let total = |(index, metric): (usize, &Metric)| {
            let earlier = self.columns_of(index).and_then(|columns| self.earlier_side().zip(columns.before));
            let before = earlier.map(|(earlier, column)| earlier.columns[column].total());
            let total = Figure::new(Compared { now: side.columns[index].total(), before }, false);
            MetricTotal { metric: metric.clone(), total, is_shown: index == side.shown }
        };
        side.metrics.iter().enumerate().map(total).collect()
    }

    /// Each key with what its values cost. A lone run's name and a key that no chosen sample has are left out.
    pub fn keys(&self) -> Vec<KeyValues<'_>> {
        let says_something = |key: &KeyValues| key.values.iter().any(|value| value.value != NO_VALUE);
        let keys = self.profile().keys().filter(|&key| key != key::RUN || self.profile().run_count() > 1);
        keys.map(|key| self.key_values(key)).filter(says_something).collect()
    }

    fn key_values<'a>(&'a self, key: &'a str) -> KeyValues<'a> {
        let mut of_runs: HashMap<&str, (usize, Vec<_>)> = HashMap::default();
        for run in self.chosen_runs() {
            if let Some(label) = run.labels.iter().find(|label| label.key == key) {
                let (runs, labels) = of_runs.entry(&label.value).or_default();
                *runs += 1;
                if key == key::RUN {
                    *labels = run.labels[1..].iter().map(|label| (&*label.key, &*label.value)).collect();
                }
            }
        }
        let describe = |(value, cost)| {
            let (runs, labels) = of_runs.remove(value).unzip();
            ValueCost {
                value,
                cost,
                runs: runs.filter(|_| key != key::RUN),
                labels: labels.unwrap_or_default(),
            }
        };
        let values: Vec<ValueCost> = self.costs_by_value(key).into_iter().map(describe).collect();
        KeyValues { key, whole: values.iter().map(|value| value.cost).sum(), values }
    }
}
