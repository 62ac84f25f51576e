//! The one unit of thresholds.

use std::fmt;

/// What rounding may take from a cost that is exactly at a threshold.
const ROUNDING: f64 = 1e-12;

/// A share of the total: `Percent(1.0)` is a hundredth of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Percent(pub f64);

impl Percent {
    /// What graphs and lists leave out unless asked otherwise.
    pub const DEFAULT_THRESHOLD: Self = Self(1.0);

    pub(crate) fn of_share(share: f64) -> Self {
        Self(100.0 * share)
    }

    /// From 0 to 1.
    pub(crate) fn share(self) -> f64 {
        self.0 / 100.0
    }

    /// The least cost that reaches this share of `whole`.
    pub(crate) fn floor(self, whole: f64) -> f64 {
        self.share() * whole * (1.0 - ROUNDING)
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}%", self.0)
    }
}
