//! Turning a builder into a balanced profile.

use super::{Builder, Entry};
use crate::profile::{About, Arc, Context, ContextId, Direction, Moment, Preorder, Profile, Reentry};

/// Unexplained inflow below this share of a context's cost is the source's rounding.
const ROUNDING: f64 = 1e-3;

impl Builder {
    /// As [`Self::finish`], for contexts that were built from the functions of `original`.
    pub fn finish_like(self, original: &Profile) -> Profile {
        Profile { functions: original.functions.clone(), ..self.finish(original.about.clone()) }
    }

    /// Works out the flows of stacks, and gives every context a way in from outside.
    pub fn finish(self, about: About) -> Profile {
        let Builder {
            metrics,
            differential,
            functions,
            entries,
            mut calls,
            links,
            columns,
            later_children,
            ..
        } = self;
        drop(later_children);
        let has_stacks = !entries.iter().any(Entry::is_shared);
        let about = About { metrics, differential, has_stacks, ..about };
        let mut profile = Profile::empty(about, functions.into_iter().collect());
        let context = |entry: &Entry| Context {
            function: entry.function,
            reentry: entry.reentry,
            estimated: false,
            own_estimated: false,
        };
        profile.contexts = entries.iter().map(context).collect();
        profile.timeline = if has_stacks { self.timeline } else { Vec::new() };

        let stacked = || ContextId::all(entries.len()).filter(|&id| !entries[id].is_shared());
        profile.arcs = stacked().map(|to| Arc { from: entries[to].parent, to, estimated: false }).collect();
        profile.arcs.extend(links.iter().map(|(&(from, to), link)| Arc {
            from,
            to,
            estimated: link.estimated,
        }));
        if self.counts_calls {
            calls.resize(entries.len(), 0.0);
            profile.calls =
                Some(stacked().map(|id| calls[id]).chain(links.values().map(|link| link.calls)).collect());
        }

        let any_measured = entries.iter().any(|entry| entry.reentry == Reentry::Measured);
        profile.columns = columns;
        for column in &mut profile.columns {
            column.own.resize(entries.len(), 0.0);
            column.outermost.resize(if any_measured { entries.len() } else { 0 }, 0.0);
            let mut linked = std::mem::take(&mut column.flow);
            linked.resize(links.len(), 0.0);
            let mut through = column.own.clone();
            for (&(from, _), flow) in
                links.keys().zip(&linked).filter(|((from, _), _)| *from != ContextId::OUTSIDE)
            {
                through[from] += flow;
            }
            for id in stacked().rev().filter(|&id| entries[id].parent != ContextId::OUTSIDE) {
                through[entries[id].parent] += through[id];
            }
            column.flow =
                if has_stacks { through } else { stacked().map(|id| through[id]).chain(linked).collect() };
        }
        for (metric, column) in profile.about.metrics.iter_mut().zip(&profile.columns) {
            metric.signed |=
                if has_stacks { &column.own } else { &column.flow }.iter().any(|&cost| cost < 0.0);
        }
        if !has_stacks {
            add_entries(&mut profile);
        }
        profile
    }
}

/// Adds arcs from outside for the cost that no caller explains, and for contexts that nothing reaches.
fn add_entries(profile: &mut Profile) {
    // Some sources do not balance under recursion. Those that name their roots are believed.
    let names_roots = profile.arcs.iter().any(|arc| arc.caller().is_none());
    let mut deficits = Vec::new();
    let mut enters = vec![false; profile.contexts.len()];
    for (index, column) in profile.columns.iter().enumerate() {
        let (inflow, mut deficit) = (profile.inflow(index), column.own.clone());
        for (arc, flow) in profile.arcs.iter().zip(&column.flow) {
            arc.caller().into_iter().for_each(|caller| deficit[caller] += flow);
        }
        for id in profile.context_ids() {
            deficit[id] -= inflow[id];
            enters[id] |=
                !names_roots && !profile.metric_of(index).signed && deficit[id] > ROUNDING * inflow[id].abs();
        }
        deficits.push(deficit);
    }
    let called = profile.sum_incoming(profile.arcs.iter().map(|arc| f64::from(arc.from != arc.to)));
    profile.context_ids().for_each(|id| enters[id] |= called[id] == 0.0);

    let roots = profile.context_ids().filter(|&id| enters[id]).chain([ContextId::OUTSIDE]);
    let mut reached = profile.reach(Direction::Down, roots, |_| true);
    // What is left are closed cycles. Contexts that an earlier one of them reaches need no entry.
    for id in profile.context_ids() {
        if !reached[id] && !enters[id] {
            enters[id] = true;
            let mut pending = vec![id];
            while let Some(context) = pending.pop() {
                let callees = profile.topology().outgoing(context).iter().map(|&arc| profile.arcs[arc].to);
                pending.extend(callees.filter(|&callee| !std::mem::replace(&mut reached[callee], true)));
            }
        }
    }

    for to in profile.context_ids().filter(|&id| enters[id]) {
        profile.topology.take();
        profile.arcs.push(Arc { from: ContextId::OUTSIDE, to, estimated: false });
        profile.calls.iter_mut().for_each(|calls| calls.push(0.0));
        for (index, deficit) in deficits.iter().enumerate() {
            let flow = if profile.metric_of(index).signed { deficit[to] } else { deficit[to].max(0.0) };
            profile.columns[index].flow.push(flow);
        }
    }
}

impl Profile {
    /// Joins sibling contexts of one function, as filters leave them in a tree.
    pub(crate) fn merge_siblings(self) -> Profile {
        if !self.about.has_stacks || !Preorder::is_tree(self.contexts.len(), &self.arcs) {
            return self;
        }
        let mut builder = Builder::new(Default::default(), self.about.metrics.clone());
        builder.columns.resize(self.columns.len(), Default::default());
        let mut merged: Vec<ContextId> = Vec::with_capacity(self.contexts.len());
        for arc in &self.arcs {
            let id = builder
                .child(arc.caller().map_or(arc.from, |from| merged[from]), self.contexts[arc.to].function);
            self.columns
                .iter()
                .enumerate()
                .for_each(|(index, column)| builder.add(id, index, column.own[arc.to]));
            self.calls.iter().for_each(|calls| builder.add_calls(id, calls[arc.to]));
            merged.push(id);
        }
        builder.timeline = self
            .timeline
            .iter()
            .map(|moment| Moment { context: merged[moment.context], ..*moment })
            .collect();
        builder.finish_like(&self)
    }
}
