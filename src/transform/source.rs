//! Where one side of a study starts: the chosen samples of a profile, in the chosen metric.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::QueryError;
use super::calls::with_calls_as_metric;
use super::choice::{Choice, NO_VALUE};
use crate::profile::{
    Context, ContextId, Flows, Function, FunctionId, Label, Labels, Link, Metric, MetricError, MetricKind,
    Moment, Profile, Run, Side, key,
};

/// The metric to show.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Shown {
    Column(usize),
    Calls,
}

/// What a side is to hold beyond the metric that it shows.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Extras {
    pub all_metrics: bool,
    /// The order of its samples.
    pub timeline: bool,
}

/// A root for each value of a key.
#[derive(Debug, Clone)]
pub(super) struct Split {
    pub key: String,
    pub roots: HashMap<String, FunctionId>,
}

#[derive(Debug, Clone)]
pub(super) struct Source {
    pub profile: Profile,
    pub choice: Choice,
    pub shown: Shown,
    /// Whether its runs are to be averaged, for which even their peaks are added up.
    pub is_averaged: bool,
    /// For the earlier of two profiles: where each of its functions is in the study's table.
    pub places: Option<Arc<[FunctionId]>>,
}

impl Shown {
    pub fn find(profile: &Profile, name: Option<&str>) -> Result<Self, QueryError> {
        let Some(name) = name else { return Ok(Self::Column(profile.about.default_metric)) };
        let counts_calls = profile.flows.calls.is_some();
        let calls = (counts_calls && Metric::calls().is_called(name)).then_some(Self::Calls);
        let found = Metric::find(profile.metrics(), name).map(Self::Column).or(calls);
        Ok(found.ok_or_else(|| MetricError::missing(name, profile.metrics(), counts_calls))?)
    }

    pub fn column(self) -> Option<usize> {
        match self {
            Self::Column(column) => Some(column),
            Self::Calls => None,
        }
    }
}

impl Source {
    pub fn metric(&self) -> Metric {
        self.shown.column().map_or_else(Metric::calls, |column| self.profile.metrics()[column].clone())
    }

    pub fn chosen_runs(&self) -> impl Iterator<Item = &Run> {
        self.profile
            .runs
            .iter()
            .zip(&self.choice.runs)
            .filter(|&(_, &is_chosen)| is_chosen)
            .map(|(run, _)| run)
    }

    /// The values of `key` among the chosen samples, some more than once.
    pub fn chosen_values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        let labels = self.profile.samples.labels.iter().zip(&self.choice.labels);
        labels
            .filter(|&(_, &is_chosen)| is_chosen)
            .map(|(labels, _)| self.profile.value(labels, key).unwrap_or(NO_VALUE))
    }

    /// The sum of the samples in `choice`, before any filter. `extras` says which metrics it must have;
    /// with `may_have_all`, it shares all of the profile's if it is the whole profile.
    pub fn side(
        &self,
        choice: &Choice,
        split: Option<&Split>,
        functions: &Arc<[Function]>,
        extras: Extras,
        may_have_all: bool,
    ) -> Side {
        let is_whole = choice.is_everything() && split.is_none() && !extras.timeline && self.places.is_none();
        let columns = self.columns(extras.all_metrics || (may_have_all && is_whole));
        if is_whole && columns.len() == self.profile.metrics().len() && !self.takes_largest_peak(&columns) {
            return self.side_of(Arc::clone(&self.profile.flows), &columns, choice, functions);
        }
        let parts = self.parts(choice, &columns, extras.timeline, |labels| self.root(labels, split));
        self.side_of(Arc::new(self.join(parts, &columns)), &columns, choice, functions)
    }

    /// As [`Self::side`] in every metric, once for each set of labels that was kept apart.
    pub fn sides_by_labels(
        &self,
        split: Option<&Split>,
        functions: &Arc<[Function]>,
    ) -> Vec<(Vec<Label>, Side)> {
        let (profile, columns) = (&self.profile, self.columns(true));
        let is_kept = |label: &&Label| label.key != key::RUN && profile.keeps_apart(&label.key);
        let labels_and_root = |labels: &Labels| {
            let of_run = profile.runs[labels.run].labels.iter().filter(is_kept);
            (of_run.chain(&labels.own).cloned().collect::<Vec<Label>>(), self.root(labels, split))
        };
        let side = |((labels, root), part)| {
            (
                labels,
                self.side_of(
                    Arc::new(self.join(vec![(root, part)], &columns)),
                    &columns,
                    &self.choice,
                    functions,
                ),
            )
        };
        self.parts(&self.choice, &columns, false, labels_and_root).into_iter().map(side).collect()
    }

    /// The profile's column of the shown metric, or the one that is read beside calls.
    fn main_column(&self) -> usize {
        self.shown.column().unwrap_or(self.profile.about.default_metric)
    }

    /// Whether some of `columns` are peaks, which must be those of one run.
    fn takes_largest_peak(&self, columns: &[usize]) -> bool {
        let is_peak = |&column: &usize| self.profile.metrics()[column].kind == MetricKind::Peak;
        self.profile.runs.len() > 1 && !self.is_averaged && columns.iter().any(is_peak)
    }

    fn columns(&self, all: bool) -> Vec<usize> {
        let metrics = self.profile.metrics();
        if all { (0..metrics.len()).collect() } else { Metric::needed_to_show(metrics, self.main_column()) }
    }

    fn root(&self, labels: &Labels, split: Option<&Split>) -> Option<FunctionId> {
        split.map(|split| split.roots[self.profile.value(labels, &split.key).unwrap_or(NO_VALUE)])
    }

    fn side_of(
        &self,
        flows: Arc<Flows>,
        columns: &[usize],
        choice: &Choice,
        functions: &Arc<[Function]>,
    ) -> Side {
        let side = Side {
            flows,
            functions: Arc::clone(functions),
            shown: columns.partition_point(|&column| column < self.main_column()),
            runs: choice.runs.iter().filter(|&&is_chosen| is_chosen).count(),
            averaged: false,
            cost_per_sample: None,
        };
        if self.shown == Shown::Calls { with_calls_as_metric(side) } else { side }
    }

    /// The flows of the chosen samples, in one part for each key that `key_of` gives their labels.
    fn parts<Key: Hash + Eq>(
        &self,
        choice: &Choice,
        columns: &[usize],
        timeline: bool,
        key_of: impl Fn(&Labels) -> Key,
    ) -> Vec<(Key, Flows)> {
        let (whole, samples) = (&self.profile.flows, &self.profile.samples);
        let mut keys: IndexSet<Key, RandomState> = IndexSet::default();
        let part_of =
            |(labels, &is_chosen): (&Labels, &bool)| is_chosen.then(|| keys.insert_full(key_of(labels)).0);
        let part: Vec<Option<usize>> = samples.labels.iter().zip(&choice.labels).map(part_of).collect();
        let takes_peak = self.takes_largest_peak(columns);
        let mut parts = if keys.is_empty() {
            Vec::new()
        } else if samples.are_uniform()
            || (choice.is_everything() && keys.len() == 1 && !timeline && !takes_peak)
        {
            vec![whole.with_columns(columns)]
        } else {
            let selections = samples.deal(&part, keys.len(), choice.time.as_ref());
            let runs = if takes_peak { &*self.profile.runs } else { &[] };
            samples.flows(whole, &selections, columns, timeline.then(|| self.main_column()), runs)
        };
        if let Some(places) = &self.places {
            for context in parts.iter_mut().flat_map(|part| &mut part.contexts) {
                context.function = places[context.function];
            }
        }
        keys.into_iter().zip(parts).filter(|(_, part)| !part.contexts.is_empty()).collect()
    }

    /// Puts each part under its root. A part that has none is the only one.
    fn join(&self, parts: Vec<(Option<FunctionId>, Flows)>, columns: &[usize]) -> Flows {
        let whole = &self.profile.flows;
        let mut joined = Flows::empty(
            columns.iter().map(|&column| whole.metrics[column].clone()).collect(),
            whole.has_stacks,
        );
        joined.calls = whole.calls.as_ref().map(|_| Vec::new());
        for (root, part) in parts {
            match root {
                Some(root) => joined.append_under(root, part),
                None => return part,
            }
        }
        joined
    }
}

impl Flows {
    fn with_columns(&self, columns: &[usize]) -> Self {
        let mut flows = Self::empty(
            columns.iter().map(|&column| self.metrics[column].clone()).collect(),
            self.has_stacks,
        );
        flows.columns = columns.iter().map(|&column| self.columns[column].clone()).collect();
        (flows.contexts, flows.links, flows.calls) =
            (self.contexts.clone(), self.links.clone(), self.calls.clone());
        flows
    }

    /// Adds a new root, which calls the roots of `part`.
    fn append_under(&mut self, function: FunctionId, part: Self) {
        let root = ContextId::new(self.contexts.len());
        let moved = |id: ContextId| ContextId::new(root.index() + 1 + id.index());
        self.contexts.push(Context::of(function));
        self.contexts.extend(&part.contexts);
        self.links.push(Link { from: ContextId::OUTSIDE, to: root, estimated: false });
        let link =
            |link: &Link| Link { from: link.caller().map_or(root, moved), to: moved(link.to), ..*link };
        self.links.extend(part.links.iter().map(link));
        self.timeline
            .extend(part.timeline.iter().map(|moment| Moment { context: moved(moment.context), ..*moment }));
        if let Some((calls, of_part)) = self.calls.as_mut().zip(part.calls) {
            calls.push(0.0);
            calls.extend(of_part);
        }
        for (sums, column) in self.columns.iter_mut().zip(part.columns) {
            sums.flow.push(column.total());
            sums.flow.extend(column.flow);
            sums.own.push(0.0);
            sums.own.extend(column.own);
            if !column.outermost.is_empty() {
                sums.outermost.resize(root.index() + 1, 0.0);
                sums.outermost.extend(column.outermost);
            } else if !sums.outermost.is_empty() {
                sums.outermost.resize(self.contexts.len(), 0.0);
            }
        }
    }
}
