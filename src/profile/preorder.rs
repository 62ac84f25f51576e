//! Walking a tree of contexts without recursion.

use super::{Arc, ContextId, Profile};

/// Spelling out every stack of a deep tree takes the square of its size, so that stops at this many frames.
pub(crate) const MAX_FRAMES: usize = 100_000_000;

impl Profile {
    /// In a tree: the summed depth of the stacks that have a cost.
    pub(crate) fn frames(&self) -> usize {
        let mut depths: Vec<u32> = Vec::with_capacity(self.arcs.len());
        self.arcs.iter().for_each(|arc| depths.push(1 + arc.caller().map_or(0, |caller| depths[caller])));
        self.context_ids().filter(|&id| self.has_cost(id)).map(|id| depths[id] as usize).sum()
    }
}

/// A tree's contexts in depth-first order, in which every subtree is one stretch.
#[derive(Debug, Clone)]
pub(crate) struct Preorder {
    /// Each context, and the position at which its subtree ends.
    pub visits: Vec<(ContextId, u32)>,
}

impl Preorder {
    /// Whether arc `i` is the only way into context `i`, and parents come first.
    pub fn is_tree(count: usize, arcs: &[Arc]) -> bool {
        let fits = |(index, arc): (usize, &Arc)| {
            arc.to.index() == index && arc.caller().is_none_or(|from| from < arc.to)
        };
        arcs.len() == count && arcs.iter().enumerate().all(fits)
    }

    pub fn new(count: usize, arcs: &[Arc]) -> Option<Self> {
        if !Self::is_tree(count, arcs) {
            return None;
        }
        let row = |context: ContextId| context.index().min(count);
        let mut sizes = vec![1u32; count + 1];
        arcs.iter().rev().for_each(|arc| sizes[row(arc.from)] += sizes[arc.to]);
        // Once a context is placed, its cell holds the next free position in its subtree.
        let mut next_free = sizes;
        next_free[count] = 0;
        let mut visits = vec![(ContextId::OUTSIDE, 0); count];
        for arc in arcs {
            let (start, size) = (next_free[row(arc.from)], next_free[arc.to]);
            next_free[row(arc.from)] += size;
            next_free[arc.to] = start + 1;
            visits[start as usize] = (arc.to, start + size);
        }
        Some(Self { visits })
    }
}
