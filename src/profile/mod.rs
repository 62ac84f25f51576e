//! One model for stacks and for edges.
//!
//! A *context* is a function plus whatever the profiler knew of its callers. Stacks give a tree of
//! contexts. Edge-only formats give one context a function or recursion level, in a graph that may
//! have cycles. A context has its own cost, an arc has a flow, and inflow = own cost + outflow.
//! Algorithms use an arc's share of its callee's inflow. That is 1 in a tree, so the same code is
//! exact on stacks and proportional on edges.

mod builder;
mod edges;
mod function;
mod ids;
mod matching;
mod metric;
mod nearest;
mod order;
mod preorder;
mod reentry;
mod runs;
mod scope;
mod site;
mod topology;
mod totals;

use std::sync::{self, OnceLock};

pub(crate) use builder::Builder;
pub use builder::Detail;
pub use edges::Edge;
pub(crate) use edges::Edges;
pub use function::{Function, Kind};
pub(crate) use function::{file_name, text};
pub use ids::FunctionId;
pub(crate) use ids::{ArcId, ContextId};
pub(crate) use matching::{FunctionTable, Matcher, Matching};
pub use metric::{Metric, Unit};
pub(crate) use nearest::{Nearest, Purpose};
pub(crate) use preorder::{MAX_FRAMES, Preorder};
pub(crate) use reentry::Outermost;
pub use runs::MetricError;
pub(crate) use runs::Runs;
pub use site::{Address, Role, Site, SiteFilter, Space};
pub(crate) use topology::{Direction, Topology};
pub use totals::Cost;
pub(crate) use totals::Totals;

/// Everything that one or more runs measured.
#[derive(Debug, Clone)]
pub struct Profile {
    pub(crate) about: About,
    pub(crate) functions: sync::Arc<[Function]>,
    pub(crate) contexts: Vec<Context>,
    /// Every context has at least one incoming arc. In a tree, arc `i` leads to context `i`.
    pub(crate) arcs: Vec<Arc>,
    /// Calls along each arc, where the profiler counts them.
    pub(crate) calls: Option<Vec<f64>>,
    /// One column for each metric, then one for each of `about.batches`.
    pub(crate) columns: Vec<Column>,
    /// Costs in the order in which they arose, where [`Detail::timeline`] asked for them.
    pub(crate) timeline: Vec<Moment>,
    topology: OnceLock<Topology>,
    preorder: OnceLock<Option<Preorder>>,
}

/// The facts about a profile that filters leave alone.
#[derive(Debug, Clone, Default)]
pub struct About {
    /// The inputs, as the user named them.
    pub sources: Vec<String>,
    /// The files that were read.
    pub files: Vec<std::path::PathBuf>,
    pub formats: Vec<&'static str>,
    pub metrics: Vec<Metric>,
    /// The index of the metric that views show.
    pub metric: usize,
    pub runs: usize,
    /// Whether costs are the mean of the runs, and not their sum.
    pub averaged: bool,
    /// Whether the input recorded whole stacks, and not only caller-to-callee totals.
    pub has_stacks: bool,
    pub warnings: Vec<String>,
    /// The number of runs in each batch. A batch's column holds the shown metric for those runs alone.
    pub(crate) batches: Vec<usize>,
    /// Whether the second half of the metrics is an earlier run, as in a two-column folded file.
    pub(crate) differential: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Context {
    pub function: FunctionId,
    pub reentry: Reentry,
    /// Whether a filter had to share out its cost in proportion.
    pub estimated: bool,
    /// Whether it took a share of a hidden function's cost, which leaves its inflow as it was.
    pub own_estimated: bool,
}

/// What the profiler knew of calls into a context while its function was already on the stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reentry {
    /// Nothing: it has to be worked out from the arcs.
    Unknown,
    /// There were none, as at XHProf's outermost level.
    Never,
    /// [`Column::outermost`] holds the inflow without them.
    Measured,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Arc {
    /// [`ContextId::OUTSIDE`] for an arc into a root.
    pub from: ContextId,
    pub to: ContextId,
    pub estimated: bool,
}

impl Arc {
    pub fn caller(&self) -> Option<ContextId> {
        (self.from != ContextId::OUTSIDE).then_some(self.from)
    }
}

/// The costs of one metric.
#[derive(Debug, Clone, Default)]
pub(crate) struct Column {
    /// By context.
    pub own: Vec<f64>,
    /// By arc.
    pub flow: Vec<f64>,
    /// By context. It is empty unless some context is [`Reentry::Measured`].
    pub outermost: Vec<f64>,
}

impl Column {
    pub fn total(&self) -> f64 {
        self.own.iter().fold(0.0, |sum, own| sum + own)
    }

    fn scale(&mut self, change: impl Fn(f64) -> f64) {
        for cost in self.own.iter_mut().chain(&mut self.flow).chain(&mut self.outermost) {
            *cost = change(*cost);
        }
    }
}

/// One stretch of a context's own cost.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Moment {
    pub context: ContextId,
    pub metric: u32,
    pub cost: f64,
}

impl Profile {
    /// A profile with no contexts yet. They must all be added before its shape is first asked for.
    pub(crate) fn empty(about: About, functions: sync::Arc<[Function]>) -> Self {
        Self {
            columns: vec![Column::default(); about.metrics.len() + about.batches.len()],
            about,
            functions,
            contexts: Vec::new(),
            arcs: Vec::new(),
            calls: None,
            timeline: Vec::new(),
            topology: OnceLock::new(),
            preorder: OnceLock::new(),
        }
    }

    /// Its sources, metrics and warnings.
    pub fn about(&self) -> &About {
        &self.about
    }

    /// The metric that views show.
    pub fn metric(&self) -> &Metric {
        &self.about.metrics[self.about.metric]
    }

    /// The whole cost in the metric that views show.
    pub fn total(&self) -> f64 {
        self.columns[self.about.metric].total()
    }

    /// The function that `id` names.
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id]
    }

    /// The column that counts the samples behind the shown metric, if there is one.
    pub(crate) fn sample_column(&self) -> Option<usize> {
        self.metric().sampled_by(&self.about.metrics)
    }

    pub(crate) fn metric_of(&self, column: usize) -> &Metric {
        self.about.metrics.get(column).unwrap_or(self.metric())
    }

    /// Whether a context has a cost of its own in any column.
    pub(crate) fn has_cost(&self, context: ContextId) -> bool {
        self.columns.iter().any(|column| column.own[context] != 0.0)
    }

    pub(crate) fn context_ids(&self) -> impl DoubleEndedIterator<Item = ContextId> + Clone + use<> {
        ContextId::all(self.contexts.len())
    }

    pub(crate) fn topology(&self) -> &Topology {
        self.topology.get_or_init(|| Topology::new(self.contexts.len(), &self.arcs))
    }

    /// The contexts in depth-first order, if they are a tree of stacks.
    pub(crate) fn preorder(&self) -> Option<&Preorder> {
        let stacks = || self.about.has_stacks.then(|| Preorder::new(self.contexts.len(), &self.arcs))?;
        self.preorder.get_or_init(stacks).as_ref()
    }

    /// The sum of `values`, which go by arc, over each context's incoming arcs.
    pub(crate) fn sum_incoming(&self, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.contexts.len()];
        for (arc, value) in self.arcs.iter().zip(values) {
            sums[arc.to] += value;
        }
        sums
    }

    pub(crate) fn inflow(&self, column: usize) -> Vec<f64> {
        self.sum_incoming(self.columns[column].flow.iter().copied())
    }

    /// The column that gives `column` its shares. Signed costs cannot, so they borrow the first unsigned metric's.
    pub(crate) fn guide(&self, column: usize) -> usize {
        let unsigned = self.about.metrics.iter().position(|metric| !metric.signed);
        unsigned.filter(|_| self.metric_of(column).signed).unwrap_or(column)
    }

    /// Each arc's share of its callee's inflow. Costless callees are shared out by calls, or else evenly.
    pub(crate) fn shares(&self, column: usize) -> Vec<f64> {
        if self.about.has_stacks {
            return vec![1.0; self.arcs.len()];
        }
        let guide = self.guide(column);
        let mut shares = vec![f64::NAN; self.arcs.len()];
        let even = vec![1.0; self.arcs.len()];
        for weights in
            [Some(&self.columns[guide].flow), self.calls.as_ref(), Some(&even)].into_iter().flatten()
        {
            let sums = self.sum_incoming(weights.iter().map(|weight| weight.abs()));
            for ((share, arc), weight) in shares.iter_mut().zip(&self.arcs).zip(weights) {
                if share.is_nan() {
                    *share = weight.abs() / sums[arc.to];
                }
            }
        }
        shares
    }

    /// Turns the sum of the runs into their mean. Batches stay sums.
    pub(crate) fn average(&mut self) {
        let runs = self.about.runs as f64;
        if runs > 1.0 && !std::mem::replace(&mut self.about.averaged, true) {
            let metrics = self.about.metrics.len();
            self.columns[..metrics].iter_mut().for_each(|column| column.scale(|cost| cost / runs));
            self.calls.iter_mut().flatten().for_each(|calls| *calls /= runs);
            self.timeline.iter_mut().for_each(|moment| moment.cost /= runs);
        }
    }

    /// Multiplies the costs of one column.
    pub(crate) fn scale(&mut self, column: usize, factor: f64) {
        self.columns[column].scale(|cost| cost * factor);
    }
}
