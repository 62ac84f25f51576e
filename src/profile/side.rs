//! One profile as a query sees it. A comparison has two.

use std::ops::Deref;
use std::sync::Arc;

use super::{Builder, Context, ContextId, Flows, FrameKind, Function, FunctionId, Metric, Moment};

/// Flows, the functions that they name, and the metric that is shown. Filters make new sides from old.
#[derive(Debug, Clone)]
pub(crate) struct Side {
    pub flows: Arc<Flows>,
    pub functions: Arc<[Function]>,
    /// The column of the metric that views show.
    pub shown: usize,
    /// How many runs the costs are of.
    pub runs: usize,
    /// Whether costs are the mean of the runs, and not their sum.
    pub averaged: bool,
    /// In a comparison: the mean cost that one sample stands for, if the shown metric was sampled.
    pub cost_per_sample: Option<f64>,
}

impl Deref for Side {
    type Target = Flows;

    fn deref(&self) -> &Flows {
        &self.flows
    }
}

impl Side {
    pub fn with_flows(&self, flows: Flows) -> Self {
        Self { flows: Arc::new(flows), ..self.clone() }
    }

    /// Its flows, to be changed. Flows that a profile still holds are copied first.
    pub fn flows_mut(&mut self) -> &mut Flows {
        Arc::make_mut(&mut self.flows)
    }

    pub fn metric(&self) -> &Metric {
        &self.metrics[self.shown]
    }

    /// The whole cost in the shown metric.
    pub fn total(&self) -> f64 {
        self.columns[self.shown].total()
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id]
    }

    /// The column that counts the samples behind the shown metric, if there is one.
    pub fn sample_column(&self) -> Option<usize> {
        self.metric().sampled_by(&self.metrics)
    }

    /// Builds a tree anew. `place` gives each context its copy, from the copy of its parent. Contexts with one
    /// copy add up, and one whose copy is the outside is lost. A context that joins its parent's copy
    /// brings its cost, but no calls.
    pub fn restack(&self, mut place: impl FnMut(&mut Builder, ContextId, ContextId) -> ContextId) -> Self {
        let mut builder = Builder::for_flows(self);
        let mut copies: Vec<ContextId> = Vec::with_capacity(self.contexts.len());
        for link in &self.links {
            let parent = link.caller().map_or(link.from, |from| copies[from]);
            let copy = place(&mut builder, parent, link.to);
            copies.push(copy);
            if copy == ContextId::OUTSIDE {
                continue;
            }
            builder.add_own_costs(copy, self, link.to);
            if let Some(calls) = &self.calls {
                builder.add_calls(copy, if copy == parent { 0.0 } else { calls[link.to] });
            }
        }
        let mut flows = builder.into_flows();
        let moved = self.timeline.iter().map(|moment| Moment { context: copies[moment.context], ..*moment });
        flows.timeline = moved.filter(|moment| moment.context != ContextId::OUTSIDE).collect();
        self.with_flows(flows)
    }

    /// Joins the contexts of a tree that differ only in how they ran.
    pub fn without_kinds(&self) -> Self {
        if !self.has_stacks || self.contexts.iter().all(|context| context.kind == FrameKind::Plain) {
            return self.clone();
        }
        self.restack(|builder, parent, id| {
            builder.child_like(parent, &Context { kind: FrameKind::Plain, ..self.contexts[id] })
        })
    }

    /// Joins sibling contexts of one frame, as filters leave them in a tree.
    pub fn merge_siblings(self) -> Self {
        if !self.has_stacks {
            return self;
        }
        self.restack(|builder, parent, id| builder.child_like(parent, &self.contexts[id]))
    }
}
