//! Estimating stacks for a profile that has only caller-to-callee totals.

mod costs;
mod cycles;
mod routes;

use std::borrow::Cow;
use std::collections::BinaryHeap;

use crate::profile::{Builder, ContextId, LinkId, Side};

/// One place in the tree at which a context of the graph occurs.
#[derive(Clone, Copy)]
struct Place {
    source: ContextId,
    context: ContextId,
    /// The link of the graph by which it is entered, and from which place.
    link: LinkId,
    parent: Option<usize>,
    /// The cost that enters here, and the part of it that stays.
    flow: f64,
    own: f64,
}

impl Place {
    fn new(
        graph: &Side,
        tree: &mut Builder,
        places: &[Self],
        parent: Option<usize>,
        link: LinkId,
        flow: f64,
    ) -> Self {
        let (source, above) =
            (graph.links[link].to, parent.map_or(ContextId::OUTSIDE, |parent| places[parent].context));
        Self {
            source,
            context: tree.child_like(above, &graph.contexts[source]),
            link,
            parent,
            flow,
            own: 0.0,
        }
    }
}

impl Side {
    /// The profile as stacks. Estimated ones keep every self cost, the total and, outside cycles, every
    /// edge, but assume that a function does the same work whoever calls it.
    pub(crate) fn to_stacks(&self) -> Cow<'_, Side> {
        if self.has_stacks {
            return Cow::Borrowed(self);
        }
        let mut builder = Builder::for_flows(self);
        let mut places = routes::follow(self, &mut builder);
        self.place_the_rest(&mut builder, &mut places);
        costs::assign(self, &places, &mut builder);
        let mut stacks = builder.into_flows();
        for context in &mut stacks.contexts {
            (context.estimated, context.own_estimated) = (true, true);
        }
        Cow::Owned(self.with_flows(stacks))
    }

    /// Gives each context that no cost reached one place, under its heaviest caller.
    fn place_the_rest(&self, builder: &mut Builder, places: &mut Vec<Place>) {
        let flow = &self.columns[self.guide(self.shown)].flow;
        let mut heaviest: Vec<Option<usize>> = vec![None; self.contexts.len()];
        for (index, place) in places.iter().enumerate() {
            heaviest[place.source] =
                heaviest[place.source].filter(|&known| places[known].flow >= place.flow).or(Some(index));
        }
        // A float's bits sort as it does.
        let exits =
            |source: ContextId| self.links_from(source).map(|link| (flow[link].abs().to_bits(), link));
        let placed = self.context_ids().filter(|&id| heaviest[id].is_some()).chain([ContextId::OUTSIDE]);
        let mut frontier: BinaryHeap<_> =
            placed.flat_map(exits).filter(|&(_, link)| heaviest[self.links[link].to].is_none()).collect();
        while let Some((_, link)) = frontier.pop() {
            let (caller, callee) = (self.links[link].caller(), self.links[link].to);
            if heaviest[callee].is_none() {
                let place =
                    Place::new(self, builder, places, caller.and_then(|caller| heaviest[caller]), link, 1.0);
                heaviest[callee] = Some(places.len());
                places.push(place);
                frontier.extend(exits(callee).filter(|&(_, link)| heaviest[self.links[link].to].is_none()));
            }
        }
    }
}
