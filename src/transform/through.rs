//! Focus, root and ignore: three ways to keep one side of a [`Split`].

use super::split::{Sides, Split, is_fraction};
use crate::profile::{Arc, ArcId, Context, ContextId, Direction, Moment, Profile};

/// Which of a context's or arc's cost a copy of it holds.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// On its way to a gate.
    Above,
    /// At or past a gate.
    Below,
    /// Never at a gate.
    Clear,
}

impl Split {
    fn own(&self, profile: &Profile, column: usize, context: ContextId, part: Part) -> f64 {
        profile.columns[column].own[context]
            * match part {
                Part::Above => 0.0,
                Part::Below => self.under[context],
                Part::Clear => 1.0 - self.under[context],
            }
    }

    fn flow(&self, profile: &Profile, column: usize, arc: ArcId, part: Part) -> f64 {
        let whole = profile.columns[column].flow[arc];
        let clear = whole * (1.0 - self.passed[arc]) - self.approaching[arc];
        match part {
            Part::Above => self.approaching[arc],
            Part::Below => whole * self.passed[arc],
            Part::Clear if profile.metric_of(column).signed => clear,
            Part::Clear => clear.max(0.0),
        }
    }
}

/// A new profile in the making, with the origin of each of its rows.
struct Copier<'a> {
    source: &'a Profile,
    splits: Vec<Split>,
    copy: Profile,
    contexts: Vec<(ContextId, Part)>,
    arcs: Vec<(ArcId, Part)>,
}

impl<'a> Copier<'a> {
    fn new(source: &'a Profile, sides: &Sides) -> Self {
        let splits = (0..source.columns.len()).map(|column| Split::new(source, sides, column)).collect();
        let copy = Profile::empty(source.about.clone(), source.functions.clone());
        Self { source, splits, copy, contexts: Vec::new(), arcs: Vec::new() }
    }

    fn shown(&self) -> &Split {
        &self.splits[self.source.about.metric]
    }

    fn context(&mut self, id: ContextId, part: Part) -> ContextId {
        let old = self.source.contexts[id];
        let estimated = old.estimated || (part != Part::Above && is_fraction(self.shown().under[id]));
        self.copy.contexts.push(Context { estimated, ..old });
        self.contexts.push((id, part));
        ContextId::new(self.contexts.len() - 1)
    }

    fn arc(&mut self, id: ArcId, part: Part, from: ContextId, to: ContextId) {
        let (passed, guessed) = (is_fraction(self.shown().passed[id]), self.shown().guessed[id]);
        let shared_out = match part {
            Part::Above => guessed,
            Part::Below => passed,
            Part::Clear => guessed || passed,
        };
        self.copy.contexts[to].estimated |= shared_out && self.contexts[to].1 == part;
        self.copy.arcs.push(Arc { from, to, estimated: shared_out || self.source.arcs[id].estimated });
        self.arcs.push((id, part));
    }

    /// Fills in the costs. `owners` gives the copy that holds each old context's own cost.
    fn finish(mut self, owners: &[Option<ContextId>]) -> Profile {
        let source = self.source;
        for (column, split) in self.splits.iter().enumerate() {
            self.copy.columns[column].own =
                self.contexts.iter().map(|&(id, part)| split.own(source, column, id, part)).collect();
            self.copy.columns[column].flow =
                self.arcs.iter().map(|&(id, part)| split.flow(source, column, id, part)).collect();
            if source.metric_of(column).signed && !source.about.has_stacks {
                // Borrowed shares do not balance, so own costs take up the difference.
                let mut own = self.copy.inflow(column);
                self.copy
                    .arcs
                    .iter()
                    .zip(&self.copy.columns[column].flow)
                    .for_each(|(arc, flow)| arc.caller().into_iter().for_each(|from| own[from] -= flow));
                self.copy.columns[column].own = own;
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
        // A call on the way to a gate is not less of a call for doing other things too.
        let passed = &self.splits[source.about.metric].passed;
        let share = |id: ArcId, part| if part == Part::Below { passed[id] } else { 1.0 - passed[id] };
        self.copy.calls = source
            .calls
            .as_ref()
            .map(|calls| self.arcs.iter().map(|&(id, part)| calls[id] * share(id, part)).collect());
        self.copy.timeline = source
            .timeline
            .iter()
            .filter_map(|moment| Some(Moment { context: owners[moment.context]?, ..*moment }))
            .collect();
        self.copy
    }
}

/// Only the cost that passes through the gates, with their callers or, without those, with the gates as roots.
pub(super) fn keep_through(profile: &Profile, is_gate: &[bool], with_callers: bool) -> Profile {
    let sides = Sides::new(profile, is_gate);
    let mut copier = Copier::new(profile, &sides);
    let (mut above, mut below) = (Vec::new(), Vec::new());
    for id in profile.context_ids() {
        above.push((with_callers && sides.above[id]).then(|| copier.context(id, Part::Above)));
        below.push(sides.below[id].then(|| copier.context(id, Part::Below)));
    }
    for (id, arc) in ArcId::all(profile.arcs.len()).zip(&profile.arcs) {
        let target = if sides.gate[arc.to] { below[arc.to] } else { above[arc.to] };
        if let Some(to) = target.filter(|_| sides.is_above(arc.from)) {
            copier.arc(
                id,
                Part::Above,
                arc.caller().and_then(|from| above[from]).unwrap_or(ContextId::OUTSIDE),
                to,
            );
        }
        let never_again = sides.gate[arc.to] && sides.is_above(arc.from) && copier.shown().passed[id] == 0.0;
        if sides.is_below(arc.from)
            && !never_again
            && let (Some(from), Some(to)) = (below[arc.from], below[arc.to])
        {
            copier.arc(id, Part::Below, from, to);
        }
    }
    let copy = copier.finish(&below);
    if with_callers { copy } else { copy.merge_siblings() }
}

/// Only the cost that passes through no gate.
pub(super) fn drop_through(profile: &Profile, is_gate: &[bool]) -> Profile {
    let sides = Sides::new(profile, is_gate);
    let mut copier = Copier::new(profile, &sides);
    // Callers that did nothing but lead to a gate go with it.
    let mut is_left: Vec<bool> = sides.above.iter().map(|above| !above).collect();
    for (column, split) in copier.splits.iter().enumerate() {
        let holders: Vec<ContextId> = profile
            .context_ids()
            .filter(|&id| sides.clear[id] && split.own(profile, column, id, Part::Clear) != 0.0)
            .collect();
        let callers = profile.reach(Direction::Up, holders.iter().copied(), |id| sides.clear[id]);
        holders
            .into_iter()
            .chain(profile.context_ids().filter(|&id| callers[id]))
            .for_each(|id| is_left[id] = true);
    }
    let kept = profile.reach(Direction::Down, [ContextId::OUTSIDE], |id| sides.clear[id] && is_left[id]);
    let copies: Vec<_> =
        profile.context_ids().map(|id| kept[id].then(|| copier.context(id, Part::Clear))).collect();
    for (id, arc) in ArcId::all(profile.arcs.len()).zip(&profile.arcs) {
        if let (Some(from), Some(to)) =
            (arc.caller().map_or(Some(arc.from), |from| copies[from]), copies[arc.to])
        {
            copier.arc(id, Part::Clear, from, to);
        }
    }
    copier.finish(&copies)
}
