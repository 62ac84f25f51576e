//! Why a function's self cost changed.

use foldhash::HashMap;

use super::Finding;
use crate::profile::{Edge, FunctionId};
use crate::view::{Compared, Costs, Status};

/// How far up a change is followed through library code.
const LONGEST_TRAIL: usize = 64;

/// What accounts for most of a change. `caller` is the one that contributes most to it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cause {
    New {
        caller: Option<FunctionId>,
    },
    Gone,
    /// It is called more often, or less.
    Calls {
        calls: Compared<f64>,
        caller: Option<FunctionId>,
    },
    /// Each call costs more, or less.
    PerCall {
        cost: Compared<f64>,
    },
    /// Samples do not count calls, so they cannot tell those two apart.
    Uncounted {
        caller: Option<FunctionId>,
    },
}

impl Cause {
    pub fn name(&self) -> &'static str {
        match self {
            Self::New { .. } => "new",
            Self::Gone => "gone",
            Self::Calls { .. } => "calls",
            Self::PerCall { .. } => "per_call",
            Self::Uncounted { .. } => "uncounted",
        }
    }

    pub fn caller(&self) -> Option<FunctionId> {
        match *self {
            Self::New { caller } | Self::Calls { caller, .. } | Self::Uncounted { caller } => caller,
            Self::Gone | Self::PerCall { .. } => None,
        }
    }
}

pub(super) fn explain(costs: &Costs, functions: &[FunctionId], floor: f64) -> Vec<Finding> {
    if functions.is_empty() {
        return Vec::new();
    }
    let in_library = |id: FunctionId| costs.study.is_library(id);
    let mut needs_callers = vec![false; costs.study.function_count()];
    let on_a_trail =
        costs.functions().filter(|&id| costs.of(id).inclusive().size() >= floor / 4.0 && in_library(id));
    functions.iter().copied().chain(on_a_trail).for_each(|id| needs_callers[id] = true);
    let mut callers: HashMap<FunctionId, Vec<(FunctionId, Compared<Edge>)>> = HashMap::default();
    for ((caller, callee, _), edge) in
        costs.edges(|_| true, |caller, callee| needs_callers[callee] && caller != callee)
    {
        callers.entry(callee).or_default().push((caller, edge));
    }

    let finding = |&function: &FunctionId| {
        let (cost, sign) = (costs.of(function), costs.of(function).own().change().signum());
        let main_caller = |callee: FunctionId, change: fn(&Compared<Edge>) -> f64| {
            let contributions =
                callers.get(&callee)?.iter().map(|(caller, edge)| (*caller, sign * change(edge)));
            contributions
                .filter(|&(_, change)| change > 0.0)
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .map(|(caller, _)| caller)
        };
        let by_cost = |callee| main_caller(callee, |edge| edge.weight().change());
        let cause = match (cost.status(), cost.now.calls, cost.before.and_then(|before| before.calls)) {
            (Status::New, ..) => Cause::New { caller: by_cost(function) },
            (Status::Gone, ..) => Cause::Gone,
            (Status::Both, Some(now), Some(before)) => {
                let each =
                    Compared { now: cost.now.own / now, before: cost.own().before.map(|own| own / before) };
                // The change is exactly the sum of these two, each taken at the other's midpoint.
                let from_calls = (now - before) * (each.now - each.change() / 2.0);
                let from_each = each.change() * (now + before) / 2.0;
                let caller =
                    main_caller(function, |edge| edge.map(|edge| edge.calls.unwrap_or(0.0)).change());
                match sign * from_calls > sign * from_each {
                    true => Cause::Calls { calls: Compared { now, before: Some(before) }, caller },
                    false => Cause::PerCall { cost: each },
                }
            }
            _ => Cause::Uncounted { caller: by_cost(function) },
        };
        let mut trail =
            std::iter::successors(by_cost(function), |&callee| by_cost(callee)).take(LONGEST_TRAIL);
        let starts_in = in_library(function).then(|| trail.find(|&caller| !in_library(caller))).flatten();
        Finding { function, own: cost.own(), cause, starts_in }
    };
    functions.iter().map(finding).collect()
}
