//! Ways of looking at a [`Study`]. Views hold numbers; `render` words and draws them.

pub(crate) mod annotate;
pub mod callers;
pub mod diff;
pub mod flame;
pub mod graph;
pub mod path;
pub mod peek;
pub mod report;
pub mod table;
pub mod tree;

use crate::profile::{Cost, Edge, Edges, FunctionId, Metric, Side, Totals};
use crate::transform::Study;

/// A value now and, in a comparison, before.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Compared<T> {
    pub now: T,
    pub before: Option<T>,
}

impl<T> Compared<T> {
    pub fn map<'a, U>(&'a self, part: impl Fn(&'a T) -> U) -> Compared<U> {
        Compared { now: part(&self.now), before: self.before.as_ref().map(part) }
    }

    /// The value now, then the one before if there is one.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::once(&self.now).chain(&self.before)
    }
}

impl Compared<f64> {
    /// The growth or, where nothing is compared, the value.
    pub fn change(&self) -> f64 {
        self.now - self.before.unwrap_or(0.0)
    }

    /// What thresholds and sizes go by: the size of [`Self::change`].
    pub fn size(&self) -> f64 {
        self.change().abs()
    }

    /// The larger of the two, without its sign.
    pub fn larger(&self) -> f64 {
        self.now.abs().max(self.before.unwrap_or(0.0).abs())
    }
}

impl std::ops::Add for Compared<f64> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            now: self.now + other.now,
            before: self.before.into_iter().chain(other.before).reduce(|a, b| a + b),
        }
    }
}

impl std::iter::Sum for Compared<f64> {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| sum + part)
    }
}

impl Compared<Cost> {
    pub fn own(&self) -> Compared<f64> {
        self.map(|cost| cost.own)
    }

    pub fn inclusive(&self) -> Compared<f64> {
        self.map(|cost| cost.inclusive)
    }

    pub fn is_estimated(&self) -> bool {
        self.iter().any(|cost| cost.estimated || cost.own_estimated)
    }

    /// Whether it is in both runs, or only one.
    pub fn status(&self) -> Status {
        match self.before {
            Some(before) if !before.present => Status::New,
            Some(_) if !self.now.present => Status::Gone,
            _ => Status::Both,
        }
    }
}

/// Which runs of a comparison have a function.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Both,
    New,
    Gone,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Both => "both",
            Self::New => "new",
            Self::Gone => "gone",
        }
    }
}

impl Compared<Edge> {
    pub fn weight(&self) -> Compared<f64> {
        self.map(|edge| edge.weight)
    }
}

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

    /// The cost that `threshold`, a share of the total, stands for. What is exactly at it is not lost to rounding.
    pub fn floor(&self, threshold: f64) -> f64 {
        threshold * self.whole() * (1.0 - 1e-12)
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

    pub(crate) fn compared<'a, T>(&'a self, part: impl Fn(&'a Side) -> T) -> Compared<T> {
        Compared { now: part(self.side()), before: self.earlier_side().map(part) }
    }
}
