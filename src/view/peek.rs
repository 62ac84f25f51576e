//! One function with its callers and callees, as in XHProf's parent and child report.

use super::{Compared, Costs};
use crate::profile::{Edge, FunctionId};

/// A caller or callee, and the edge to it in each metric.
pub(crate) struct Neighbour {
    pub function: FunctionId,
    pub edges: Vec<Compared<Edge>>,
}

pub(crate) struct Peek {
    pub function: FunctionId,
    /// Heaviest first.
    pub callers: Vec<Neighbour>,
    pub callees: Vec<Neighbour>,
}

impl Peek {
    /// The first of `metrics` orders the neighbours, and leaves out those below `threshold`, a share of the total.
    pub fn new(metrics: &[Costs], function: FunctionId, threshold: f64) -> Self {
        let edges: Vec<_> = metrics
            .iter()
            .map(|costs| costs.edges(|_| true, |caller, callee| caller == function || callee == function))
            .collect();
        let floor = metrics[0].floor(threshold);
        let side = |other_end: &dyn Fn(FunctionId, FunctionId) -> Option<FunctionId>| {
            let neighbour = |key: &(FunctionId, FunctionId, bool)| {
                Some(Neighbour {
                    function: other_end(key.0, key.1)?,
                    edges: edges.iter().map(|edges| edges.get(key).copied().unwrap_or_default()).collect(),
                })
            };
            let mut neighbours: Vec<Neighbour> = edges[0].keys().filter_map(neighbour).collect();
            let size = |neighbour: &Neighbour| neighbour.edges[0].weight().size();
            neighbours.retain(|neighbour| size(neighbour) >= floor);
            neighbours.sort_by(|a, b| size(b).total_cmp(&size(a)).then(a.function.cmp(&b.function)));
            neighbours
        };
        Self {
            function,
            callers: side(&|caller, callee| (callee == function).then_some(caller)),
            callees: side(&|caller, callee| (caller == function).then_some(callee)),
        }
    }
}
