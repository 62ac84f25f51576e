//! What a profile measures.

use std::fmt;

/// What a cost is counted in. Readers convert to these.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Nanoseconds,
    Bytes,
    Count,
}

impl Unit {
    /// The unit that a profiler's word stands for, and how many of it one of those is.
    pub fn parse(word: &str) -> (Self, f64) {
        match word.to_ascii_lowercase().trim_end_matches('s') {
            "n" | "nanosecond" => (Self::Nanoseconds, 1.0),
            "10n" => (Self::Nanoseconds, 10.0),
            "u" | "µ" | "microsecond" => (Self::Nanoseconds, 1e3),
            "m" | "millisecond" => (Self::Nanoseconds, 1e6),
            "sec" | "second" => (Self::Nanoseconds, 1e9),
            "byte" => (Self::Bytes, 1.0),
            "kb" | "kilobyte" => (Self::Bytes, 1024.0),
            "mb" | "megabyte" => (Self::Bytes, 1024.0 * 1024.0),
            _ => (Self::Count, 1.0),
        }
    }

    /// The name that the JSON output uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nanoseconds => "nanoseconds",
            Self::Bytes => "bytes",
            Self::Count => "count",
        }
    }
}

/// One measure of cost, such as wall time or allocated bytes.
#[derive(Debug, Clone, PartialEq)]
pub struct Metric {
    pub name: String,
    /// Other names that select it, such as the profiler's own.
    pub aliases: Vec<String>,
    pub unit: Unit,
    /// Whether costs can be negative, as net memory can.
    pub signed: bool,
}

impl Metric {
    const SAMPLES: &str = "samples";
    const WEIGHT: &str = "weight";

    pub fn new(name: impl Into<String>, unit: Unit) -> Self {
        Self { name: name.into(), aliases: Vec::new(), unit, signed: false }
    }

    /// Elapsed time.
    pub fn wall() -> Self {
        Self::new("wall", Unit::Nanoseconds)
    }

    /// Time on a processor.
    pub fn cpu() -> Self {
        Self::new("cpu", Unit::Nanoseconds)
    }

    /// The number of samples, from which a diff works out sampling error.
    pub fn samples() -> Self {
        Self::new(Self::SAMPLES, Unit::Count)
    }

    /// A count of which the profile does not say what it counts.
    pub(crate) fn weight() -> Self {
        Self::new(Self::WEIGHT, Unit::Count)
    }

    /// The same metric in the earlier run of a file that holds two.
    pub(crate) fn earlier(&self) -> Self {
        Self::new(format!("{}-before", self.name), self.unit)
    }

    /// The number of samples behind one further metric, where several were sampled apart.
    pub fn samples_of(metric: &str) -> Self {
        Self::new(format!("{metric}-{}", Self::SAMPLES), Unit::Count)
    }

    /// Adds another name.
    pub fn also(mut self, alias: impl Into<String>) -> Self {
        self.aliases.push(alias.into());
        self
    }

    /// Allows negative costs.
    pub fn signed(self) -> Self {
        Self { signed: true, ..self }
    }

    /// Whether it counts samples.
    pub fn counts_samples(&self) -> bool {
        self.name == Self::SAMPLES
    }

    pub(crate) fn is_weight(&self) -> bool {
        self.name == Self::WEIGHT && self.unit == Unit::Count
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let guessed = self.is_weight().then_some(Self::SAMPLES);
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str).chain(guessed)
    }

    /// The index of the metric called `name`. An exact name wins over an alias or another letter case.
    pub fn find(metrics: &[Metric], name: &str) -> Option<usize> {
        let exact = metrics.iter().position(|metric| metric.name == name);
        exact.or_else(|| {
            metrics.iter().position(|metric| metric.names().any(|own| own.eq_ignore_ascii_case(name)))
        })
    }

    /// The index of the metric that measures the same thing as this one.
    pub fn counterpart(&self, metrics: &[Metric]) -> Option<usize> {
        if self.is_weight() {
            // Whether weights are samples is a guess from their size, but beside a cost they are not.
            let first = metrics.first().filter(|first| first.counts_samples()).map(|_| 0);
            return metrics.iter().position(|metric| metric.is_weight()).or(first);
        }
        self.names()
            .filter_map(|name| Self::find(metrics, name))
            .find(|&index| metrics[index].unit == self.unit)
    }

    /// The index of the metric that counts the samples behind this one.
    pub(crate) fn sampled_by(&self, metrics: &[Metric]) -> Option<usize> {
        Self::samples_of(&self.name)
            .counterpart(metrics)
            .or_else(|| metrics.iter().position(Self::counts_samples))
    }

    /// The names of `metrics`, for a message.
    pub fn list(metrics: &[Metric]) -> String {
        metrics.iter().map(|metric| metric.name.as_str()).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} ({})", self.name, self.unit.name())
    }
}
