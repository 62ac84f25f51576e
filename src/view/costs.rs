//! The cost of every function and edge, on both sides of a study.

use super::Compared;
use crate::profile::{Cost, Edge, Edges, FunctionId, Metric, Totals};
use crate::transform::Study;

/// Edges by caller, callee and whether they bridge dropped functions.
pub(crate) type ComparedEdges =
    indexmap::IndexMap<(FunctionId, FunctionId, bool), Compared<Edge>, foldhash::fast::RandomState>;

/// The cost of every function in one metric, on both sides of a study.
pub(crate) struct Costs<'a> {
    pub study: &'a Study,
    pub totals: Compared<Totals>,
}

impl<'a> Costs<'a> {
    /// For the shown metric. Cycles are solved only for functions that may reach `threshold`, a share of the total.
    pub fn new(study: &'a Study, threshold: f64) -> Self {
        Self::in_columns(study, study.compared(|side| side.shown), threshold)
    }

    /// As [`Self::new`], for any metric. [`Study::columns_of`] finds its columns.
    pub fn in_columns(study: &'a Study, columns: Compared<usize>, threshold: f64) -> Self {
        let sides =
            Compared { now: (study.side(), columns.now), before: study.earlier_side().zip(columns.before) };
        let floor = threshold * sides.map(|&(side, column)| side.columns[column].total()).larger();
        Self { study, totals: sides.map(|&(side, column)| Totals::new(side, column, floor)) }
    }

    pub fn metric(&self) -> &'a Metric {
        &self.study.side().metrics[self.totals.now.column]
    }

    /// What a threshold looks at: the inclusive cost or, in a comparison, the larger of its change and the self cost's.
    pub fn size(&self, function: FunctionId) -> f64 {
        self.of(function).inclusive().size().max(self.of(function).own().size())
    }

    pub fn of(&self, function: FunctionId) -> Compared<Cost> {
        self.totals.map(|totals| totals.costs[function])
    }

    pub fn total(&self) -> Compared<f64> {
        self.totals.map(|totals| totals.total)
    }

    /// What 100% stands for.
    pub fn whole(&self) -> f64 {
        self.totals.map(|totals| totals.whole).larger()
    }

    /// The functions that occur on either side.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> {
        FunctionId::all(self.totals.now.costs.len())
            .filter(|&id| self.totals.iter().any(|totals| totals.costs[id].present))
    }

    /// See [`crate::profile::Side::edges`].
    pub fn edges(
        &self,
        keeps: impl Fn(FunctionId) -> bool,
        wants: impl Fn(FunctionId, FunctionId) -> bool,
    ) -> ComparedEdges {
        let mut sides = self
            .study
            .sides
            .iter()
            .zip(self.totals.iter())
            .map(|(side, totals)| side.edges(totals, &keeps, &wants));
        let (now, before): (Edges, Option<Edges>) = (sides.next().unwrap_or_default(), sides.next());
        let absent =
            |other: &Edge| Edge { calls: other.calls.map(|_| 0.0), via: other.via, ..Edge::default() };
        let earlier =
            |key, edge| before.as_ref().map(|before| before.get(key).copied().unwrap_or(absent(edge)));
        let mut edges: ComparedEdges = now
            .iter()
            .map(|(key, edge)| (*key, Compared { now: *edge, before: earlier(key, edge) }))
            .collect();
        for (key, edge) in before.iter().flatten() {
            edges.entry(*key).or_insert(Compared { now: absent(edge), before: Some(*edge) });
        }
        edges
    }
}

impl Study {
    /// Each side's column for one of the later profile's metrics, if both have it.
    pub(crate) fn columns_of(&self, metric: usize) -> Option<Compared<usize>> {
        let side = self.side();
        let before = match self.earlier_side() {
            Some(base) if metric == side.shown => Some(base.shown),
            Some(base) => Some(side.metrics[metric].counterpart(&base.metrics)?),
            None => None,
        };
        Some(Compared { now: metric, before })
    }
}
