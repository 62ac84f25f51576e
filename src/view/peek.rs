//! One function with its callers and callees, as in XHProf's parent and child report.

use serde::Serialize;

use super::table::{FunctionRow, TableMetric, TableOptions};
use super::{ComparedEdges, EdgeFigures, Figure, Results};
use crate::profile::{Function, FunctionId};
use crate::transform::{QueryError, Study};

/// A caller or callee.
#[derive(Debug, Clone, Serialize)]
pub struct Neighbour<'a> {
    pub id: FunctionId,
    pub function: &'a Function,
    /// The edge to it, in each of the metrics.
    pub edges: Vec<EdgeFigures>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Peek<'a> {
    /// The study's own comes first.
    pub metrics: Vec<TableMetric>,
    pub subject: FunctionRow<'a>,
    /// Under a focus, the function's inclusive cost without that.
    pub unfocused: Option<Figure>,
    /// Heaviest first.
    pub callers: Vec<Neighbour<'a>>,
    pub callees: Vec<Neighbour<'a>>,
}

impl Study {
    /// A function's callers and callees. The threshold and limit of `options` apply to each list, and its order to neither.
    pub fn peek(&self, function: FunctionId, options: &TableOptions) -> Result<Peek<'_>, QueryError> {
        // Cycles are solved for the function and its neighbours however light they are.
        let unbounded = TableOptions { metrics: options.metrics.clone(), ..TableOptions::default() };
        self.in_metrics(&unbounded, |metrics| {
            let touching = |results: &Results| {
                results.costs.edges(|_| true, |caller, callee| caller == function || callee == function)
            };
            let edges: Vec<ComparedEdges> = metrics.iter().map(touching).collect();
            let floor = options.threshold.floor(metrics[0].costs.whole());
            let neighbours = |other_end: &dyn Fn(FunctionId, FunctionId) -> Option<FunctionId>| {
                let neighbour = |key @ &(caller, callee, _): &(FunctionId, FunctionId, bool)| {
                    let id = other_end(caller, callee)?;
                    let figures = |(results, edges): (&Results, &ComparedEdges)| {
                        results.edge(callee, &edges.get(key).copied().unwrap_or_default())
                    };
                    Some(Neighbour {
                        id,
                        function: self.function(id),
                        edges: metrics.iter().zip(&edges).map(figures).collect(),
                    })
                };
                let size = |neighbour: &Neighbour| neighbour.edges[0].weight.size();
                let mut neighbours: Vec<Neighbour> = edges[0]
                    .keys()
                    .filter_map(neighbour)
                    .filter(|neighbour| size(neighbour) >= floor)
                    .collect();
                neighbours.sort_by(|a, b| size(b).total_cmp(&size(a)).then(a.id.cmp(&b.id)));
                options.truncate(&mut neighbours);
                neighbours
            };
            Peek {
                metrics: metrics.iter().map(TableMetric::of).collect(),
                subject: self.row(function, metrics),
                unfocused: self.unfocused_cost(function),
                callers: neighbours(&|caller, callee| (callee == function).then_some(caller)),
                callees: neighbours(&|caller, callee| (caller == function).then_some(callee)),
            }
        })
    }

    /// Under a focus, a function's inclusive cost without that.
    pub(crate) fn unfocused_cost(&self, function: FunctionId) -> Option<Figure> {
        let cost = self.unfocused.as_ref()?.costs[function];
        Some(Figure { now: cost.inclusive, estimated: cost.estimated, ..Figure::default() })
    }
}
