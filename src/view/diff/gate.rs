//! Whether a comparison passes its limits.

use std::sync::Arc;

use super::{Basis, Diff, Verdict};
use crate::view::Percent;
use crate::view::budget::Spending;
use crate::view::graph::CallGraph;

/// With no limit, a total that is known to this many percent has not changed for any practical purpose.
const NEGLIGIBLE: f64 = 1.0;
/// With no limit, advice aims to show a change of this many percent, unless a larger one was measured.
const USUAL_LIMIT: f64 = 5.0;

/// The limits that a comparison is held to.
#[derive(Debug, Clone, Default)]
pub struct Gate {
    /// On growth, as a share of the earlier total.
    pub limit: Option<Percent>,
    pub budgets: Vec<Spending>,
}

/// What a comparison says of its limits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    /// The runs are too few or too noisy to show growth of that size.
    Inconclusive,
    Failed,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Inconclusive => "inconclusive",
            Self::Failed => "failed",
        }
    }
}

impl CallGraph<'_> {
    /// Has every output of a comparison say how it fares against these limits.
    pub fn with_gate(mut self, gate: Gate) -> Self {
        if let Some(diff) = &mut self.results.diff {
            Arc::make_mut(diff).gate = gate;
        }
        self
    }
}

impl Diff {
    /// An amount in percent of the earlier total.
    pub(crate) fn in_percent(&self, amount: f64) -> f64 {
        if amount == 0.0 { 0.0 } else { 100.0 * amount / self.total.before.unwrap_or(0.0).abs() }
    }

    /// Whether the total grew by more than `limit` and beyond noise, or the regressions add up to that much.
    pub fn is_slower_than(&self, limit: Percent) -> bool {
        match self.total_verdict {
            Verdict::Shrank => false,
            _ => self.total_is_over(limit) || self.in_percent(self.real_growth) > limit.0,
        }
    }

    pub(crate) fn total_is_over(&self, limit: Percent) -> bool {
        self.total_is_firm && self.in_percent(self.total.change()) > limit.0
    }

    /// How the comparison fares against its gate, if that has any limits.
    pub fn outcome(&self) -> Option<Outcome> {
        let Gate { limit, budgets } = &self.gate;
        match limit {
            _ if budgets.iter().any(Spending::is_over) => Some(Outcome::Failed),
            Some(limit) if self.is_slower_than(*limit) => Some(Outcome::Failed),
            Some(_) if self.is_inconclusive() => Some(Outcome::Inconclusive),
            None if budgets.is_empty() => None,
            _ => Some(Outcome::Passed),
        }
    }

    /// Whether noise could hide growth of the size that matters, or leaves it in doubt.
    pub(crate) fn is_inconclusive(&self) -> bool {
        let measured = self.in_percent(self.total.change());
        if self.total_verdict != Verdict::Same || self.is_identical {
            return !self.total_is_firm && self.gate.limit.is_some_and(|limit| measured > limit.0);
        }
        match (self.precision, self.gate.limit.map(|limit| limit.0)) {
            (Some(precision), Some(limit)) => precision.detectable + measured.max(0.0) > limit,
            (Some(precision), None) => precision.detectable > NEGLIGIBLE,
            // Where nothing is known of noise, only the machine's drift keeps a change from counting.
            (None, limit) => self.basis == Basis::Unknown && measured.abs() > limit.unwrap_or(NEGLIGIBLE),
        }
    }

    /// For an inconclusive comparison: a change, and about how many runs a side would show it.
    pub(crate) fn runs_to_settle(&self) -> Option<(Percent, f64)> {
        let (precision, measured) = (self.precision?, self.in_percent(self.total.change()));
        let usual = if precision.detectable > USUAL_LIMIT { USUAL_LIMIT } else { NEGLIGIBLE };
        let goal = match self.gate.limit.map(|limit| limit.0) {
            // Either the growth shows, or the interval comes to lie below the limit.
            Some(limit) if precision.detectable <= limit => measured.max(limit - measured),
            Some(limit) => limit,
            None => measured.abs().max(usual),
        };
        Some((Percent(goal), precision.runs_to_show(Percent(goal))?))
    }
}
