//! The commands that list functions: top, find, path and peek.

use clap::{Args, ValueEnum};

use super::Common;
use crate::cli::error::Error;
use crate::cli::output::Format;
use crate::profile::{Detail, Metric, MetricError};
use crate::render::report::Report;
use crate::transform::Study;
use crate::view::Costs;
use crate::view::diff::Diff;
use crate::view::path::critical_path;
use crate::view::peek::Peek;
use crate::view::table::Order;

const TABLE_FORMATS: [Format; 3] = [Format::Text, Format::Json, Format::Csv];
const DEFAULT_ROWS: usize = 40;

#[derive(Clone, Copy, ValueEnum)]
enum Sort {
    #[value(name = "self", alias = "flat")]
    Own,
    #[value(alias = "inclusive", alias = "cum")]
    Total,
    Calls,
    PerCall,
    Name,
}

impl From<Sort> for Order {
    fn from(sort: Sort) -> Self {
        match sort {
            Sort::Own => Self::Own,
            Sort::Total => Self::Inclusive,
            Sort::Calls => Self::Calls,
            Sort::PerCall => Self::PerCall,
            Sort::Name => Self::Name,
        }
    }
}

#[derive(Args)]
struct Rows {
    /// Show this many rows, however light; 0 is no limit
    #[arg(short = 'n', long = "rows", alias = "max-nodes", value_name = "N")]
    rows: Option<usize>,
}

impl Rows {
    /// Cuts a list to the number asked for, or else to `default`.
    fn limit<T>(&self, list: &mut Vec<T>, default: Option<usize>) {
        list.truncate(self.rows.or(default).filter(|&rows| rows > 0).unwrap_or(usize::MAX));
    }
}

/// The shown metric, then those that `names` lists. `all` stands for every one that both sides have.
fn metrics<'a>(study: &'a Study, names: &[String], threshold: f64) -> Result<Vec<Costs<'a>>, Error> {
    let about = study.side();
    let mut indexes = indexmap::IndexSet::from([about.shown]);
    for name in names {
        let found = Metric::find(&about.metrics, name).filter(|&index| study.columns_of(index).is_some());
        match found {
            Some(index) => _ = indexes.insert(index),
            None if name == "all" => indexes.extend(0..about.metrics.len()),
            None => {
                return Err(Error::Other(
                    MetricError::Missing { wanted: name.clone(), available: Metric::list(&about.metrics) }
                        .to_string(),
                ));
            }
        }
    }
    let floor = |index: usize| if index == about.shown { threshold } else { 0.0 };
    Ok(indexes
        .into_iter()
        .filter_map(|index| Some(Costs::in_columns(study, study.columns_of(index)?, floor(index))))
        .collect())
}

/// List the heaviest functions
///
/// Writes text, json or csv. By default: the first 40 of those that reach 1% of the total.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot top run.xhprof
  calldot top run.xhprof --sort calls -n 10 --metrics cpu,memory
  calldot top after.folded --base before.folded -T csv")]
pub(in crate::cli) struct TopCommand {
    /// The order of the rows; in a comparison, by the size of the change
    #[arg(long, value_name = "KEY", default_value = "self")]
    sort: Sort,
    #[command(flatten)]
    rows: Rows,
    /// Further metrics to show side by side, or `all`
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    metrics: Vec<String>,
    #[command(flatten)]
    common: Common,
}

impl TopCommand {
    pub fn run(self) -> Result<(), Error> {
        let (format, study) = self.common.study(
            &TABLE_FORMATS,
            Detail { all_metrics: !self.metrics.is_empty(), ..self.common.shared.detail() },
        )?;
        let study = &study.with_all_metrics();
        let threshold =
            if self.rows.rows.is_some() { self.common.given_threshold() } else { self.common.threshold() };
        let metrics = metrics(study, &self.metrics, threshold)?;
        let mut functions = metrics[0].reaching(metrics[0].functions(), threshold);
        metrics[0].sort(&mut functions, self.sort.into());
        self.rows
            .limit(&mut functions, self.common.shared.question.threshold.is_none().then_some(DEFAULT_ROWS));
        self.common.write(format, &Report::functions(&metrics, &functions, metrics[0].functions().count()))
    }
}

/// List the functions whose name holds a text
///
/// Writes text, json or csv.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot find parse run.xhprof
  calldot find 're:^Twig.*Visitor' run.xhprof --sort total")]
pub(in crate::cli) struct FindCommand {
    /// A part of a name in any letter case, or re:EXPRESSION
    text: String,
    /// The order of the rows
    #[arg(long, value_name = "KEY", default_value = "name")]
    sort: Sort,
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    common: Common,
}

impl FindCommand {
    pub fn run(self) -> Result<(), Error> {
        let (format, study) = self.common.study(&TABLE_FORMATS, self.common.shared.detail())?;
        let found = study.search(&self.text)?;
        let costs = Costs::new(study, 0.0);
        let mut found = costs.reaching(found, self.common.given_threshold());
        costs.sort(&mut found, self.sort.into());
        let available = found.len();
        self.rows.limit(&mut found, None);
        self.common.write(format, &Report::functions(&[costs], &found, available))
    }
}

/// Print the critical path
///
/// Writes text, json or csv. In a comparison it leads to the first regression.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot path run.xhprof
  calldot path after.pb.gz --base before.pb.gz")]
pub(in crate::cli) struct PathCommand {
    #[command(flatten)]
    common: Common,
}

impl PathCommand {
    pub fn run(self) -> Result<(), Error> {
        let (format, study) = self.common.study(&TABLE_FORMATS, self.common.shared.detail())?;
        let (threshold, costs) = (self.common.threshold(), Costs::new(study, self.common.threshold()));
        let steps = critical_path(study, Diff::new(&costs, threshold).as_ref(), costs.floor(threshold));
        self.common.write(format, &Report::path(&costs, &steps))
    }
}

/// Show one function with its callers and callees
///
/// Writes text, json or csv. Each caller and callee has the cost and calls of its edge, and that edge's share of the function.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot peek formatPrice run.xhprof
  calldot peek formatPrice after.xhprof --base before.xhprof")]
pub(in crate::cli) struct PeekCommand {
    function: String,
    /// Further metrics to show [default: all]
    #[arg(
        long,
        value_name = "NAME,...",
        value_delimiter = ',',
        default_value = "all",
        hide_default_value = true
    )]
    metrics: Vec<String>,
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    common: Common,
}

impl PeekCommand {
    pub fn run(self) -> Result<(), Error> {
        let (format, study) =
            self.common.study(&TABLE_FORMATS, Detail { all_metrics: true, ..self.common.shared.detail() })?;
        let study = &study.with_all_metrics();
        let (function, metrics) = (study.find_function(&self.function)?, metrics(study, &self.metrics, 0.0)?);
        let mut peek = Peek::new(&metrics, function, self.common.given_threshold());
        self.rows.limit(&mut peek.callers, None);
        self.rows.limit(&mut peek.callees, None);
        self.common.write(format, &Report::peek(&metrics, &peek))
    }
}
