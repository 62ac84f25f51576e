//! How much a function's cost varies, as all the functions together tell it. Variances are of a cost's [`root`].

use statrs::function::gamma::digamma;

use super::runs::{Batch, Runs, root};
use super::statistics::{Variance, weighted_median};
use crate::profile::FunctionId;
use crate::view::{Compared, Costs};

/// Calls that differ by less than this factor are the same work.
pub(super) const SAME_CALLS: f64 = 1.05;
/// No function has more say than this share of the total gives it, so that a heavy one cannot outvote the rest.
const LARGEST_SAY: f64 = 0.1;
/// A function with less than this part of the largest say is mostly rounding or single samples.
const SMALLEST_SAY: f64 = 0.05;
/// A function whose variance is over this many times the usual one has noise of its own.
const ERRATIC: f64 = 6.0;
/// Among fewer functions than this, the changed ones cannot be told from the scatter.
const FEWEST_FOR_SCATTER: usize = 8;
/// The scatter of real runs has long tails. Student's t with this freedom gave 5% false alarms or fewer on them.
const SCATTER_FREEDOM: f64 = 4.0;
/// The median of the square of a standard normal variable.
const MEDIAN_SQUARE: f64 = 0.455;
/// The other functions are trusted no more than this many further runs would be.
const MOST_BORROWED_FREEDOM: f64 = 40.0;
/// Borrowing takes at most this part off a function's own variance, so that one wild run is never a finding.
const LARGEST_REDUCTION: f64 = 0.5;

/// A function that does the same work on both sides, as far as the profile tells, and so shows the machine's speed.
pub(super) struct Witness {
    pub function: FunctionId,
    pub before: f64,
    pub now: f64,
    pub say: f64,
    /// From 0 to 1. It is below 1 for a function that varies far more than the others, such as a wait for a server.
    pub reliability: f64,
}

impl Witness {
    /// Its part in the measure of a run's speed.
    pub fn work(&self, batch: &Batch) -> f64 {
        self.reliability * batch.costs[self.function].own
    }
}

pub(super) fn have_same_calls(calls: Compared<Option<f64>>) -> bool {
    calls
        .now
        .zip(calls.before.flatten())
        .is_none_or(|(now, before)| now.max(before) < SAME_CALLS * now.min(before))
}

pub(super) fn witnesses(costs: &Costs, runs: &Runs) -> Vec<Witness> {
    let (total_now, total_before) =
        (runs.now.mean(|batch| batch.total), runs.before.mean(|batch| batch.total));
    let mut witnesses = Vec::new();
    for function in costs.functions() {
        let cost = costs.of(function);
        let (now, before) = (cost.now.own, cost.own().before.unwrap_or(0.0));
        let does_same_work = have_same_calls(cost.map(|cost| cost.calls));
        if now > 0.0 && before > 0.0 && does_same_work && !costs.study.is_idle(function) {
            let say = (now / total_now).min(before / total_before).min(LARGEST_SAY);
            witnesses.push(Witness { function, before, now, say, reliability: 1.0 });
        }
    }
    let largest = witnesses.iter().map(|witness| witness.say).fold(0.0, f64::max);
    witnesses.retain(|witness| witness.say >= SMALLEST_SAY * largest);

    let variance = |witness: &Witness| runs.variance(|batch| root(batch.costs[witness.function].own)).value;
    let usual =
        weighted_median(witnesses.iter().map(|witness| (variance(witness), witness.say))).unwrap_or(0.0);
    for witness in &mut witnesses {
        if variance(witness) > ERRATIC * usual {
            witness.reliability = ERRATIC * usual / variance(witness);
            witness.say *= witness.reliability;
        }
    }
    witnesses
}

/// The variance of a typical function in one run, and how far to trust it.
#[derive(Default)]
pub(super) struct Typical(pub Variance);

impl Typical {
    /// From the spread between runs, once each run's `slowness` is taken out. This is the empirical Bayes prior of
    /// the moderated t-test, with functions weighted by cost: the more their variances differ beyond what chance
    /// explains, the less freedom it has.
    pub fn between_runs(runs: &Runs, functions: &[FunctionId]) -> Self {
        let mut logs = Vec::new();
        let mut freedom = 0.0;
        for &function in functions {
            let cost = |batch: &Batch| batch.costs[function].own / batch.slowness;
            let variance = runs.variance(|batch| root(cost(batch)));
            if variance.value > 0.0 {
                logs.push((variance.value.ln(), runs.means(cost).iter().map(|mean| mean.abs()).sum::<f64>()));
                freedom = variance.freedom;
            }
        }
        if logs.len() < 2 {
            return Self::default();
        }
        let weight: f64 = logs.iter().map(|(_, weight)| weight).sum();
        let average = |term: &dyn Fn(f64, f64) -> f64| {
            logs.iter().map(|&(log, own)| own / weight * term(log, own / weight)).sum::<f64>()
        };
        let (mean, concentration) = (average(&|log, _| log), average(&|_, share| share));
        let disagreement =
            average(&|log, _| (log - mean).powi(2)) / (1.0 - concentration) - log_variance(freedom);
        let borrowed = (1.0 + 2.0 / disagreement.max(0.0))
            .min(freedom * (1.0 / concentration - 1.0))
            .min(MOST_BORROWED_FREEDOM);
        if borrowed < 1.0 {
            return Self::default();
        }
        Self(Variance { value: (mean - log_bias(freedom) + log_bias(borrowed)).exp(), freedom: borrowed })
    }

    /// With one run a side: from how far the witnesses lie from a common `drift`. The median passes over real changes.
    pub fn between_functions(runs: &Runs, witnesses: &[Witness], drift: f64) -> Self {
        if witnesses.len() < FEWEST_FOR_SCATTER || !runs.depend_on_machine {
            return Self::default();
        }
        let square =
            |witness: &Witness| ((root(witness.now / drift) - root(witness.before)).powi(2), witness.say);
        let median = weighted_median(witnesses.iter().map(square)).unwrap_or(0.0);
        Self(Variance { value: median / MEDIAN_SQUARE / runs.difference_factor(), freedom: SCATTER_FREEDOM })
    }

    /// A function's own variance, which few runs tell poorly, drawn towards the typical one.
    pub fn moderate(&self, own: Variance) -> Variance {
        let freedom = own.freedom + self.0.freedom;
        if freedom == 0.0 {
            return Variance { value: 0.0, freedom: SCATTER_FREEDOM };
        }
        let blend = (own.value * own.freedom + self.0.value * self.0.freedom) / freedom;
        Variance { value: blend.max((1.0 - LARGEST_REDUCTION) * own.value), freedom }
    }
}

/// The mean error of the logarithm of a variance with this freedom.
fn log_bias(freedom: f64) -> f64 {
    digamma(freedom / 2.0) - (freedom / 2.0).ln()
}

/// The variance of that logarithm: the trigamma function, as the slope of digamma.
fn log_variance(freedom: f64) -> f64 {
    const STEP: f64 = 1e-4;
    (digamma(freedom / 2.0 + STEP) - digamma(freedom / 2.0 - STEP)) / (2.0 * STEP)
}
