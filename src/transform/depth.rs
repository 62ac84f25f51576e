//! Cutting stacks down to the frames near the focus.

use std::borrow::Cow;

use super::Study;
use crate::profile::{Builder, ContextId, FunctionId, Profile};

/// What becomes of cost that arises below the depth.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Deeper {
    /// It stays with the last frame that is kept, whose inclusive cost is then whole.
    Kept,
    /// It goes, so that no frame seems to have a self cost that it has not.
    Dropped,
}

impl Study {
    /// The stacks of one side as trees show them: estimated if need be, and cut to the depth.
    pub(crate) fn shown_stacks<'a>(&self, side: &'a Profile, deeper: Deeper) -> Cow<'a, Profile> {
        match self.focus.zip(self.filters.depth) {
            Some((focus, depth)) => Cow::Owned(side.to_stacks().cut_around(focus, depth, deeper)),
            None => side.to_stacks(),
        }
    }
}

impl Profile {
    /// Each stack from `depth` frames above the focus to as many below.
    fn cut_around(&self, focus: FunctionId, depth: usize, deeper: Deeper) -> Profile {
        let mut builder = Builder::new(Default::default(), self.about.metrics.clone());
        let function = |id: ContextId| self.contexts[id].function;
        // For each context from the focus down: its copy, and how many calls below the focus it is.
        let mut copies: Vec<Option<(ContextId, usize)>> = Vec::with_capacity(self.arcs.len());
        for arc in &self.arcs {
            let copy = match arc.caller().and_then(|caller| copies[caller]) {
                Some((parent, below)) if below >= depth => Some((parent, depth + 1)),
                Some((parent, below)) => {
                    let below = if function(arc.to) == focus { 0 } else { below + 1 };
                    Some((builder.child(parent, function(arc.to)), below))
                }
                None if function(arc.to) == focus => {
                    let upwards = std::iter::successors(Some(arc.to), |&id| self.arcs[id.index()].caller());
                    let frames: Vec<FunctionId> = upwards.take(depth + 1).map(function).collect();
                    Some((builder.stack(ContextId::OUTSIDE, frames.into_iter().rev()), 0))
                }
                None => None,
            };
            if let Some((copy, _)) = copy.filter(|&(_, below)| below <= depth || deeper == Deeper::Kept) {
                (0..self.about.metrics.len())
                    .for_each(|metric| builder.add(copy, metric, self.columns[metric].own[arc.to]));
            }
            copies.push(copy);
        }
        let mut stacks = builder.finish_like(self);
        stacks.about.batches.clear();
        stacks
    }
}
