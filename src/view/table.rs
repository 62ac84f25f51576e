//! Lists of functions: the heaviest, or those with a name.

use super::graph::Neighbourhood;
use super::{Compared, Costs};
use crate::profile::{Cost, FunctionId};

/// What a list is ordered by. Costs go largest first, or in a comparison by their largest change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    Own,
    Inclusive,
    Calls,
    PerCall,
    Name,
}

impl Cost {
    /// The inclusive cost of a call.
    pub(crate) fn per_call(&self) -> Option<f64> {
        self.calls.map(|calls| self.inclusive / calls)
    }
}

impl Costs<'_> {
    /// Those of `functions` that reach `threshold`, a share of the total, and lie within the depth of the focus.
    pub fn reaching(
        &self,
        functions: impl IntoIterator<Item = FunctionId>,
        threshold: f64,
    ) -> Vec<FunctionId> {
        let near = Neighbourhood::new(self);
        let floor = self.floor(threshold);
        functions
            .into_iter()
            .filter(|&id| self.size(id) >= floor && near.as_ref().is_none_or(|near| near.contains(id)))
            .collect()
    }

    pub fn sort(&self, functions: &mut [FunctionId], order: Order) {
        let key = |cost: Compared<Cost>| match order {
            Order::Own => [cost.own().size(), cost.inclusive().size()],
            Order::Inclusive => [cost.inclusive().size(), cost.own().size()],
            Order::Calls => [cost.map(|cost| cost.calls.unwrap_or(0.0)).size(), cost.inclusive().size()],
            Order::PerCall => {
                [cost.map(|cost| cost.per_call().unwrap_or(0.0)).size(), cost.inclusive().size()]
            }
            Order::Name => [0.0; 2],
        };
        let profile = self.study.side();
        // A float's bits sort as it does.
        functions.sort_by_cached_key(|&id| {
            let function = profile.function(id);
            (
                std::cmp::Reverse(key(self.of(id)).map(f64::to_bits)),
                (order == Order::Name).then(|| function.name.to_lowercase()),
                function,
            )
        });
    }
}
