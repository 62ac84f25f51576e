//! Choosing the functions that explain most, when not all fit.

use std::collections::BTreeMap;

use crate::profile::{ContextId, FunctionId, LinkId};
use crate::transform::Study;
use crate::view::Costs;
use crate::view::diff::{Diff, Verdict};
use crate::view::path::Step;

// What each kind of cost counts for in a function's worth. Its self cost counts in full.
/// Cost in callees too small to be shown, which only it can account for.
const UNSHOWN_CALLEES: f64 = 0.55;
/// Cost that it sends anywhere but to its heaviest callee.
const BRANCHING: f64 = 0.6;
/// Cost that it gathers from other than its heaviest caller.
const JOINING: f64 = 0.3;
/// Cost that merely passes through.
const PASSING: f64 = 0.003;
/// The factor for a runtime's or library's structure, and for changes within noise.
const LESSER: f64 = 0.3;
/// Only this many candidates are weighed against each other. Lighter ones go by their own costs.
const WEIGHED: usize = 600;

struct Candidate {
    function: FunctionId,
    own: f64,
    inclusive: f64,
    /// Worth that does not depend on the other candidates.
    bonus: f64,
    factor: f64,
    callers: BTreeMap<usize, f64>,
    callees: BTreeMap<usize, f64>,
    worth: f64,
}

impl Candidate {
    fn assess(&mut self) {
        let sum_and_rest = |edges: &BTreeMap<usize, f64>| {
            let (sum, heaviest) =
                edges.values().fold((0.0, 0.0f64), |(sum, most), &weight| (sum + weight, most.max(weight)));
            (sum, (f64::min(sum, self.inclusive) - heaviest).max(0.0))
        };
        let ((shown, branching), (_, joining)) = (sum_and_rest(&self.callees), sum_and_rest(&self.callers));
        let unshown = (self.inclusive - self.own - shown).max(0.0);
        let structure =
            UNSHOWN_CALLEES * unshown + BRANCHING * branching + JOINING * joining + PASSING * self.inclusive;
        self.worth = self.bonus + self.own + self.factor * structure;
    }
}

/// Unmarks functions in `kept` until at most `limit` are left, the least telling first. Each removal
/// joins its callers to its callees, so the last function of a chain inherits the chain's worth.
pub(super) fn limit(costs: &Costs, diff: Option<&Diff>, path: &[Step], kept: &mut [bool], limit: usize) {
    if kept.iter().filter(|&&kept| kept).count() <= limit {
        return;
    }
    let bonuses = bonuses(costs, diff, path);
    let mut candidates: Vec<Candidate> =
        costs.functions().filter(|&id| kept[id]).map(|id| candidate(costs, diff, id, bonuses[id])).collect();
    let roots = main_roots(costs.study);
    // A root counts for more than all below it, so that this first cut makes no orphan.
    let rough = |Candidate { function, bonus, own, inclusive, .. }: &Candidate| {
        bonus + own + if roots[*function] == Some(*function) { 1.1 } else { 0.1 } * inclusive
    };
    candidates.sort_by(|a, b| rough(b).total_cmp(&rough(a)));
    candidates
        .drain(candidates.len().min(WEIGHED.max(limit))..)
        .for_each(|dropped| kept[dropped.function] = false);
    if candidates.len() <= limit {
        return;
    }

    let mut slots = vec![0; kept.len()];
    candidates.iter().enumerate().for_each(|(slot, candidate)| slots[candidate.function] = slot);
    for ((caller, callee, bridged), edge) in costs.edges(|id| kept[id], |caller, callee| caller != callee) {
        join(&mut candidates, slots[caller], slots[callee], edge.weight().size());
        for (end, other) in [(caller, callee), (callee, caller)] {
            if costs.study.focus.contains(&end) && !bridged {
                candidates[slots[other]].bonus += edge.weight().size();
            }
        }
    }
    candidates.iter_mut().for_each(Candidate::assess);

    let mut left: Vec<usize> = (0..candidates.len()).rev().collect();
    while left.len() > limit {
        // A root outlasts the functions below it, which would be orphans without it.
        let mut standings: Vec<f64> = candidates.iter().map(|candidate| candidate.worth).collect();
        for Candidate { function, worth, .. } in left.iter().map(|&slot| &candidates[slot]) {
            if let Some(root) = roots[*function].filter(|&root| root != *function && kept[root]) {
                standings[slots[root]] = worth.min(costs.whole()).next_up().max(standings[slots[root]]);
            }
        }
        let least = (0..left.len()).min_by(|&a, &b| standings[left[a]].total_cmp(&standings[left[b]]));
        let slot = left.remove(least.unwrap_or(0));
        kept[candidates[slot].function] = false;
        remove(&mut candidates, slot, 1e-4 * costs.whole());
    }
}

/// For each function, the root under which its heaviest call lies.
fn main_roots(study: &Study) -> Vec<Option<FunctionId>> {
    let mut heaviest = vec![(-1.0, None); study.function_count()];
    for side in &study.sides {
        let flow = &side.columns[side.shown].flow;
        let function = |link: LinkId| side.contexts[side.links[link].to].function;
        let mut entries: Vec<LinkId> = side.links_from(ContextId::OUTSIDE).collect();
        entries.sort_by(|&a, &b| flow[b].abs().total_cmp(&flow[a].abs()));
        let (mut seen, mut pending) = (vec![false; side.contexts.len()], Vec::new());
        for entry in entries {
            pending.push(entry);
            while let Some(link) = pending.pop() {
                if flow[link].abs() > heaviest[function(link)].0 {
                    heaviest[function(link)] = (flow[link].abs(), Some(function(entry)));
                }
                if !std::mem::replace(&mut seen[side.links[link].to], true) {
                    pending.extend(side.links_from(side.links[link].to));
                }
            }
        }
    }
    heaviest.into_iter().map(|(_, root)| root).collect()
}

fn candidate(costs: &Costs, diff: Option<&Diff>, function: FunctionId, bonus: f64) -> Candidate {
    let cost = costs.of(function);
    let lesser = |is_lesser: bool| if is_lesser { LESSER } else { 1.0 };
    let is_noise = |verdict: fn(&Diff, FunctionId) -> Verdict| {
        diff.is_some_and(|diff| verdict(diff, function) == Verdict::Same)
    };
    Candidate {
        function,
        own: cost.own().size() * lesser(is_noise(Diff::own_verdict)),
        inclusive: cost.inclusive().size(),
        bonus,
        factor: lesser(costs.study.is_library(function)) * lesser(is_noise(Diff::inclusive_verdict)),
        callers: BTreeMap::new(),
        callees: BTreeMap::new(),
        worth: 0.0,
    }
}

/// What must stay for the picture to make sense, in the order in which it must.
fn bonuses(costs: &Costs, diff: Option<&Diff>, path: &[Step]) -> Vec<f64> {
    let mut bonuses = vec![0.0; costs.totals.now.costs.len()];
    let mut raise = |function: Option<FunctionId>, share: f64| {
        function.into_iter().for_each(|id| bonuses[id] = f64::max(bonuses[id], share * costs.whole()))
    };
    let hottest =
        costs.functions().max_by(|&a, &b| costs.of(a).own().size().total_cmp(&costs.of(b).own().size()));
    for &focus in &costs.study.focus {
        raise(Some(focus), if costs.study.focus.len() == 1 { 100.0 } else { 0.05 });
    }
    raise(diff.map_or(hottest, |diff| diff.target), 20.0);
    raise(path.first().map(|step| step.function), 10.0);
    raise(path.last().map(|step| step.function), 5.0);
    path.iter().for_each(|step| raise(Some(step.function), 0.001));
    // The hot spot means little without the function that calls it.
    raise(path.iter().rev().nth(1).map(|step| step.function), 0.02);
    for finding in diff.iter().flat_map(|diff| diff.regressions.iter().chain(&diff.improvements)) {
        let share = finding.own.size() / costs.whole();
        raise(Some(finding.function), 2.0 * share);
        raise(finding.starts_in, share);
        raise(finding.cause.caller(), 0.5 * share);
    }
    bonuses
}

fn join(candidates: &mut [Candidate], caller: usize, callee: usize, weight: f64) {
    *candidates[caller].callees.entry(callee).or_default() += weight;
    *candidates[callee].callers.entry(caller).or_default() += weight;
}

/// Takes a candidate out, and bridges it with those edges that are at least `negligible`.
fn remove(candidates: &mut [Candidate], slot: usize, negligible: f64) {
    let (callers, callees) =
        (std::mem::take(&mut candidates[slot].callers), std::mem::take(&mut candidates[slot].callees));
    let inflow = callers.values().sum::<f64>().max(f64::MIN_POSITIVE);
    callees.keys().for_each(|&callee| _ = candidates[callee].callers.remove(&slot));
    for (&caller, &weight) in &callers {
        candidates[caller].callees.remove(&slot);
        for (&callee, &onward) in callees
            .iter()
            .filter(|&(&callee, &onward)| callee != caller && onward * weight / inflow >= negligible)
        {
            join(candidates, caller, callee, onward * weight / inflow);
        }
    }
    callers.keys().chain(callees.keys()).for_each(|&neighbour| candidates[neighbour].assess());
}
