//! The hot spot, the own hot spot, and idle time.

use serde::Serialize;

use super::{Figure, Results, largest};
use crate::profile::{FunctionId, Origin};

/// A function, and the cost for which it is named.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Spot {
    pub function: FunctionId,
    pub cost: Figure,
    /// How often it was called, where that was counted.
    pub calls: Option<f64>,
}

/// Where the cost is. In a comparison these are of the later run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct HotSpots {
    /// The hot spot: the function with the most self cost, leaving out idle time and stand-ins such as `(no stack)`.
    pub any: Option<Spot>,
    /// The own hot spot: the same once every library's cost has gone to its nearest caller in the program's own code.
    pub own: Option<Spot>,
    /// All idle time, and the function that has most of it.
    pub idle: Option<Spot>,
}

impl HotSpots {
    pub(crate) fn new(results: &Results) -> Self {
        let (study, costs) = (results.study(), &results.costs);
        let heaviest = |is_wanted: &dyn Fn(FunctionId) -> bool, cost: &dyn Fn(FunctionId) -> f64| {
            largest(costs.functions().filter(|&id| is_wanted(id)), |&id| cost(id))
        };
        let self_cost = |id: FunctionId| costs.totals.now.costs[id].own;
        let is_work = |id: FunctionId| !study.is_idle(id) && study.function(id).origin != Origin::Pseudo;
        let any = heaviest(&is_work, &self_cost);
        let charges = results.own_code();
        let own = heaviest(&|id| is_work(id) && !study.is_library(id), &|id| charges.now[id].cost);
        let idle_time = || costs.functions().filter(|&id| study.is_idle(id)).map(self_cost).sum();
        let spot = |function, cost| Spot { function, cost, calls: costs.of(function).now.calls };
        Self {
            any: any.map(|function| spot(function, results.function(function).own)),
            own: own.map(|function| spot(function, results.charge(function, charges))),
            idle: heaviest(&|id| study.is_idle(id), &self_cost)
                .map(|function| spot(function, Figure { now: idle_time(), ..Figure::default() })),
        }
    }

    pub fn is_hot_spot(&self, function: FunctionId) -> bool {
        self.any.is_some_and(|spot| spot.function == function)
    }

    pub fn is_own_hot_spot(&self, function: FunctionId) -> bool {
        self.own.is_some_and(|spot| spot.function == function)
    }
}
