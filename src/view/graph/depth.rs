//! The functions within a few calls of the focus.

use foldhash::HashMap;
use petgraph::algo::dijkstra;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Reversed;

use crate::profile::FunctionId;
use crate::view::Costs;

pub(crate) struct Neighbourhood {
    depth: usize,
    /// The fewest calls from the focus down to each function, and from each down to the focus.
    down: HashMap<NodeIndex, usize>,
    up: HashMap<NodeIndex, usize>,
}

fn node(function: FunctionId) -> NodeIndex {
    NodeIndex::new(function.index())
}

impl Neighbourhood {
    /// `None` if there is no limit on the depth.
    pub fn new(costs: &Costs) -> Option<Self> {
        let (focus, depth) = costs.study.focus.zip(costs.study.filters.depth)?;
        let calls = costs
            .edges(|_| true, |_, _| true)
            .into_keys()
            .map(|(caller, callee, _)| (node(caller), node(callee)));
        let graph = DiGraph::<(), ()>::from_edges(calls.chain([(node(focus), node(focus))]));
        let down = dijkstra(&graph, node(focus), None, |_| 1).into_iter().collect();
        let up = dijkstra(Reversed(&graph), node(focus), None, |_| 1).into_iter().collect();
        Some(Self { depth, down, up })
    }

    fn within(&self, distances: &HashMap<NodeIndex, usize>, function: FunctionId, further: usize) -> bool {
        distances.get(&node(function)).is_some_and(|distance| distance + further <= self.depth)
    }

    pub fn contains(&self, function: FunctionId) -> bool {
        self.within(&self.down, function, 0) || self.within(&self.up, function, 0)
    }

    /// Whether an edge over `via` dropped functions leads away from the focus, or to it, within the depth.
    pub fn allows(&self, caller: FunctionId, callee: FunctionId, via: u32) -> bool {
        self.within(&self.down, caller, 1 + via as usize) || self.within(&self.up, callee, 1 + via as usize)
    }
}
