//! Adding up a function's sites by line or by instruction, with recursion counted once.

use std::collections::BTreeMap;

use super::Subject;
use crate::profile::{Cost, Edge, Edges, FunctionId, Profile, Totals};
use crate::view::Compared;

/// What a line, an instruction or the whole function cost.
#[derive(Debug, Clone, Default)]
pub(crate) struct Spot {
    pub own: Compared<f64>,
    pub inclusive: Compared<f64>,
    pub estimated: bool,
    /// Heaviest first.
    pub callees: Vec<Callee>,
}

#[derive(Debug, Clone)]
pub(crate) struct Callee {
    pub function: FunctionId,
    pub edge: Compared<Edge>,
}

pub(super) struct Tally<Key> {
    pub whole: Spot,
    pub spots: BTreeMap<Key, Spot>,
    /// The self cost and the callees that have no known place.
    pub rest: Spot,
    /// What 100% of the profile stands for.
    pub total: f64,
}

/// One run, in which the first site of each group stands for all of it.
struct Grouped {
    totals: Totals,
    edges: Edges,
    /// Whether a filter had to share the function's cost out in proportion.
    is_shared_out: bool,
    /// By function: whether, without stacks, it may be on the stack twice.
    is_in_cycle: Vec<bool>,
    has_stacks: bool,
}

impl Subject<'_> {
    /// Groups the sites by `key`. Those without one count with the cost that has no site.
    pub(super) fn tally<Key: Ord>(&self, key: impl Fn(FunctionId) -> Option<Key>) -> Tally<Key> {
        let mut leaders: BTreeMap<Option<Key>, FunctionId> = BTreeMap::new();
        let mut leader_of = vec![None; self.study.profile().functions.len()];
        self.sites.iter().for_each(|at| leader_of[at.id] = Some(*leaders.entry(key(at.id)).or_insert(at.id)));
        let sides = self.study.compared(|side| self.group(side, &leader_of));
        let mut callees = callees(&sides);

        // A profiler may know what each line's calls cost, and each callee, but not which line called which.
        let guessers =
            self.sites.iter().filter(|at| at.site.guesses_callees).filter_map(|at| leader_of[at.id]);
        let unplaced: Vec<FunctionId> = leaders.remove(&None).into_iter().chain([self.id]).collect();
        let spot = |(key, leader): (Option<Key>, FunctionId)| {
            Some((key?, leader, self.spot(&sides, leader, &callees)))
        };
        let spots: Vec<_> = leaders.into_iter().filter_map(spot).collect();
        let loose = guessers.chain(unplaced.iter().copied()).filter_map(|caller| callees.remove(&caller));
        let rest = Spot {
            own: sides.map(|side| unplaced.iter().fold(0.0, |sum, &id| sum + side.totals.costs[id].own)),
            callees: heaviest_first(merge(loose.flatten())),
            ..Spot::default()
        };
        let with_callees = |(key, leader, spot): (Key, FunctionId, Spot)| {
            (key, Spot { callees: heaviest_first(callees.remove(&leader).unwrap_or_default()), ..spot })
        };
        let spots: BTreeMap<Key, Spot> = spots.into_iter().map(with_callees).collect();

        let cost = sides.map(|side| side.totals.costs[self.id]);
        let own = spots.values().fold(rest.own, |sum, spot| sum + spot.own);
        let whole =
            Spot { own, inclusive: cost.inclusive(), estimated: cost.is_estimated(), callees: Vec::new() };
        Tally { whole, spots, rest, total: sides.map(|side| side.totals.whole).larger() }
    }

    fn group(&self, side: &Profile, leader_of: &[Option<FunctionId>]) -> Grouped {
        let mut grouped = side.clone();
        let mut is_shared_out = false;
        for context in &mut grouped.contexts {
            if let Some(leader) = leader_of[context.function] {
                context.function = leader;
                is_shared_out |= context.estimated;
            }
        }
        let is_part = |id: FunctionId| id == self.id || leader_of[id].is_some();
        // Only what makes calls can be on the stack twice.
        let mut calls = vec![false; leader_of.len()];
        grouped
            .arcs
            .iter()
            .filter_map(|arc| arc.caller())
            .for_each(|from| calls[grouped.contexts[from].function] = true);
        let totals = Totals::solving(&grouped, grouped.about.metric, |id, _| is_part(id) && calls[id]);
        let edges = grouped.edges(&totals, |_| true, |from, to| is_part(from) && leader_of[to].is_none());
        let mut is_in_cycle = vec![false; leader_of.len()];
        if !side.about.has_stacks {
            let members =
                grouped.order().cycles.iter().flat_map(|cycle| &grouped.order().contexts[cycle.clone()]);
            members.for_each(|&member| is_in_cycle[grouped.contexts[member].function] = true);
        }
        Grouped { totals, edges, is_shared_out, is_in_cycle, has_stacks: side.about.has_stacks }
    }

    /// The costs of a group, without its callees.
    fn spot(&self, sides: &Compared<Grouped>, leader: FunctionId, callees: &Callees) -> Spot {
        let makes_calls = callees.contains_key(&leader);
        let inclusive = |side: &Grouped| {
            let (Cost { own, inclusive, .. }, function) =
                (side.totals.costs[leader], side.totals.costs[self.id]);
            match makes_calls {
                false => own,
                true if side.has_stacks => inclusive,
                true => inclusive.min(function.inclusive.max(own)),
            }
        };
        let is_estimate = |side: &Grouped| {
            side.is_shared_out || (side.is_in_cycle[leader] && side.totals.costs[self.id].recursive)
        };
        Spot {
            own: sides.map(|side| side.totals.costs[leader].own),
            inclusive: sides.map(inclusive),
            estimated: sides.iter().any(is_estimate),
            callees: Vec::new(),
        }
    }
}

type Callees = BTreeMap<FunctionId, Vec<Callee>>;

fn callees(sides: &Compared<Grouped>) -> Callees {
    let keys: std::collections::BTreeSet<_> = sides.iter().flat_map(|side| side.edges.keys()).collect();
    let mut callees = Callees::new();
    for key @ &(caller, function, _) in keys {
        let edge = sides.map(|side| side.edges.get(key).copied().unwrap_or_default());
        callees.entry(caller).or_default().push(Callee { function, edge });
    }
    callees
}

/// One entry for each function.
fn merge(callees: impl Iterator<Item = Callee>) -> Vec<Callee> {
    let mut callees: Vec<Callee> = callees.collect();
    callees.sort_by_key(|callee| callee.function);
    callees.dedup_by(|later, kept| {
        let is_same = later.function == kept.function;
        let sums = std::iter::once(&mut kept.edge.now).chain(&mut kept.edge.before);
        for (sum, edge) in sums.zip(later.edge.iter()).filter(|_| is_same) {
            sum.weight += edge.weight;
            sum.calls = sum.calls.into_iter().chain(edge.calls).reduce(|a, b| a + b);
            sum.estimated |= edge.estimated;
        }
        is_same
    });
    callees
}

/// Without those that neither cost anything nor were counted.
fn heaviest_first(mut callees: Vec<Callee>) -> Vec<Callee> {
    callees.retain(|callee| callee.edge.iter().any(|edge| edge.weight != 0.0 || edge.calls.is_some()));
    callees.sort_by(|a, b| b.edge.weight().larger().total_cmp(&a.edge.weight().larger()));
    callees
}
