//! Telling a slower machine from slower code. What slows all functions alike is the machine's.

use super::runs::{Basis, Batch, Runs, root, root_variance};
use super::spread::{Typical, Witness};
use super::statistics::weighted_median;
use crate::profile::FunctionId;
use crate::view::Costs;

/// Fewer functions than this may well have changed together.
const FEWEST_WITNESSES: usize = 3;
/// A slower machine does not slow every function equally. This is the usual departure, as a part of the drift.
const UNEVENNESS: f64 = 0.25;
/// A function this many standard errors from the others has changed, and does not show the machine's speed.
/// Several that are each nearly so far, and stayed as they were, are as strong a sign as one that is.
const OUTLIER: f64 = 3.0;
const NEARLY_OUTLIER: f64 = 2.0;
/// If witnesses with this much of the say stayed as they were, then the others changed and the machine did not.
const DISSENT: f64 = 0.1;
/// A run's speed is measured with error, and taking all of it out adds that error to every function. So half is
/// taken out, and more only as far as the speeds stand out from twice their standard error.
const LEAST_CORRECTION: f64 = 0.5;

/// What the machine did to the runs.
pub(super) struct Machine {
    /// The factor by which it made the later runs slower.
    pub drift: f64,
    pub typical: Typical,
}

impl Machine {
    /// Also sets the `slowness` of each run.
    pub fn measure(costs: &Costs, runs: &mut Runs, witnesses: &[Witness]) -> Self {
        let functions: Vec<FunctionId> = witnesses.iter().map(|witness| witness.function).collect();
        let typical = |runs: &Runs, drift: f64| match runs.basis() {
            Basis::Runs => Typical::between_runs(runs, &functions),
            _ => Typical::between_functions(runs, witnesses, drift),
        };
        let reliable = witnesses.iter().filter(|witness| witness.reliability >= 0.5);
        let can_drift = runs.depend_on_machine && reliable.count() >= FEWEST_WITNESSES;
        let ratios = witnesses.iter().map(|witness| (witness.now / witness.before, witness.say));
        let Some(guess) = weighted_median(ratios).filter(|_| can_drift) else {
            return Self { drift: 1.0, typical: typical(runs, 1.0) };
        };

        set_slowness(runs, |batch| witnesses.iter().map(|witness| witness.work(batch)).sum(), 1.0);
        let variance =
            typical(runs, guess).0.value.max(runs.cost_per_sample() / 4.0) * runs.difference_factor();
        // In standard errors, or in rounding errors where nothing varies.
        let departure = |witness: &Witness| {
            let error = (variance / witness.reliability + unevenness(guess, witness.before)).sqrt();
            (root(witness.now / guess) - root(witness.before)).abs() / error.max(1e-9 * root(witness.now))
        };
        // Under a focus, all that is left may belong to one function, which may be doing more of everything.
        // Once runs are scaled to one total, no function stays as it was but by chance.
        let is_split = !costs.study.query().normalize && some_stayed(witnesses, guess, departure);
        let is_common = costs.study.focus.is_empty() && !is_split;

        let steady: Vec<&Witness> =
            witnesses.iter().filter(|witness| departure(witness) <= OUTLIER).collect();
        let work = |batch: &Batch| steady.iter().map(|witness| witness.work(batch)).sum::<f64>();
        let (now, before) = (runs.now.mean(work), runs.before.mean(work));
        let drift = if is_common && (now / before).is_normal() { now / before } else { 1.0 };
        set_slowness(runs, work, drift);
        let between_runs = runs.variance(|batch| batch.slowness.ln()).value * runs.difference_factor();
        // The variance of the drift's logarithm that comes of the functions' own noise.
        let error = 8.0 * variance / (now + before);
        let correction = (1.0 - 4.0 * error / between_runs.max(drift.ln().powi(2))).max(LEAST_CORRECTION);
        for batch in runs.now.batches.iter_mut().chain(&mut runs.before.batches) {
            batch.slowness = batch.slowness.powf(correction);
        }
        let drift = drift.powf(correction);
        // Where most functions really changed, their scatter lies around that change.
        Self { drift, typical: typical(runs, if is_split { guess } else { drift }) }
    }

    /// The variance that an uneven drift adds to the [`root`] of `cost`.
    pub fn unevenness(&self, cost: f64) -> f64 {
        unevenness(self.drift, cost)
    }
}

/// Whether a fair part of the program clearly had no share in `drift`.
fn some_stayed(witnesses: &[Witness], drift: f64, departure: impl Fn(&Witness) -> f64) -> bool {
    let (mut say, mut evidence) = (0.0, 0.0);
    for witness in witnesses {
        let stayed = (witness.now / witness.before).ln().abs() < drift.ln().abs() / 2.0;
        if stayed && departure(witness) > NEARLY_OUTLIER {
            say += witness.say;
            evidence += departure(witness).powi(2) - NEARLY_OUTLIER.powi(2);
        }
    }
    evidence > OUTLIER.powi(2) - NEARLY_OUTLIER.powi(2)
        && say >= DISSENT * witnesses.iter().map(|witness| witness.say).sum::<f64>()
}

fn unevenness(drift: f64, cost: f64) -> f64 {
    root_variance(UNEVENNESS * drift.ln(), cost)
}

/// Each run is as slow as its `work` is beside its side's mean, and the later side `drift` times as slow as the earlier.
fn set_slowness(runs: &mut Runs, work: impl Fn(&Batch) -> f64, drift: f64) {
    for (series, level) in [(&mut runs.now, drift), (&mut runs.before, 1.0)] {
        let mean = series.mean(&work);
        for batch in &mut series.batches {
            let ratio = work(batch) / mean;
            batch.slowness = level * if ratio.is_normal() { ratio } else { 1.0 };
        }
    }
}
