//! The shape of a flows, indexed for walking.

use super::order::Order;
use super::{ContextId, Link, LinkId};

/// Which way a walk goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    /// From callers to callees.
    Down,
    Up,
}

/// Links grouped by one of their ends, in their own order.
#[derive(Debug, Clone)]
struct Adjacency {
    starts: Vec<u32>,
    links: Vec<LinkId>,
}

impl Adjacency {
    fn new(contexts: usize, links: &[Link], end: impl Fn(&Link) -> ContextId) -> Self {
        // The outside takes the row after the last context.
        let row = |link: &Link| end(link).index().min(contexts);
        let mut starts = vec![0; contexts + 3];
        links.iter().for_each(|link| starts[row(link) + 2] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut grouped = vec![LinkId::new(0); links.len()];
        for (id, link) in LinkId::all(links.len()).zip(links) {
            let next = &mut starts[row(link) + 1];
            grouped[*next as usize] = id;
            *next += 1;
        }
        Self { starts, links: grouped }
    }

    fn at(&self, context: ContextId) -> &[LinkId] {
        let row = context.index().min(self.starts.len() - 3);
        &self.links[self.starts[row] as usize..self.starts[row + 1] as usize]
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
    pub fn new(contexts: usize, links: &[Link]) -> Self {
        Self {
            incoming: Adjacency::new(contexts, links, |link| link.to),
            outgoing: Adjacency::new(contexts, links, |link| link.from),
            order: std::sync::OnceLock::new(),
        }
    }

    pub fn incoming(&self, context: ContextId) -> &[LinkId] {
        self.incoming.at(context)
    }

    /// For [`ContextId::OUTSIDE`], the links into the roots.
    pub fn outgoing(&self, context: ContextId) -> &[LinkId] {
        self.outgoing.at(context)
    }
}

impl super::Flows {
    pub(crate) fn order(&self) -> &Order {
        self.topology().order.get_or_init(|| Order::new(self.contexts.len(), &self.links))
    }

    /// The links out of `context`, which may be the outside.
    pub(crate) fn links_from(&self, context: ContextId) -> impl Iterator<Item = LinkId> {
        self.topology().outgoing(context).iter().copied()
    }

    pub(crate) fn links_into(&self, context: ContextId) -> impl Iterator<Item = LinkId> {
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
            for &link in if down { topology.outgoing(context) } else { topology.incoming(context) } {
                let next = if down { self.links[link].to } else { self.links[link].from };
                if next != ContextId::OUTSIDE && !reached[next] && enters(next) {
                    reached[next] = true;
                    pending.push(next);
                }
            }
        }
        reached
    }
}
