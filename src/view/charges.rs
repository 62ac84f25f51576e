//! Giving the cost of some functions, such as libraries, to their nearest callers that are not among them.
//!
//! Those functions *pass* their cost up. What a context c holds, of its own and from passing callees, is
//!
//! ```text
//! held(c) = own(c) + Σ share(l) · held(callee of l)    over its links to passing contexts
//! ```
//!
//! where `share(l)` is the link's part of its callee's inflow. In a tree that is 1, and the sums are exact.

use crate::profile::{ContextId, Direction, LinkId, Side};

/// A callee that keeps within this share of all its inflow calls nothing back, but for the source's rounding.
const ROUNDING: f64 = 1e-3;

/// What is charged to one function.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Charge {
    /// For a function that does not pass: its self cost and what its callees pass up.
    /// For one that does: what it passes up to such a function, or to the outside.
    pub cost: f64,
    /// For a function that passes: all that enters it from those callers, callbacks included.
    pub entered: f64,
    /// The part of its inflow that it holds.
    pub held_share: f64,
    pub estimated: bool,
}

/// The charge of each function. `passes` goes by function too.
pub(crate) fn charges(side: &Side, passes: &[bool]) -> Vec<Charge> {
    let (function, column) = (|id: ContextId| side.contexts[id].function, &side.columns[side.shown]);
    let guide = if side.has_stacks { side.shown } else { side.guide(side.shown) };
    let held = held(side, guide, &|id| passes[function(id)]);
    let inflow = (!side.has_stacks).then(|| side.inflow(guide));
    let mut charges = vec![Charge::default(); passes.len()];
    for (id, context) in
        side.context_ids().zip(&side.contexts).filter(|(_, context)| !passes[context.function])
    {
        charges[context.function].cost += column.own[id];
        charges[context.function].estimated |= context.own_estimated;
    }
    for (link, &flow) in side.links.iter().zip(&column.flow).filter(|(link, _)| passes[function(link.to)]) {
        let caller = link.caller().map(function);
        if caller.is_some_and(|caller| passes[caller]) {
            continue;
        }
        let (cost, estimated) = match &inflow {
            None => (held[link.to], false),
            Some(inflow) => {
                let share = if inflow[link.to] == 0.0 { 1.0 } else { held[link.to] / inflow[link.to] };
                (flow * share, link.estimated || (share - 1.0).abs() > ROUNDING)
            }
        };
        charges[function(link.to)].entered += flow;
        for charged in caller.into_iter().chain([function(link.to)]) {
            charges[charged].cost += cost;
            charges[charged].estimated |= estimated;
        }
    }
    if let Some(inflow) = inflow {
        let mut sums = vec![(0.0, 0.0); passes.len()];
        for id in side.context_ids() {
            sums[function(id)] = (sums[function(id)].0 + held[id], sums[function(id)].1 + inflow[id]);
        }
        for (charge, (held, inflow)) in charges.iter_mut().zip(sums) {
            charge.held_share = if inflow > 0.0 { f64::min(held / inflow, 1.0) } else { 1.0 };
        }
    }
    charges
}

/// `held` of each passing context.
fn held(side: &Side, column: usize, passes: &impl Fn(ContextId) -> bool) -> Vec<f64> {
    let own = &side.columns[column].own;
    let mut held = own.clone();
    if side.has_stacks {
        for link in side.links.iter().rev().filter(|link| link.caller().is_some() && passes(link.to)) {
            held[link.from] += held[link.to];
        }
        return held;
    }
    let shares = side.shares(column);
    side.order().settle(Direction::Up, 0..held.len(), &mut held, |context, held| {
        if !passes(context) {
            return 0.0;
        }
        let from_callee = |link: LinkId| {
            if passes(side.links[link].to) { shares[link] * held[side.links[link].to] } else { 0.0 }
        };
        own[context] + side.links_from(context).map(from_callee).sum::<f64>()
    });
    held
}
