//! Cost by the time at which it arose.

use super::{ContextId, LabelsId, Samples};

/// With fewer samples than this to a stretch, the heights would show only how they were dealt out.
const LEAST_SAMPLES: usize = 8;
const STRETCHES: (usize, usize) = (10, 160);

impl Samples {
    /// The cost of the samples that `takes`, in equal stretches of the run. A `metric` of `None` counts calls.
    pub fn over_time(&self, metric: Option<usize>, takes: impl Fn(ContextId, LabelsId) -> bool) -> Vec<f64> {
        let (Some((table, _)), Some(duration)) = (&self.table, self.duration) else { return Vec::new() };
        let count = (table.times.len() / LEAST_SAMPLES).clamp(STRETCHES.0, STRETCHES.1);
        let width = duration / count as f64;
        let stretch_at = |time: f64| ((time / width) as usize).min(count - 1);
        let costs = metric.map_or(&table.amounts.calls, |metric| &table.amounts.columns[metric].own);
        let mut sums = vec![0.0; count];
        for ((sample, time), cost) in table.at_contexts.iter().zip(&table.times).zip(costs) {
            if !takes(sample.at, sample.labels) {
                continue;
            }
            let (first, last) = (stretch_at(time.start), stretch_at(time.end));
            if last <= first {
                sums[first] += cost;
                continue;
            }
            for (stretch, sum) in sums.iter_mut().enumerate().take(last + 1).skip(first) {
                *sum += cost * time.share_within(&(stretch as f64 * width..(stretch + 1) as f64 * width));
            }
        }
        sums
    }
}
