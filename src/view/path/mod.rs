//! The critical path.

mod edges;
mod greedy;
mod stacks;

use serde::Serialize;

use super::hot_spots::HotSpots;
use super::{Compared, Figure, Percent, Results};
use crate::profile::FunctionId;
use crate::transform::{PathKind, Study};

/// Past its goal, the path goes on only while a call carries this much of the goal's cost.
const FOLLOWED_SHARE: f64 = 1.0 / 3.0;

/// One call on the critical path.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Step {
    pub function: FunctionId,
    /// The cost of this call. With stacks, that is of the stacks that come this very way, less their loops.
    pub cost: Figure,
    /// The part of it that was spent in the function itself.
    #[serde(rename = "self")]
    pub own: Figure,
    pub calls: Option<f64>,
}

#[derive(Debug, Clone, Serialize)]
pub struct CriticalPath {
    pub steps: Vec<Step>,
    /// What it leads to: the own hot spot, or else the hot spot, or in a comparison the culprit. A greedy path has none.
    pub goal: Option<FunctionId>,
    pub hot_spots: HotSpots,
    /// What 100% stands for.
    pub whole: f64,
}

/// What a path is to explain: the cost of one function, and of the callees that pass theirs up to it.
struct Goal {
    function: FunctionId,
    /// By function.
    passes: Vec<bool>,
    /// What a cost on each side counts for. A comparison follows the change.
    weights: Compared<f64>,
}

/// A step on one side.
#[derive(Clone, Copy, Default)]
struct Measure {
    cost: f64,
    own: f64,
    calls: Option<f64>,
    estimated: bool,
    own_estimated: bool,
}

type Route = Vec<(FunctionId, Compared<Measure>)>;

impl Study {
    /// The critical path. `threshold` ends a greedy one, and in a comparison is the least change that it leads to.
    pub fn critical_path(&self, threshold: Percent) -> CriticalPath {
        CriticalPath::new(&Results::new(self, threshold), threshold)
    }
}

impl CriticalPath {
    pub(crate) fn new(results: &Results, threshold: Percent) -> Self {
        let (study, whole, hot_spots) = (results.study(), results.costs.whole(), HotSpots::new(results));
        let is_greedy = study.query.path == PathKind::Greedy && !study.is_comparison();
        let goal = if is_greedy { None } else { Goal::new(results, &hot_spots) };
        let route = match &goal {
            Some(goal) if study.lacks_stacks() => edges::route(results, goal),
            Some(goal) => stacks::route(results, goal),
            None if is_greedy => greedy::route(study.side(), threshold.floor(whole)),
            None => Vec::new(),
        };
        let step = |(function, measure): (FunctionId, Compared<Measure>)| Step {
            function,
            cost: results.part(
                function,
                measure.map(|side| side.cost),
                measure.iter().any(|side| side.estimated),
            ),
            own: results.part(
                function,
                measure.map(|side| side.own),
                measure.iter().any(|side| side.own_estimated),
            ),
            calls: measure.now.calls.filter(|&calls| calls > 0.0),
        };
        let mut steps = route.into_iter().map(step).collect();
        keep_near_focus(study, &mut steps);
        Self { steps, goal: goal.map(|goal| goal.function), hot_spots, whole }
    }
}

impl Goal {
    fn new(results: &Results, hot_spots: &HotSpots) -> Option<Self> {
        let every = |passes: bool| vec![passes; results.study().function_count()];
        if let Some(diff) = &results.diff {
            let function = diff.target?;
            let cost = results.costs.of(function);
            let change =
                if cost.own().size() > cost.inclusive().size() { cost.own() } else { cost.inclusive() }
                    .change();
            // A trace of the cost itself still finds the way where changes cancel.
            let (sign, trace) = (change.signum(), 1e-6);
            return Some(Self {
                function,
                passes: every(true),
                weights: Compared { now: sign + trace, before: Some(trace - sign) },
            });
        }
        let (spot, passes) = match hot_spots.own {
            Some(own) => (own, results.libraries()),
            None => (hot_spots.any.or(hot_spots.idle)?, every(false)),
        };
        Some(Self { function: spot.function, passes, weights: Compared { now: 1.0, before: None } })
    }

    fn weigh(&self, cost: Compared<f64>) -> f64 {
        cost.iter().zip(self.weights.iter()).map(|(cost, weight)| cost * weight).sum()
    }

    /// Whether the path goes on into a call that carries `onward`, from a function that spends `own` itself, of the goal's `whole`.
    fn follows(onward: f64, own: f64, whole: f64) -> bool {
        onward > own.max(0.0) && onward >= FOLLOWED_SHARE * whole
    }
}

/// Keeps the stretch of a path that lies within the depth of the focus.
fn keep_near_focus(study: &Study, steps: &mut Vec<Step>) {
    let is_focus = |step: &Step| study.focus.contains(&step.function);
    let visits = steps.iter().position(is_focus).zip(steps.iter().rposition(is_focus));
    if let Some(((first, last), depth)) = visits.zip(study.query.filters.depth) {
        steps.truncate(last + depth + 1);
        steps.drain(..first.saturating_sub(depth));
    }
}
