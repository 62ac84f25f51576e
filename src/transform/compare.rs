//! Making two profiles comparable.

use std::sync::Arc;

use foldhash::HashSet;

use super::FilterError;
use crate::profile::{Builder, Direction, FunctionTable, Matcher, Matching, Profile};

/// A weight that divides all others is taken for the sampling period from this size up.
const SMALLEST_PERIOD: u64 = 1000;
/// Fewer different weights than this may just be round numbers.
const FEWEST_WEIGHTS: usize = 8;

/// Gives both profiles the mean of their runs, one table of functions and one metric.
pub(super) fn align(after: &mut Profile, before: &mut Profile) -> Result<(), FilterError> {
    if after.about.differential || before.about.differential {
        return Err(FilterError::AlreadyCompared);
    }
    after.average();
    before.average();
    let (wanted, theirs) = (after.metric().clone(), before.metric().clone());
    match wanted.counterpart(&before.about.metrics) {
        Some(metric) if metric == before.about.metric || before.about.batches.is_empty() => {
            before.about.metric = metric
        }
        _ if wanted.unit == theirs.unit => {
            after.about.warnings.push(format!("comparing {} before with {} after", theirs.name, wanted.name))
        }
        _ => return Err(FilterError::Incomparable { before: theirs.to_string(), after: wanted.to_string() }),
    }

    let mut table: FunctionTable = after.functions.iter().cloned().collect();
    let places = Matcher::new(Matching::EditedCode).place(&mut table, before.functions.iter());
    before.contexts.iter_mut().for_each(|context| context.function = places[context.function]);
    after.functions = table.into_iter().collect();
    before.functions = Arc::clone(&after.functions);
    Ok(())
}

/// Takes the earlier run out of a profile that holds two.
pub(super) fn take_before(after: &mut Profile) -> Option<Profile> {
    if !std::mem::take(&mut after.about.differential) {
        return None;
    }
    after.average();
    let metrics = after.about.metrics.len() / 2;
    after.about.metrics.truncate(metrics);
    after.about.metric %= metrics;
    after.timeline.clear();
    let columns = after.columns.split_off(metrics);
    let mut before = after.clone();
    before.columns = columns;
    before.about.warnings.clear();
    // A stack with a weight of 0 did not occur in that run.
    *after = after.without_costless();
    Some(before.without_costless())
}

/// Scales the earlier run's calls as the typical function's grew. The total's growth would not do, since
/// a function that got slower would then seem to be called more often.
pub(super) fn normalize_calls(after: &Profile, before: &mut Profile) {
    let by_function = |side: &Profile| {
        let mut sums = vec![0.0; side.functions.len()];
        for (arc, calls) in side.arcs.iter().zip(side.calls.iter().flatten()) {
            sums[side.contexts[arc.to].function] += calls;
        }
        sums
    };
    // Functions that run once in any run say nothing of its length.
    let pairs = by_function(after)
        .into_iter()
        .zip(by_function(before))
        .filter(|&(now, before)| now.max(before) > 1.0);
    let mut ratios: Vec<f64> =
        pairs.map(|(now, before)| now / before).filter(|ratio| ratio.is_normal()).collect();
    ratios.sort_by(f64::total_cmp);
    let factor = ratios.get(ratios.len().saturating_sub(1) / 2).copied().unwrap_or(1.0);
    before.calls.iter_mut().flatten().for_each(|calls| *calls *= factor);
}

impl Profile {
    fn without_costless(&self) -> Profile {
        let mut builder = Builder::new(Default::default(), self.about.metrics.clone());
        let mut copies = Vec::with_capacity(self.arcs.len());
        let leads_to_cost =
            self.reach(Direction::Up, self.context_ids().filter(|&id| self.has_cost(id)), |_| true);
        for arc in &self.arcs {
            let mut copy = arc.caller().map_or(arc.from, |from| copies[from]);
            if self.has_cost(arc.to) || leads_to_cost[arc.to] {
                copy = builder.child(copy, self.contexts[arc.to].function);
                (0..self.columns.len())
                    .for_each(|metric| builder.add(copy, metric, self.columns[metric].own[arc.to]));
            }
            copies.push(copy);
        }
        builder.finish_like(self)
    }

    /// The mean cost that one sample stands for, if the shown metric was sampled.
    pub(super) fn cost_per_sample(&self) -> Option<f64> {
        if self.metric().signed {
            return None;
        }
        if let Some(samples) = self.sample_column() {
            return Some(self.total() / self.columns[samples].total()).filter(|cost| cost.is_normal());
        }
        // Folded stacks do not say what their weights are, but sums of a fixed period share it as a divisor.
        let gcd = |mut a: u64, mut b: u64| {
            while b > 0 {
                (a, b) = (b, a % b);
            }
            a
        };
        let runs = if self.about.averaged { self.about.runs as f64 } else { 1.0 };
        let weights = self.columns[self.about.metric].own.iter().map(|cost| (cost * runs).round() as u64);
        let mut seen = HashSet::default();
        let is_varied = |weight: u64| weight > 0 && seen.insert(weight) && seen.len() == FEWEST_WEIGHTS;
        (self.metric().is_weight() && weights.clone().any(is_varied))
            .then(|| weights.fold(0, gcd))
            .filter(|&period| period >= SMALLEST_PERIOD)
            .map(|period| period as f64)
    }

    /// Scales the shown metric, and each batch of runs on its own, to a mean total of `total`. Returns the factor.
    pub(super) fn normalize(&mut self, total: f64) -> f64 {
        let factor = |profile: &Profile, column: usize, runs: usize| {
            Some(total * runs as f64 / profile.columns[column].total())
                .filter(|factor| factor.is_finite())
                .unwrap_or(1.0)
        };
        for (batch, runs) in self.about.batches.clone().into_iter().enumerate() {
            let column = self.about.metrics.len() + batch;
            self.scale(column, factor(self, column, runs));
        }
        let shown = factor(self, self.about.metric, 1);
        // Counts of samples stay as they were taken, since noise is judged by them.
        let counts = self.sample_column().filter(|&column| column != self.about.metric);
        (0..self.about.metrics.len())
            .filter(|&column| Some(column) != counts)
            .for_each(|column| self.scale(column, shown));
        shown
    }
}
