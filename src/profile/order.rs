//! Putting callers before callees, and solving for values that go round cycles.

use std::ops::Range;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use super::{ContextId, Direction, Link};

/// A cycle has settled when a sweep moves its values by less than this share.
const TOLERANCE: f64 = 1e-10;
/// Sweeps of one cycle stop here. Large cycles get fewer, so that time stays linear.
const SWEEPS: Range<usize> = 24..2000;
const STEPS_PER_CYCLE: usize = 4_000_000;

/// Contexts with callers before callees, and each cycle's members side by side.
#[derive(Debug, Clone)]
pub(crate) struct Order {
    pub contexts: Vec<ContextId>,
    /// The stretches of `contexts` that are cycles, in order.
    pub cycles: Vec<Range<usize>>,
}

impl Order {
    pub(super) fn new(count: usize, links: &[Link]) -> Self {
        if links.iter().all(|link| link.caller().is_none_or(|caller| caller < link.to)) {
            return Self { contexts: ContextId::all(count).collect(), cycles: Vec::new() };
        }
        let mut graph = DiGraph::<(), ()>::with_capacity(count + 1, links.len());
        (0..=count).for_each(|_| _ = graph.add_node(()));
        let node = |context: ContextId| NodeIndex::new(context.index().min(count));
        let mut calls_itself = vec![false; count];
        for link in links {
            graph.add_edge(node(link.from), node(link.to), ());
            calls_itself[link.to] |= link.from == link.to;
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
