//! Turning stacks upside down, so that they start where the cost arose.

use crate::profile::{Builder, ContextId, FunctionId, Profile};

impl Profile {
    /// The stacks whose leaf `wants` picks, leaf first and in the shown metric alone.
    pub(crate) fn reversed_from(&self, wants: impl Fn(FunctionId) -> bool) -> Profile {
        let stacks = self.to_stacks();
        let mut builder = Builder::new(Default::default(), [self.metric().clone()]);
        let function = |id: ContextId| stacks.contexts[id].function;
        for (leaf, &own) in stacks.context_ids().zip(&stacks.columns[self.about.metric].own) {
            if own != 0.0 && wants(function(leaf)) {
                let callers = std::iter::successors(Some(leaf), |&id| stacks.arcs[id.index()].caller());
                let context = builder.stack(ContextId::OUTSIDE, callers.map(function));
                builder.add(context, 0, own);
            }
        }
        let mut reversed = builder.finish_like(self);
        reversed.about.metric = 0;
        reversed.about.batches.clear();
        reversed
    }
}
