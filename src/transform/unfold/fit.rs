//! Making the weights of a tree's stacks agree with what was measured, by iterative proportional fitting.
//!
//! A function's total, an edge's cost and a self cost each give the sum of the weights `w` over some set `S` of
//! stacks, or under recursion bounds for it. A sweep takes the sets in turn, and scales each to fit:
//!
//! ```text
//! w(s) ← w(s) · clamp(W, least, most) / W    for every s in S, where W = Σ w(s) over S
//! ```
//!
//! This tends to the weights that meet every bound and are nearest, in relative entropy, to those it began with.

use std::ops::Range;

use super::shape::Shape;
use crate::profile::{FunctionId, Side, Totals};

/// Fitting ends when nothing measured is further off than this share of the total: a pixel of a flame graph.
const TOLERANCE: f64 = 1e-3;
/// Once it has gone through this many weights, a millisecond's worth, it settles for a wider gap.
const QUICK_STEPS: usize = 2_000_000;
const WIDE_TOLERANCE: f64 = 1e-2;
/// Measurements that contradict each other never fit, so it also ends after this many sweeps without a gain.
const PATIENCE: usize = 8;
/// A sweep gains if it leaves less than this share of the smallest gap so far.
const GAIN: f64 = 0.99;
/// The weights that fitting may go through in all, so that time stays linear.
const MOST_STEPS: usize = 200_000_000;

/// What the stacks in some subtrees must add up to.
struct Bound<'a> {
    subtrees: &'a [Range<u32>],
    least: f64,
    most: f64,
}

/// Fits `weights`, which go by place, to a column that has no negative costs. `own` goes by function,
/// and `edges` by link.
pub(super) fn fit(
    side: &Side,
    column: usize,
    shape: &Shape,
    own: &[f64],
    edges: &[Option<usize>],
    weights: &mut Vec<f64>,
) {
    let bounds = bounds(side, column, shape, edges);
    let steps: usize = bounds.iter().flat_map(|bound| bound.subtrees).map(Range::len).sum();
    let total = side.columns[column].total().abs();
    scale_to_own_costs(shape, own, weights);
    let mut smallest_gap = widest_gap(&bounds, weights);
    let (mut trial, mut idle_sweeps) = (weights.clone(), 0);
    for sweep in 1..=MOST_STEPS / steps.max(1) {
        let tolerance = if sweep * steps <= QUICK_STEPS { TOLERANCE } else { WIDE_TOLERANCE };
        if smallest_gap <= tolerance * total || idle_sweeps == PATIENCE {
            break;
        }
        for bound in &bounds {
            bound.enforce(&mut trial);
        }
        scale_to_own_costs(shape, own, &mut trial);
        let gap = widest_gap(&bounds, &trial);
        idle_sweeps = if gap < GAIN * smallest_gap { 0 } else { idle_sweeps + 1 };
        if gap < smallest_gap {
            smallest_gap = gap;
            weights.clone_from(&trial);
        }
    }
}

fn bounds<'a>(side: &Side, column: usize, shape: &'a Shape, edges: &[Option<usize>]) -> Vec<Bound<'a>> {
    let totals = Totals::solving(side, column, |_, _| false);
    let mut is_upper_bound = vec![false; totals.costs.len()];
    for (context, &solved) in side.contexts.iter().zip(&totals.outermost.solved) {
        is_upper_bound[context.function] |= solved;
    }
    // A call is outermost for certain if either of its ends is.
    let (mut flow, mut certain) = (vec![0.0; shape.edges.len()], vec![0.0; shape.edges.len()]);
    for ((link, &edge), cost) in side.links.iter().zip(edges).zip(&side.columns[column].flow) {
        if let Some((edge, caller)) = edge.zip(link.caller()) {
            flow[edge] += cost;
            if !totals.outermost.nested[caller] || !totals.outermost.nested[link.to] {
                certain[edge] += cost;
            }
        }
    }
    let mut bounds = Vec::with_capacity(totals.costs.len() + flow.len());
    for (function, cost) in totals.costs.iter().enumerate() {
        let least = if is_upper_bound[function] { 0.0 } else { cost.inclusive };
        bounds.push(Bound { subtrees: shape.under_functions.of(function), least, most: cost.inclusive });
    }
    // Only an edge between two recursive functions can be on a stack twice, and so cost less than its flow.
    let is_recursive = |function: FunctionId| totals.costs[function].recursive;
    let recursive =
        side.edges(&totals, |_| true, |caller, callee| is_recursive(caller) && is_recursive(callee));
    for (index, &(caller, callee)) in shape.edges.iter().enumerate() {
        let Some(caller) = caller else { continue };
        let ceiling = flow[index].min(totals.costs[caller].inclusive).min(totals.costs[callee].inclusive);
        let (least, most) = match recursive.get(&(caller, callee, false)) {
            Some(edge) if edge.estimated => (certain[index].min(ceiling), ceiling),
            Some(edge) => (edge.weight, edge.weight),
            None => (ceiling, ceiling),
        };
        bounds.push(Bound { subtrees: shape.under_edges.of(index), least, most });
    }
    bounds
}

impl Bound<'_> {
    fn nearest_to(&self, sum: f64) -> f64 {
        sum.max(self.least).min(self.most)
    }

    fn enforce(&self, weights: &mut [f64]) {
        let ranges = || self.subtrees.iter().map(|range| range.start as usize..range.end as usize);
        let sum: f64 = ranges().map(|range| weights[range].iter().sum::<f64>()).sum();
        // A factor of 0 would be for good, and a cost that rounded to nothing is no proof that nothing ran.
        let factor = self.nearest_to(sum) / sum;
        if factor.is_normal() && factor != 1.0 {
            for range in ranges() {
                for weight in &mut weights[range] {
                    *weight *= factor;
                }
            }
        }
    }
}

/// The largest amount by which `weights` miss a bound.
fn widest_gap(bounds: &[Bound], weights: &[f64]) -> f64 {
    let mut before = Vec::with_capacity(weights.len() + 1);
    before.push(0.0);
    for (index, weight) in weights.iter().enumerate() {
        before.push(before[index] + weight);
    }
    let gap = |bound: &Bound| {
        let sum = bound
            .subtrees
            .iter()
            .map(|range| before[range.end as usize] - before[range.start as usize])
            .sum();
        (bound.nearest_to(sum) - sum).abs()
    };
    bounds.iter().map(gap).fold(0.0, f64::max)
}

fn scale_to_own_costs(shape: &Shape, own: &[f64], weights: &mut [f64]) {
    let mut sums = vec![0.0; own.len()];
    for (place, weight) in shape.places.iter().zip(&*weights) {
        sums[place.function] += weight;
    }
    for (place, weight) in shape.places.iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
        *weight = *weight / sums[place.function] * own[place.function].max(0.0);
    }
}
