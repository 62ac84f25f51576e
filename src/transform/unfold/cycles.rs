//! Taking the cycles out of a flow.

use crate::profile::{ContextId, LinkId, Side};

/// Steps for each link, after which cycles are cut instead of cancelled.
const EFFORT: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    /// At this position on the route.
    OnRoute(usize),
    Done,
}

/// Takes from `flow` whatever only goes round, which leaves every context's balance as it was.
/// Returns the contexts in an order in which the rest runs forwards.
pub(super) fn cancel(profile: &Side, flow: &mut [f64]) -> Vec<ContextId> {
    let mut states = vec![State::Waiting; profile.contexts.len()];
    // The first of each context's links that may still close a cycle. On the route, it is the one taken.
    let mut cursors = vec![0; profile.contexts.len()];
    let link_at = |context: ContextId, cursors: &[usize]| -> Option<LinkId> {
        profile.topology().outgoing(context).get(cursors[context]).copied()
    };
    let (mut order, mut route, mut effort) = (Vec::new(), Vec::new(), EFFORT * profile.links.len());
    let mut starts: Vec<ContextId> = profile.context_ids().rev().collect();
    while let Some(start) = starts.pop() {
        if states[start] == State::Waiting {
            states[start] = State::OnRoute(0);
            route.push(start);
        }
        while let Some(&context) = route.last() {
            let Some(link) = link_at(context, &cursors) else {
                states[context] = State::Done;
                order.extend(route.pop());
                continue;
            };
            let callee = profile.links[link].to;
            match states[callee] {
                state if state == State::Done || flow[link] == 0.0 => cursors[context] += 1,
                State::OnRoute(position) if route.len() - position > effort => flow[link] = 0.0,
                State::OnRoute(position) => {
                    effort -= route.len() - position;
                    let cycle = || route[position..].iter().filter_map(|&step| link_at(step, &cursors));
                    let least = cycle().map(|link| flow[link]).fold(f64::INFINITY, f64::min);
                    cycle().for_each(|link| flow[link] -= least);
                    let broken = position + cycle().take_while(|&link| flow[link] > 0.0).count();
                    for step in route.drain(broken + 1..) {
                        states[step] = State::Waiting;
                        starts.push(step);
                    }
                }
                _ => {
                    states[callee] = State::OnRoute(route.len());
                    route.push(callee);
                }
            }
        }
    }
    order.reverse();
    order
}
