//! Choosing the edges to draw, so that they say much and leave no orphan.

use std::collections::BinaryHeap;

use petgraph::graph::{DiGraph, NodeIndex};

use super::{Edge, Node};
use crate::profile::FunctionId;
use crate::view::path::Step;
use crate::view::{ComparedEdges, Results};

/// A bridge is worth its ink if it carries this share of its callee's cost.
const TELLING_BRIDGE: f64 = 0.15;

/// The least cost for which an edge is drawn.
#[derive(Clone, Copy)]
pub(super) struct Floors {
    pub direct: f64,
    pub bridge: f64,
}

pub(super) fn connect(
    graph: &mut DiGraph<Node, Edge>,
    nodes: &[Option<NodeIndex>],
    edges: ComparedEdges,
    results: &Results,
    path: &[Step],
    floors: Floors,
) {
    let mut on_spine = vec![false; edges.len()];
    spine(path, nodes)
        .iter()
        .filter_map(|key| edges.get_index_of(key))
        .for_each(|index| on_spine[index] = true);

    let ends: Vec<(NodeIndex, NodeIndex)> =
        edges.keys().filter_map(|&(caller, callee, _)| nodes[caller].zip(nodes[callee])).collect();
    let is_telling = |index: usize| {
        let (&(caller, callee, bridged), edge) = edges.get_index(index)?;
        let size = edge.weight().size();
        let outweighs_direct =
            || edges.get(&(caller, callee, false)).is_none_or(|direct| direct.weight().size() < size);
        let explains_callee = size >= TELLING_BRIDGE * graph[ends[index].1].figures.inclusive.size();
        Some(if bridged {
            caller != callee && size >= floors.bridge && explains_callee && outweighs_direct()
        } else {
            size >= floors.direct
        })
    };
    let mut drawn: Vec<bool> =
        (0..edges.len()).map(|index| on_spine[index] || is_telling(index) == Some(true)).collect();
    adopt_orphans(graph, &ends, &edges, &mut drawn);

    let mut order: Vec<usize> = (0..edges.len()).filter(|&index| drawn[index]).collect();
    order.sort_by_key(|&index| ends[index]);
    for index in order {
        let (from, to) = ends[index];
        graph.add_edge(
            from,
            to,
            Edge { figures: results.edge(graph[to].function, &edges[index]), on_spine: on_spine[index] },
        );
    }
}

type Key = (FunctionId, FunctionId, bool);

/// The edges of the critical path among the kept nodes. Recursion makes the path loop, so each function is
/// reached as the path first reached it, which is its heaviest way.
fn spine(path: &[Step], nodes: &[Option<NodeIndex>]) -> Vec<Key> {
    // For each function: the edge into it, and the summed cost of the route so far.
    let mut entries: Vec<Option<(Option<Key>, f64)>> = vec![None; nodes.len()];
    let mut previous: Option<(usize, FunctionId)> = None;
    for (position, step) in path.iter().enumerate().filter(|(_, step)| nodes[step.function].is_some()) {
        let edge = previous.map(|(earlier, caller)| (caller, step.function, position > earlier + 1));
        let above = edge.and_then(|(caller, ..)| entries[caller]).map_or(0.0, |(_, cost)| cost);
        entries[step.function].get_or_insert((edge, above + step.cost.values().larger()));
        previous = Some((position, step.function));
    }
    let Some((_, last)) = previous else { return Vec::new() };
    let cost = |function: FunctionId| entries[function].map_or(0.0, |(_, cost)| cost);
    let furthest =
        path.iter().map(|step| step.function).max_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(last);
    // A path that ends back near its start would leave no spine to speak of. A comparison's must end at its target.
    let end =
        if 2.0 * cost(last) < cost(furthest) && path[0].cost.before.is_none() { furthest } else { last };
    std::iter::successors(entries[end].and_then(|(edge, _)| edge), |&(caller, ..)| entries[caller]?.0)
        .collect()
}

/// Adds the heaviest edges that it takes to reach every node from a root.
fn adopt_orphans(
    graph: &DiGraph<Node, Edge>,
    ends: &[(NodeIndex, NodeIndex)],
    edges: &ComparedEdges,
    drawn: &mut [bool],
) {
    let mut outgoing = vec![Vec::new(); graph.node_count()];
    let mut is_called = vec![false; graph.node_count()];
    for (index, (from, to)) in ends.iter().enumerate().filter(|(_, (from, to))| from != to) {
        outgoing[from.index()].push(index);
        is_called[to.index()] = true;
    }
    let (roots, others): (Vec<NodeIndex>, Vec<NodeIndex>) =
        graph.node_indices().partition(|node| !is_called[node.index()]);
    let mut reached = vec![false; graph.node_count()];
    // Edges that are drawn anyway come first, then the heaviest. A float's bits sort as it does.
    let mut frontier = BinaryHeap::new();
    for starts in std::iter::once(&roots[..]).chain(others.chunks(1)) {
        frontier.extend(starts.iter().map(|&node| (true, u64::MAX, None, node)));
        while let Some((_, _, edge, node)) = frontier.pop() {
            if !std::mem::replace(&mut reached[node.index()], true) {
                edge.into_iter().for_each(|index: usize| drawn[index] = true);
                let rank = |index: usize| {
                    (edges[index].weight().size() + 1e-3 * edges[index].weight().larger()).to_bits()
                };
                frontier.extend(
                    outgoing[node.index()]
                        .iter()
                        .map(|&index| (drawn[index], rank(index), Some(index), ends[index].1)),
                );
            }
        }
    }
}
