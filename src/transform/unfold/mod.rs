//! Estimating stacks for a profile that has only caller-to-callee totals.

mod costs;
mod cycles;
mod routes;

use std::borrow::Cow;
use std::collections::BinaryHeap;

use crate::profile::{ArcId, Builder, ContextId, Profile};

/// One place in the tree at which a context of the graph occurs.
#[derive(Clone, Copy)]
struct Place {
    source: ContextId,
    context: ContextId,
    /// The arc of the graph by which it is entered, and from which place.
    arc: ArcId,
    parent: Option<usize>,
    /// The cost that enters here, and the part of it that stays.
    flow: f64,
    own: f64,
}

impl Place {
    fn new(
        graph: &Profile,
        tree: &mut Builder,
        places: &[Self],
        parent: Option<usize>,
        arc: ArcId,
        flow: f64,
    ) -> Self {
        let (source, above) =
            (graph.arcs[arc].to, parent.map_or(ContextId::OUTSIDE, |parent| places[parent].context));
        Self {
            source,
            context: tree.child(above, graph.contexts[source].function),
            arc,
            parent,
            flow,
            own: 0.0,
        }
    }
}

impl Profile {
    /// The profile as stacks. Estimated ones keep every self cost, the total and, outside cycles, every
    /// edge, but assume that a function does the same work whoever calls it.
    pub(crate) fn to_stacks(&self) -> Cow<'_, Profile> {
        if self.about.has_stacks {
            return Cow::Borrowed(self);
        }
        let mut builder = Builder::new(Default::default(), self.about.metrics.clone());
        let mut places = routes::follow(self, &mut builder);
        self.place_the_rest(&mut builder, &mut places);
        costs::assign(self, &places, &mut builder);
        let mut stacks = builder.finish_like(self);
        stacks.about.batches.clear();
        stacks.contexts.iter_mut().for_each(|context| context.estimated = true);
        Cow::Owned(stacks)
    }

    /// Gives each context that no cost reached one place, under its heaviest caller.
    fn place_the_rest(&self, builder: &mut Builder, places: &mut Vec<Place>) {
        let flow = &self.columns[self.guide(self.about.metric)].flow;
        let mut heaviest: Vec<Option<usize>> = vec![None; self.contexts.len()];
        for (index, place) in places.iter().enumerate() {
            heaviest[place.source] =
                heaviest[place.source].filter(|&known| places[known].flow >= place.flow).or(Some(index));
        }
        // A float's bits sort as it does.
        let exits = |source: ContextId| self.calls_from(source).map(|arc| (flow[arc].abs().to_bits(), arc));
        let placed = self.context_ids().filter(|&id| heaviest[id].is_some()).chain([ContextId::OUTSIDE]);
        let mut frontier: BinaryHeap<_> =
            placed.flat_map(exits).filter(|&(_, arc)| heaviest[self.arcs[arc].to].is_none()).collect();
        while let Some((_, arc)) = frontier.pop() {
            let (caller, callee) = (self.arcs[arc].caller(), self.arcs[arc].to);
            if heaviest[callee].is_none() {
                let place =
                    Place::new(self, builder, places, caller.and_then(|caller| heaviest[caller]), arc, 1.0);
                heaviest[callee] = Some(places.len());
                places.push(place);
                frontier.extend(exits(callee).filter(|&(_, arc)| heaviest[self.arcs[arc].to].is_none()));
            }
        }
    }
}
