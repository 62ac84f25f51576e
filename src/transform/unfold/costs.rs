//! Giving every metric's costs, and the calls, to the places of the estimated tree.

use super::fit::fit;
use super::shape::{Place, Shape};
use crate::profile::{Column, Context, Flows, Side};

/// The weight of a place that no cost reached, so that it can take what has nowhere else to go.
const TRACE: f64 = 1e-12;
/// An edge whose places have less than this share of its flow has lost levels of recursion. Fitting moves far less.
const FEWER_LEVELS: f64 = 0.9;

/// One side, laid over the tree.
struct Overlay<'a> {
    side: &'a Side,
    shape: &'a Shape,
    /// By link.
    edges: Vec<Option<usize>>,
    /// By place: whether the side has every call on its stack. In a comparison, some are only the other side's.
    is_possible: Vec<bool>,
}

pub(super) fn assign(side: &Side, shape: &Shape) -> Flows {
    let overlay = Overlay::new(side, shape);
    let guide = side.guide(side.shown);
    let guide_weights = overlay.fitted(guide, overlay.first_weights());
    let reach = overlay.reach(&guide_weights);

    let mut stacks = Flows::empty(side.metrics.clone(), true);
    let estimated = |&context: &Context| Context { estimated: true, own_estimated: true, ..context };
    stacks.contexts = shape.tree.contexts.iter().map(estimated).collect();
    stacks.links.clone_from(&shape.tree.links);
    for column in 0..side.columns.len() {
        let own = match column {
            _ if column == guide => overlay.share_by_function(&overlay.own(column), &guide_weights),
            _ if side.metrics[column].signed => overlay.net_costs(column, &guide_weights, &reach),
            _ => overlay
                .share_by_function(&overlay.own(column), &overlay.fitted(column, guide_weights.clone())),
        };
        stacks.metrics[column].signed |= own.iter().any(|&cost| cost < 0.0);
        let flow = overlay.by_context(&shape.inclusive(&own));
        stacks.columns[column] = Column { own: overlay.by_context(&own), flow, outermost: Vec::new() };
    }
    if let Some(calls) = &side.calls {
        let calls = share_out(&overlay.by_edge(calls), &shape.places, |place| place.edge, &reach, true);
        stacks.calls = Some(overlay.by_context(&calls));
    }
    stacks
}

impl<'a> Overlay<'a> {
    fn new(side: &'a Side, shape: &'a Shape) -> Self {
        let edges = shape.edges_of(side);
        let mut has_edge = vec![false; shape.edges.len()];
        for &edge in edges.iter().flatten() {
            has_edge[edge] = true;
        }
        let mut is_possible: Vec<bool> = Vec::with_capacity(shape.places.len());
        for place in &shape.places {
            is_possible.push(has_edge[place.edge] && place.parent.is_none_or(|parent| is_possible[parent]));
        }
        Self { side, shape, edges, is_possible }
    }

    /// A stack that this side cannot have ends where it leaves the side's calls.
    fn first_weights(&self) -> Vec<f64> {
        let mut weights = self.shape.weights.clone();
        for (index, place) in self.shape.places.iter().enumerate().rev() {
            if !self.is_possible[index] {
                let weight = std::mem::take(&mut weights[index]);
                if let Some(parent) = place.parent {
                    weights[parent] += weight;
                }
            }
        }
        weights
    }

    /// By place: the weight that passes through it, and a trace for a place that has none but could.
    fn reach(&self, weights: &[f64]) -> Vec<f64> {
        let places = self.shape.inclusive(weights).into_iter().zip(&self.is_possible);
        places.map(|(weight, &is_possible)| if is_possible { weight + TRACE } else { 0.0 }).collect()
    }

    /// `weights`, or for a function that has none the weights that pass through its places.
    fn covering_all_functions(&self, weights: &[f64]) -> Vec<f64> {
        let mut has_weight = vec![false; self.side.functions.len()];
        for (place, &weight) in self.shape.places.iter().zip(weights) {
            has_weight[place.function] |= weight > 0.0;
        }
        let places = self.shape.places.iter().zip(weights).zip(self.reach(weights));
        places
            .map(|((place, &weight), reach)| if has_weight[place.function] { weight } else { reach })
            .collect()
    }

    fn fitted(&self, column: usize, weights: Vec<f64>) -> Vec<f64> {
        let mut weights = self.covering_all_functions(&weights);
        if !self.side.metrics[column].signed {
            fit(self.side, column, self.shape, &self.own(column), &self.edges, &mut weights);
        }
        weights
    }

    /// Net memory does not follow time, so it goes by edge: a place keeps what enters it and is not passed on.
    fn net_costs(&self, column: usize, weights: &[f64], reach: &[f64]) -> Vec<f64> {
        let (side, places) = (self.side, &self.shape.places);
        let mut net = self.by_edge(&side.columns[column].flow);
        let guide = self.by_edge(&side.columns[side.guide(side.shown)].flow);
        // Of the places of one edge, those whose caller took more memory for its time get more.
        let density = |place: &Place| (net[place.edge].abs() + TRACE) / guide[place.edge].max(1.0);
        let claim = |(place, reach): (&Place, &f64)| {
            reach * place.parent.map_or(1.0, |parent| density(&places[parent]))
        };
        let claims: Vec<f64> = places.iter().zip(reach).map(claim).collect();
        // The flow of a recursive edge counts a cost at each level, and the tree may have fewer levels.
        let mut routed = vec![0.0; net.len()];
        for (place, reach) in places.iter().zip(reach) {
            routed[place.edge] += reach;
        }
        for edge in (0..net.len()).filter(|&edge| routed[edge] < FEWER_LEVELS * guide[edge]) {
            net[edge] = (net[edge] * routed[edge] / guide[edge]).round();
        }

        let entering = share_out(&net, places, |place| place.edge, &claims, true);
        let (mut own, mut left) = (entering.clone(), self.own(column));
        for (place, cost) in places.iter().zip(entering) {
            left[place.function] -= cost;
            if let Some(parent) = place.parent {
                own[parent] -= cost;
                left[places[parent].function] += cost;
            }
        }
        for (own, rest) in own.iter_mut().zip(self.share_by_function(&left, weights)) {
            *own += rest;
        }
        own
    }

    /// The self cost of each function.
    fn own(&self, column: usize) -> Vec<f64> {
        let mut sums = vec![0.0; self.side.functions.len()];
        for (context, cost) in self.side.contexts.iter().zip(&self.side.columns[column].own) {
            sums[context.function] += cost;
        }
        sums
    }

    /// Adds up amounts that go by link.
    fn by_edge(&self, amounts: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.shape.edges.len()];
        for (&edge, amount) in self.edges.iter().zip(amounts) {
            if let Some(edge) = edge {
                sums[edge] += amount;
            }
        }
        sums
    }

    /// Reorders amounts that go by place.
    fn by_context(&self, amounts: &[f64]) -> Vec<f64> {
        let mut sorted = vec![0.0; amounts.len()];
        for (place, &amount) in self.shape.places.iter().zip(amounts) {
            sorted[place.context] = amount;
        }
        sorted
    }

    fn share_by_function(&self, amounts: &[f64], weights: &[f64]) -> Vec<f64> {
        // In a comparison, a cost that rounded to nothing on one side would make its frame new or gone.
        let keep_whole = !self.shape.is_shared;
        let claims = self.covering_all_functions(weights);
        share_out(amounts, &self.shape.places, |place| place.function.index(), &claims, keep_whole)
    }
}

/// Shares out each of `amounts` among the places that `key` gives its index, in proportion to their `claims`.
/// With `keep_whole`, rounding the running sum keeps whole amounts whole, and their sum exact.
fn share_out(
    amounts: &[f64],
    places: &[Place],
    key: impl Fn(&Place) -> usize,
    claims: &[f64],
    keep_whole: bool,
) -> Vec<f64> {
    let mut all_claims = vec![0.0; amounts.len()];
    for (place, claim) in places.iter().zip(claims) {
        all_claims[key(place)] += claim;
    }
    let mut done = vec![(0.0, 0.0); amounts.len()];
    let share = |(place, &claim): (&Place, &f64)| {
        if claim == 0.0 {
            return 0.0;
        }
        let index = key(place);
        let (amount, whole, (claimed, given)) = (amounts[index], all_claims[index], &mut done[index]);
        if !keep_whole || amount.fract() != 0.0 {
            return amount * (claim / whole);
        }
        *claimed += claim;
        let due = (amount * (*claimed / whole)).round();
        due - std::mem::replace(given, due)
    };
    places.iter().zip(claims).map(share).collect()
}
