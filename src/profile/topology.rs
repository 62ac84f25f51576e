//! The shape of a profile, indexed for walking.

use super::order::Order;
use super::{Arc, ArcId, ContextId};

/// Which way a walk goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    /// From callers to callees.
    Down,
    Up,
}

/// Arcs grouped by one of their ends, in their own order.
#[derive(Debug, Clone)]
struct Adjacency {
    starts: Vec<u32>,
    arcs: Vec<ArcId>,
}

impl Adjacency {
    fn new(contexts: usize, arcs: &[Arc], end: impl Fn(&Arc) -> ContextId) -> Self {
        // The outside takes the row after the last context.
        let row = |arc: &Arc| end(arc).index().min(contexts);
        let mut starts = vec![0; contexts + 3];
        arcs.iter().for_each(|arc| starts[row(arc) + 2] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut grouped = vec![ArcId::new(0); arcs.len()];
        for (id, arc) in ArcId::all(arcs.len()).zip(arcs) {
            let next = &mut starts[row(arc) + 1];
            grouped[*next as usize] = id;
            *next += 1;
        }
        Self { starts, arcs: grouped }
    }

    fn at(&self, context: ContextId) -> &[ArcId] {
        let row = context.index().min(self.starts.len() - 3);
        &self.arcs[self.starts[row] as usize..self.starts[row + 1] as usize]
    }
}

/// Who calls whom, and an order that puts callers first wherever cycles allow.
#[derive(Debug, Clone)]
pub(crate) struct Topology {
    incoming: Adjacency,
    outgoing: Adjacency,
    order: std::sync::OnceLock<Order>,
}

impl Topology {
    pub fn new(contexts: usize, arcs: &[Arc]) -> Self {
        Self {
            incoming: Adjacency::new(contexts, arcs, |arc| arc.to),
            outgoing: Adjacency::new(contexts, arcs, |arc| arc.from),
            order: std::sync::OnceLock::new(),
        }
    }

    pub fn incoming(&self, context: ContextId) -> &[ArcId] {
        self.incoming.at(context)
    }

    /// For [`ContextId::OUTSIDE`], the arcs into the roots.
    pub fn outgoing(&self, context: ContextId) -> &[ArcId] {
        self.outgoing.at(context)
    }
}

impl super::Profile {
    pub(crate) fn order(&self) -> &Order {
        self.topology().order.get_or_init(|| Order::new(self.contexts.len(), &self.arcs))
    }

    /// The arcs out of `context`, which may be the outside.
    pub(crate) fn calls_from(&self, context: ContextId) -> impl Iterator<Item = ArcId> {
        self.topology().outgoing(context).iter().copied()
    }

    pub(crate) fn calls_into(&self, context: ContextId) -> impl Iterator<Item = ArcId> {
        self.topology().incoming(context).iter().copied()
    }

    /// Marks the contexts that a walk from `starts` reaches, never stepping into one that `enters` refuses.
    pub(crate) fn reach(
        &self,
        direction: Direction,
        starts: impl IntoIterator<Item = ContextId>,
        enters: impl Fn(ContextId) -> bool,
    ) -> Vec<bool> {
        let topology = self.topology();
        let mut reached = vec![false; self.contexts.len()];
        let mut pending: Vec<ContextId> = starts.into_iter().collect();
        while let Some(context) = pending.pop() {
            let down = direction == Direction::Down;
            for &arc in if down { topology.outgoing(context) } else { topology.incoming(context) } {
                let next = if down { self.arcs[arc].to } else { self.arcs[arc].from };
                if next != ContextId::OUTSIDE && !reached[next] && enters(next) {
                    reached[next] = true;
                    pending.push(next);
                }
            }
        }
        reached
    }
}
