//! Whether the total changed, and what the runs could not have shown.

use super::runs::{Basis, Runs};
use super::statistics::Variance;
use super::{FALSE_ALARM_RATE, Verdict};
use crate::view::{Compared, Percent};

/// On a busy machine, a few pairs of equal runs in a hundred differ by this factor. A doubling must still count.
const MACHINE_SWING: f64 = 1.9;
/// The standard errors that hold 95% of a normal variable.
const NORMAL_MARGIN: f64 = 1.96;
/// The functions use most of the allowance for false alarms, so a total that none of them explains has only this,
/// in both directions together, to fail a limit with.
const UNEXPLAINED_ALARM_RATE: f64 = 0.01;
/// Fewer runs a side tell their spread too poorly to be worth advising.
const FEWEST_RUNS_ADVISED: f64 = 5.0;

/// How sure the change in the total is. Amounts are in percent of the earlier total.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Precision {
    /// The smallest growth that these runs could have shown.
    pub detectable: f64,
    /// With several runs: the range that holds the true change 95 times in 100.
    pub interval: Option<(f64, f64)>,
    /// The standard error that the change would have with one run a side.
    one_run_error: f64,
    /// Advice is to take more runs than the side with fewer has.
    runs: f64,
}

impl Precision {
    /// About how many runs a side would show a change of this size, if their spread is known.
    pub fn runs_to_show(&self, change: Percent) -> Option<f64> {
        let roughly = (NORMAL_MARGIN * self.one_run_error / change.0).powi(2);
        // Guenther's correction for Student's t adds about one run.
        let runs = (roughly + 1.0).max(FEWEST_RUNS_ADVISED).max(1.5 * self.runs).ceil();
        (self.interval.is_some() && runs.is_finite()).then_some(runs)
    }
}

pub(super) struct Judgement {
    pub verdict: Verdict,
    /// Whether the verdict is sure enough to fail a limit.
    pub is_firm: bool,
    pub precision: Option<Precision>,
}

/// `explained` is the sum of the changes in functions that are beyond noise.
pub(super) fn judge(runs: &Runs, total: Compared<f64>, explained: f64) -> Judgement {
    let (basis, before) = (runs.basis(), total.before.unwrap_or(0.0));
    let sampling = runs.now.sample_cost().zip(runs.before.sample_cost());
    let sampling = sampling.map_or(0.0, |(now, earlier)| total.now.abs() * now + before.abs() * earlier);
    let between_runs = welch(runs);
    let mut margin = between_runs.margin(FALSE_ALARM_RATE).max(NORMAL_MARGIN * sampling.sqrt());
    let is_explained = explained / total.change() >= 0.5;
    let mut is_real = total.size() > margin.max(1e-9 * total.larger());
    if basis != Basis::Runs && runs.depend_on_machine {
        // One run a side cannot tell a slower machine from slower code, unless certain functions took the change.
        let is_beyond_swing = total.larger() > MACHINE_SWING * total.now.min(before);
        is_real &= is_beyond_swing || is_explained;
        margin = margin.max((MACHINE_SWING - 1.0) * before);
    }

    let percent = |amount: f64| 100.0 * amount / before.abs();
    let precision = (basis != Basis::Unknown && before != 0.0).then(|| Precision {
        detectable: percent(margin),
        interval: (basis == Basis::Runs).then(|| {
            (percent(total.change() - margin).max(least_change(total)), percent(total.change() + margin))
        }),
        runs: runs.now.runs.min(runs.before.runs),
        one_run_error: percent((2.0 * between_runs.value.max(sampling) / runs.difference_factor()).sqrt()),
    });
    Judgement {
        verdict: if is_real { Verdict::of(total.change()) } else { Verdict::Same },
        is_firm: is_real && (is_explained || total.size() > between_runs.margin(UNEXPLAINED_ALARM_RATE)),
        precision,
    }
}

/// A cost that is not negative cannot fall by more than all of it.
fn least_change(total: Compared<f64>) -> f64 {
    if total.iter().all(|&total| total >= 0.0) { -100.0 } else { f64::NEG_INFINITY }
}

/// Welch's variance of the difference between the totals. A side with one run is taken to vary as the other does.
fn welch(runs: &Runs) -> Variance {
    let (now, before) = (runs.now.variance(|batch| batch.total), runs.before.variance(|batch| batch.total));
    if now.freedom == 0.0 || before.freedom == 0.0 {
        let pooled = runs.variance(|batch| batch.total);
        return Variance { value: pooled.value * runs.difference_factor(), ..pooled };
    }
    let (a, b) = (now.value / runs.now.runs, before.value / runs.before.runs);
    Variance { value: a + b, freedom: (a + b).powi(2) / (a * a / now.freedom + b * b / before.freedom) }
}
