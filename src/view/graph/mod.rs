//! The call graph: the functions that matter, and the calls between them.

mod choose;
mod connect;
mod depth;

use petgraph::graph::{DiGraph, NodeIndex};

use super::diff::{Diff, Verdict};
use super::path::{Step, critical_path};
use super::{Compared, Costs};
use crate::profile::{Cost, Edge, Function, FunctionId};
use crate::transform::Study;
pub(crate) use depth::Neighbourhood;

const DEFAULT_THRESHOLD: f64 = 1.0;
const DEFAULT_MAX_NODES: usize = 40;

/// How much of a profile to show. Shares are in percent of the total. Pruning never changes a number.
#[derive(Debug, Clone, Default)]
pub struct GraphOptions {
    /// Drop functions below this inclusive share or, in a comparison, this change. The default is 1.
    pub threshold: Option<f64>,
    /// The default is a fifth of the threshold.
    pub edge_threshold: Option<f64>,
    /// The default is 40, or no limit if there is a threshold. 0 is no limit.
    pub max_nodes: Option<usize>,
}

impl GraphOptions {
    /// The threshold in force, in percent.
    pub fn threshold(&self) -> f64 {
        self.threshold.unwrap_or(DEFAULT_THRESHOLD)
    }

    /// A comparison with few findings gets a smaller picture, since the rest would be noise.
    fn node_limit(&self, diff: Option<&Diff>) -> usize {
        let findings =
            diff.map_or(DEFAULT_MAX_NODES, |diff| diff.regressions.len() + diff.improvements.len());
        match (self.max_nodes, self.threshold) {
            (Some(0), _) | (None, Some(_)) => usize::MAX,
            (Some(limit), _) => limit,
            (None, None) => DEFAULT_MAX_NODES.min(8 + 2 * findings),
        }
    }
}

/// A function in the graph.
#[derive(Debug, Clone)]
pub struct Node {
    pub function: FunctionId,
    pub cost: Compared<Cost>,
}

/// The calls along an edge of the graph.
#[derive(Debug, Clone)]
pub struct Call {
    pub edge: Compared<Edge>,
    /// Whether it is on the critical path, leaving out the loops that recursion makes in that.
    pub on_spine: bool,
}

/// A pruned call graph. Nodes are in order of falling inclusive cost.
pub struct CallGraph<'a> {
    pub study: &'a Study,
    pub graph: DiGraph<Node, Call>,
    /// The nodes on the critical path. Under recursion a node may repeat.
    pub critical_path: Vec<NodeIndex>,
    pub diff: Option<Diff>,
    pub total: Compared<f64>,
    /// What 100% stands for.
    pub whole: f64,
    /// How many functions there were before pruning.
    pub functions: usize,
    pub options: GraphOptions,
    nodes: Vec<Option<NodeIndex>>,
}

impl<'a> CallGraph<'a> {
    /// Prunes `study` as `options` say.
    pub fn new(study: &'a Study, options: &GraphOptions) -> Self {
        let threshold = options.threshold() / 100.0;
        let costs = Costs::new(study, threshold);
        let floor = costs.floor(threshold);
        let diff = Diff::new(&costs, threshold);
        let neighbourhood = Neighbourhood::new(&costs);
        let is_near = |id: FunctionId| neighbourhood.as_ref().is_none_or(|near| near.contains(id));

        let path = critical_path(study, diff.as_ref(), floor);
        let mut kept = vec![false; study.function_count()];
        let starts = diff.iter().flat_map(|diff| &diff.regressions).filter_map(|finding| finding.starts_in);
        let route = path.iter().map(|step| step.function).filter(|_| diff.is_some());
        let wanted = costs
            .functions()
            .filter(|&id| costs.size(id) >= floor)
            .chain(study.focus.iter().copied().filter(|_| study.focus.len() == 1))
            .chain(starts)
            .chain(route);
        wanted.filter(|&id| is_near(id)).for_each(|id| kept[id] = true);
        choose::limit(&costs, diff.as_ref(), &path, &mut kept, options.node_limit(diff.as_ref()));

        let mut shown: Vec<FunctionId> = costs.functions().filter(|&id| kept[id]).collect();
        shown.sort_by(|&a, &b| costs.of(b).inclusive().larger().total_cmp(&costs.of(a).inclusive().larger()));
        let (mut graph, mut nodes) = (DiGraph::new(), vec![None; kept.len()]);
        shown.into_iter().for_each(|function| {
            nodes[function] = Some(graph.add_node(Node { function, cost: costs.of(function) }))
        });

        let mut edges = costs.edges(|id| kept[id], |_, _| true);
        edges.retain(|&(caller, callee, _), edge| {
            neighbourhood.as_ref().is_none_or(|near| near.allows(caller, callee, edge.now.via))
        });
        let edge_floor =
            options.edge_threshold.map_or(floor / 5.0, |percent| percent / 100.0 * costs.whole());
        connect::connect(
            &mut graph,
            &nodes,
            edges,
            &path,
            connect::Floors { direct: edge_floor, bridge: edge_floor.max(floor / 2.0) },
        );

        let critical_path = path.iter().filter_map(|step: &Step| nodes[step.function]).collect();
        let (total, whole, functions) = (costs.total(), costs.whole(), costs.functions().count());
        Self { study, graph, critical_path, diff, total, whole, functions, options: options.clone(), nodes }
    }

    /// The node of a function, if it was kept.
    pub fn node_of(&self, function: FunctionId) -> Option<NodeIndex> {
        self.nodes[function]
    }

    /// The function of a node.
    pub fn function(&self, node: NodeIndex) -> &'a Function {
        self.study.function(self.graph[node].function)
    }

    /// In a comparison, whether the cost along `call` into `callee` changed by more than noise.
    pub fn call_verdict(&self, call: &Call, callee: NodeIndex) -> Verdict {
        let (function, change) = (self.graph[callee].function, call.edge.weight().change());
        let direction = if change > 0.0 { Verdict::Grew } else { Verdict::Shrank };
        // Edges are not tested themselves. One counts if it carries a fair part of a real change in its callee.
        let agrees = |diff: &Diff| {
            diff.inclusive_verdict(function) == direction || diff.own_verdict(function) == direction
        };
        let is_fair_part = change.abs() > 0.1 * self.graph[callee].cost.inclusive().size();
        if is_fair_part && self.diff.as_ref().is_some_and(agrees) { direction } else { Verdict::Same }
    }
}
