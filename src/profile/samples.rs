//! A profile's cost by run, labels and time, and the flows of any part of it.

use std::ops::Range;

use super::builder::{Amounts, SampleTable, Skeleton};
use super::{ContextId, Flows, Keys, Labels, LabelsId, Metric, MetricKind, Moment, Run};

/// With more than one context in this many, going through all of them is quicker than sorting.
const DENSE: usize = 16;

#[derive(Debug)]
pub(crate) struct Samples {
    pub labels: Vec<Labels>,
    /// Every key that a sample had, even if its values were not kept.
    pub keys: Vec<String>,
    pub kept_keys: Keys,
    /// Whether inlined frames were kept apart.
    pub has_kinds: bool,
    /// Whether a timeline was asked for, whether or not the format had one to give.
    pub wanted_timeline: bool,
    pub duration: Option<f64>,
    /// `None` if all cost has the same labels and no order, so that the profile's flows say it all.
    pub(super) table: Option<(SampleTable, Skeleton)>,
}

/// Some of a profile's samples.
#[derive(Debug, Clone, Default)]
pub(crate) struct Selection {
    /// Indexes of samples at contexts, each with the share of it that lies in the time range.
    at_contexts: Vec<(usize, f64)>,
    at_links: Vec<usize>,
}

impl Samples {
    /// Whether all cost has the first of the labels, and there is nothing to select from.
    pub fn are_uniform(&self) -> bool {
        self.table.is_none()
    }

    pub fn are_in_order(&self) -> bool {
        self.table.as_ref().is_some_and(|(table, _)| table.in_order)
    }

    pub fn have_times(&self) -> bool {
        self.table.as_ref().is_some_and(|(table, _)| table.has_times())
    }

    /// Whether it is a comparison on its own, as a two-column folded file is.
    pub fn hold_earlier_run(&self) -> bool {
        self.labels.iter().any(|labels| labels.is_earlier)
    }

    /// Deals the samples within `time` out to `count` selections. `part` goes by labels, and is `None` to leave out.
    pub fn deal(&self, part: &[Option<usize>], count: usize, time: Option<&Range<f64>>) -> Vec<Selection> {
        let mut selections = vec![Selection::default(); count];
        let Some((table, _)) = &self.table else { return selections };
        for (index, sample) in table.at_contexts.iter().enumerate() {
            let share = time.map_or(1.0, |range| table.times[index].share_within(range));
            if let Some(part) = part[sample.labels]
                && share > 0.0
            {
                selections[part].at_contexts.push((index, share));
            }
        }
        for (index, sample) in table.at_links.iter().enumerate() {
            if let Some(part) = part[sample.labels] {
                selections[part].at_links.push(index);
            }
        }
        for selection in &mut selections {
            selection.at_links.sort_by_key(|&index| table.at_links[index].at);
        }
        selections
    }

    /// Each selected sample's labels and its own cost in `metric`, or its calls if that is `None`.
    pub fn costs(&self, selection: &Selection, metric: Option<usize>) -> Vec<(LabelsId, f64)> {
        let Some((table, _)) = &self.table else { return Vec::new() };
        let at = |list: &[f64], index: usize| list.get(index).copied().unwrap_or(0.0);
        let amounts = &table.amounts;
        let own = metric.map_or(&amounts.calls, |metric| &amounts.columns[metric].own);
        let at_contexts = selection.at_contexts.iter();
        let mut costs: Vec<_> = at_contexts
            .map(|&(index, share)| (table.at_contexts[index].labels, share * at(own, index)))
            .collect();
        if metric.is_none() {
            let calls = |&index: &usize| (table.at_links[index].labels, at(&amounts.link_calls, index));
            costs.extend(selection.at_links.iter().map(calls));
        }
        costs
    }

    /// The flows of each selection, with only the `columns` of `whole`, and with a timeline of one if that is named.
    /// Peaks do not add up, so they are those of a selection's largest run among `runs`, unless that is empty.
    pub fn flows(
        &self,
        whole: &Flows,
        selections: &[Selection],
        columns: &[usize],
        timeline: Option<usize>,
        runs: &[Run],
    ) -> Vec<Flows> {
        let Some((table, skeleton)) = &self.table else { return Vec::new() };
        let metrics: Vec<Metric> = columns.iter().map(|&column| whole.metrics[column].clone()).collect();
        let pairs: Vec<(usize, usize)> = columns.iter().copied().zip(0..).collect();
        let additive: Vec<(usize, usize)> =
            pairs.iter().copied().filter(|&(_, to)| metrics[to].kind != MetricKind::Peak).collect();
        let mut copier = Copier::new(skeleton, whole.contexts.len());
        let flows_of = |selection: &Selection| {
            let run_of = |&(index, _): &(usize, f64)| self.labels[table.at_contexts[index].labels].run;
            let rank = |run: usize| runs.get(run).and_then(Run::rank);
            let largest = selection.at_contexts.iter().map(run_of).filter(|&run| rank(run).is_some());
            let largest = largest.reduce(|best, run| if rank(run) > rank(best) { run } else { best });
            let pairs = |labels: LabelsId| {
                if largest.is_none_or(|run| run == self.labels[labels].run) { &pairs } else { &additive }
            };
            let link_of = |&index: &usize| skeleton.link_at(table.at_links[index].at);
            let contexts = selection.at_contexts.iter().map(|&(index, _)| table.at_contexts[index].at);
            let ends = selection.at_links.iter().map(link_of).flat_map(|link| [link.from, link.to]);
            let mut part = copier.copy(contexts.chain(ends));
            let (mut amounts, mut moments) = (Amounts::new(metrics.len()), Vec::new());
            for &(index, share) in &selection.at_contexts {
                let context = copier.copy_of(table.at_contexts[index].at);
                amounts.add_context(
                    context.index(),
                    &table.amounts,
                    index,
                    pairs(table.at_contexts[index].labels),
                    share,
                );
                if let Some(cost) = timeline.and_then(|column| table.amounts.columns[column].own.get(index)) {
                    moments.push(Moment { context, cost: share * cost });
                }
            }
            for index in &selection.at_links {
                let link = link_of(index);
                let copy = part.link(copier.copy_of(link.from), copier.copy_of(link.to), link.estimated);
                amounts.add_link(copy.index(), &table.amounts, *index, pairs(table.at_links[*index].labels));
            }
            let mut flows = part.flows(&skeleton.frames, metrics.clone(), amounts, whole.calls.is_some());
            flows.has_stacks &= whole.has_stacks;
            flows.timeline = moments;
            flows
        };
        selections.iter().map(flows_of).collect()
    }
}

/// Copies contexts, each with its callers, from one skeleton to new ones.
struct Copier<'a> {
    source: &'a Skeleton,
    copies: Vec<Option<ContextId>>,
    /// The contexts of the last copy, so that forgetting them takes no longer than copying did.
    copied: Vec<ContextId>,
}

impl<'a> Copier<'a> {
    fn new(source: &'a Skeleton, contexts: usize) -> Self {
        Self { source, copies: vec![None; contexts], copied: Vec::new() }
    }

    /// The copies keep the order of their originals, so that ties fall the same way however samples were stored.
    fn copy(&mut self, wanted: impl Iterator<Item = ContextId>) -> Skeleton {
        for original in self.copied.drain(..) {
            self.copies[original] = None;
        }
        for mut context in wanted {
            while context != ContextId::OUTSIDE && self.copies[context].replace(context).is_none() {
                self.copied.push(context);
                context = self.source.parent(context);
            }
        }
        if self.copied.len() > self.copies.len() / DENSE {
            self.copied = self.copies.iter().flatten().copied().collect();
        } else {
            self.copied.sort_unstable();
        }
        let mut skeleton = Skeleton::default();
        for &original in &self.copied {
            let parent = self.copy_of(self.source.parent(original));
            self.copies[original] = Some(skeleton.push_copy(self.source, original, parent));
        }
        skeleton
    }

    fn copy_of(&self, original: ContextId) -> ContextId {
        self.copies.get(original.index()).copied().flatten().unwrap_or(ContextId::OUTSIDE)
    }
}
