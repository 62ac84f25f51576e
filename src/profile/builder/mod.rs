//! What readers fill: stacks through [`Builder::child`], edges through [`Builder::link`].

mod absorb;
mod finish;
mod sites;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

pub(crate) use absorb::Translation;

use super::{Column, ContextId, Function, FunctionId, Kind, Metric, Moment, Reentry, SiteFilter};

/// What to collect beyond the usual. Some of it grows with the input, so commands ask only for what they use.
#[derive(Debug, Clone, Default)]
pub struct Detail {
    /// Keep recursion levels, such as `foo@1` and `foo'2`, as functions of their own.
    pub keep_recursion: bool,
    /// Leave out the metrics that are not needed to show one, which saves time and memory.
    pub one_metric: bool,
    /// Keep threads apart, so that they can be listed or chosen.
    pub threads: bool,
    /// Keep the kernel, JIT and inlined frames of a function apart.
    pub kinds: bool,
    /// Keep costs in the order in which they arose.
    pub timeline: bool,
    /// Keep enough of each run to tell the spread between runs.
    pub spread: bool,
    /// Keep the lines and addresses of these functions. Only annotation understands such a profile.
    pub sites: Option<SiteFilter>,
}

/// Parents from here up stand for recursion levels of contexts that are known by function alone.
const FIRST_LEVEL: u32 = 1 << 31;
const MAX_COST: f64 = 1e30;
const NO_CHILD: ContextId = ContextId::OUTSIDE;

#[derive(Debug, Clone, Copy)]
struct Entry {
    parent: ContextId,
    function: FunctionId,
    /// Most contexts have one child, and this keeps it out of the hash table.
    first_child: ContextId,
    reentry: Reentry,
}

impl Entry {
    fn is_shared(&self) -> bool {
        self.parent.0 >= FIRST_LEVEL && self.parent != ContextId::OUTSIDE
    }
}

/// Names a caller-to-callee total of an edge-only profile.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LinkId(usize);

#[derive(Debug, Clone, Copy, Default)]
struct Link {
    calls: f64,
    estimated: bool,
}

/// One run, as it is being read. Costs are whole nanoseconds, bytes or counts wherever the source
/// allows, so that sums are exact in any order.
#[derive(Debug, Clone, Default)]
pub(crate) struct Builder {
    pub detail: Detail,
    /// The first metric is the default.
    pub metrics: Vec<Metric>,
    /// Whether the second half of the metrics is an earlier run of the first.
    pub differential: bool,
    pub warnings: Vec<String>,
    pub(super) functions: IndexSet<Function, RandomState>,
    entries: Vec<Entry>,
    later_children: HashMap<u64, ContextId>,
    /// Calls into each context of a stack.
    calls: Vec<f64>,
    pub(super) counts_calls: bool,
    links: IndexMap<(ContextId, ContextId), Link, RandomState>,
    /// `flow` goes by link here. Each list is only as long as its last cost needs.
    pub(super) columns: Vec<Column>,
    timeline: Vec<Moment>,
    sites: sites::Sites,
}

#[inline]
fn add_at(list: &mut Vec<f64>, index: usize, amount: f64) {
    if index >= list.len() {
        list.resize(index + 1, 0.0);
    }
    list[index] += amount;
}

impl Builder {
    pub fn new(detail: Detail, metrics: impl IntoIterator<Item = Metric>) -> Self {
        let metrics: Vec<Metric> = metrics.into_iter().collect();
        Self { detail, columns: vec![Column::default(); metrics.len()], metrics, ..Self::default() }
    }

    /// Makes room, for a reader of edges that knows how much is coming.
    pub fn reserve(&mut self, functions: usize, links: usize) {
        self.functions.reserve(functions);
        self.entries.reserve(functions);
        self.later_children.reserve(functions);
        self.links.reserve(links);
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() || self.metrics.is_empty()
    }

    /// The index of `metric`, which is added if no metric has its name.
    pub fn metric(&mut self, metric: Metric) -> usize {
        self.metrics.iter().position(|known| known.name == metric.name).unwrap_or_else(|| {
            self.metrics.push(metric);
            self.columns.insert(self.metrics.len() - 1, Column::default());
            self.metrics.len() - 1
        })
    }

    /// Keeps only the metrics at `indexes`, in that order.
    pub(super) fn keep_metrics(&mut self, indexes: &[usize]) {
        let batches = self.columns.split_off(self.metrics.len());
        self.metrics = indexes.iter().map(|&index| self.metrics[index].clone()).collect();
        self.columns =
            indexes.iter().map(|&index| std::mem::take(&mut self.columns[index])).chain(batches).collect();
        self.timeline.retain_mut(|moment| {
            let position = indexes.iter().position(|&index| index == moment.metric as usize);
            position.inspect(|&position| moment.metric = position as u32).is_some()
        });
    }

    pub fn make_default(&mut self, metric: usize) {
        let mut order: Vec<usize> = (0..self.metrics.len()).collect();
        let per_run = order.len() / (1 + usize::from(self.differential));
        order.chunks_mut(per_run).for_each(|run| run[..=metric].rotate_right(1));
        self.keep_metrics(&order);
    }

    /// For a file that is cut short: what its self costs lack of `total` goes to a root of its own.
    pub fn account_for_lost(&mut self, metric: usize, total: f64) {
        let lost = total - self.own_costs(metric).iter().sum::<f64>();
        if lost > 0.0 {
            let function = self.function(Function::named(Function::CUT_OFF));
            let context = self.shared(function, 0);
            let entry = self.link(ContextId::OUTSIDE, context);
            self.add(context, metric, lost);
            self.add_flow(entry, metric, lost);
        }
    }

    /// The own costs so far, by context. Contexts past the end have none.
    pub fn own_costs(&self, metric: usize) -> &[f64] {
        &self.columns[metric].own
    }

    /// Whether every cost is a number small enough to be summed and squared.
    pub fn costs_are_sane(&self) -> bool {
        let lists = self.columns.iter().flat_map(|column| [&column.own, &column.flow, &column.outermost]);
        let sane = |cost: &f64| cost.abs() <= MAX_COST;
        lists.chain([&self.calls]).all(|list| list.iter().all(sane))
            && self.links.values().all(|link| sane(&link.calls))
    }

    /// Records a warning, once.
    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Interns a function. This allocates, so readers of large files look raw names up in a cache first.
    pub fn function(&mut self, function: Function) -> FunctionId {
        let mut function = function.with_place_from_name();
        if !self.detail.kinds && function.kind != Kind::Thread {
            function.kind = Kind::Plain;
        }
        FunctionId::new(self.functions.insert_full(function).0)
    }

    /// The parent for the outermost frames of a thread or process.
    pub fn thread(&mut self, name: impl AsRef<[u8]>) -> ContextId {
        self.thread_within(ContextId::OUTSIDE, name)
    }

    /// As [`Self::thread`], for a thread of `process`, which an earlier call gave.
    pub fn thread_within(&mut self, process: ContextId, name: impl AsRef<[u8]>) -> ContextId {
        if !self.detail.threads {
            return ContextId::OUTSIDE;
        }
        let mut thread = Function { kind: Kind::Thread, ..Function::named(name) };
        if let Some(process) = self.entries.get(process.index()) {
            thread.name = format!("{} {}", self.functions[process.function.index()].name, thread.name);
        }
        let thread = self.function(thread);
        self.child(ContextId::OUTSIDE, thread)
    }

    /// The context of `function` when called from `parent`, which may be [`ContextId::OUTSIDE`].
    #[inline]
    pub fn child(&mut self, parent: ContextId, function: FunctionId) -> ContextId {
        let next = ContextId::new(self.entries.len());
        let found = match self.entries.get(parent.index()).map(|entry| entry.first_child) {
            Some(NO_CHILD) => {
                self.entries[parent].first_child = next;
                next
            }
            Some(first) if self.entries[first].function == function => first,
            _ => {
                *self.later_children.entry(u64::from(parent.0) << 32 | u64::from(function.0)).or_insert(next)
            }
        };
        if found == next {
            self.entries.push(Entry { parent, function, first_child: NO_CHILD, reentry: Reentry::Unknown });
        }
        found
    }

    /// The context at the end of `frames`, outermost first. With no frames it is `(no stack)`.
    #[inline]
    pub fn stack(&mut self, thread: ContextId, frames: impl IntoIterator<Item = FunctionId>) -> ContextId {
        let leaf = frames.into_iter().fold(thread, |parent, function| self.child(parent, function));
        if leaf != thread {
            return leaf;
        }
        let nothing = self.function(Function::named(Function::NO_STACK));
        self.child(thread, nothing)
    }

    /// The one context of `function` at a recursion level, for profiles that have edges but no stacks.
    pub fn shared(&mut self, function: FunctionId, level: u32) -> ContextId {
        self.child(ContextId(FIRST_LEVEL + level.min(FIRST_LEVEL - 2)), function)
    }

    /// Adds to a context's own cost. Readers that know the order of events call this in that order.
    #[inline]
    pub fn add(&mut self, context: ContextId, metric: usize, cost: f64) {
        if cost == 0.0 {
            return;
        }
        add_at(&mut self.columns[metric].own, context.index(), cost);
        if self.detail.timeline {
            self.timeline.push(Moment { context, metric: metric as u32, cost });
        }
    }

    /// For a reader that met the costs last first.
    pub fn reverse_timeline(&mut self) {
        self.timeline.reverse();
    }

    /// For a reader whose format has no order of events.
    pub fn forget_timeline(&mut self) {
        self.timeline.clear();
    }

    /// Counts calls into a context that came from [`Self::child`].
    #[inline]
    pub fn add_calls(&mut self, context: ContextId, calls: f64) {
        self.counts_calls = true;
        add_at(&mut self.calls, context.index(), calls);
    }

    /// The link into a [`Self::shared`] context. `from` may be [`ContextId::OUTSIDE`], but need not:
    /// cost that no link explains enters from there anyway.
    pub fn link(&mut self, from: ContextId, to: ContextId) -> LinkId {
        let entry = self.links.entry((from, to));
        let id = LinkId(entry.index());
        entry.or_default();
        id
    }

    /// Adds to the inclusive cost of a link's calls.
    pub fn add_flow(&mut self, link: LinkId, metric: usize, cost: f64) {
        add_at(&mut self.columns[metric].flow, link.0, cost);
    }

    /// As [`Self::add_flow`], for sources that record no own costs: those are inflow less outflow.
    pub fn add_inclusive(&mut self, link: LinkId, metric: usize, cost: f64) {
        self.add_flow(link, metric, cost);
        if let Some((&(from, to), _)) = self.links.get_index(link.0) {
            let own = &mut self.columns[metric].own;
            add_at(own, to.index(), cost);
            if from != ContextId::OUTSIDE {
                add_at(own, from.index(), -cost);
            }
        }
    }

    pub fn add_link_calls(&mut self, link: LinkId, calls: f64) {
        self.counts_calls = true;
        self.links[link.0].calls += calls;
    }

    /// Says that a link's flow is a guess.
    pub fn mark_estimated(&mut self, link: LinkId) {
        self.links[link.0].estimated = true;
    }

    /// Says that a shared context is never entered while its function is on the stack.
    pub fn mark_outermost(&mut self, context: ContextId) {
        self.entries[context].reentry = Reentry::Never;
    }

    /// Adds to a shared context's measured inclusive cost, which counts recursion once. It is 0 for
    /// a deeper recursion level.
    pub fn add_outermost(&mut self, context: ContextId, metric: usize, cost: f64) {
        self.entries[context].reentry = Reentry::Measured;
        add_at(&mut self.columns[metric].outermost, context.index(), cost);
    }
}
