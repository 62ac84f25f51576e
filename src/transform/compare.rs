//! Making two profiles comparable.

use std::sync::Arc;

use foldhash::HashSet;

use super::QueryError;
use super::source::{Shown, Source};
use crate::profile::{Function, FunctionId, Profile, Side, pair_functions};

/// A weight that divides all others is taken for the sampling period from this size up.
const SMALLEST_PERIOD: u64 = 1000;
/// Fewer different weights than this may just be round numbers.
const FEWEST_WEIGHTS: usize = 8;

/// One table for both profiles, which starts with the later one's, and the place in it of each earlier function.
pub(super) fn match_functions(
    later: &[Function],
    earlier: &[Function],
) -> (Arc<[Function]>, Arc<[FunctionId]>) {
    let (table, places) = pair_functions(later, earlier);
    (table.into(), places.into())
}

/// The metric of `base` that measures what `later` shows or, failing that, its default if that has the same unit.
pub(super) fn counterpart(
    later: &Source,
    base: &Profile,
    warnings: &mut Vec<String>,
) -> Result<Shown, QueryError> {
    let (wanted, theirs) = (later.metric(), base.metric());
    if later.shown == Shown::Calls {
        return Shown::find(base, Some(&wanted.name));
    }
    if let Some(column) = wanted.counterpart(base.metrics()) {
        return Ok(Shown::Column(column));
    }
    if wanted.unit != theirs.unit {
        return Err(QueryError::Incomparable { before: theirs.to_string(), after: wanted.to_string() });
    }
    warnings.push(format!("comparing {} before with {} after", theirs.name, wanted.name));
    Shown::find(base, None)
}

/// Turns the sum of the runs into their mean.
pub(super) fn average(mut side: Side) -> Side {
    let runs = side.runs as f64;
    if runs > 1.0 {
        side.averaged = true;
        let flows = side.flows_mut();
        for column in &mut flows.columns {
            column.rescale(|cost| cost / runs);
        }
        let moments = flows.timeline.iter_mut().map(|moment| &mut moment.cost);
        for amount in flows.calls.iter_mut().flatten().chain(moments) {
            *amount /= runs;
        }
    }
    side
}

/// Scales the costs so that the shown metric comes to `total`.
pub(super) fn normalize(mut side: Side, total: f64) -> Side {
    let factor = total / side.total();
    if !factor.is_finite() || factor == 1.0 {
        return side;
    }
    // Counts of samples stay as they were taken, since noise is judged by them.
    let counts = side.sample_column().filter(|&column| column != side.shown);
    for (index, column) in side.flows_mut().columns.iter_mut().enumerate() {
        if Some(index) != counts {
            column.rescale(|cost| cost * factor);
        }
    }
    side.cost_per_sample = side.cost_per_sample.map(|cost| cost * factor);
    side
}

/// The median growth in the functions' calls. The total's growth would not do, since a function
/// that got slower would then seem to be called more often.
pub(super) fn growth_of_calls(later: &Side, earlier: &Side) -> f64 {
    let by_function = |side: &Side| {
        let mut sums = vec![0.0; side.functions.len()];
        for (link, calls) in side.links.iter().zip(side.calls.iter().flatten()) {
            sums[side.contexts[link.to].function] += calls;
        }
        sums
    };
    // Functions that run once in any run say nothing of its length.
    let pairs = by_function(later)
        .into_iter()
        .zip(by_function(earlier))
        .filter(|&(now, before)| now.max(before) > 1.0);
    let mut ratios: Vec<f64> =
        pairs.map(|(now, before)| now / before).filter(|ratio| ratio.is_normal()).collect();
    ratios.sort_by(f64::total_cmp);
    ratios.get(ratios.len().saturating_sub(1) / 2).copied().unwrap_or(1.0)
}

pub(super) fn scale_calls(mut side: Side, factor: f64) -> Side {
    for calls in side.flows_mut().calls.iter_mut().flatten() {
        *calls *= factor;
    }
    side
}

/// The mean cost that one sample stands for, if the shown metric was sampled. `side` is a sum, and not a mean.
pub(super) fn cost_per_sample(side: &Side) -> Option<f64> {
    if side.metric().signed {
        return None;
    }
    if let Some(samples) = side.sample_column() {
        return Some(side.total() / side.columns[samples].total()).filter(|cost| cost.is_normal());
    }
    // Folded stacks do not say what their weights are, but sums of a fixed period share it as a divisor.
    let weights = side.columns[side.shown].own.iter().map(|cost| cost.round() as u64);
    let mut seen = HashSet::default();
    let is_varied = |weight: u64| weight > 0 && seen.insert(weight) && seen.len() == FEWEST_WEIGHTS;
    (side.metric().is_weight() && weights.clone().any(is_varied))
        .then(|| weights.fold(0, greatest_common_divisor))
        .filter(|&period| period >= SMALLEST_PERIOD)
        .map(|period| period as f64)
}

fn greatest_common_divisor(mut a: u64, mut b: u64) -> u64 {
    while b > 0 {
        (a, b) = (b, a % b);
    }
    a
}
