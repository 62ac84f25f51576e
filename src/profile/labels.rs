//! The dimensions of a sample, other than its time: its labels and its run.

/// The keys that mean the same in every format.
pub(crate) mod key {
    pub const RUN: &str = "run";
    pub const THREAD: &str = "thread";
    pub const PROCESS: &str = "process";
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Label {
    pub key: String,
    pub value: String,
}

/// All that tells some samples from others in the same context. Samples share these.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Labels {
    /// In the order of their keys, each of which occurs once.
    pub own: Vec<Label>,
    /// The index of the samples' run. Runs that no query will tell apart all give that of the first of them.
    pub run: usize,
    /// Whether they are of the earlier run in a file that holds a comparison.
    pub is_earlier: bool,
}

/// One execution of the program.
#[derive(Debug, Clone)]
pub(crate) struct Run {
    /// Its name under [`key::RUN`] comes first.
    pub labels: Vec<Label>,
    /// Runs are dealt out to a few batches, so that their spread is known in bounded memory.
    pub batch: usize,
    /// By metric.
    pub totals: Vec<f64>,
    pub calls: f64,
    /// Its total in the first metric that is a peak, if no earlier run like it had more. Its samples are then kept apart.
    pub peak: Option<f64>,
}

impl Run {
    /// What decides which of several runs had the largest peak. Names settle ties, so that the order of runs does not.
    pub fn rank(&self) -> Option<(f64, &str)> {
        Some((self.peak?, &self.labels[0].value))
    }
}

impl Label {
    pub fn new(key: impl Into<String>, value: impl Into<String>) -> Self {
        Self { key: key.into(), value: value.into() }
    }

    /// The value that `labels` have for `key`.
    pub fn find<'a>(labels: &'a [Self], key: &str) -> Option<&'a str> {
        labels.iter().find(|label| label.key == key).map(|label| label.value.as_str())
    }
}
