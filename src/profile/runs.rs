//! Adding up runs.

use super::builder::Translation;
use super::matching::Matcher;
use super::{About, Builder, Matching, Metric, Profile};

/// Runs are dealt out to this many batches, so that their spread is known in bounded memory.
const BATCHES: usize = 12;
const WARNINGS_KEPT: usize = 20;

/// Why a run does not fit.
#[derive(Debug, thiserror::Error)]
pub enum MetricError {
    #[error("there is no metric {wanted:?}; this profile has {available}")]
    Missing { wanted: String, available: String },
    #[error("it measures {found}, which cannot be added to the {wanted} of {earlier}")]
    Incompatible { found: String, wanted: String, earlier: String },
}

/// The sum of the runs so far.
pub(crate) struct Runs {
    wanted_metric: Option<String>,
    sum: Option<Builder>,
    first_source: String,
    matcher: Matcher,
    about: About,
    warnings_dropped: usize,
}

impl Runs {
    /// `metric` names the metric to show. Without it, that is the first run's default.
    pub fn new(metric: Option<String>) -> Self {
        Self {
            wanted_metric: metric,
            sum: None,
            first_source: String::new(),
            matcher: Matcher::new(Matching::SameCode),
            about: About::default(),
            warnings_dropped: 0,
        }
    }

    pub fn note_file(&mut self, file: std::path::PathBuf) {
        self.about.files.push(file);
    }

    pub fn warn(&mut self, source: &str, warning: &str) {
        let warning = format!("{source}: {warning}");
        if self.about.warnings.len() >= WARNINGS_KEPT {
            self.warnings_dropped += 1;
        } else if !self.about.warnings.contains(&warning) {
            self.about.warnings.push(warning);
        }
    }

    pub fn add(&mut self, mut run: Builder, source: &str, format: &'static str) -> Result<(), MetricError> {
        std::mem::take(&mut run.warnings).iter().for_each(|warning| self.warn(source, warning));
        if !self.about.formats.contains(&format) {
            self.about.formats.push(format);
        }
        let named = self.wanted_metric.as_ref().map(|wanted| {
            let missing =
                || MetricError::Missing { wanted: wanted.clone(), available: Metric::list(&run.metrics) };
            Metric::find(&run.metrics, wanted).ok_or_else(missing)
        });
        let chosen = named.transpose()?.unwrap_or(0);
        match self.sum.take() {
            None => {
                (self.about.metric, self.first_source) = (chosen, source.into());
                if run.detail.one_metric && !run.differential {
                    self.keep_needed_metrics(&mut run);
                }
                self.sum = Some(run);
            }
            Some(mut sum) => {
                self.add_to(&mut sum, &run, chosen)?;
                self.sum = Some(sum);
            }
        }
        self.about.runs += 1;
        Ok(())
    }

    /// Keeps the shown metric, the counts of its samples, and the metric from which a signed one takes its shares.
    fn keep_needed_metrics(&mut self, run: &mut Builder) {
        let shown = self.about.metric;
        let guide =
            run.metrics.iter().position(|metric| !metric.signed).filter(|_| run.metrics[shown].signed);
        let mut needed: Vec<usize> =
            [Some(shown), guide, run.metrics[shown].sampled_by(&run.metrics)].into_iter().flatten().collect();
        needed.sort_unstable();
        needed.dedup();
        self.about.metric = needed.partition_point(|&index| index < shown);
        run.keep_metrics(&needed);
    }

    fn add_to(&mut self, sum: &mut Builder, run: &Builder, chosen: usize) -> Result<(), MetricError> {
        let shown = &sum.metrics[self.about.metric];
        let Some(shown_in_run) =
            shown.counterpart(&run.metrics).filter(|_| sum.differential == run.differential)
        else {
            let describe = |builder: &Builder, metric: &Metric| match builder.differential {
                true => "differences between two runs".to_string(),
                false => metric.to_string(),
            };
            let (found, wanted) = (describe(run, &run.metrics[chosen]), describe(sum, shown));
            return Err(MetricError::Incompatible { found, wanted, earlier: self.first_source.clone() });
        };
        // A metric that some run lacks would be too low, so it goes.
        let pairs = sum.metrics.iter().enumerate();
        let (kept, theirs): (Vec<usize>, Vec<usize>) =
            pairs.filter_map(|(index, metric)| Some((index, metric.counterpart(&run.metrics)?))).unzip();
        self.about.metric = kept.partition_point(|&index| index < self.about.metric);
        if kept.len() < sum.metrics.len() {
            sum.keep_metrics(&kept);
        }
        sum.counts_calls &= run.counts_calls;

        let mut translation = Translation::default();
        translation.columns = theirs.into_iter().zip(0..).collect();
        if sum.detail.spread && !sum.differential {
            let batches = &mut self.about.batches;
            if batches.is_empty() {
                batches.push(1);
                sum.columns.push(sum.columns[self.about.metric].clone());
            }
            let batch = self.about.runs % BATCHES;
            if batch == batches.len() {
                batches.push(0);
                sum.columns.push(Default::default());
            }
            batches[batch] += 1;
            translation.columns.push((shown_in_run, sum.metrics.len() + batch));
        }
        translation.functions = self.matcher.place(&mut sum.functions, run.functions.iter());
        sum.absorb(run, translation);
        Ok(())
    }

    /// The sum, or `None` if there was no run.
    pub fn finish(mut self, sources: Vec<String>) -> Option<Profile> {
        if self.warnings_dropped > 0 {
            self.about.warnings.push(format!("and {} more warnings", self.warnings_dropped));
        }
        Some(self.sum?.finish(About { sources, ..self.about }))
    }
}
