//! Why a query has no answer.

use super::TimeRange;
use crate::profile::MetricError;

/// Errors list no more choices than this.
pub(super) const CHOICES_LISTED: usize = 15;

/// Why a query cannot be applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// Text that is no condition or time range. It holds what was expected.
    #[error("expected {0}")]
    Syntax(&'static str),
    #[error("{0}")]
    BadPattern(String),
    #[error("no function matches `{text}`")]
    NoMatch { text: String, near: Vec<String> },
    /// `heaviest` holds names that each pick one function, with its share of the total.
    #[error("`{text}` matches {count} functions")]
    Ambiguous { text: String, count: usize, heaviest: Vec<(String, f64)> },
    #[error("no sample has the key `{key}`")]
    NoKey { key: String, keys: Vec<String> },
    /// `heaviest` holds some of the `count` values that there are.
    #[error("no {key} matches `{pattern}`")]
    NoValue { key: String, pattern: String, count: usize, heaviest: Vec<String> },
    #[error("this profile does not say when its samples were taken")]
    NoTimes,
    /// `duration` is in nanoseconds.
    #[error("the time range {range} lies outside the profile")]
    OutsideTime { range: TimeRange, duration: f64 },
    #[error("no function in this profile has a {0}")]
    NoGroups(&'static str),
    #[error("the filters leave nothing")]
    NothingLeft,
    #[error(transparent)]
    Metric(#[from] MetricError),
    #[error("{before} before cannot be compared with {after} after")]
    Incomparable { before: String, after: String },
    #[error("a file that holds two runs is a comparison already")]
    AlreadyCompared,
    #[error("normalizing needs a comparison")]
    NothingToNormalize,
    /// The profile was read with a [`crate::Detail`] that left this out.
    #[error("the profile was read without {0}")]
    NotRead(String),
}
