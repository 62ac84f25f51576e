//! Focus, root and ignore: three ways to keep one part of what [`Shares`] parts.

use super::share::{Regions, Shares, is_fraction};
use super::subtrees;
use crate::profile::{Context, ContextId, Direction, Flows, FunctionId, Link, LinkId, Moment, Side};

/// Which of a context's or link's cost a copy of it holds.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// On its way to a target.
    Above,
    /// At or past a target.
    Below,
    /// Never at a target.
    Clear,
}

impl Shares {
    fn own(&self, side: &Side, column: usize, context: ContextId, part: Part) -> f64 {
        side.columns[column].own[context]
            * match part {
                Part::Above => 0.0,
                Part::Below => self.under[context],
                Part::Clear => 1.0 - self.under[context],
            }
    }

    fn flow(&self, side: &Side, column: usize, link: LinkId, part: Part) -> f64 {
        let whole = side.columns[column].flow[link];
        let clear = whole * (1.0 - self.passed[link]) - self.approaching[link];
        match part {
            Part::Above => self.approaching[link],
            Part::Below => whole * self.passed[link],
            Part::Clear if side.metrics[column].signed => clear,
            Part::Clear => clear.max(0.0),
        }
    }
}

/// A new side in the making, with the origin of each of its rows.
struct Copier<'a> {
    source: &'a Side,
    shares: Vec<Shares>,
    copy: Flows,
    contexts: Vec<(ContextId, Part)>,
    links: Vec<(LinkId, Part)>,
}

impl<'a> Copier<'a> {
    fn new(source: &'a Side, regions: &Regions) -> Self {
        let shares = (0..source.columns.len()).map(|column| Shares::new(source, regions, column)).collect();
        let copy = Flows::empty(source.metrics.clone(), source.has_stacks);
        Self { source, shares, copy, contexts: Vec::new(), links: Vec::new() }
    }

    fn shown(&self) -> &Shares {
        &self.shares[self.source.shown]
    }

    fn context(&mut self, id: ContextId, part: Part) -> ContextId {
        let old = self.source.contexts[id];
        let shared_out = part != Part::Above && is_fraction(self.shown().under[id]);
        let (estimated, own_estimated) = (old.estimated || shared_out, old.own_estimated || shared_out);
        self.copy.contexts.push(Context { estimated, own_estimated, ..old });
        self.contexts.push((id, part));
        ContextId::new(self.contexts.len() - 1)
    }

    fn link(&mut self, id: LinkId, part: Part, from: ContextId, to: ContextId) {
        let (passed, guessed) = (is_fraction(self.shown().passed[id]), self.shown().guessed[id]);
        let shared_out = match part {
            Part::Above => guessed,
            Part::Below => passed,
            Part::Clear => guessed || passed,
        };
        if shared_out && self.contexts[to].1 == part {
            let context = &mut self.copy.contexts[to];
            (context.estimated, context.own_estimated) = (true, true);
        }
        self.copy.links.push(Link { from, to, estimated: shared_out || self.source.links[id].estimated });
        self.links.push((id, part));
    }

    /// Fills in the costs. `owners` gives the copy that holds each old context's own cost.
    fn finish(mut self, owners: &[Option<ContextId>]) -> Side {
        let source = self.source;
        for (column, parted) in self.shares.iter().enumerate() {
            self.copy.columns[column].own =
                self.contexts.iter().map(|&(id, part)| parted.own(source, column, id, part)).collect();
            self.copy.columns[column].flow =
                self.links.iter().map(|&(id, part)| parted.flow(source, column, id, part)).collect();
            if source.metrics[column].signed && !source.has_stacks {
                // Borrowed shares do not balance, so own costs take up the difference.
                let (inflow, outflow) = (self.copy.inflow(column), self.copy.outflow(column));
                self.copy.columns[column].own =
                    inflow.iter().zip(outflow).map(|(inflow, outflow)| inflow - outflow).collect();
            }
            if !source.columns[column].outermost.is_empty() {
                let (before, after) = (source.inflow(column), self.copy.inflow(column));
                let scaled = |(&(id, _), after): (&(ContextId, Part), f64)| {
                    source.columns[column].outermost[id]
                        * if before[id] == 0.0 { 1.0 } else { after / before[id] }
                };
                self.copy.columns[column].outermost = self.contexts.iter().zip(after).map(scaled).collect();
            }
        }
        // Calls are not shared out as costs are: one that leads to a target counts whole, whatever else it did.
        let passed = &self.shares[source.shown].passed;
        let share = |id: LinkId, part| if part == Part::Below { passed[id] } else { 1.0 - passed[id] };
        self.copy.calls = source
            .calls
            .as_ref()
            .map(|calls| self.links.iter().map(|&(id, part)| calls[id] * share(id, part)).collect());
        self.copy.timeline = source
            .timeline
            .iter()
            .filter_map(|moment| Some(Moment { context: owners[moment.context]?, ..*moment }))
            .collect();
        source.with_flows(self.copy)
    }
}

/// Which callers of the targets to keep.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Callers {
    All,
    /// Only the roots, which then call the targets.
    Outermost,
    /// The targets become the roots.
    None,
}

/// Only the cost that passes through the targets.
pub(super) fn keep_through(side: &Side, is_target: &[bool], callers: Callers) -> Side {
    let is_tree = side.has_stacks && side.columns.iter().all(|column| column.outermost.is_empty());
    let keep = if is_tree { subtrees::keep } else { keep_in_proportion };
    let (copy, mut is_kept) = keep(side, is_target, callers != Callers::None);
    match callers {
        Callers::All => copy,
        Callers::None => copy.merge_siblings(),
        Callers::Outermost => {
            for link in copy.links.iter().filter(|link| link.caller().is_none()) {
                is_kept[link.to] = true;
            }
            // Callers have no cost of their own here, so nothing is left over.
            super::hide::keep_only(&copy, &is_kept, FunctionId::new(0))
        }
    }
}

/// As [`subtrees::keep`], where a context may have several callers.
fn keep_in_proportion(side: &Side, is_target: &[bool], with_callers: bool) -> (Side, Vec<bool>) {
    let regions = Regions::new(side, is_target);
    let mut copier = Copier::new(side, &regions);
    let (mut above, mut below) = (Vec::new(), Vec::new());
    for id in side.context_ids() {
        above.push((with_callers && regions.above[id]).then(|| copier.context(id, Part::Above)));
        below.push(regions.below[id].then(|| copier.context(id, Part::Below)));
    }
    for (id, link) in LinkId::all(side.links.len()).zip(&side.links) {
        let target = if regions.target[link.to] { below[link.to] } else { above[link.to] };
        if let Some(to) = target.filter(|_| regions.is_above(link.from)) {
            copier.link(
                id,
                Part::Above,
                link.caller().and_then(|from| above[from]).unwrap_or(ContextId::OUTSIDE),
                to,
            );
        }
        let never_again =
            regions.target[link.to] && regions.is_above(link.from) && copier.shown().passed[id] == 0.0;
        if regions.is_below(link.from)
            && !never_again
            && let (Some(from), Some(to)) = (below[link.from], below[link.to])
        {
            copier.link(id, Part::Below, from, to);
        }
    }
    let is_below = copier.contexts.iter().map(|&(_, part)| part == Part::Below).collect();
    (copier.finish(&below), is_below)
}

/// Only the cost that passes through no target.
pub(super) fn drop_through(side: &Side, is_target: &[bool]) -> Side {
    let regions = Regions::new(side, is_target);
    let mut copier = Copier::new(side, &regions);
    // Callers that did nothing but lead to a target go with it.
    let mut is_left: Vec<bool> = regions.above.iter().map(|above| !above).collect();
    for (column, parted) in copier.shares.iter().enumerate() {
        let holders: Vec<ContextId> = side
            .context_ids()
            .filter(|&id| regions.clear[id] && parted.own(side, column, id, Part::Clear) != 0.0)
            .collect();
        let callers = side.reach(Direction::Up, holders.iter().copied(), |id| regions.clear[id]);
        for id in holders.into_iter().chain(side.context_ids().filter(|&id| callers[id])) {
            is_left[id] = true;
        }
    }
    let kept = side.reach(Direction::Down, [ContextId::OUTSIDE], |id| regions.clear[id] && is_left[id]);
    let copies: Vec<_> =
        side.context_ids().map(|id| kept[id].then(|| copier.context(id, Part::Clear))).collect();
    for (id, link) in LinkId::all(side.links.len()).zip(&side.links) {
        if let (Some(from), Some(to)) =
            (link.caller().map_or(Some(link.from), |from| copies[from]), copies[link.to])
        {
            copier.link(id, Part::Clear, from, to);
        }
    }
    copier.finish(&copies)
}
