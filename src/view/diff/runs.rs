//! What each run of a comparison cost.

use super::statistics::{Variance, binomial_tail};
use crate::profile::{Cost, FunctionId, MetricKind, Side, Totals, Unit};
use crate::view::{Compared, Costs};

/// In a cycle, a run's total is worked out for functions with this share of the whole. The rest get an upper bound.
const SOLVED_SHARE: f64 = 0.01;

/// What is known of the noise between the runs of a comparison.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// The spread between several runs of a side.
    Runs,
    /// The sampling error of one sampled run a side.
    Samples,
    /// One traced run a side does not say how runs vary.
    Unknown,
}

/// A cost that is tested.
#[derive(Clone, Copy)]
pub(super) enum Quantity {
    Own(FunctionId),
    Inclusive(FunctionId),
}

impl Quantity {
    pub fn function(self) -> FunctionId {
        let (Self::Own(function) | Self::Inclusive(function)) = self;
        function
    }

    pub fn of(self, costs: &[Cost]) -> f64 {
        match self {
            Self::Own(function) => costs[function].own,
            Self::Inclusive(function) => costs[function].inclusive,
        }
    }
}

/// One run or, where there are many, the mean of several.
pub(super) struct Batch {
    pub runs: f64,
    pub costs: Vec<Cost>,
    pub total: f64,
    /// How much longer the machine took over the same work than in the mean earlier run.
    pub slowness: f64,
}

/// The runs of one side.
pub(super) struct Series {
    pub runs: f64,
    pub batches: Vec<Batch>,
    is_sampled: bool,
    /// Whole weights of unknown meaning may be samples, so they have at least the error of samples that cost 1.
    cost_per_sample: Option<f64>,
    /// Where samples differ in cost, how many each function has.
    samples: Option<Vec<Cost>>,
}

impl Series {
    fn new(costs: &Costs, index: usize, mean: &Totals) -> Self {
        let side = &costs.study.sides[index];
        let floor = SOLVED_SHARE * costs.whole();
        let batch = |side: Side| {
            let matters = |id, _| costs.of(id).inclusive().larger() >= floor;
            let Totals { costs, total, .. } = Totals::solving(&side, side.shown, matters);
            Batch { runs: side.runs as f64, costs, total, slowness: 1.0 }
        };
        let runs = side.runs.max(1) as f64;
        let mut batches: Vec<Batch> = costs.study.batches(index).map(batch).collect();
        if batches.is_empty() {
            batches.push(Batch { runs, costs: mean.costs.clone(), total: mean.total, slowness: 1.0 });
        }
        let counts =
            side.sample_column().filter(|&column| column != side.shown && side.cost_per_sample.is_some());
        let samples = counts.map(|column| Totals::new(side, column, f64::INFINITY).costs);
        let is_whole = |mean: &f64| ((mean * runs).round() - mean * runs).abs() < 1e-6;
        let may_be_samples = side.metric().is_weight() && side.columns[side.shown].own.iter().all(is_whole);
        let cost_per_sample = side.cost_per_sample.or(may_be_samples.then_some(1.0));
        Self { runs, batches, is_sampled: side.cost_per_sample.is_some(), cost_per_sample, samples }
    }

    pub fn mean(&self, value: impl Fn(&Batch) -> f64) -> f64 {
        self.batches.iter().map(|batch| batch.runs * value(batch)).sum::<f64>() / self.runs
    }

    /// The variance of one run.
    pub fn variance(&self, value: impl Fn(&Batch) -> f64) -> Variance {
        let (mean, freedom) = (self.mean(&value), (self.batches.len() - 1) as f64);
        let squares: f64 = self.batches.iter().map(|batch| batch.runs * (value(batch) - mean).powi(2)).sum();
        // Equal runs must not seem to vary by the rounding of their mean.
        let varies = freedom > 0.0 && squares.sqrt() > 1e-12 * mean.abs();
        Variance { value: if varies { squares / freedom } else { 0.0 }, freedom }
    }

    /// What one sample adds to the mean run, if the side was sampled.
    pub fn sample_cost(&self) -> Option<f64> {
        Some(self.cost_per_sample? / self.runs)
    }

    /// The same for the samples of `quantity`, which come to `cost`. A few long samples are few samples.
    fn sample_cost_of(&self, quantity: Quantity, cost: f64) -> Option<f64> {
        let own = self.samples.as_ref().map(|samples| cost / quantity.of(samples) / self.runs);
        Some(self.sample_cost()?.max(own.filter(|cost| cost.is_finite()).unwrap_or(0.0)))
    }
}

/// The runs of both sides.
pub(super) struct Runs {
    pub now: Series,
    pub before: Series,
    /// Whether a slower machine makes the metric larger, as it does time but not bytes or instructions.
    pub depend_on_machine: bool,
}

impl Runs {
    /// `None` if the study compares nothing.
    pub fn new(costs: &Costs) -> Option<Self> {
        let before = Series::new(costs, 1, costs.totals.before.as_ref()?);
        let now = Series::new(costs, 0, &costs.totals.now);
        let metric = costs.metric();
        let is_time = matches!(metric.kind, MetricKind::Time | MetricKind::Samples | MetricKind::Weight);
        let counts_sampled_events = metric.unit == Unit::Count && now.is_sampled;
        Some(Self { now, before, depend_on_machine: is_time || counts_sampled_events })
    }

    pub fn basis(&self) -> Basis {
        if self.now.batches.len() + self.before.batches.len() > 2 {
            Basis::Runs
        } else if self.now.is_sampled && self.before.is_sampled {
            Basis::Samples
        } else {
            Basis::Unknown
        }
    }

    pub fn means(&self, value: impl Fn(&Batch) -> f64) -> Compared<f64> {
        Compared { now: self.now.mean(&value), before: Some(self.before.mean(&value)) }
    }

    /// The variance of one run, pooled over both sides.
    pub fn variance(&self, value: impl Fn(&Batch) -> f64) -> Variance {
        let (now, before) = (self.now.variance(&value), self.before.variance(&value));
        let freedom = now.freedom + before.freedom;
        Variance {
            value: (now.value * now.freedom + before.value * before.freedom) / freedom.max(1.0),
            freedom,
        }
    }

    /// The variance of the difference between the sides' means, if one run's is 1.
    pub fn difference_factor(&self) -> f64 {
        1.0 / self.now.runs + 1.0 / self.before.runs
    }

    /// The larger of the sides' costs of a sample, or 0 if they were not sampled.
    pub fn cost_per_sample(&self) -> f64 {
        self.now.cost_per_sample.zip(self.before.cost_per_sample).map_or(0.0, |(now, before)| now.max(before))
    }

    /// The chances of so much growth and of so much decline by sampling alone, on a machine that became `drift` times
    /// as slow. Given how many samples both sides have together, those of one side are binomial.
    pub fn sampling_chances(&self, quantity: Quantity, drift: f64) -> Option<[f64; 2]> {
        let cost = |batch: &Batch| quantity.of(&batch.costs);
        let (now, before) = (self.now.mean(cost), self.before.mean(cost));
        let each_now = self.now.sample_cost_of(quantity, now)?;
        let each_before = self.before.sample_cost_of(quantity, before)?;
        let share = drift * each_before / (drift * each_before + each_now);
        let (now, before) = (now / each_now, before / each_before);
        Some([binomial_tail(now, before, share), binomial_tail(before, now, 1.0 - share)])
    }
}

/// A cost on the scale on which it is tested. Interruptions and samples both hit a function in proportion to its
/// cost, so the square root varies about as much for a light function as for a heavy one.
pub(super) fn root(cost: f64) -> f64 {
    cost.abs().sqrt().copysign(cost)
}

/// The variance of the [`root`] of `cost`, if the cost's standard error is this `part` of it.
pub(super) fn root_variance(part: f64, cost: f64) -> f64 {
    part * part * cost.abs() / 4.0
}
