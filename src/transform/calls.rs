//! Calls as a metric. A context's own value is the calls that it received.

use crate::profile::{Column, Direction, Flows, LinkId, Metric, Outermost, Reentry, Side};

/// Adds a column of calls, and shows it.
///
/// The calls made below a context c are `below(c) = Σ flow(l)` over its outgoing links, where
/// `flow(l) = calls(l) + share(l) · below(callee)`, and `share(l)` is the link's part of its callee's calls.
pub(super) fn with_calls_as_metric(mut side: Side) -> Side {
    let calls = side.calls.clone().unwrap_or_else(|| vec![0.0; side.links.len()]);
    // What enters from outside was called once, even where nobody counted that.
    let weights: Vec<f64> = calls.iter().map(|&calls| if calls > 0.0 { calls } else { 1.0 }).collect();
    let sums = side.sum_incoming(weights.iter().copied());
    let share = |link: LinkId| weights[link] / sums[side.links[link].to];
    let flow_of = |link: LinkId, below: &[f64]| calls[link] + share(link) * below[side.links[link].to];
    let mut below = vec![0.0; side.contexts.len()];
    side.order().settle(Direction::Up, 0..below.len(), &mut below, |context, below| {
        side.links_from(context).map(|link| flow_of(link, below)).sum()
    });
    let links = || LinkId::all(calls.len());
    let column = Column {
        own: side.sum_incoming(calls.iter().copied()),
        flow: links().map(|link| flow_of(link, &below)).collect(),
        outermost: Vec::new(),
    };
    let is_shared_out: Vec<bool> =
        links().map(|link| share(link) < 1.0 && below[side.links[link].to] > 0.0).collect();

    side.shown = side.metrics.len();
    let flows = side.flows_mut();
    flows.metrics.push(Metric::calls());
    flows.columns.push(column);
    mark_estimates(flows, &is_shared_out);
    if flows.contexts.iter().any(|context| context.reentry == Reentry::Measured) {
        let (shown, outermost) = (side.shown, solve_outermost(&side));
        side.flows_mut().columns[shown].outermost = outermost;
    }
    side
}

/// Whatever lies above a link that was shared out rests on that share.
fn mark_estimates(flows: &mut Flows, is_shared_out: &[bool]) {
    let sharers = flows.links.iter().zip(is_shared_out).filter(|&(_, &is_shared_out)| is_shared_out);
    let callers: Vec<_> = sharers.filter_map(|(link, _)| link.caller()).collect();
    let mut is_estimated = flows.reach(Direction::Up, callers.iter().copied(), |_| true);
    for caller in callers {
        is_estimated[caller] = true;
    }
    for (link, &is_shared_out) in flows.links.iter_mut().zip(is_shared_out) {
        link.estimated = is_shared_out || is_estimated[link.to];
    }
    for (context, is_estimated) in flows.contexts.iter_mut().zip(is_estimated) {
        context.estimated = is_estimated;
    }
}

/// The profiler measured recursion in its own metrics only. A deeper level is never outermost in any.
fn solve_outermost(side: &Side) -> Vec<f64> {
    let mut unmeasured = side.clone();
    let flows = unmeasured.flows_mut();
    flows.columns[side.shown].outermost = vec![0.0; side.contexts.len()];
    for (id, context) in side.context_ids().zip(&mut flows.contexts) {
        let is_deeper_level =
            side.columns[..side.shown].iter().all(|column| column.outermost.get(id.index()) == Some(&0.0));
        if context.reentry == Reentry::Measured && !is_deeper_level {
            context.reentry = Reentry::Unknown;
        }
    }
    Outermost::new(&unmeasured, side.shown, |_, _| true).cost
}
