//! The numbers that every output shows.

use serde::Serialize;

use super::diff::Verdict;
use super::{Compared, Status};

/// One cost, in the unit of its metric.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Figure {
    pub now: f64,
    /// In a comparison, its value in the earlier run.
    pub before: Option<f64>,
    /// Whether it was worked out in proportion, and not measured.
    pub estimated: bool,
    /// In a comparison, whether it changed by more than noise. It is `None` where that was not tested.
    pub verdict: Option<Verdict>,
}

impl Figure {
    /// A figure that has no verdict.
    pub(crate) fn new(Compared { now, before }: Compared<f64>, estimated: bool) -> Self {
        Self { now, before, estimated, verdict: None }
    }

    pub fn values(&self) -> Compared<f64> {
        Compared { now: self.now, before: self.before }
    }

    /// The growth or, where nothing is compared, the value.
    pub fn change(&self) -> f64 {
        self.values().change()
    }

    /// What thresholds and sizes go by: [`Self::change`] without its sign.
    pub fn size(&self) -> f64 {
        self.values().size()
    }

    /// Whether a comparison found its change to be no more than noise.
    pub fn is_within_noise(&self) -> bool {
        self.verdict == Some(Verdict::Same)
    }
}

/// What one function cost.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Figures {
    /// Self cost: in the function itself.
    #[serde(rename = "self")]
    pub own: Figure,
    /// Cost that passes through it at least once.
    pub inclusive: Figure,
    /// `None` where they were not counted.
    pub calls: Compared<Option<f64>>,
    /// The inclusive cost of a call.
    pub per_call: Compared<Option<f64>>,
    pub status: Status,
    pub recursive: bool,
}

impl Figures {
    pub fn has_estimate(&self) -> bool {
        self.own.estimated || self.inclusive.estimated
    }
}

/// What the calls from one function to another cost.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct EdgeFigures {
    /// Cost that passes along it at least once.
    pub weight: Figure,
    pub calls: Compared<Option<f64>>,
    /// How many functions that are not shown lie between its ends, on the heaviest route.
    pub via: u32,
}
