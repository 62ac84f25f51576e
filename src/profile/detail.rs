//! How much of a profile to keep while reading it.

use super::{Metric, SiteFilter, Unit, key};

/// What to collect. The default is all that any query needs. `Query::detail` gives the least that one
/// query needs, which saves time and memory.
#[derive(Debug, Clone)]
pub struct Detail {
    /// Keep recursion levels, such as `foo@1` and `foo'2`, as functions of their own.
    pub(crate) keep_recursion: bool,
    pub(crate) weights: Option<Weights>,
    /// Keep the metrics that are not needed to show one.
    pub(crate) all_metrics: bool,
    /// The keys by whose values samples are kept apart.
    pub(crate) keys: Keys,
    /// Keep the kernel, JIT and inlined frames of a function apart.
    pub(crate) kinds: bool,
    /// Keep every sample, in order and with its time.
    pub(crate) timeline: bool,
    /// Keep enough of each run to tell the spread between runs.
    pub(crate) spread: bool,
    /// Keep the lines and addresses of these functions. Only annotation understands such a profile.
    pub(crate) sites: Option<SiteFilter>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Keys {
    pub named: Vec<String>,
    /// Every key that samples have themselves.
    pub of_samples: bool,
    /// Every key that whole runs have, but for their names.
    pub of_runs: bool,
}

/// What the numbers in folded stacks are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Weights {
    Samples,
    #[cfg_attr(feature = "cli", value(name = "ns"))]
    Nanoseconds,
    #[cfg_attr(feature = "cli", value(name = "us"))]
    Microseconds,
    #[cfg_attr(feature = "cli", value(name = "ms"))]
    Milliseconds,
    Bytes,
}

impl Weights {
    /// Their metric, and how many of its unit a weight of 1 is.
    pub(crate) fn metric(self) -> (Metric, f64) {
        let time = Metric::wall().also(Metric::cpu().name);
        match self {
            Self::Samples => (Metric::samples(), 1.0),
            Self::Nanoseconds => (time, 1.0),
            Self::Microseconds => (time, 1e3),
            Self::Milliseconds => (time, 1e6),
            Self::Bytes => (Metric::new("memory", Unit::Bytes), 1.0),
        }
    }
}

impl Default for Detail {
    fn default() -> Self {
        Self {
            all_metrics: true,
            keys: Keys::all(),
            kinds: true,
            timeline: true,
            spread: true,
            ..Self::least()
        }
    }
}

impl Detail {
    /// One metric's totals, and nothing else.
    pub(crate) fn least() -> Self {
        Self {
            keep_recursion: false,
            weights: None,
            all_metrics: false,
            keys: Keys::default(),
            kinds: false,
            timeline: false,
            spread: false,
            sites: None,
        }
    }
}

impl Keys {
    pub fn all() -> Self {
        Self { named: vec![key::RUN.into()], of_samples: true, of_runs: true }
    }

    pub fn is_empty(&self) -> bool {
        !self.of_samples && self.named.is_empty()
    }

    pub fn has_sample_key(&self, key: &str) -> bool {
        self.of_samples || self.named.iter().any(|named| named == key)
    }

    pub fn has_run_key(&self, key: &str) -> bool {
        (self.of_runs && key != key::RUN) || self.named.iter().any(|named| named == key)
    }
}
