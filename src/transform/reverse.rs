//! Turning stacks upside down, so that they start where the cost arose.

use crate::profile::{Builder, ContextId, FunctionId, Profile};

/// Reversed stacks share little, so past this many frames in all, each loses its furthest callers.
const REVERSED_FRAMES: usize = 20_000_000;

impl Profile {
    /// The stacks whose leaf `wants` picks, leaf first and in the shown metric alone.
    pub(crate) fn reversed_from(&self, wants: impl Fn(FunctionId) -> bool) -> Profile {
        let stacks = self.to_stacks();
        let mut builder = Builder::new(Default::default(), [self.metric().clone()]);
        let function = |id: ContextId| stacks.contexts[id].function;
        let own = &stacks.columns[self.about.metric].own;
        let is_leaf = |id: ContextId| own[id] != 0.0 && wants(function(id));
        let leaves: Vec<ContextId> = stacks.context_ids().filter(|&id| is_leaf(id)).collect();
        let depth = if stacks.frames(is_leaf) > REVERSED_FRAMES {
            (REVERSED_FRAMES / leaves.len()).max(1)
        } else {
            usize::MAX
        };
        for leaf in leaves {
            let callers = std::iter::successors(Some(leaf), |&id| stacks.arcs[id.index()].caller());
            let context = builder.stack(ContextId::OUTSIDE, callers.map(function).take(depth));
            builder.add(context, 0, own[leaf]);
        }
        let mut reversed = builder.finish_like(self);
        reversed.about.metric = 0;
        reversed.about.batches.clear();
        reversed
    }
}
