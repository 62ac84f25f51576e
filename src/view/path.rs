//! The critical path.

use std::collections::BinaryHeap;

use super::Compared;
use super::diff::Diff;
use crate::profile::{ArcId, ContextId, FunctionId, Profile};
use crate::transform::Study;

/// One call on the critical path.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub function: FunctionId,
    /// The cost of this call. With stacks, that is of this very stack.
    pub cost: Compared<f64>,
    /// The part of it that was spent in the function itself.
    pub own: Compared<f64>,
    pub calls: Option<f64>,
    pub estimated: bool,
    /// Without stacks, `own` is this call's share of the function's self cost.
    pub own_estimated: bool,
}

/// From the heaviest root, the heaviest call at each step, for as long as it reaches `floor`. In a comparison, the heaviest route to
/// the first regression or, where there is none, to the largest change.
pub(crate) fn critical_path(study: &Study, diff: Option<&Diff>, floor: f64) -> Vec<Step> {
    let route = match diff {
        None => descend(study.profile(), |_, arc| size(study.profile(), arc) >= floor)
            .into_iter()
            .map(|arc| callee(study.profile(), arc))
            .collect(),
        Some(diff) => diff
            .target
            .and_then(|target| study.sides.iter().find_map(|side| widest_route(side, target)))
            .unwrap_or_default(),
    };
    let sides = study.compared(|side| follow(side, &route));
    let step = |(index, &function): (usize, &FunctionId)| Step {
        function,
        cost: sides.map(|side| side[index].cost),
        own: sides.map(|side| side[index].own),
        calls: sides.now[index].calls,
        estimated: sides.iter().any(|side| side[index].estimated),
        own_estimated: sides.iter().any(|side| side[index].own_estimated),
    };
    let mut steps = route.iter().enumerate().map(step).collect();
    keep_near_focus(study, &mut steps);
    steps
}

fn callee(profile: &Profile, arc: ArcId) -> FunctionId {
    profile.contexts[profile.arcs[arc].to].function
}

fn size(profile: &Profile, arc: ArcId) -> f64 {
    profile.columns[profile.about.metric].flow[arc].abs()
}

/// The first of the heaviest, as XHProf chooses.
fn heaviest(profile: &Profile, arcs: impl Iterator<Item = ArcId>) -> Option<ArcId> {
    arcs.reduce(|best, arc| if size(profile, arc) > size(profile, best) { arc } else { best })
}

/// Walks down from outside, taking at each step the heaviest call that `allows` and that enters a new context.
fn descend(profile: &Profile, allows: impl Fn(usize, ArcId) -> bool) -> Vec<ArcId> {
    let mut visited = vec![false; profile.contexts.len()];
    let (mut route, mut context) = (Vec::new(), ContextId::OUTSIDE);
    loop {
        let open = profile
            .calls_from(context)
            .filter(|&arc| !visited[profile.arcs[arc].to] && allows(route.len(), arc));
        let Some(arc) = heaviest(profile, open) else { return route };
        context = profile.arcs[arc].to;
        visited[context] = true;
        route.push(arc);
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
fn follow(profile: &Profile, route: &[FunctionId]) -> Vec<Measure> {
    let costs = &profile.columns[profile.about.metric];
    let ceiling = if profile.metric().signed { f64::INFINITY } else { costs.total() };
    let measure = |arc: ArcId| {
        let context = profile.arcs[arc].to;
        let inflow: f64 = profile.calls_into(context).map(|arc| costs.flow[arc]).sum();
        let share = if inflow == 0.0 { 1.0 } else { costs.flow[arc] / inflow };
        let calls = profile.calls.as_ref().map(|calls| calls[arc]).filter(|&calls| calls > 0.0);
        Measure {
            cost: costs.flow[arc].min(ceiling),
            own: costs.own[context] * share,
            calls,
            estimated: profile.arcs[arc].estimated,
            own_estimated: profile.contexts[context].estimated
                || profile.contexts[context].own_estimated
                || share < 0.999,
        }
    };
    let arcs = descend(profile, |depth, arc| route.get(depth) == Some(&callee(profile, arc)));
    arcs.into_iter().map(measure).chain(std::iter::repeat(Measure::default())).take(route.len()).collect()
}

/// The route to `target`'s heaviest context whose lightest call is heaviest.
fn widest_route(profile: &Profile, target: FunctionId) -> Option<Vec<FunctionId>> {
    let own = &profile.columns[profile.about.metric].own;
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
            for arc in profile.calls_into(context) {
                let bits = size(profile, arc).to_bits();
                frontier.push((width.min(bits), bits, profile.arcs[arc].from, context));
            }
        }
    }
    None
}

/// Keeps the stretch of a path that lies within the depth of the focus.
fn keep_near_focus(study: &Study, steps: &mut Vec<Step>) {
    let is_focus = |step: &Step| Some(step.function) == study.focus;
    let visits = steps.iter().position(is_focus).zip(steps.iter().rposition(is_focus));
    if let Some(((first, last), depth)) = visits.zip(study.filters.depth) {
        steps.truncate(last + depth + 1);
        steps.drain(..first.saturating_sub(depth));
    }
}
