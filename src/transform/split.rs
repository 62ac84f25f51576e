//! Parting the cost that passes through some functions, the gates, from the cost that does not.

use crate::profile::{ArcId, ContextId, Direction, Profile, Reentry};

/// Where the contexts lie. One that is both above and below is copied, so that the two stay apart.
pub(super) struct Sides {
    pub gate: Vec<bool>,
    /// Reached from outside without passing a gate.
    pub clear: Vec<bool>,
    /// Clear, and leading to a gate.
    pub above: Vec<bool>,
    /// A gate, or reached from one.
    pub below: Vec<bool>,
    /// What the profiler measured of recursion is about single functions.
    one_function: bool,
}

impl Sides {
    pub fn new(profile: &Profile, is_gate: &[bool]) -> Self {
        let gate: Vec<bool> = profile.contexts.iter().map(|context| is_gate[context.function]).collect();
        let gates = || profile.context_ids().filter(|&id| gate[id]);
        let clear = profile.reach(Direction::Down, [ContextId::OUTSIDE], |id| !gate[id]);
        let above = profile.reach(Direction::Up, gates(), |id| clear[id]);
        let mut below = profile.reach(Direction::Down, gates(), |id| !gate[id]);
        gates().for_each(|id| below[id] = true);
        Self {
            gate,
            clear,
            above,
            below,
            one_function: is_gate.iter().filter(|&&is_gate| is_gate).count() == 1,
        }
    }

    pub fn is_above(&self, context: ContextId) -> bool {
        context == ContextId::OUTSIDE || self.above[context]
    }

    pub fn is_below(&self, context: ContextId) -> bool {
        context != ContextId::OUTSIDE && self.below[context]
    }
}

/// One column's cost through the gates.
pub(super) struct Split {
    /// By context: the share of its own cost that has a gate on the stack.
    pub under: Vec<f64>,
    /// By arc: the share of its flow that has passed a gate already.
    pub passed: Vec<f64>,
    /// By arc: the flow that is on its way to a first gate.
    pub approaching: Vec<f64>,
    /// By arc: whether `approaching` had to be shared out among several callers.
    pub guessed: Vec<bool>,
}

impl Split {
    pub fn new(profile: &Profile, sides: &Sides, column: usize) -> Self {
        let shares = profile.shares(column);
        let mut under = vec![0.0; profile.contexts.len()];
        profile.settle_under(|id| sides.gate[id], &shares, 0..under.len(), &mut under);
        profile.context_ids().filter(|&id| !sides.clear[id]).for_each(|id| under[id] = 1.0);
        let passed =
            profile.arcs.iter().map(|arc| arc.caller().map_or(0.0, |caller| under[caller])).collect();
        let mut split = Self { under, passed, approaching: Vec::new(), guessed: Vec::new() };
        if sides.one_function && !profile.about.has_stacks {
            split.agree_with_measurements(profile, sides, profile.guide(column));
        }
        split.approach(profile, sides, column, &shares);
        split
    }

    /// Shares alone would let cost that left a gate enter it again where the profiler saw that none did.
    fn agree_with_measurements(&mut self, profile: &Profile, sides: &Sides, column: usize) {
        let costs = &profile.columns[column];
        let mut entered = 0.0;
        for gate in profile.context_ids().filter(|&id| sides.gate[id]) {
            let incoming = profile.topology().incoming(gate);
            let sum = |weight: &dyn Fn(ArcId) -> f64| {
                incoming.iter().map(|&arc| costs.flow[arc] * weight(arc)).sum::<f64>()
            };
            let is_free = |arc: ArcId| {
                profile.arcs[arc].caller().is_some_and(|caller| sides.above[caller] && sides.below[caller])
            };
            let (inflow, solved) = (sum(&|_| 1.0), sum(&|arc| self.passed[arc]));
            let measured = match profile.contexts[gate].reentry {
                Reentry::Unknown => solved,
                Reentry::Never => 0.0,
                Reentry::Measured => (inflow - costs.outermost[gate]).max(0.0),
            };
            // Move the arcs that could be either towards 0 or 1, as far as the measurement asks.
            let end = if measured > solved { 1.0 } else { 0.0 };
            let room = sum(&|arc| if is_free(arc) { end - self.passed[arc] } else { 0.0 });
            let step = if room == 0.0 {
                f64::from(measured == 0.0)
            } else {
                ((measured - solved) / room).clamp(0.0, 1.0)
            };
            for &arc in incoming {
                self.passed[arc] += if is_free(arc) { step * (end - self.passed[arc]) } else { 0.0 };
                entered += costs.flow[arc] * (1.0 - self.passed[arc]);
            }
        }

        // Stretch the uncertain shares until the cost below adds up to what entered.
        for _ in 0..20 {
            let (mut below, mut uncertain) = (0.0, 0.0);
            for (own, &under) in costs.own.iter().zip(&self.under) {
                below += own * under;
                uncertain += if under < 1.0 { own * under } else { 0.0 };
            }
            if uncertain <= 0.0 || (entered - below).abs() <= 1e-12 * entered {
                break;
            }
            let stretch = (1.0 + (entered - below) / uncertain).max(0.0);
            self.under
                .iter_mut()
                .filter(|under| **under < 1.0)
                .for_each(|under| *under = (*under * stretch).min(1.0));
        }
        for (passed, arc) in self.passed.iter_mut().zip(&profile.arcs).filter(|(_, arc)| !sides.gate[arc.to])
        {
            *passed = arc.caller().map_or(0.0, |caller| self.under[caller]);
        }
    }

    /// Carries what enters the gates up to the roots.
    fn approach(&mut self, profile: &Profile, sides: &Sides, column: usize, shares: &[f64]) {
        let (arcs, flow, topology) = (&profile.arcs, &profile.columns[column].flow, profile.topology());
        let ids = || ArcId::all(arcs.len());
        let weight = |id: ArcId| {
            if sides.is_above(arcs[id].from) {
                (shares[id] * (1.0 - self.passed[id])).max(1e-15)
            } else {
                0.0
            }
        };
        let weights = profile.sum_incoming(ids().map(weight));
        let carried = |id: ArcId, through: &[f64]| match arcs[id].to {
            _ if !sides.is_above(arcs[id].from) => 0.0,
            to if sides.gate[to] => flow[id] * (1.0 - self.passed[id]),
            to if sides.above[to] => through[to] * (weight(id) / weights[to]),
            _ => 0.0,
        };
        let mut through = vec![0.0; profile.contexts.len()];
        profile.order().settle(Direction::Up, 0..through.len(), &mut through, |context, through| {
            if sides.above[context] {
                topology.outgoing(context).iter().map(|&arc| carried(arc, through)).sum()
            } else {
                0.0
            }
        });
        let approaching = ids().map(|id| carried(id, &through)).collect();

        let shared_out = |id: ArcId| {
            sides.above[arcs[id].to] && weight(id) > 0.0 && weight(id) < 0.999 * weights[arcs[id].to]
        };
        let unsure = |id: ArcId| sides.gate[arcs[id].to] && is_fraction(self.passed[id]);
        let sources: Vec<ContextId> =
            ids().filter(|&id| shared_out(id) || unsure(id)).filter_map(|id| arcs[id].caller()).collect();
        let mut tainted = profile.reach(Direction::Up, sources.iter().copied(), |id| sides.above[id]);
        sources.into_iter().for_each(|id| tainted[id] = true);
        // An arc into a root carries all that enters, however that was shared out further down.
        let carries_all = |id: ArcId| through[arcs[id].to] == 0.0 || arcs[id].caller().is_none();
        self.guessed = ids()
            .map(|id| shared_out(id) || unsure(id) || (tainted[arcs[id].to] && !carries_all(id)))
            .collect();
        self.approaching = approaching;
    }
}

/// Whether a share is neither nothing nor all, so that using it is an estimate.
pub(super) fn is_fraction(share: f64) -> bool {
    (1e-9..1.0 - 1e-9).contains(&share)
}
