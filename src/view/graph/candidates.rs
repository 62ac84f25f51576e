//! Which functions deserve a box, and how much.

use super::roots::main_roots;
use crate::profile::{Function, FunctionId};
use crate::view::path::CriticalPath;
use crate::view::{Figures, Results};

/// An own function with this share of the total is drawn even if it only passes cost on.
const MAJOR_SHARE: f64 = 0.1;
/// With more of those than this, the program is deep and recursive, and they compete like the rest.
const MOST_MAJOR: usize = 16;
/// A call into a library, or a function inside one, is part of the story from this share of the busy time.
const TELLING_SHARE: f64 = 0.03;
/// An inlined or unnamed library function needs this many times as much.
const OBSCURE_FACTOR: f64 = 3.0;
/// A library function on the critical path is a landmark if the path loses this share of the total below it.
const FORK_SHARE: f64 = 0.15;
/// A library function that hands more than this share of its cost back to own code is an adapter or middleware.
const MOST_CALLED_BACK: f64 = 0.5;

// What a library's cost counts for, beside the same cost in own code.
/// The call by which own code enters a library says what the author asked for.
const ENTRY: f64 = 0.6;
/// What a library does inside says less.
const INSIDE: f64 = 0.4;
/// For all other library functions, and for changes within noise.
const LESSER: f64 = 0.1;

/// A function of a later tier outlasts every one of an earlier tier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    /// Library code that is not the story. It fills room that the user has asked for.
    Filler,
    /// These compete by their worth.
    Usual,
    Major,
    /// What a comparison found, and where that starts.
    Finding,
    PathEnd,
    PathStart,
    HotSpot,
    Goal,
    Focus,
}

#[derive(Debug, Clone)]
pub(super) struct Candidate {
    pub function: FunctionId,
    pub tier: Tier,
    /// The cost that its box would account for, whatever else is drawn.
    pub accounted: f64,
    pub inclusive: f64,
    /// What its place among the other boxes counts for, from 0 to 1.
    pub structure: f64,
    /// Whether it is a closure or an adapter, which gets no box merely for lying on the way.
    pub is_wrapper: bool,
    /// The root under which its heaviest call lies.
    pub root: Option<FunctionId>,
}

/// By function: the tier of each that the picture needs in order to make sense, however light it is.
pub(super) fn needed(results: &Results, path: &CriticalPath) -> Vec<Option<Tier>> {
    let (study, steps) = (results.study(), &path.steps);
    let mut tiers = vec![None; study.function_count()];
    let mut raise = |function: Option<FunctionId>, tier: Tier| {
        if let Some(function) = function {
            tiers[function] = tiers[function].max(Some(tier));
        }
    };
    if let [focus] = study.focus[..] {
        raise(Some(focus), Tier::Focus);
    }
    raise(path.goal, Tier::Goal);
    raise(steps.first().map(|step| step.function), Tier::PathStart);
    raise(steps.last().map(|step| step.function), Tier::PathEnd);
    let Some(diff) = &results.diff else {
        for spot in [path.hot_spots.own, path.hot_spots.any] {
            raise(spot.map(|spot| spot.function), Tier::HotSpot);
        }
        return tiers;
    };
    for step in steps {
        raise(Some(step.function), Tier::Filler);
    }
    for function in diff.named_functions() {
        raise(Some(function), Tier::Finding);
    }
    tiers
}

/// Ranks `functions`. `needed` goes by function.
pub(super) fn rank(
    results: &Results,
    path: &CriticalPath,
    functions: &[FunctionId],
    needed: &[Option<Tier>],
) -> Vec<Candidate> {
    let (study, whole) = (results.study(), results.costs.whole());
    let idle = path.hot_spots.idle.filter(|_| results.diff.is_none()).map_or(0.0, |idle| idle.cost.now);
    let judge = Judge {
        results,
        telling: TELLING_SHARE * (whole - idle),
        has_own_code: path.hot_spots.own.is_some(),
    };
    let roots = main_roots(study);
    let mut candidates: Vec<Candidate> =
        functions.iter().map(|&id| Candidate { root: roots[id], ..judge.candidate(id) }).collect();

    // Past its goal, the path shows where it forks.
    let onward = path.steps.iter().skip_while(|step| Some(step.function) != path.goal).skip(1);
    for (step, next) in onward.clone().zip(onward.skip(1)) {
        let lost = step.cost.size() - next.cost.size();
        let is_landmark = lost >= FORK_SHARE * whole && !study.function(step.function).only_inlined;
        if let Some(candidate) =
            candidates.iter_mut().find(|candidate| is_landmark && candidate.function == step.function)
        {
            (candidate.tier, candidate.accounted) = (Tier::Usual, candidate.accounted.max(INSIDE * lost));
        }
    }

    let is_major = |candidate: &Candidate| {
        let is_own = candidate.tier == Tier::Usual && !study.is_library(candidate.function);
        is_own && candidate.inclusive >= MAJOR_SHARE * whole && !candidate.is_wrapper
    };
    let promotes = candidates.iter().filter(|candidate| is_major(candidate)).count() <= MOST_MAJOR;
    let is_in_focus = study.mark(study.focus.iter().copied());
    for candidate in &mut candidates {
        let is_promoted = (promotes && is_major(candidate)) || is_in_focus[candidate.function];
        let tier = if is_promoted { Tier::Major } else { candidate.tier };
        candidate.tier = needed[candidate.function].map_or(tier, |needed| needed.max(tier));
    }
    candidates
}

struct Judge<'a> {
    results: &'a Results<'a>,
    /// The least cost for which a library gets a box.
    telling: f64,
    has_own_code: bool,
}

impl Judge<'_> {
    fn candidate(&self, function: FunctionId) -> Candidate {
        let (study, figures) = (self.results.study(), self.results.function(function));
        let (tier, accounted, structure) = if study.is_idle(function)
            || study.function(function).name == Function::NO_STACK
        {
            // A stand-in such as `(idle)` has no caller, and the header says all that its box would.
            let is_stand_in = study.is_idle(function) && study.function(function).name.starts_with('(');
            let is_telling = !is_stand_in && figures.own.size() >= TELLING_SHARE * self.results.costs.whole();
            (if is_telling { Tier::Usual } else { Tier::Filler }, INSIDE * figures.own.size(), 0.0)
        } else if self.has_own_code && study.is_library(function) || study.function(function).is_unknown() {
            self.library(function, &figures)
        } else if self.has_own_code {
            (Tier::Usual, self.results.charge(function, self.results.own_code()).size(), 1.0)
        } else {
            (Tier::Usual, figures.own.size(), 1.0)
        };
        let is_noise = figures.own.is_within_noise() && figures.inclusive.is_within_noise();
        let is_adapter = tier == Tier::Usual && figures.recursive && study.function(function).is_adapter();
        let structure = if is_adapter { 0.0 } else { structure };
        let factor = if is_noise { LESSER } else { 1.0 };
        Candidate {
            function,
            tier,
            accounted: factor * accounted,
            inclusive: figures.inclusive.size(),
            structure: factor * structure,
            is_wrapper: is_adapter
                || (tier == Tier::Usual
                    && !study.is_library(function)
                    && study.function(function).is_anonymous()),
            root: None,
        }
    }

    /// The tier, the accounted cost and the factor for structure.
    fn library(&self, id: FunctionId, figures: &Figures) -> (Tier, f64, f64) {
        let (function, charges) = (self.results.study().function(id), self.results.own_code());
        let (passed_up, entered) = (charges.map(|side| side[id].cost), charges.map(|side| side[id].entered));
        let called_back = entered.larger() - passed_up.larger();
        let is_adapter =
            called_back > MOST_CALLED_BACK * entered.larger() || (called_back > 0.0 && function.is_adapter());
        let as_entry = if is_adapter || function.is_unknown() { 0.0 } else { passed_up.size() };
        let is_obscure = function.only_inlined || function.is_unknown();
        let least = self.telling * if is_obscure { OBSCURE_FACTOR } else { 1.0 };
        let is_real = !(figures.own.is_within_noise() && figures.inclusive.is_within_noise());
        let worth = f64::max(ENTRY * as_entry, INSIDE * figures.own.size());
        match is_real && as_entry.max(figures.own.size()) >= least {
            true => (Tier::Usual, worth, 0.0),
            false => (Tier::Filler, worth, LESSER),
        }
    }
}
