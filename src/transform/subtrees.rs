//! Focus and root where stacks are whole. No cost has to be shared out there, so two passes are enough.

use crate::profile::{Column, ContextId, Flows, Link, Moment, Side};

/// The subtrees of the targets in a tree, and if asked their callers, with only the cost that leads to a target.
/// The list says which of the new contexts are in a subtree.
pub(super) fn keep(side: &Side, is_target: &[bool], with_callers: bool) -> (Side, Vec<bool>) {
    // In a tree, a context's one link has its index, and a caller comes before its callees.
    let mut is_below: Vec<bool> = Vec::with_capacity(side.contexts.len());
    for (context, link) in side.contexts.iter().zip(&side.links) {
        is_below.push(is_target[context.function] || link.caller().is_some_and(|caller| is_below[caller]));
    }
    let mut is_kept = is_below.clone();
    if with_callers {
        for link in side.links.iter().rev() {
            if let Some(caller) = link.caller()
                && is_kept[link.to]
            {
                is_kept[caller] = true;
            }
        }
    }

    let kept: Vec<ContextId> = side.context_ids().filter(|&id| is_kept[id]).collect();
    let mut copies = vec![ContextId::OUTSIDE; side.contexts.len()];
    let mut flows = Flows::empty(side.metrics.clone(), true);
    flows.contexts = kept.iter().map(|&id| side.contexts[id]).collect();
    flows.links.reserve(kept.len());
    for (to, &id) in ContextId::all(kept.len()).zip(&kept) {
        copies[id] = to;
        let link = side.links[id.index()];
        flows.links.push(Link { from: link.caller().map_or(link.from, |caller| copies[caller]), to, ..link });
    }
    let is_in_subtree: Vec<bool> = kept.iter().map(|&id| is_below[id]).collect();
    let copy_costs = |costs: &[f64]| -> Vec<f64> {
        kept.iter().map(|&id| if is_below[id] { costs[id] } else { 0.0 }).collect()
    };
    let copy_column = |column: &Column| {
        let mut flow = copy_costs(&column.flow);
        for link in flows.links.iter().rev() {
            if let Some(caller) = link.caller()
                && !is_in_subtree[caller]
            {
                flow[caller] += flow[link.to];
            }
        }
        Column { own: copy_costs(&column.own), flow, outermost: Vec::new() }
    };
    flows.columns = side.columns.iter().map(copy_column).collect();
    // A call that leads to a target counts whole, whatever else it did.
    flows.calls = side.calls.as_ref().map(|calls| kept.iter().map(|&id| calls[id]).collect());
    let moments = side.timeline.iter().filter(|moment| is_below[moment.context]);
    flows.timeline = moments.map(|moment| Moment { context: copies[moment.context], ..*moment }).collect();
    (side.with_flows(flows), is_in_subtree)
}
