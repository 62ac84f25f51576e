//! The function with the most self cost.

use super::Costs;
use crate::profile::FunctionId;

#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize)]
pub struct HotSpots {
    /// The function with the most self cost.
    pub any: Option<FunctionId>,
}

impl HotSpots {
    pub(crate) fn new(costs: &Costs) -> Self {
        let own = |id: FunctionId| costs.of(id).now.own.abs();
        Self { any: costs.functions().filter(|&id| own(id) > 0.0).max_by(|&a, &b| own(a).total_cmp(&own(b))) }
    }
}
