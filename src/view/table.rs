//! Lists of functions: the heaviest, or those with a name.

use serde::Serialize;

use super::graph::Neighbourhood;
use super::{Compared, Costs, Figures, Percent, Results};
use crate::profile::{Cost, Function, FunctionId, Metric, MetricError};
use crate::transform::{QueryError, Study};

/// The name that stands for every metric.
const ALL_METRICS: &str = "all";
const DEFAULT_ROWS: usize = 40;

/// What a list is ordered by. Costs go largest first, or in a comparison by their largest change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Order {
    #[default]
    #[cfg_attr(feature = "cli", value(name = "self", alias = "flat"))]
    Own,
    #[cfg_attr(feature = "cli", value(name = "total", aliases = ["inclusive", "cum"]))]
    Inclusive,
    Calls,
    PerCall,
    Name,
}

/// Which rows a list has. The default is all of them, by falling self cost.
#[derive(Debug, Clone, Default)]
pub struct TableOptions {
    pub order: Order,
    /// Leave out functions below this inclusive share or, in a comparison, this change.
    pub threshold: Percent,
    /// Keep only this many rows.
    pub limit: Option<usize>,
    /// The names of further metrics to give beside the study's own, or `all`.
    pub metrics: Vec<String>,
}

impl TableOptions {
    /// The heaviest functions. With neither `threshold` nor `limit` that is the first 40 of those that reach 1%.
    /// A limit of 0 is none.
    pub fn heaviest(threshold: Option<Percent>, limit: Option<usize>) -> Self {
        let (threshold, limit) = match (threshold, limit) {
            (None, None) => (Percent::DEFAULT_THRESHOLD, Some(DEFAULT_ROWS)),
            (threshold, limit) => (threshold.unwrap_or_default(), limit.filter(|&limit| limit > 0)),
        };
        Self { threshold, limit, ..Self::default() }
    }

    pub(super) fn truncate<T>(&self, rows: &mut Vec<T>) {
        rows.truncate(self.limit.unwrap_or(usize::MAX));
    }
}

/// A metric of a table, and what 100% stands for in it.
#[derive(Debug, Clone, Serialize)]
pub struct TableMetric {
    pub metric: Metric,
    pub whole: f64,
}

#[derive(Debug, Clone, Serialize)]
pub struct FunctionRow<'a> {
    pub id: FunctionId,
    pub function: &'a Function,
    /// One for each of the table's metrics.
    pub figures: Vec<Figures>,
}

/// Functions and their costs.
#[derive(Debug, Clone, Serialize)]
pub struct FunctionTable<'a> {
    /// The study's own comes first.
    pub metrics: Vec<TableMetric>,
    pub rows: Vec<FunctionRow<'a>>,
    /// How many rows there would be without a threshold or a limit.
    pub available: usize,
}

impl Study {
    /// Its functions and their costs.
    pub fn functions(&self, options: &TableOptions) -> Result<FunctionTable<'_>, QueryError> {
        self.table(options, |costs| {
            (costs.reaching(costs.functions(), options.threshold), costs.functions().count())
        })
    }

    /// The same for those whose name holds `text` in any letter case, or matches `re:EXPRESSION`.
    pub fn find(&self, text: &str, options: &TableOptions) -> Result<FunctionTable<'_>, QueryError> {
        let found = self.search(text)?;
        self.table(options, |costs| {
            let rows = costs.reaching(found, options.threshold);
            let available = rows.len();
            (rows, available)
        })
    }

    /// `choose` gives the functions, and how many are available.
    fn table(
        &self,
        options: &TableOptions,
        choose: impl FnOnce(&Costs) -> (Vec<FunctionId>, usize),
    ) -> Result<FunctionTable<'_>, QueryError> {
        self.in_metrics(options, |metrics| {
            let (mut functions, available) = choose(&metrics[0].costs);
            metrics[0].costs.sort(&mut functions, options.order);
            options.truncate(&mut functions);
            let rows = functions.into_iter().map(|id| self.row(id, metrics)).collect();
            FunctionTable { metrics: metrics.iter().map(TableMetric::of).collect(), rows, available }
        })
    }

    pub(super) fn row(&self, id: FunctionId, metrics: &[Results]) -> FunctionRow<'_> {
        FunctionRow {
            id,
            function: self.function(id),
            figures: metrics.iter().map(|results| results.function(id)).collect(),
        }
    }

    /// Gives `view` the results in the shown metric, then in those that `options` names and both sides have.
    pub(super) fn in_metrics<T>(
        &self,
        options: &TableOptions,
        view: impl FnOnce(&[Results]) -> T,
    ) -> Result<T, QueryError> {
        let study = if options.metrics.is_empty() { self.clone() } else { self.with_all_metrics() };
        let side = study.side();
        let mut indexes = indexmap::IndexSet::from([side.shown]);
        for name in &options.metrics {
            match Metric::find(&side.metrics, name).filter(|&index| study.columns_of(index).is_some()) {
                Some(index) => _ = indexes.insert(index),
                None if name == ALL_METRICS => indexes.extend(0..side.metrics.len()),
                None => return Err(MetricError::missing(name, &side.metrics, false).into()),
            }
        }
        let others = indexes.into_iter().skip(1).filter_map(|index| Results::in_metric(&study, index));
        Ok(view(&Vec::from_iter([Results::new(&study, options.threshold)].into_iter().chain(others))))
    }
}

impl TableMetric {
    pub(super) fn of(results: &Results) -> Self {
        Self { metric: results.costs.metric().clone(), whole: results.costs.whole() }
    }
}

impl Costs<'_> {
    /// Those of `functions` that reach `threshold` and lie within the depth of the focus.
    fn reaching(
        &self,
        functions: impl IntoIterator<Item = FunctionId>,
        threshold: Percent,
    ) -> Vec<FunctionId> {
        let (near, floor) = (Neighbourhood::new(self), threshold.floor(self.whole()));
        let is_near = |id: FunctionId| near.as_ref().is_none_or(|near| near.contains(id));
        functions.into_iter().filter(|&id| self.size(id) >= floor && is_near(id)).collect()
    }

    fn sort(&self, functions: &mut [FunctionId], order: Order) {
        let key = |cost: Compared<Cost>| match order {
            Order::Own => [cost.own().size(), cost.inclusive().size()],
            Order::Inclusive => [cost.inclusive().size(), cost.own().size()],
            Order::Calls => [cost.map(|cost| cost.calls.unwrap_or(0.0)).size(), cost.inclusive().size()],
            Order::PerCall => {
                [cost.map(|cost| cost.per_call().unwrap_or(0.0)).size(), cost.inclusive().size()]
            }
            Order::Name => [0.0; 2],
        };
        // A float's bits sort as it does.
        functions.sort_by_cached_key(|&id| {
            let function = self.study.function(id);
            let name = (order == Order::Name).then(|| function.name.to_lowercase());
            (std::cmp::Reverse(key(self.of(id)).map(f64::to_bits)), name, function)
        });
    }
}
