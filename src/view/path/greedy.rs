//! XHProf's critical path: from the heaviest root, the heaviest call at each step.

use super::{Measure, Route};
use crate::profile::{ContextId, LinkId, SOLE_CALLER, Side};
use crate::view::Compared;

/// It never enters a context twice, and ends where no call reaches `floor`.
pub(super) fn route(side: &Side, floor: f64) -> Route {
    let side = side.without_kinds();
    let size = |link: LinkId| side.columns[side.shown].flow[link].abs();
    // The calls of a recursive function can add up to more than the whole.
    let ceiling = if side.metric().signed { f64::INFINITY } else { side.total() };
    let mut visited = vec![false; side.contexts.len()];
    let (mut route, mut context) = (Vec::new(), ContextId::OUTSIDE);
    loop {
        let open =
            side.links_from(context).filter(|&link| !visited[side.links[link].to] && size(link) >= floor);
        // The first of the heaviest, as XHProf chooses.
        let Some(link) = open.reduce(|best, link| if size(link) > size(best) { link } else { best }) else {
            return route;
        };
        context = side.links[link].to;
        visited[context] = true;
        let measure = measure(&side, link);
        route.push((
            side.contexts[context].function,
            Compared { now: Measure { cost: measure.cost.min(ceiling), ..measure }, before: None },
        ));
    }
}

fn measure(side: &Side, link: LinkId) -> Measure {
    let (costs, context) = (&side.columns[side.shown], side.links[link].to);
    let inflow: f64 = side.links_into(context).map(|link| costs.flow[link]).sum();
    let share = if inflow == 0.0 { 1.0 } else { costs.flow[link] / inflow };
    Measure {
        cost: costs.flow[link],
        own: costs.own[context] * share,
        calls: side.calls.as_ref().map(|calls| calls[link]),
        estimated: side.links[link].estimated,
        own_estimated: side.contexts[context].own_estimated || share < SOLE_CALLER,
    }
}
