//! When the chosen samples, and some functions among them, had their cost.

use std::ops::Range;

use super::Study;
use crate::profile::FunctionId;

/// Costs in equal stretches of the whole run, whatever range of time the query chose.
pub(crate) struct CostOverTime {
    pub all: Vec<f64>,
    /// The part of it that passes through the functions that were asked about.
    pub part: Vec<f64>,
    /// The chosen range, in nanoseconds.
    pub range: Option<Range<f64>>,
}

impl Study {
    /// Of the later profile, before any filter on functions.
    pub(crate) fn cost_over_time(&self, functions: &[FunctionId]) -> CostOverTime {
        let (source, is_wanted) = (&self.plan.sources[0], self.mark(functions.iter().copied()));
        let (flows, samples) = (&source.profile.flows, &source.profile.samples);
        // Samples with times have stacks, and in a tree a caller comes before its callees.
        let mut is_under = vec![false; flows.contexts.len()];
        for link in &flows.links {
            is_under[link.to] = is_wanted[flows.contexts[link.to].function]
                || link.caller().is_some_and(|caller| is_under[caller]);
        }
        let (metric, is_chosen) = (source.shown.column(), &source.choice.labels);
        CostOverTime {
            all: samples.over_time(metric, |_, labels| is_chosen[labels]),
            part: samples.over_time(metric, |context, labels| {
                is_chosen[labels] && is_under.get(context.index()) == Some(&true)
            }),
            range: source.choice.time.clone(),
        }
    }
}
