//! Self and inclusive cost by function.

use super::{FunctionId, Outermost, Side};

/// What one function cost.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Cost {
    /// Whether the function occurs at all. It may occur and cost nothing.
    pub present: bool,
    /// Self cost: in the function itself.
    pub own: f64,
    /// Cost that passes through it at least once.
    pub inclusive: f64,
    pub calls: Option<f64>,
    /// Whether the inclusive cost was worked out in proportion, and not measured.
    pub estimated: bool,
    /// The same for the self cost.
    pub own_estimated: bool,
    pub recursive: bool,
}

/// The costs of every function in one column.
pub(crate) struct Totals {
    pub column: usize,
    pub costs: Vec<Cost>,
    pub total: f64,
    /// What 100% stands for. It is the total, unless signed costs cancel out.
    pub whole: f64,
    pub outermost: Outermost,
}

impl Totals {
    /// Functions in cycles that surely cost less than `floor` get only an upper bound.
    pub fn new(side: &Side, column: usize, floor: f64) -> Self {
        Self::solving(side, column, |_, bound| bound >= floor)
    }

    /// Functions in cycles get only an upper bound, unless `wanted` picks them by their id and that bound.
    pub fn solving(side: &Side, column: usize, wanted: impl Fn(FunctionId, f64) -> bool) -> Self {
        let outermost = Outermost::new(side, column, wanted);
        let mut costs = vec![Cost::default(); side.functions.len()];
        for (id, context) in side.context_ids().zip(&side.contexts) {
            let cost = &mut costs[context.function];
            cost.present = true;
            cost.own += side.columns[column].own[id];
            cost.inclusive += outermost.cost[id];
            cost.estimated |= context.estimated | outermost.solved[id];
            cost.own_estimated |= context.own_estimated;
            cost.recursive |= outermost.nested[id];
        }
        for (link, &calls) in
            side.links.iter().zip(side.calls.iter().flatten()).filter(|(_, calls)| **calls > 0.0)
        {
            let cost = &mut costs[side.contexts[link.to].function];
            *cost.calls.get_or_insert(0.0) += calls;
            cost.recursive |= link.from == link.to;
        }

        let total = side.columns[column].total();
        if !side.metrics[column].signed {
            // Sources round, so a part can come out a little larger than its whole.
            for cost in &mut costs {
                // An estimate gives way to a measurement.
                let ceiling =
                    if cost.own_estimated && !cost.estimated { cost.inclusive.min(total) } else { total };
                cost.own = cost.own.min(ceiling).max(0.0);
                cost.inclusive = cost.inclusive.min(total).max(cost.own);
            }
        }
        let whole = costs.iter().fold(total.abs(), |whole, cost| whole.max(cost.inclusive.abs()));
        Self { column, costs, total, whole, outermost }
    }

    /// The totals of the metric that views show.
    pub fn shown(side: &Side) -> Self {
        Self::new(side, side.shown, 0.0)
    }
}
