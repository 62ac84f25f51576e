//! The functions that a bridging edge passes through.

use std::collections::BinaryHeap;

use super::graph::CallGraph;
use crate::profile::{ContextId, FunctionId, Side};

impl CallGraph<'_> {
    /// The functions on the heaviest route from `caller` to `callee` that has no node in between.
    pub(crate) fn between(&self, caller: FunctionId, callee: FunctionId) -> Vec<FunctionId> {
        self.study.sides.iter().find_map(|side| self.widest_route(side, caller, callee)).unwrap_or_default()
    }

    /// Dijkstra's search, in which a route is as good as its lightest link.
    fn widest_route(&self, side: &Side, caller: FunctionId, callee: FunctionId) -> Option<Vec<FunctionId>> {
        let function = |context: ContextId| side.contexts[context].function;
        let is_drawn = |context: ContextId| self.node_of(function(context)).is_some();
        // Each entry is a width, a context and the one before it. A float's bits sort as it does.
        let starts = side.context_ids().filter(|&context| function(context) == caller);
        let mut frontier: BinaryHeap<_> = starts.map(|start| (u64::MAX, start, ContextId::OUTSIDE)).collect();
        let mut came_from: Vec<Option<ContextId>> = vec![None; side.contexts.len()];
        while let Some((width, context, previous)) = frontier.pop() {
            if previous != ContextId::OUTSIDE && is_drawn(context) {
                let route = std::iter::successors(Some(previous), |&context| came_from[context]);
                let mut route: Vec<_> =
                    route.take_while(|&context| !is_drawn(context)).map(function).collect();
                route.reverse();
                return Some(route);
            }
            if came_from[context].is_some() {
                continue;
            }
            came_from[context] = Some(previous);
            for link in side.links_from(context) {
                let next = side.links[link].to;
                if !is_drawn(next) || (function(next) == callee && !is_drawn(context)) {
                    frontier.push((
                        width.min(side.columns[side.shown].flow[link].abs().to_bits()),
                        next,
                        context,
                    ));
                }
            }
        }
        None
    }
}
