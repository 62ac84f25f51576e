//! How likely a change is to be chance. `docs/diff.md` gives the method.

use statrs::function::beta::checked_beta_reg;
use statrs::function::erf::erfc;

use crate::profile::{Cost, FunctionId, Side, Totals};
use crate::transform::Study;
use crate::view::Compared;

/// Past this many samples the binomial tail is slow to sum, and the normal curve is as good.
const MANY_SAMPLES: f64 = 2000.0;

/// What is known of the noise in a comparison.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// The spread between several runs of a side.
    Runs,
    /// The sampling error of one sampled run a side.
    Samples,
    /// One traced run a side says nothing of noise.
    Unknown,
}

/// What is being tested.
#[derive(Clone, Copy)]
pub(super) enum Quantity {
    Own(FunctionId),
    Inclusive(FunctionId),
    Total,
}

impl Quantity {
    pub fn of(self, totals: &Totals) -> f64 {
        let cost = |id: FunctionId| -> Cost { totals.costs[id] };
        match self {
            Self::Own(id) => cost(id).own,
            Self::Inclusive(id) => cost(id).inclusive,
            Self::Total => totals.total,
        }
    }
}

struct Runs {
    runs: f64,
    /// The number of runs in each batch, and their mean costs.
    batches: Vec<(f64, Totals)>,
    cost_per_sample: Option<f64>,
    /// Where samples differ in cost, how many each function has.
    samples: Option<Totals>,
}

impl Runs {
    fn new(study: &Study, index: usize, floor: f64) -> Self {
        let side = &study.sides[index];
        let batch = |batch: Side| (batch.runs as f64, Totals::new(&batch, batch.shown, floor));
        let samples =
            side.sample_column().filter(|&column| column != side.shown && side.cost_per_sample.is_some());
        Self {
            runs: side.runs.max(1) as f64,
            batches: study.batches(index).map(batch).collect(),
            cost_per_sample: side.cost_per_sample,
            samples: samples.map(|column| Totals::new(side, column, f64::INFINITY)),
        }
    }

    /// The variance of one run, and its degrees of freedom.
    fn spread(&self, quantity: Quantity) -> Option<(f64, f64)> {
        let freedom = self.batches.len().checked_sub(1).filter(|&freedom| freedom > 0)? as f64;
        let mean =
            self.batches.iter().map(|(runs, totals)| runs * quantity.of(totals)).sum::<f64>() / self.runs;
        let squares = self.batches.iter().map(|(runs, totals)| runs * (quantity.of(totals) - mean).powi(2));
        Some((squares.sum::<f64>() / freedom, freedom))
    }

    /// The cost behind each sample of `quantity`, spread over the side's runs. A few long samples are few samples.
    fn sample_cost(&self, quantity: Quantity, cost: f64) -> Option<f64> {
        let own_mean =
            self.samples.as_ref().map(|samples| cost / quantity.of(samples)).filter(|mean| mean.is_finite());
        Some(self.cost_per_sample?.max(own_mean.unwrap_or(0.0)) / self.runs)
    }
}

pub(super) struct Noise {
    now: Runs,
    before: Runs,
}

impl Noise {
    /// `None` if the study compares nothing.
    pub fn new(study: &Study, floor: f64) -> Option<Self> {
        study
            .is_comparison()
            .then(|| Self { now: Runs::new(study, 0, floor), before: Runs::new(study, 1, floor) })
    }

    pub fn basis(&self) -> Basis {
        match [&self.now, &self.before] {
            sides if sides.iter().any(|side| side.batches.len() > 1) => Basis::Runs,
            sides if sides.iter().all(|side| side.cost_per_sample.is_some()) => Basis::Samples,
            _ => Basis::Unknown,
        }
    }

    /// The chance of a change this large, in either direction, if the program had not changed.
    /// It must be unlikely by every measure that there is, so with none it is 0.
    pub fn chance(&self, quantity: Quantity, value: Compared<f64>) -> f64 {
        if value.size() <= 1e-9 * value.larger() {
            return 1.0;
        }
        [self.by_runs(quantity, value), self.by_samples(quantity, value)]
            .into_iter()
            .flatten()
            .fold(0.0, f64::max)
    }

    /// Welch's t-test. A side with one run is taken to vary as the other does.
    fn by_runs(&self, quantity: Quantity, value: Compared<f64>) -> Option<f64> {
        let (variance, freedom) = match (self.now.spread(quantity), self.before.spread(quantity)) {
            (Some(now), Some(before)) => {
                let (a, b) = (now.0 / self.now.runs, before.0 / self.before.runs);
                (a + b, (a + b).powi(2) / (a * a / now.1 + b * b / before.1))
            }
            (now, before) => now.or(before).map(|(variance, freedom)| {
                (variance / self.now.runs + variance / self.before.runs, freedom)
            })?,
        };
        if variance == 0.0 {
            return Some(0.0);
        }
        checked_beta_reg(freedom / 2.0, 0.5, freedom / (freedom + value.change().powi(2) / variance)).ok()
    }

    /// Given how many samples both sides have together, those of one side are binomial.
    fn by_samples(&self, quantity: Quantity, value: Compared<f64>) -> Option<f64> {
        let before = value.before?;
        let costs = (self.now.sample_cost(quantity, value.now)?, self.before.sample_cost(quantity, before)?);
        let (mut more, mut fewer, mut share) =
            (value.now / costs.0, before / costs.1, costs.1 / (costs.0 + costs.1));
        if value.now < before {
            (more, fewer, share) = (fewer, more, 1.0 - share);
        }
        let count = more + fewer;
        if count > MANY_SAMPLES {
            return Some(erfc((more - 0.5 - count * share) / (2.0 * count * share * (1.0 - share)).sqrt()));
        }
        checked_beta_reg(more, fewer + 1.0, share).ok().map(|tail| 2.0 * tail)
    }
}
