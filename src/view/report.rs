//! Everything that the HTML report shows of a study.

use super::flame::Flame;
use super::graph::CallGraph;
use super::path::{Step, critical_path};
use super::{Compared, Costs};
use crate::profile::{Cost, Edge, FunctionId};

/// Narrower frames are left out. This is about a quarter of a pixel, and the finest that stacks are estimated.
const NARROWEST_FRAME: f64 = 2e-4;

/// The calls from one function to another.
pub(crate) struct Link {
    pub caller: FunctionId,
    pub callee: FunctionId,
    pub edge: Compared<Edge>,
}

/// A call graph, together with all that pruning left out of it.
pub struct HtmlReport<'a> {
    pub(crate) graph: &'a CallGraph<'a>,
    /// Every function, by falling inclusive cost.
    pub(crate) functions: Vec<(FunctionId, Compared<Cost>)>,
    /// Every edge, by falling cost or, in a comparison, change.
    pub(crate) links: Vec<Link>,
    pub(crate) path: Vec<Step>,
    pub(crate) flame: Flame<'a>,
}

impl<'a> HtmlReport<'a> {
    /// Gathers the numbers of the study behind `graph`.
    pub fn new(graph: &'a CallGraph<'a>) -> Self {
        let (study, costs) = (graph.study, Costs::new(graph.study, 0.0));
        // A function in the graph has the graph's own numbers, so that no two parts of a report disagree.
        let cost = |id| graph.node_of(id).map_or(costs.of(id), |node| graph.graph[node].cost);
        let mut functions: Vec<_> = costs.functions().map(|id| (id, cost(id))).collect();
        functions.sort_by(|a, b| b.1.inclusive().larger().total_cmp(&a.1.inclusive().larger()));

        let edges = costs.edges(|_| true, |_, _| true).into_iter();
        let mut links: Vec<_> =
            edges.map(|((caller, callee, _), edge)| Link { caller, callee, edge }).collect();
        links.sort_by(|a, b| {
            let [first, second] = [a, b].map(|link| link.edge.weight());
            (second.size().total_cmp(&first.size()))
                .then(second.larger().total_cmp(&first.larger()))
                .then((a.caller, a.callee).cmp(&(b.caller, b.callee)))
        });
        let path = critical_path(study, graph.diff.as_ref(), costs.floor(graph.options.threshold() / 100.0));
        Self { graph, functions, links, path, flame: Flame::merged(study, NARROWEST_FRAME) }
    }
}
