//! Profiles from samples that a program has itself, with no file in between.

use std::time::Duration;

use super::{Fault, InputError};
use crate::profile::{Builder, Detail, FrameId, Function, Metric, Profile, Runs};

const FORMAT: &str = "samples";
const NO_LINES: &str = "A profile that a program builds has none.";

/// Collects samples, and makes a [`Profile`] of them.
///
/// ```
/// use calldot::{Condition, Filters, Function, Metric, ProfileBuilder, Sample, Study};
///
/// let mut builder = ProfileBuilder::new("my profiler", [Metric::wall()]);
/// let [main, parse] = ["main", "parse"].map(|name| builder.frame(Function::named(name)));
/// builder.add(Sample { stack: &[main, parse], values: &[3e6], labels: &[("route", "/search")], time: None });
/// builder.add(Sample { stack: &[main], values: &[1e6], ..Sample::default() });
/// let profile = builder.finish()?;
///
/// let filters = Filters { conditions: vec![Condition::is("route", "/search")], ..Filters::default() };
/// assert_eq!(Study::new(&profile, None, &filters)?.total().now, 3e6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ProfileBuilder {
    name: String,
    builder: Builder,
    frames: usize,
    fault: Option<Fault>,
}

/// What was running, and what that cost.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sample<'a> {
    /// From the root to the function that was running. Each comes from [`ProfileBuilder::frame`].
    pub stack: &'a [FrameId],
    /// One for each metric, in its unit.
    pub values: &'a [f64],
    /// Keys, such as `thread`, and their values.
    pub labels: &'a [(&'a str, &'a str)],
    /// When it was taken, from any origin. Time ranges need one for every sample.
    pub time: Option<Duration>,
}

impl ProfileBuilder {
    /// `name` stands for the profile in titles and messages. The first of `metrics` is its default.
    pub fn new(name: impl Into<String>, metrics: impl IntoIterator<Item = Metric>) -> Self {
        Self { name: name.into(), builder: Builder::new(Detail::default(), metrics), frames: 0, fault: None }
    }

    /// Names a function for the stacks of this builder. Equal functions get equal frames.
    pub fn frame(&mut self, function: Function) -> FrameId {
        let frame = self.builder.frame(function);
        self.frames = self.frames.max(frame.index() + 1);
        frame
    }

    /// Adds a sample. One that does not fit the builder makes [`Self::finish`] fail.
    pub fn add(&mut self, sample: Sample) {
        let (builder, metrics) = (&mut self.builder, sample.values.len());
        if metrics != builder.metrics.len() {
            let problem = format!("a sample has {metrics} values for {} metrics", builder.metrics.len());
            self.fault.get_or_insert(Fault::Broken(problem));
        } else if sample.stack.iter().any(|frame| frame.index() >= self.frames) {
            self.fault.get_or_insert(Fault::Broken("a sample has a frame of another builder".into()));
        } else {
            let (context, labels) =
                (builder.stack(sample.stack.iter().copied()), builder.labels(sample.labels.iter().copied()));
            builder.set_labels(labels);
            builder.set_time(sample.time.map_or(f64::NAN, |time| time.as_nanos() as f64));
            for (metric, &value) in sample.values.iter().enumerate() {
                builder.add(context, metric, value);
            }
        }
    }

    /// Fails if there was no sample, or one did not fit.
    pub fn finish(self) -> Result<Profile, InputError> {
        let fail = |fault| InputError { input: self.name.clone(), format: None, fault };
        if let Some(fault) = self.fault.or_else(|| (!self.builder.costs_are_sane()).then(Fault::insane_cost))
        {
            return Err(fail(fault));
        }
        let mut runs = Runs::new(None);
        runs.note_format(FORMAT, NO_LINES);
        if !self.builder.is_empty() {
            runs.add(self.builder, &self.name).map_err(|error| fail(error.into()))?;
        }
        runs.finish(vec![self.name.clone()]).ok_or_else(|| fail(Fault::NoSamples))
    }
}
