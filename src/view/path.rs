//! The critical path.

use std::collections::BinaryHeap;

use serde::Serialize;

use super::hot_spots::HotSpots;
use super::{Figure, Percent, Results};
use crate::profile::{ContextId, FunctionId, LinkId, Side};
use crate::transform::Study;

/// One call on the critical path.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Step {
    pub function: FunctionId,
    /// The cost of this call. With stacks, that is of this very stack.
    pub cost: Figure,
    /// The part of it that was spent in the function itself.
    #[serde(rename = "self")]
    pub own: Figure,
    pub calls: Option<f64>,
}

#[derive(Debug, Clone, Serialize)]
pub struct CriticalPath {
    pub steps: Vec<Step>,
    pub hot_spots: HotSpots,
    /// What 100% stands for.
    pub whole: f64,
}

impl Study {
    /// The critical path, as far as its calls reach `threshold`.
    pub fn critical_path(&self, threshold: Percent) -> CriticalPath {
        CriticalPath::new(&Results::new(self, threshold), threshold)
    }
}

impl CriticalPath {
    pub(crate) fn new(results: &Results, threshold: Percent) -> Self {
        let (study, whole) = (results.study(), results.costs.whole());
        let sides = study.compared(|side| side.without_kinds());
        let route = match &results.diff {
            None => descend(&sides.now, |_, link| size(&sides.now, link) >= threshold.floor(whole))
                .into_iter()
                .map(|link| callee(&sides.now, link))
                .collect(),
            Some(diff) => diff
                .target
                .and_then(|target| sides.iter().find_map(|side| widest_route(side, target)))
                .unwrap_or_default(),
        };
        let sides = sides.map(|side| follow(side, &route));
        let step = |(index, &function): (usize, &FunctionId)| {
            let measure = sides.map(|side| side[index]);
            Step {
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
                calls: measure.now.calls,
            }
        };
        let mut steps = route.iter().enumerate().map(step).collect();
        keep_near_focus(study, &mut steps);
        Self { steps, hot_spots: HotSpots::new(&results.costs), whole }
    }
}

fn callee(profile: &Side, link: LinkId) -> FunctionId {
    profile.contexts[profile.links[link].to].function
}

fn size(profile: &Side, link: LinkId) -> f64 {
    profile.columns[profile.shown].flow[link].abs()
}

/// The first of the heaviest, as XHProf chooses.
fn heaviest(profile: &Side, links: impl Iterator<Item = LinkId>) -> Option<LinkId> {
    links.reduce(|best, link| if size(profile, link) > size(profile, best) { link } else { best })
}

/// Walks down from outside, taking at each step the heaviest call that `allows` and that enters a new context.
fn descend(profile: &Side, allows: impl Fn(usize, LinkId) -> bool) -> Vec<LinkId> {
    let mut visited = vec![false; profile.contexts.len()];
    let (mut route, mut context) = (Vec::new(), ContextId::OUTSIDE);
    loop {
        let open = profile
            .links_from(context)
            .filter(|&link| !visited[profile.links[link].to] && allows(route.len(), link));
        let Some(link) = heaviest(profile, open) else { return route };
        context = profile.links[link].to;
        visited[context] = true;
        route.push(link);
    }
}

#[derive(Clone, Copy, Default)]
struct Measure {
    cost: f64,
    own: f64,
    calls: Option<f64>,
    estimated: bool,
    own_estimated: bool,
}

/// The costs of `route` on one side, which are 0 from where that side never took it.
fn follow(profile: &Side, route: &[FunctionId]) -> Vec<Measure> {
    let costs = &profile.columns[profile.shown];
    let ceiling = if profile.metric().signed { f64::INFINITY } else { costs.total() };
    let measure = |link: LinkId| {
        let context = profile.links[link].to;
        let inflow: f64 = profile.links_into(context).map(|link| costs.flow[link]).sum();
        let share = if inflow == 0.0 { 1.0 } else { costs.flow[link] / inflow };
        let calls = profile.calls.as_ref().map(|calls| calls[link]).filter(|&calls| calls > 0.0);
        Measure {
            cost: costs.flow[link].min(ceiling),
            own: costs.own[context] * share,
            calls,
            estimated: profile.links[link].estimated,
            own_estimated: profile.contexts[context].own_estimated || share < 0.999,
        }
    };
    let links = descend(profile, |depth, link| route.get(depth) == Some(&callee(profile, link)));
    links.into_iter().map(measure).chain(std::iter::repeat(Measure::default())).take(route.len()).collect()
}

/// The route to `target`'s heaviest context whose lightest call is heaviest.
fn widest_route(profile: &Side, target: FunctionId) -> Option<Vec<FunctionId>> {
    let own = &profile.columns[profile.shown].own;
    let contexts = profile.context_ids().filter(|&id| profile.contexts[id].function == target);
    let goal = contexts.rev().max_by(|&a, &b| own[a].abs().total_cmp(&own[b].abs()))?;

    // Searching up from the goal touches only its callers. A float's bits sort as it does.
    let mut towards_goal = vec![None; profile.contexts.len()];
    let mut frontier = BinaryHeap::from([(u64::MAX, u64::MAX, goal, goal)]);
    while let Some((width, _, context, next)) = frontier.pop() {
        if context == ContextId::OUTSIDE {
            let route = std::iter::successors(Some(next), |&context| {
                towards_goal[context].filter(|_| context != goal)
            });
            return Some(route.map(|context| profile.contexts[context].function).collect());
        }
        if towards_goal[context].is_none() {
            towards_goal[context] = Some(next);
            for link in profile.links_into(context) {
                let bits = size(profile, link).to_bits();
                frontier.push((width.min(bits), bits, profile.links[link].from, context));
            }
        }
    }
    None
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
