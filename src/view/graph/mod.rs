//! The call graph: the functions that matter, and the calls between them.

mod choose;
mod connect;
mod depth;

use petgraph::graph::{DiGraph, NodeIndex};

use super::diff::Diff;
use super::path::{CriticalPath, Step};
use super::{EdgeFigures, Figure, Figures, Percent, Results};
use crate::profile::{Function, FunctionId};
use crate::transform::Study;
pub(crate) use depth::Neighbourhood;

const DEFAULT_MAX_NODES: usize = 40;

/// How much of a profile to show. Pruning never changes a number.
#[derive(Debug, Clone, Default)]
pub struct GraphOptions {
    /// Drop functions below this inclusive share or, in a comparison, this change. The default is 1.
    pub threshold: Option<Percent>,
    /// The default is a fifth of the threshold.
    pub edge_threshold: Option<Percent>,
    /// The default is 40, or no limit if there is a threshold. 0 is no limit.
    pub max_nodes: Option<usize>,
}

impl GraphOptions {
    /// The threshold in force.
    pub fn threshold(&self) -> Percent {
        self.threshold.unwrap_or(Percent::DEFAULT_THRESHOLD)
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
    pub figures: Figures,
}

/// The calls from one function in the graph to another.
#[derive(Debug, Clone)]
pub struct Edge {
    pub figures: EdgeFigures,
    /// Whether it is on the critical path, leaving out the loops that recursion makes in that.
    pub on_spine: bool,
}

/// A pruned call graph. Nodes are in order of falling inclusive cost.
pub struct CallGraph<'a> {
    pub study: &'a Study,
    pub graph: DiGraph<Node, Edge>,
    /// The nodes on the critical path. Under recursion a node may repeat.
    pub critical_path: Vec<NodeIndex>,
    pub total: Figure,
    /// What 100% stands for.
    pub whole: f64,
    /// How many functions there were before pruning.
    pub functions: usize,
    pub options: GraphOptions,
    pub(crate) results: Results<'a>,
    /// All of the critical path, drawn or not.
    pub(crate) path: CriticalPath,
    nodes: Vec<Option<NodeIndex>>,
}

impl<'a> CallGraph<'a> {
    /// Prunes `study` as `options` say.
    pub fn new(study: &'a Study, options: &GraphOptions) -> Self {
        let results = Results::new(study, options.threshold());
        let (costs, diff) = (&results.costs, results.diff.as_deref());
        let floor = options.threshold().floor(costs.whole());
        let neighbourhood = Neighbourhood::new(costs);
        let is_near = |id: FunctionId| neighbourhood.as_ref().is_none_or(|near| near.contains(id));

        let path = CriticalPath::new(&results, options.threshold());
        let mut kept = vec![false; study.function_count()];
        let starts = diff.iter().flat_map(|diff| &diff.regressions).filter_map(|finding| finding.starts_in);
        let route = path.steps.iter().map(|step| step.function).filter(|_| diff.is_some());
        let wanted = costs
            .functions()
            .filter(|&id| costs.size(id) >= floor)
            .chain(study.focus.iter().copied().filter(|_| study.focus.len() == 1))
            .chain(starts)
            .chain(route);
        wanted.filter(|&id| is_near(id)).for_each(|id| kept[id] = true);
        choose::limit(costs, diff, &path.steps, &mut kept, options.node_limit(diff));

        let mut shown: Vec<FunctionId> = costs.functions().filter(|&id| kept[id]).collect();
        shown.sort_by(|&a, &b| costs.of(b).inclusive().larger().total_cmp(&costs.of(a).inclusive().larger()));
        let (mut graph, mut nodes) = (DiGraph::new(), vec![None; kept.len()]);
        shown.into_iter().for_each(|function| {
            nodes[function] = Some(graph.add_node(Node { function, figures: results.function(function) }))
        });

        let mut edges = costs.edges(|id| kept[id], |_, _| true);
        edges.retain(|&(caller, callee, _), edge| {
            neighbourhood.as_ref().is_none_or(|near| near.allows(caller, callee, edge.now.via))
        });
        let edge_floor =
            options.edge_threshold.map_or(floor / 5.0, |percent| percent.share() * costs.whole());
        connect::connect(
            &mut graph,
            &nodes,
            edges,
            &results,
            &path.steps,
            connect::Floors { direct: edge_floor, bridge: edge_floor.max(floor / 2.0) },
        );

        let critical_path = path.steps.iter().filter_map(|step: &Step| nodes[step.function]).collect();
        let (total, whole, functions) = (results.total(), costs.whole(), costs.functions().count());
        Self {
            study,
            graph,
            critical_path,
            results,
            path,
            total,
            whole,
            functions,
            options: options.clone(),
            nodes,
        }
    }

    /// The node of a function, if it was kept.
    pub fn node_of(&self, function: FunctionId) -> Option<NodeIndex> {
        self.nodes[function]
    }

    /// The function of a node.
    pub fn function(&self, node: NodeIndex) -> &'a Function {
        self.study.function(self.graph[node].function)
    }

    /// The verdicts, if this is a comparison.
    pub fn diff(&self) -> Option<&Diff> {
        self.results.diff.as_deref()
    }

    /// Whether any figure in it is an estimate.
    pub fn has_estimates(&self) -> bool {
        self.graph.node_weights().any(|node| node.figures.has_estimate())
            || self.graph.edge_weights().any(|edge| edge.figures.weight.estimated)
    }

    /// The self cost of the functions that were kept.
    pub fn shown_self_cost(&self) -> f64 {
        self.graph.node_weights().fold(0.0, |sum, node| sum + node.figures.own.now)
    }
}
