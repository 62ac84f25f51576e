//! A profile's keys, their values, and what each value cost.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::choice::{Choice, NO_VALUE};
use crate::profile::{Label, Labels, Profile, Run};

impl Profile {
    /// The keys that a [`crate::Condition`] can name: those of whole runs, then those of samples.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let of_runs = self.runs.iter().flat_map(|run| &run.labels).map(|label| &label.key);
        let keys: IndexSet<&String, RandomState> = of_runs.chain(&self.samples.keys).collect();
        keys.into_iter().map(String::as_str)
    }

    pub(super) fn is_run_key(&self, key: &str) -> bool {
        !self.samples.keys.iter().any(|known| known == key)
            && self.runs.iter().any(|run| Label::find(&run.labels, key).is_some())
    }

    /// Whether it was read so that samples with different values for `key` are apart.
    pub(super) fn keeps_apart(&self, key: &str) -> bool {
        let kept = &self.samples.kept_keys;
        if self.is_run_key(key) { kept.has_run_key(key) } else { kept.has_sample_key(key) }
    }

    /// The value that samples with these labels have for `key`, themselves or through their run.
    pub(crate) fn value<'a>(&'a self, labels: &'a Labels, key: &str) -> Option<&'a str> {
        Label::find(&labels.own, key).or_else(|| Label::find(&self.runs[labels.run].labels, key))
    }

    /// Every value of `key`, some more than once.
    pub(super) fn values<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a str> {
        let of_runs = self.runs.iter().map(|run| &run.labels);
        let all = of_runs.chain(self.samples.labels.iter().map(|labels| &labels.own));
        all.filter_map(move |labels| Label::find(labels, key))
    }

    /// What each value of `key` cost among the chosen samples, heaviest first. A `metric` of `None` counts calls.
    pub(super) fn costs_by_value(
        &self,
        key: &str,
        choice: &Choice,
        metric: Option<usize>,
    ) -> Vec<(&str, f64)> {
        let mut sums: IndexMap<&str, f64, RandomState> = IndexMap::default();
        if self.samples.are_uniform() || !self.keeps_apart(key) {
            let cost = |run: &Run| metric.map_or(run.calls, |metric| run.totals[metric]);
            for (run, _) in self.runs.iter().zip(&choice.runs).filter(|&(_, &is_chosen)| is_chosen) {
                *sums.entry(Label::find(&run.labels, key).unwrap_or(NO_VALUE)).or_default() += cost(run);
            }
        } else {
            let part: Vec<Option<usize>> =
                choice.labels.iter().map(|is_chosen| is_chosen.then_some(0)).collect();
            let mut by_labels = vec![0.0; part.len()];
            for (labels, cost) in
                self.samples.costs(&self.samples.deal(&part, 1, choice.time.as_ref())[0], metric)
            {
                by_labels[labels] += cost;
            }
            for (labels, cost) in self.samples.labels.iter().zip(by_labels).filter(|&(_, cost)| cost != 0.0) {
                *sums.entry(self.value(labels, key).unwrap_or(NO_VALUE)).or_default() += cost;
            }
        }
        let mut costs: Vec<(&str, f64)> = sums.into_iter().collect();
        costs.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        costs
    }
}
