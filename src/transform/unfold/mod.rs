//! Estimating stacks for a profile that has only caller-to-callee totals.

mod cycles;
mod routes;

use std::borrow::Cow;
use std::collections::BinaryHeap;

use crate::profile::{Builder, ContextId, Profile};

/// One place in the tree at which a context of the graph occurs.
#[derive(Clone, Copy)]
struct Place {
    source: ContextId,
    context: ContextId,
    /// The cost that enters here, and the part of it that stays.
    flow: f64,
    own: f64,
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

        let mut has_own = vec![false; self.contexts.len()];
        places.iter().for_each(|place| has_own[place.source] |= place.own > 0.0);
        let cost_weight = |place: &Place| if has_own[place.source] { place.own } else { place.flow };
        for (metric, column) in self.columns[..self.about.metrics.len()].iter().enumerate() {
            share_out(&column.own, &places, cost_weight, |context, cost| builder.add(context, metric, cost));
        }
        if let Some(calls) = &self.calls {
            let calls = self.sum_incoming(calls.iter().copied());
            share_out(
                &calls,
                &places,
                |place| place.flow,
                |context, calls| builder.add_calls(context, calls),
            );
        }
        let mut stacks = builder.finish_like(self);
        stacks.about.batches.clear();
        stacks.contexts.iter_mut().for_each(|context| context.estimated = true);
        Cow::Owned(stacks)
    }

    /// Gives each context that no cost reached one place, under its heaviest caller.
    fn place_the_rest(&self, builder: &mut Builder, places: &mut Vec<Place>) {
        let flow = &self.columns[self.guide(self.about.metric)].flow;
        let mut heaviest: Vec<Option<Place>> = vec![None; self.contexts.len()];
        for place in places.iter() {
            heaviest[place.source] =
                heaviest[place.source].filter(|known| known.flow >= place.flow).or(Some(*place));
        }
        // A float's bits sort as it does.
        let exits = |source: ContextId| self.calls_from(source).map(|arc| (flow[arc].abs().to_bits(), arc));
        let placed = self.context_ids().filter(|&id| heaviest[id].is_some()).chain([ContextId::OUTSIDE]);
        let mut frontier: BinaryHeap<_> =
            placed.flat_map(exits).filter(|&(_, arc)| heaviest[self.arcs[arc].to].is_none()).collect();
        while let Some((_, arc)) = frontier.pop() {
            let arc = self.arcs[arc];
            if heaviest[arc.to].is_none() {
                let parent = arc
                    .caller()
                    .and_then(|caller| heaviest[caller])
                    .map_or(ContextId::OUTSIDE, |place| place.context);
                let place = Place {
                    source: arc.to,
                    context: builder.child(parent, self.contexts[arc.to].function),
                    flow: 1.0,
                    own: 0.0,
                };
                heaviest[arc.to] = Some(place);
                places.push(place);
                frontier.extend(exits(arc.to).filter(|&(_, arc)| heaviest[self.arcs[arc].to].is_none()));
            }
        }
    }
}

/// Gives each context's amount to its places by weight. Rounding the running sum keeps whole amounts whole,
/// and their sum exact.
fn share_out(
    amounts: &[f64],
    places: &[Place],
    weight: impl Fn(&Place) -> f64,
    mut give: impl FnMut(ContextId, f64),
) {
    let mut weights = vec![0.0; amounts.len()];
    places.iter().for_each(|place| weights[place.source] += weight(place));
    let mut done = vec![(0.0, 0.0); amounts.len()];
    for place in places.iter().filter(|place| weight(place) > 0.0) {
        let (amount, whole, (passed, given)) =
            (amounts[place.source], weights[place.source], &mut done[place.source]);
        *passed += weight(place);
        let due = if *passed >= whole { amount } else { (amount * *passed / whole).round() };
        give(place.context, due - std::mem::replace(given, due));
    }
}
