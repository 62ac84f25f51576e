//! Sending parcels round a cycle of functions, before what is left of the cycle is cancelled.
//!
//! A parcel takes a link only where that agrees with its stack: an outermost call needs a callee that is not
//! on it, and a recursive call one that is. A parcel cannot see ahead, so it may leave the cycle before it has
//! passed a function that nearly all cost did. The walk is then repeated, with a pull towards what got too little.

use std::ops::Range;

use super::quota::Quota;
use crate::profile::{ContextId, LinkId, Outermost, Reentry, Side};

/// Parcels in a cycle are not split into parts below this share of the total. Their stacks are deep, so it is coarse.
const RESOLUTION: f64 = 1e-3;
/// Links with less than this share of the flow into their cycle are not walked.
const LIGHTEST_LINK: f64 = 2e-4;
/// How often one stack may take a link. Deep recursion would otherwise make stacks of any length.
const MOST_REPEATS: u32 = 8;
/// A walk is good enough for fitting when it misses no quota by more than this share of the total.
const TOLERANCE: f64 = 0.02;
const MOST_ROUNDS: usize = 8;
/// After this many moves in all, parcels stay where they are, so that time stays linear.
const MOST_MOVES: usize = 500_000;

/// Cost at a context of the graph. Its trail is a parcel that entered the cycle or, counting on from those, a move.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub trail: usize,
    pub context: ContextId,
    pub cost: f64,
}

#[derive(Default)]
pub(super) struct Walk {
    /// Each link that was taken, with the trail before it and the cost.
    pub moves: Vec<(usize, LinkId, f64)>,
    pub stops: Vec<Visit>,
}

/// A way on from a context of the cycle.
#[derive(Clone)]
struct Way {
    /// `None` stands for all that is not walked: self cost, light links and the links out of the cycle.
    link: Option<LinkId>,
    room: f64,
    /// What it should have had of the parcels that went whole, less what it got. This is error diffusion.
    due: f64,
}

enum Step {
    Enter(Option<LinkId>, Visit),
    Leave(Option<LinkId>, ContextId),
}

pub(super) struct Walker<'a> {
    side: &'a Side,
    outermost: Outermost,
    total: f64,
    dust: f64,
    moves_left: usize,
    /// By function, and by link. Only those of the current cycle are in use.
    functions: Vec<Quota>,
    links: Vec<Quota>,
    ways: Vec<Way>,
    /// By context, for those of the current cycle: a range of `ways`.
    ways_from: Vec<Option<Range<usize>>>,
    entries: usize,
    steps: Vec<Step>,
    walk: Walk,
}

impl<'a> Walker<'a> {
    pub fn new(side: &'a Side, total: f64, dust: f64) -> Self {
        Self {
            side,
            outermost: Outermost::new(side, side.guide(side.shown), |_, _| false),
            total,
            dust,
            moves_left: MOST_MOVES,
            functions: vec![Quota::default(); side.functions.len()],
            links: vec![Quota::default(); side.links.len()],
            ways: Vec::new(),
            ways_from: vec![None; side.contexts.len()],
            entries: 0,
            steps: Vec::new(),
            walk: Walk::default(),
        }
    }

    /// The best of some walks of the `entering` parcels among `members`. `own` goes by context, and `room` by link.
    pub fn walk(&mut self, members: &[ContextId], entering: &[Visit], own: &[f64], room: &[f64]) -> Walk {
        let whole: f64 = entering.iter().map(|visit| visit.cost).sum();
        let ways = self.list_ways(members, own, room, LIGHTEST_LINK * whole);
        let functions = self.set_quotas(members, &ways, whole);
        self.entries = entering.len();
        let mut best: Option<(f64, Walk)> = None;
        for _ in 0..MOST_ROUNDS {
            self.ways.clone_from(&ways);
            self.walk_once(entering);
            let mut gap = 0.0f64;
            for link in ways.iter().filter_map(|way| way.link) {
                gap = gap.max(self.links[link].review(whole));
            }
            for &function in &functions {
                gap = gap.max(self.functions[function].review(whole));
            }
            let walk = std::mem::take(&mut self.walk);
            if best.as_ref().is_none_or(|&(smallest, _)| gap < smallest) {
                best = Some((gap, walk));
            }
            if gap <= TOLERANCE * self.total {
                break;
            }
        }
        for &member in members {
            self.ways_from[member] = None;
        }
        best.unwrap_or_default().1
    }

    fn list_ways(&mut self, members: &[ContextId], own: &[f64], room: &[f64], lightest: f64) -> Vec<Way> {
        for &member in members {
            self.ways_from[member] = Some(0..0);
        }
        let mut ways = Vec::new();
        for &member in members {
            let (first, mut unwalked) = (ways.len(), own[member]);
            for link in self.side.links_from(member) {
                if room[link] > lightest && self.ways_from[self.side.links[link].to].is_some() {
                    ways.push(Way { link: Some(link), room: room[link], due: 0.0 });
                } else {
                    unwalked += room[link];
                }
            }
            ways.push(Way { link: None, room: unwalked, due: 0.0 });
            self.ways_from[member] = Some(first..ways.len());
        }
        ways
    }

    /// Gives a quota to each function whose total was measured, and to each link that counts a cost once.
    /// Returns the indexes of those functions.
    fn set_quotas(&mut self, members: &[ContextId], ways: &[Way], whole: f64) -> Vec<usize> {
        let side = self.side;
        let costs = &side.columns[side.guide(side.shown)];
        let mut functions = Vec::new();
        for &member in members.iter().filter(|&&member| !self.outermost.solved[member]) {
            let function = side.contexts[member].function.index();
            self.functions[function].raise(self.outermost.cost[member], whole);
            self.functions[function].is_certain = true;
            functions.push(function);
        }
        for link in ways.iter().filter_map(|way| way.link) {
            self.links[link].raise(costs.flow[link], whole);
            let ends = [side.links[link].from, side.links[link].to];
            self.links[link].is_certain = ends.iter().any(|&end| !self.outermost.nested[end]);
        }
        functions.sort_unstable();
        functions.dedup();
        functions
    }

    fn walk_once(&mut self, entering: &[Visit]) {
        self.steps.extend(entering.iter().map(|&visit| Step::Enter(None, visit)));
        let mut open = Vec::new();
        while let Some(step) = self.steps.pop() {
            match step {
                Step::Enter(link, visit) => {
                    self.functions[self.side.contexts[visit.context].function].enter(visit.cost);
                    if let Some(link) = link {
                        self.links[link].enter(visit.cost);
                    }
                    self.steps.push(Step::Leave(link, visit.context));
                    self.spread(visit, &mut open);
                }
                Step::Leave(link, context) => {
                    self.functions[self.side.contexts[context].function].leave();
                    if let Some(link) = link {
                        self.links[link].leave();
                    }
                }
            }
        }
    }

    /// How strongly the current stack is drawn along a link. It is 0 if the call would contradict the stack.
    fn pull(&self, link: LinkId) -> f64 {
        let side = self.side;
        let callee = side.links[link].to;
        let context = &side.contexts[callee];
        let (function, taken) = (&self.functions[context.function], &self.links[link]);
        let agrees = match context.reentry {
            _ if context.site.is_some() => true,
            Reentry::Unknown => true,
            Reentry::Never => function.times == 0,
            Reentry::Measured => function.times > 0 || self.outermost.cost[callee] != 0.0,
        };
        let most_repeats = if side.links[link].from == callee { 1 } else { MOST_REPEATS };
        if agrees && taken.times < most_repeats { function.pull() * taken.pull() } else { 0.0 }
    }

    /// Deals a parcel out to the ways from its context, in proportion to their room and pull.
    fn spread(&mut self, visit: Visit, open: &mut Vec<(usize, f64)>) {
        open.clear();
        let ways = self.ways_from[visit.context].clone().filter(|_| self.moves_left > 0).unwrap_or_default();
        for way in ways.filter(|&way| self.ways[way].room > self.dust) {
            let weight = self.ways[way].room * self.ways[way].link.map_or(1.0, |link| self.pull(link));
            open.extend((weight > 0.0).then_some((way, weight)));
        }
        let weights: f64 = open.iter().map(|&(_, weight)| weight).sum();
        let mut left = visit.cost;
        for &(way, weight) in open.iter() {
            let part = (visit.cost * weight / weights).min(self.ways[way].room);
            if part < RESOLUTION * self.total {
                self.ways[way].due += part;
            } else {
                self.send(way, Visit { cost: part, ..visit });
                left -= part;
            }
        }
        // The light parts go together, to the way that is owed most.
        while left > self.dust && !open.is_empty() {
            let due = |index: usize| self.ways[open[index].0].due;
            let next = (0..open.len()).max_by(|&a, &b| due(a).total_cmp(&due(b))).unwrap_or(0);
            let way = open.swap_remove(next).0;
            let part = left.min(self.ways[way].room);
            if part > self.dust {
                self.ways[way].due -= part;
                self.send(way, Visit { cost: part, ..visit });
                left -= part;
            }
        }
        if left > self.dust {
            self.walk.stops.push(Visit { cost: left, ..visit });
        }
    }

    fn send(&mut self, way: usize, visit: Visit) {
        self.ways[way].room -= visit.cost;
        let Some(link) = self.ways[way].link else { return self.walk.stops.push(visit) };
        let trail = self.entries + self.walk.moves.len();
        self.walk.moves.push((visit.trail, link, visit.cost));
        self.moves_left = self.moves_left.saturating_sub(1);
        self.steps.push(Step::Enter(Some(link), Visit { trail, context: self.side.links[link].to, ..visit }));
    }
}
