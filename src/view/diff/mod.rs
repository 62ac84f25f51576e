//! What changed between two runs, whether it is real, and why.

mod cause;
mod noise;

pub use cause::Cause;
pub use noise::Basis;
use noise::{Noise, Quantity};

use super::{Compared, Costs};
use crate::profile::FunctionId;
use crate::transform::Study;

/// The chance that any function of an unchanged program is said to have changed.
const FALSE_ALARM_RATE: f64 = 0.05;

/// Whether a cost changed by more than noise.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Grew,
    Shrank,
    #[default]
    Same,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Grew => "grew",
            Self::Shrank => "shrank",
            Self::Same => "same",
        }
    }
}

/// A function whose self cost changed by more than noise.
#[derive(Debug, Clone)]
pub struct Finding {
    pub function: FunctionId,
    pub own: Compared<f64>,
    pub cause: Cause,
    /// For a library function, the nearest of the program's own callers along the change.
    pub starts_in: Option<FunctionId>,
}

/// The verdicts of a comparison.
pub struct Diff {
    pub basis: Basis,
    pub total: Compared<f64>,
    pub total_verdict: Verdict,
    /// Whether every function costs exactly what it did.
    pub is_identical: bool,
    /// Largest first, and only those that reach the threshold.
    pub regressions: Vec<Finding>,
    pub improvements: Vec<Finding>,
    /// Where the critical path leads.
    pub(crate) target: Option<FunctionId>,
    /// The verdicts on each function's self and inclusive cost.
    verdicts: Vec<(Verdict, Verdict)>,
}

impl Diff {
    /// `None` if the study compares nothing. `threshold` is a share of the larger total.
    pub(crate) fn new(costs: &Costs, threshold: f64) -> Option<Self> {
        let floor = threshold * costs.whole();
        let noise = Noise::new(costs.study, floor)?;
        let judge = |quantity: Quantity, allowance: f64| {
            let value = costs.totals.map(|totals| quantity.of(totals));
            match noise.chance(quantity, value) <= allowance {
                true if value.change() > 0.0 => Verdict::Grew,
                true => Verdict::Shrank,
                false => Verdict::Same,
            }
        };
        // Half of the allowance is shared evenly, and half by cost, since heavy functions matter most.
        let judge_all = |quantity: fn(FunctionId) -> Quantity| {
            let weight = |id| costs.totals.iter().map(|totals| quantity(id).of(totals).abs()).sum::<f64>();
            let tested: Vec<FunctionId> = costs.functions().filter(|&id| weight(id) > 0.0).collect();
            let whole: f64 = tested.iter().map(|&id| weight(id)).sum();
            let mut verdicts = vec![Verdict::Same; costs.totals.now.costs.len()];
            for &id in &tested {
                verdicts[id] = judge(
                    quantity(id),
                    FALSE_ALARM_RATE * (weight(id) / whole + 1.0 / tested.len() as f64) / 2.0,
                );
            }
            verdicts
        };
        let verdicts: Vec<(Verdict, Verdict)> =
            judge_all(Quantity::Own).into_iter().zip(judge_all(Quantity::Inclusive)).collect();

        let size = |id: FunctionId| costs.of(id).own().size();
        let mut changed: Vec<FunctionId> =
            costs.functions().filter(|&id| size(id) >= floor && size(id) > 0.0).collect();
        changed.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        let real: Vec<FunctionId> =
            changed.iter().copied().filter(|&id| verdicts[id].0 != Verdict::Same).collect();
        let (regressions, improvements): (Vec<Finding>, _) =
            cause::explain(costs, &real, floor).into_iter().partition(|finding| finding.own.change() > 0.0);
        Some(Self {
            basis: noise.basis(),
            total: costs.total(),
            total_verdict: judge(Quantity::Total, FALSE_ALARM_RATE),
            target: regressions
                .first()
                .map(|finding| finding.function)
                .or(real.first().or(changed.first()).copied()),
            is_identical: costs
                .functions()
                .all(|id| size(id).max(costs.of(id).inclusive().size()) <= 1e-12 * costs.whole()),
            regressions,
            improvements,
            verdicts,
        })
    }

    /// The verdict on a function's self cost.
    pub fn own_verdict(&self, function: FunctionId) -> Verdict {
        self.verdicts[function].0
    }

    /// The verdict on a function's inclusive cost.
    pub fn inclusive_verdict(&self, function: FunctionId) -> Verdict {
        self.verdicts[function].1
    }

    /// Whether the total grew by more than `percent`, and beyond noise.
    pub fn is_slower_than(&self, percent: f64) -> bool {
        self.total_verdict == Verdict::Grew
            && 100.0 * self.total.change() > percent * self.total.before.unwrap_or(0.0).abs()
    }
}

impl Study {
    /// The verdicts, if this is a comparison. Findings must reach `threshold`, in percent of the larger total.
    pub fn diff(&self, threshold: f64) -> Option<Diff> {
        self.earlier_side().and_then(|_| Diff::new(&Costs::new(self, threshold / 100.0), threshold / 100.0))
    }
}
