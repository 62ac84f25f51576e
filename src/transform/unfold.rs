//! Estimating stacks for a profile that has only caller-to-callee totals.

use std::borrow::Cow;
use std::collections::BinaryHeap;

use crate::profile::{Builder, ContextId, Profile};

/// Routes that carry less than this share of the total are not told apart.
const RESOLUTION: f64 = 2e-4;
const MOST_PLACES: usize = 200_000;

/// One place in the tree at which a context of the graph occurs.
#[derive(Clone, Copy)]
struct Place {
    source: ContextId,
    context: ContextId,
    flow: f64,
}

impl Profile {
    /// The profile as stacks. Estimated ones keep every self cost and the total, but assume that a
    /// function does the same work whoever calls it.
    pub(crate) fn to_stacks(&self) -> Cow<'_, Profile> {
        if self.about.has_stacks {
            return Cow::Borrowed(self);
        }
        let mut builder = Builder::new(Default::default(), self.about.metrics.clone());
        let mut places = self.heavy_routes(&mut builder);
        self.place_the_rest(&mut builder, &mut places);

        let mut flows = vec![0.0; self.contexts.len()];
        places.iter().for_each(|place| flows[place.source] += place.flow);
        let calls = self.calls.as_ref().map(|calls| self.sum_incoming(calls.iter().copied()));
        let costs = (0..self.about.metrics.len()).map(|metric| (Some(metric), &self.columns[metric].own));
        for (metric, amounts) in costs.chain(calls.iter().map(|calls| (None, calls))) {
            // Rounding the running sum keeps whole costs whole, and their sum exact.
            let mut done = vec![(0.0, 0.0); self.contexts.len()];
            for place in &places {
                let (own, (flow, given)) = (amounts[place.source], &mut done[place.source]);
                *flow += place.flow;
                let due = if *flow >= flows[place.source] {
                    own
                } else {
                    (own * *flow / flows[place.source]).round()
                };
                match (metric, due - std::mem::replace(given, due)) {
                    (Some(metric), cost) => builder.add(place.context, metric, cost),
                    (None, calls) => builder.add_calls(place.context, calls),
                }
            }
        }
        let mut stacks = builder.finish_like(self);
        stacks.about.batches.clear();
        stacks.contexts.iter_mut().for_each(|context| context.estimated = true);
        Cow::Owned(stacks)
    }

    /// Follows every route from the roots for as long as it stays heavy and enters no context twice.
    fn heavy_routes(&self, builder: &mut Builder) -> Vec<Place> {
        let guide = &self.columns[self.guide(self.about.metric)];
        let floor = (RESOLUTION * guide.total().abs()).max(f64::MIN_POSITIVE);
        let outside = Place { source: ContextId::OUTSIDE, context: ContextId::OUTSIDE, flow: 0.0 };
        let (mut places, mut on_route) = (Vec::new(), vec![false; self.contexts.len()]);
        let mut pending = vec![(outside, false)];
        while let Some((mut place, is_leaving)) = pending.pop() {
            if is_leaving || places.len() == MOST_PLACES {
                on_route[place.source] = false;
                continue;
            }
            if place.source != ContextId::OUTSIDE {
                place.context = builder.child(place.context, self.contexts[place.source].function);
                on_route[place.source] = true;
                places.push(place);
                pending.push((place, true));
            }
            let open = || self.calls_from(place.source).filter(|&arc| !on_route[self.arcs[arc].to]);
            let scale = match place.source {
                ContextId::OUTSIDE => 1.0,
                source => {
                    place.flow / open().fold(guide.own[source].abs(), |sum, arc| sum + guide.flow[arc].abs())
                }
            };
            let callees = open().map(|arc| Place {
                source: self.arcs[arc].to,
                context: place.context,
                flow: scale * guide.flow[arc].abs(),
            });
            pending.extend(callees.filter(|callee| callee.flow >= floor).map(|callee| (callee, false)));
        }
        places
    }

    /// Gives each context that no heavy route reached one place, under its heaviest caller.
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
                };
                heaviest[arc.to] = Some(place);
                places.push(place);
                frontier.extend(exits(arc.to).filter(|&(_, arc)| heaviest[self.arcs[arc].to].is_none()));
            }
        }
    }
}
