//! The shape of a profile, indexed for walking.

use std::ops::Range;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use super::{Arc, ArcId, ContextId};

/// A cycle has settled when a sweep moves its values by less than this share.
const TOLERANCE: f64 = 1e-10;
/// Sweeps of one cycle stop here. Large cycles get fewer, so that time stays linear.
const SWEEPS: Range<usize> = 24..2000;
const STEPS_PER_CYCLE: usize = 4_000_000;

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

/// Contexts with callers before callees, and each cycle's members side by side.
#[derive(Debug, Clone)]
pub(crate) struct Order {
    pub contexts: Vec<ContextId>,
    /// The stretches of `contexts` that are cycles, in order.
    pub cycles: Vec<Range<usize>>,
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

impl Order {
    fn new(count: usize, arcs: &[Arc]) -> Self {
        if arcs.iter().all(|arc| arc.caller().is_none_or(|caller| caller < arc.to)) {
            return Self { contexts: ContextId::all(count).collect(), cycles: Vec::new() };
        }
        let mut graph = DiGraph::<(), ()>::with_capacity(count + 1, arcs.len());
        (0..=count).for_each(|_| _ = graph.add_node(()));
        let node = |context: ContextId| NodeIndex::new(context.index().min(count));
        let mut calls_itself = vec![false; count];
        for arc in arcs {
            graph.add_edge(node(arc.from), node(arc.to), ());
            calls_itself[arc.to] |= arc.from == arc.to;
        }
        // Inside a cycle, depth-first order lets one sweep carry a value all the way round.
        let mut finished = vec![0; count + 1];
        let mut search = DfsPostOrder::new(&graph, node(ContextId::OUTSIDE));
        for (time, visited) in std::iter::from_fn(|| search.next(&graph)).enumerate() {
            finished[visited.index()] = time;
        }
        let mut order = Self { contexts: Vec::with_capacity(count), cycles: Vec::new() };
        for mut members in kosaraju_scc(&graph).into_iter().rev().filter(|members| members[0].index() < count)
        {
            if members.len() > 1 || calls_itself[members[0].index()] {
                members.sort_by_key(|member| std::cmp::Reverse(finished[member.index()]));
                order.cycles.push(order.contexts.len()..order.contexts.len() + members.len());
            }
            order.contexts.extend(members.iter().map(|member| ContextId::new(member.index())));
        }
        order
    }

    /// Splits `span`, which must not cut a cycle, into stretches, each marked as a cycle or not.
    pub fn stretches(&self, span: Range<usize>) -> Vec<(&[ContextId], bool)> {
        let first = self.cycles.partition_point(|cycle| cycle.start < span.start);
        let (mut stretches, mut next) = (Vec::new(), span.start);
        for cycle in self.cycles[first..].iter().take_while(|cycle| cycle.end <= span.end) {
            stretches.push((&self.contexts[next..cycle.start], false));
            stretches.push((&self.contexts[cycle.clone()], true));
            next = cycle.end;
        }
        stretches.push((&self.contexts[next..span.end], false));
        stretches
    }

    /// Solves `values[c] = rule(c, values)` over `span`, for a linear rule that looks at callers
    /// (going down) or callees (going up). Returns the number of steps that it took.
    pub fn settle(
        &self,
        direction: Direction,
        span: Range<usize>,
        values: &mut [f64],
        rule: impl Fn(ContextId, &[f64]) -> f64,
    ) -> usize {
        let mut stretches = self.stretches(span);
        if direction == Direction::Up {
            stretches.reverse();
        }
        let mut steps = 0;
        for (members, cyclic) in stretches {
            let member = |step: usize| {
                members[if direction == Direction::Up { members.len() - 1 - step } else { step }]
            };
            if cyclic {
                steps += settle_cycle(&(0..members.len()).map(member).collect::<Vec<_>>(), values, &rule);
            } else {
                (0..members.len()).map(member).for_each(|context| values[context] = rule(context, values));
                steps += members.len();
            }
        }
        steps
    }
}

fn settle_cycle(members: &[ContextId], values: &mut [f64], rule: impl Fn(ContextId, &[f64]) -> f64) -> usize {
    let sweeps = (STEPS_PER_CYCLE / members.len()).clamp(SWEEPS.start, SWEEPS.end);
    let mut moves = vec![0.0; members.len()];
    let (mut last_moved, mut last_ratio) = (f64::NAN, f64::NAN);
    for sweep in 1..=sweeps {
        let (mut moved, mut size) = (0.0, 0.0);
        for (&context, step) in members.iter().zip(&mut moves) {
            let value = rule(context, values);
            *step = value - std::mem::replace(&mut values[context], value);
            (moved, size) = (moved + step.abs(), size + value.abs());
        }
        if moved <= TOLERANCE * size {
            return sweep * members.len();
        }
        // Deep recursion settles slowly, but by a steady ratio: add the rest of that series at once.
        let ratio = moved / last_moved;
        if ratio < 1.0 - TOLERANCE && (ratio - last_ratio).abs() < 0.01 * (1.0 - ratio) {
            members
                .iter()
                .zip(&moves)
                .for_each(|(&context, step)| values[context] += step * ratio / (1.0 - ratio));
            moved = f64::NAN;
        }
        (last_moved, last_ratio) = (moved, ratio);
    }
    sweeps * members.len()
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

/// A tree's contexts in depth-first order, in which every subtree is one stretch.
#[derive(Debug, Clone)]
pub(crate) struct Preorder {
    /// Each context, and the position at which its subtree ends.
    pub visits: Vec<(ContextId, u32)>,
}

impl Preorder {
    /// Whether arc `i` is the only way into context `i`, and parents come first.
    pub fn is_tree(count: usize, arcs: &[Arc]) -> bool {
        let fits = |(index, arc): (usize, &Arc)| {
            arc.to.index() == index && arc.caller().is_none_or(|from| from < arc.to)
        };
        arcs.len() == count && arcs.iter().enumerate().all(fits)
    }

    pub fn new(count: usize, arcs: &[Arc]) -> Option<Self> {
        if !Self::is_tree(count, arcs) {
            return None;
        }
        let row = |context: ContextId| context.index().min(count);
        let mut sizes = vec![1u32; count + 1];
        arcs.iter().rev().for_each(|arc| sizes[row(arc.from)] += sizes[arc.to]);
        // Once a context is placed, its cell holds the next free position in its subtree.
        let mut next_free = sizes;
        next_free[count] = 0;
        let mut visits = vec![(ContextId::OUTSIDE, 0); count];
        for arc in arcs {
            let (start, size) = (next_free[row(arc.from)], next_free[arc.to]);
            next_free[row(arc.from)] += size;
            next_free[arc.to] = start + 1;
            visits[start as usize] = (arc.to, start + size);
        }
        Some(Self { visits })
    }
}
