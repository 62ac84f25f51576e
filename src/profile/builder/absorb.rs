//! Adding one builder to another.

use std::ops::Range;

use super::{Builder, Entry, FIRST_LEVEL, add_at};
use crate::profile::{ContextId, FunctionId, Moment, Reentry};

/// How far a builder had come at some time.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Mark {
    functions: usize,
    contexts: usize,
    metrics: usize,
    moments: usize,
}

/// Where another builder's rows went.
#[derive(Default)]
pub(crate) struct Translation {
    pub functions: Vec<FunctionId>,
    contexts: Vec<ContextId>,
    /// Pairs of a column there and a column here.
    pub columns: Vec<(usize, usize)>,
}

impl Translation {
    fn context(&self, id: ContextId) -> ContextId {
        if id.0 >= FIRST_LEVEL { id } else { self.contexts[id] }
    }
}

impl Builder {
    pub fn mark(&self) -> Mark {
        Mark {
            functions: self.functions.len(),
            contexts: self.entries.len(),
            metrics: self.metrics.len(),
            moments: self.timeline.len(),
        }
    }

    /// Joins the builders of workers that each read some chunks of one file. `chunks` gives, in the
    /// file's order, each chunk's worker and that worker's mark after it. Replaying them in that
    /// order numbers everything as a single reader would have.
    pub fn join(mut workers: Vec<Builder>, chunks: impl IntoIterator<Item = (usize, Mark)>) -> Builder {
        if workers.len() == 1 {
            return workers.remove(0);
        }
        let mut joined = Builder::new(workers[0].detail.clone(), []);
        joined.entries.reserve(workers.iter().map(|worker| worker.entries.len()).sum());
        joined
            .later_children
            .reserve(workers.iter().map(|worker| worker.later_children.len()).max().unwrap_or(0));
        workers.iter_mut().for_each(|worker| worker.later_children = Default::default());
        let mut progress: Vec<(Mark, Translation)> = workers.iter().map(|_| Default::default()).collect();
        for (index, mark) in chunks {
            let (worker, (done, translation)) = (&workers[index], &mut progress[index]);
            for column in done.metrics..mark.metrics {
                translation.columns.push((column, joined.metric(worker.metrics[column].clone())));
            }
            for function in &worker.functions.as_slice()[done.functions..mark.functions] {
                let known = joined.functions.get_index_of(function).map(FunctionId::new);
                translation.functions.push(known.unwrap_or_else(|| joined.function(function.clone())));
            }
            joined.absorb_contexts(&worker.entries[done.contexts..mark.contexts], translation);
            joined.absorb_timeline(worker, done.moments..mark.moments, translation);
            *done = mark;
        }
        workers.iter_mut().for_each(|worker| worker.entries = Vec::new());
        for (worker, (_, translation)) in workers.into_iter().zip(progress) {
            joined.absorb_costs(&worker, &translation);
            joined.counts_calls |= worker.counts_calls;
            joined.differential |= worker.differential;
            worker.warnings.into_iter().for_each(|warning| joined.warn(warning));
        }
        joined
    }

    /// Adds all of `other`, whose functions and columns `translation` already places.
    pub(in crate::profile) fn absorb(&mut self, other: &Builder, mut translation: Translation) {
        self.absorb_contexts(&other.entries, &mut translation);
        self.absorb_timeline(other, 0..other.timeline.len(), &translation);
        self.absorb_costs(other, &translation);
    }

    fn absorb_contexts(&mut self, entries: &[Entry], translation: &mut Translation) {
        for entry in entries {
            let known = self.entries.len();
            let id = self.child(translation.context(entry.parent), translation.functions[entry.function]);
            let agrees = id.index() >= known || self.entries[id].reentry == entry.reentry;
            self.entries[id].reentry = if agrees { entry.reentry } else { Reentry::Unknown };
            translation.contexts.push(id);
        }
    }

    fn absorb_timeline(&mut self, other: &Builder, moments: Range<usize>, translation: &Translation) {
        self.timeline.extend(other.timeline[moments].iter().filter_map(|moment| {
            let &(_, metric) =
                translation.columns.iter().find(|&&(from, _)| from == moment.metric as usize)?;
            Some(Moment { context: translation.context(moment.context), metric: metric as u32, ..*moment })
        }));
    }

    fn absorb_costs(&mut self, other: &Builder, translation: &Translation) {
        let contexts = self.entries.len();
        let by_context = |sums: &mut Vec<f64>, costs: &[f64]| {
            if !costs.is_empty() {
                sums.resize(contexts, 0.0);
            }
            costs.iter().zip(&translation.contexts).for_each(|(&cost, &id)| sums[id] += cost);
        };
        by_context(&mut self.calls, &other.calls);
        let mut links = Vec::with_capacity(other.links.len());
        for (&(from, to), link) in &other.links {
            let id = self.link(translation.context(from), translation.context(to));
            self.links[id.0].calls += link.calls;
            self.links[id.0].estimated |= link.estimated;
            links.push(id.0);
        }
        for &(from, to) in &translation.columns {
            let (costs, sums) = (&other.columns[from], &mut self.columns[to]);
            by_context(&mut sums.own, &costs.own);
            by_context(&mut sums.outermost, &costs.outermost);
            costs.flow.iter().zip(&links).for_each(|(&cost, &link)| add_at(&mut sums.flow, link, cost));
        }
    }
}
