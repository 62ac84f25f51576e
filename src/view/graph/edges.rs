//! One edge for each pair of drawn functions.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Neighbourhood;
use crate::profile::{Cost, Edge, FunctionId};
use crate::view::{Compared, Costs};

/// Beside a direct edge, a bridged one with less than this share of its cost is left out, so that the edge stays as measured.
const SLIGHT_BRIDGE: f64 = 0.1;

#[derive(Clone, Copy)]
pub(super) struct Joined {
    pub edge: Compared<Edge>,
    /// Whether most of its cost goes by way of functions that are not drawn.
    pub is_bridge: bool,
}

pub(super) type JoinedEdges = IndexMap<(FunctionId, FunctionId), Joined, RandomState>;

/// `is_drawn` goes by function. With `hides_unknown_callers`, unnamed frames call nothing, and their calls are
/// bridged: one box stands for many such frames, which would otherwise tie unrelated calls into cycles.
pub(super) fn between(
    costs: &Costs,
    is_drawn: &[bool],
    near: Option<&Neighbourhood>,
    hides_unknown_callers: bool,
) -> JoinedEdges {
    let is_leaf =
        |id: FunctionId| hides_unknown_callers && is_drawn[id] && costs.study.function(id).is_unknown();
    let is_leaf: Vec<bool> = FunctionId::all(is_drawn.len()).map(is_leaf).collect();
    let mut edges = costs.edges(|id| is_drawn[id] && !is_leaf[id], |_, _| true);
    if is_leaf.contains(&true) {
        edges.extend(costs.edges(|id| is_drawn[id], |caller, callee| is_leaf[callee] && !is_leaf[caller]));
    }
    let mut joined = JoinedEdges::default();
    for ((caller, callee, is_bridge), edge) in edges {
        if near.is_some_and(|near| !near.allows(caller, callee, edge.now.via)) {
            continue;
        }
        let new = Joined { edge, is_bridge };
        joined
            .entry((caller, callee))
            .and_modify(|known| *known = join(costs, [caller, callee], *known, new))
            .or_insert(new);
    }
    joined
}

fn join(costs: &Costs, ends: [FunctionId; 2], first: Joined, second: Joined) -> Joined {
    let (direct, bridged) =
        if first.is_bridge { (second.edge, first.edge) } else { (first.edge, second.edge) };
    let (direct_cost, bridged_cost) = (direct.weight().larger(), bridged.weight().larger());
    if bridged_cost < SLIGHT_BRIDGE * direct_cost {
        return Joined { edge: direct, is_bridge: false };
    }
    let [caller, callee] = ends.map(|end| costs.of(end));
    let is_bridge = bridged_cost > direct_cost;
    // Where both ends recur, one stack can hold both edges, so their sum would count it twice.
    if [caller, callee].iter().all(|end| end.iter().any(|cost| cost.recursive)) {
        return Joined { edge: if is_bridge { bridged } else { direct }, is_bridge };
    }
    let sum = |direct: Edge, bridged: Edge, [caller, callee]: [Cost; 2]| {
        let ceiling =
            if costs.metric().signed { f64::INFINITY } else { caller.inclusive.min(callee.inclusive) };
        Edge {
            weight: f64::min(direct.weight + bridged.weight, ceiling),
            calls: direct.calls.zip(bridged.calls).map(|(direct, bridged)| direct + bridged),
            via: bridged.via,
            estimated: direct.estimated || bridged.estimated,
        }
    };
    let before = direct.before.zip(bridged.before).zip(caller.before.zip(callee.before));
    let edge = Compared {
        now: sum(direct.now, bridged.now, [caller.now, callee.now]),
        before: before.map(|((direct, bridged), (caller, callee))| sum(direct, bridged, [caller, callee])),
    };
    Joined { edge, is_bridge }
}
