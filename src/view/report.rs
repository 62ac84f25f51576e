//! Everything that the HTML report shows of a study.

use super::flame::Flame;
use super::graph::CallGraph;
use super::{EdgeFigures, Figures};
use crate::profile::FunctionId;

/// Narrower frames are left out. This is about a quarter of a pixel, and the finest that stacks are estimated.
const NARROWEST_FRAME: f64 = 2e-4;

/// The calls from one function to another.
pub(crate) struct EdgeRow {
    pub caller: FunctionId,
    pub callee: FunctionId,
    pub figures: EdgeFigures,
}

/// A call graph, together with all that pruning left out of it.
pub struct HtmlReport<'a> {
    pub(crate) graph: &'a CallGraph<'a>,
    /// Every function, by falling inclusive cost.
    pub(crate) functions: Vec<(FunctionId, Figures)>,
    /// Every edge, by falling cost or, in a comparison, change.
    pub(crate) edges: Vec<EdgeRow>,
    pub(crate) flame: Flame<'a>,
}

impl<'a> HtmlReport<'a> {
    /// Gathers the numbers of the study behind `graph`.
    pub fn new(graph: &'a CallGraph<'a>) -> Self {
        let results = graph.results.in_full();
        // A function in the graph has the graph's own numbers, so that no two parts of a report disagree.
        let figures =
            |id| graph.node_of(id).map_or_else(|| results.function(id), |node| graph.graph[node].figures);
        let mut functions: Vec<_> = results.costs.functions().map(|id| (id, figures(id))).collect();
        functions.sort_by(|a, b| b.1.inclusive.values().larger().total_cmp(&a.1.inclusive.values().larger()));

        let row =
            |((caller, callee, _), edge)| EdgeRow { caller, callee, figures: results.edge(callee, &edge) };
        let mut edges: Vec<_> = results.costs.edges(|_| true, |_, _| true).into_iter().map(row).collect();
        edges.sort_by(|a, b| {
            let [first, second] = [a, b].map(|edge| edge.figures.weight.values());
            (second.size().total_cmp(&first.size()))
                .then(second.larger().total_cmp(&first.larger()))
                .then((a.caller, a.callee).cmp(&(b.caller, b.callee)))
        });
        Self { graph, functions, edges, flame: Flame::merged(graph.study, NARROWEST_FRAME) }
    }
}
