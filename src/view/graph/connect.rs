//! Choosing the edges to draw, so that they say much and leave no orphan.

use std::collections::BinaryHeap;

use petgraph::graph::{DiGraph, NodeIndex};

use super::edges::JoinedEdges;
use super::{Edge, Node};
use crate::view::Results;

/// A bridge is worth its ink if it carries this share of its callee's cost.
const TELLING_BRIDGE: f64 = 0.15;
/// In a calm picture so must a direct edge, unless it carries this share of its caller's.
const TELLING_CALL: f64 = 0.25;
/// Among edges that changed alike, this much of their cost breaks the tie.
const TIE_BREAK: f64 = 1e-3;

/// The least cost for which an edge is drawn.
#[derive(Clone, Copy)]
pub(super) struct Floors {
    pub direct: f64,
    pub bridge: f64,
    /// Whether a direct edge must also matter to one of its ends.
    pub is_calm: bool,
}

/// `nodes` goes by function, and has both ends of all `edges`. `spine` holds indexes of those.
pub(super) fn connect(
    graph: &mut DiGraph<Node, Edge>,
    nodes: &[Option<NodeIndex>],
    edges: &JoinedEdges,
    results: &Results,
    spine: &[usize],
    floors: Floors,
) {
    let mut on_spine = vec![false; edges.len()];
    for &index in spine {
        on_spine[index] = true;
    }
    let ends: Vec<(NodeIndex, NodeIndex)> =
        edges.keys().filter_map(|&(caller, callee)| nodes[caller].zip(nodes[callee])).collect();
    let is_telling = |index: usize| {
        let ((caller, callee), size) = (ends[index], edges[index].edge.weight().size());
        let explains = |end: NodeIndex, share: f64| size >= share * graph[end].figures.inclusive.size();
        match edges[index].is_bridge {
            true => caller != callee && size >= floors.bridge && explains(callee, TELLING_BRIDGE),
            false => {
                size >= floors.direct
                    && (!floors.is_calm || explains(callee, TELLING_BRIDGE) || explains(caller, TELLING_CALL))
            }
        }
    };
    let mut drawn: Vec<bool> = (0..edges.len()).map(|index| on_spine[index] || is_telling(index)).collect();
    let rank =
        |index: usize| edges[index].edge.weight().size() + TIE_BREAK * edges[index].edge.weight().larger();
    adopt_orphans(graph.node_count(), &ends, rank, &mut drawn);

    let mut order: Vec<usize> = (0..edges.len()).filter(|&index| drawn[index]).collect();
    order.sort_by_key(|&index| ends[index]);
    for index in order {
        let ((from, to), joined) = (ends[index], &edges[index]);
        let figures = results.edge(graph[to].function, &joined.edge);
        graph.add_edge(from, to, Edge { figures, is_bridge: joined.is_bridge, on_spine: on_spine[index] });
    }
}

/// Adds the heaviest edges that it takes to reach every node from a root, and to leave none without an edge.
fn adopt_orphans(
    nodes: usize,
    ends: &[(NodeIndex, NodeIndex)],
    rank: impl Fn(usize) -> f64,
    drawn: &mut [bool],
) {
    let (mut outgoing, mut is_called) = (vec![Vec::new(); nodes], vec![false; nodes]);
    for (index, (from, to)) in ends.iter().enumerate().filter(|(_, (from, to))| from != to) {
        outgoing[from.index()].push(index);
        is_called[to.index()] = true;
    }
    let (roots, others): (Vec<usize>, Vec<usize>) = (0..nodes).partition(|&node| !is_called[node]);
    let mut reached = vec![false; nodes];
    // Edges that are drawn anyway come first, then the heaviest. A float's bits sort as it does.
    let mut frontier: BinaryHeap<(bool, u64, Option<usize>, usize)> = BinaryHeap::new();
    for starts in std::iter::once(&roots[..]).chain(others.chunks(1)) {
        frontier.extend(starts.iter().map(|&node| (true, u64::MAX, None, node)));
        while let Some((_, _, edge, node)) = frontier.pop() {
            if std::mem::replace(&mut reached[node], true) {
                continue;
            }
            if let Some(edge) = edge {
                drawn[edge] = true;
            }
            frontier.extend(
                outgoing[node]
                    .iter()
                    .map(|&index| (drawn[index], rank(index).to_bits(), Some(index), ends[index].1.index())),
            );
        }
    }
    for root in roots {
        if let Some(&heaviest) =
            outgoing[root].iter().max_by_key(|&&index| (drawn[index], rank(index).to_bits()))
        {
            drawn[heaviest] = true;
        }
    }
}
