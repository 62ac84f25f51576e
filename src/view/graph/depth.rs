//! The functions within a few calls of the focus.

use foldhash::HashMap;
use petgraph::algo::dijkstra;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{EdgeRef, Reversed};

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
        let focus = &costs.study.focus;
        let depth = costs.study.query.filters.depth.filter(|_| !focus.is_empty())?;
        let calls = costs
            .edges(|_| true, |_, _| true)
            .into_keys()
            .map(|(caller, callee, _)| (node(caller), node(callee), 1));
        // One more node stands for all of the focus, at no distance from any part of it.
        let centre = NodeIndex::new(costs.study.function_count());
        let spokes = focus.iter().flat_map(|&part| [(centre, node(part), 0), (node(part), centre, 0)]);
        let graph = DiGraph::<(), usize>::from_edges(calls.chain(spokes));
        let down = dijkstra(&graph, centre, None, |call| *call.weight()).into_iter().collect();
        let up = dijkstra(Reversed(&graph), centre, None, |call| *call.weight()).into_iter().collect();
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
