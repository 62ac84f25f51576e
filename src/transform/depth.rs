//! Cutting stacks down to the frames near the focus.

use std::borrow::Cow;

use super::Study;
use crate::profile::{Builder, ContextId, Side};

/// What becomes of cost that arises below the depth.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Deeper {
    /// It stays with the last frame that is kept, whose inclusive cost is then whole.
    Kept,
    /// It goes, so that no frame seems to have a self cost that it has not.
    Dropped,
}

impl Study {
    /// The stacks of each side as trees show them: estimated if need be, and cut to the depth.
    pub(crate) fn shown_stacks(&self, deeper: Deeper) -> Vec<Cow<'_, Side>> {
        let stacks = self.all_stacks();
        match self.query.filters.depth {
            Some(depth) if !self.focus.is_empty() => {
                let is_focus = self.mark(self.focus.iter().copied());
                stacks.iter().map(|side| Cow::Owned(side.cut_around(&is_focus, depth, deeper))).collect()
            }
            _ => stacks,
        }
    }
}

impl Side {
    /// Each stack from `depth` frames above the focus to as many below. `is_focus` goes by function.
    fn cut_around(&self, is_focus: &[bool], depth: usize, deeper: Deeper) -> Side {
        let mut builder = Builder::for_flows(self);
        // For each context from the focus down: its copy, and how many calls below the focus it is.
        let mut copies: Vec<Option<(ContextId, usize)>> = Vec::with_capacity(self.links.len());
        for (link, context) in self.links.iter().zip(&self.contexts) {
            let copy = match link.caller().and_then(|caller| copies[caller]) {
                Some((parent, below)) if below >= depth => Some((parent, depth + 1)),
                Some((parent, below)) => {
                    let below = if is_focus[context.function] { 0 } else { below + 1 };
                    Some((builder.child_like(parent, context), below))
                }
                None if is_focus[context.function] => {
                    let upwards = std::iter::successors(Some(link.to), |&id| self.parent(id)).take(depth + 1);
                    let frames: Vec<_> = upwards.map(|id| builder.frame_like(&self.contexts[id])).collect();
                    Some((builder.stack(frames.into_iter().rev()), 0))
                }
                None => None,
            };
            if let Some((copy, _)) = copy.filter(|&(_, below)| below <= depth || deeper == Deeper::Kept) {
                builder.add_own_costs(copy, self, link.to);
            }
            copies.push(copy);
        }
        self.with_flows(builder.into_flows())
    }
}
