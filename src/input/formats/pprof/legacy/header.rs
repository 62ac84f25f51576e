//! What the numbers in a text profile mean, which its first lines say.

use crate::input::scan::{decimal, integer, split_once, words};
use crate::profile::{Metric, Unit, text};

/// In the order of [`Header::metrics`], and then zeros.
pub(super) type Values = [f64; 4];

pub(super) struct Header {
    pub kind: Kind,
    /// What the first numbers of all records add up to, where it says.
    pub total: Option<f64>,
}

pub(super) enum Kind {
    /// An allocation is sampled about every `rate` bytes, or always if that is 0.
    Heap { rate: f64, has_allocations: bool, has_live: bool },
    /// One in `period` waits is sampled, unless the writer has scaled its values already.
    Contention { cycles_per_second: Option<f64>, period: f64, is_scaled: bool },
    /// Goroutines, threads, or whatever else a program counts.
    Count { name: String },
}

/// The numbers in `62: 4891584 [1415: 46471664]`.
pub(super) fn numbers(text: &[u8]) -> Option<(Values, usize)> {
    let (mut values, mut count) = (Values::default(), 0);
    for word in text.split(|byte| b": \t[]".contains(byte)).filter(|word| !word.is_empty()) {
        *values.get_mut(count)? = decimal(word)?;
        count += 1;
    }
    Some((values, count))
}

impl Header {
    pub fn parse(line: &[u8]) -> Option<Self> {
        let line = line.trim_ascii_start();
        if let Some(kind) = line.strip_prefix(b"--- ") {
            let is_scaled = matches!(kind, b"contention:" | b"mutex:");
            let contention = Kind::Contention { cycles_per_second: None, period: 1.0, is_scaled };
            return (is_scaled || kind.starts_with(b"contentionz"))
                .then_some(Self { kind: contention, total: None });
        }
        let (name, rest) = split_once(line, b" profile:").filter(|(name, _)| words(name).count() == 1)?;
        if let Some(total) = rest.strip_prefix(b" total ") {
            return Some(Self {
                kind: Kind::Count { name: text(name) },
                total: Some(integer(total)? as f64),
            });
        }
        // heap profile: 62: 4891584 [1415: 46471664] @ heap/1048576
        let (totals, sampling) = split_once(rest, b"@").filter(|_| name == b"heap")?;
        let ([live, _, allocated, _], 4) = numbers(totals)? else { return None };
        let rate = match split_once(sampling.trim_ascii(), b"/") {
            Some((b"heap", twice)) => decimal(twice)? / 2.0,
            Some((b"heap_v2" | b"heapz_v2", rate)) => decimal(rate)?,
            _ => 0.0,
        };
        let kind = Kind::Heap { rate, has_allocations: allocated > 0.0, has_live: live != 0.0 };
        Some(Self { kind, total: Some(live) })
    }

    /// Takes a line such as `cycles/second=2595984168`, if it is one.
    pub fn take_setting(&mut self, line: &[u8]) -> bool {
        let Kind::Contention { cycles_per_second, period, .. } = &mut self.kind else { return false };
        let Some((key, value)) = split_once(line, b"=") else { return false };
        match (key.trim_ascii(), decimal(value.trim_ascii()).filter(|&value| value > 0.0)) {
            (b"cycles/second", value) => *cycles_per_second = value,
            (b"sampling period", Some(value)) => *period = value,
            _ => {}
        }
        true
    }

    /// They have pprof's names.
    pub fn metrics(&self) -> Vec<Metric> {
        let pair = |prefix: &str| {
            [
                Metric::new(format!("{prefix}_space"), Unit::Bytes),
                Metric::new(format!("{prefix}_objects"), Unit::Count),
            ]
        };
        match &self.kind {
            Kind::Heap { has_allocations: false, .. } => pair("inuse").into(),
            Kind::Heap { .. } => [pair("inuse"), pair("alloc")].concat(),
            Kind::Contention { .. } => {
                vec![Metric::new("delay", Unit::Nanoseconds), Metric::new("contentions", Unit::Count)]
            }
            Kind::Count { name } => vec![Metric::new(name, Unit::Count)],
        }
    }

    /// The index of the metric to show. Of a heap in which all was freed, that is what was allocated.
    pub fn default_metric(&self) -> usize {
        if matches!(self.kind, Kind::Heap { has_allocations: true, has_live: false, .. }) { 2 } else { 0 }
    }

    /// How many numbers start a record.
    pub fn width(&self) -> usize {
        match self.kind {
            Kind::Heap { .. } => 4,
            Kind::Contention { .. } => 2,
            Kind::Count { .. } => 1,
        }
    }

    /// The costs that a record's numbers stand for.
    pub fn costs(&self, numbers: Values) -> Result<Values, String> {
        match self.kind {
            Kind::Heap { rate, .. } => {
                let [live, allocated] = [0, 2].map(|at| unsampled(numbers[at], numbers[at + 1], rate));
                Ok([live[0], live[1], allocated[0], allocated[1]])
            }
            Kind::Contention { cycles_per_second, period, is_scaled } => {
                let cycles_per_second =
                    cycles_per_second.ok_or("`cycles/second` must come before the stacks")?;
                let scale = if is_scaled { 1.0 } else { period };
                Ok([(numbers[0] * scale / (cycles_per_second / 1e9)).trunc(), numbers[1] * scale, 0.0, 0.0])
            }
            Kind::Count { .. } => Ok(numbers),
        }
    }
}

/// The bytes and objects that a heap sample stands for. Sampling is a Poisson process over bytes, so an
/// object of size s is seen with probability 1 - exp(-s / rate).
fn unsampled(objects: f64, bytes: f64, rate: f64) -> [f64; 2] {
    if rate <= 1.0 || objects == 0.0 || bytes == 0.0 {
        return [bytes, objects];
    }
    let scale = 1.0 / (1.0 - (-(bytes / objects).abs() / rate).exp());
    [bytes, objects].map(|value| (value * scale).trunc())
}
