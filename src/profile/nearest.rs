//! Looking past hidden contexts to the visible ones that called them.

use super::{ContextId, Direction, Flows};

/// Ancestors that bring less than these shares of the total are left out: a picture shows less than a table does.
const BRIDGING_RESOLUTION: f64 = 1e-4;
const HIDING_RESOLUTION: f64 = 1e-9;
/// A cycle has settled when a sweep moves no cost by more than this many times the resolution.
const SETTLED: f64 = 10.0;
/// A costless call must still lead somewhere, or what only it reaches would be orphaned.
const LEAST_SHARE: f64 = 1e-12;
const CYCLE_SWEEPS: usize = 50;
/// Sweeps of one cycle stop after merging this many entries, so that time stays linear.
const CYCLE_STEPS: usize = 2_000_000;

/// A visible context above a hidden one, or the outside.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ancestor {
    pub context: ContextId,
    /// The share of the hidden context's cost that comes from it.
    pub share: f64,
    /// The hidden contexts on the heaviest route between them, counting the last.
    pub hops: u32,
    /// Whether the hidden context has other ancestors too, so that `share` is an estimate.
    pub is_shared: bool,
}

impl Ancestor {
    fn sole(context: ContextId, hops: u32) -> Self {
        Self { context, share: 1.0, hops, is_shared: false }
    }
}

/// What the ancestors are wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Dashed edges: only hidden contexts that lead to a visible one, and only as finely as a picture shows.
    Bridging,
    /// Moving every hidden cost.
    Hiding,
}

/// For each context: itself if it is visible, and otherwise its nearest visible ancestors.
pub(crate) enum Nearest {
    Tree(Vec<(ContextId, u32)>),
    Graph(Vec<Vec<Ancestor>>),
}

impl Nearest {
    pub fn new(flows: &Flows, column: usize, visible: impl Fn(ContextId) -> bool, purpose: Purpose) -> Self {
        if flows.has_stacks {
            let mut nearest: Vec<(ContextId, u32)> = Vec::with_capacity(flows.links.len());
            for link in &flows.links {
                let (above, hops) = link.caller().map_or((link.from, 0), |caller| nearest[caller]);
                nearest.push(if visible(link.to) { (link.to, 0) } else { (above, hops + 1) });
            }
            return Self::Tree(nearest);
        }
        let itself = |context| if visible(context) { vec![Ancestor::sole(context, 0)] } else { Vec::new() };
        let mut sources: Vec<Vec<Ancestor>> = flows.context_ids().map(itself).collect();
        if sources.iter().any(Vec::is_empty) {
            let wanted = match purpose {
                Purpose::Bridging => {
                    flows.reach(Direction::Up, flows.context_ids().filter(|&id| visible(id)), |id| {
                        !visible(id)
                    })
                }
                Purpose::Hiding => flows.context_ids().map(|id| !visible(id)).collect(),
            };
            let resolution =
                if purpose == Purpose::Bridging { BRIDGING_RESOLUTION } else { HIDING_RESOLUTION };
            settle(flows, column, &wanted, resolution, &mut sources);
        }
        Self::Graph(sources)
    }

    /// Visits the ancestors that stand for `context`, which may be the outside.
    #[inline]
    pub fn each(&self, context: ContextId, mut visit: impl FnMut(Ancestor)) {
        match self {
            _ if context == ContextId::OUTSIDE => visit(Ancestor::sole(context, 0)),
            Self::Tree(nearest) => visit(Ancestor::sole(nearest[context].0, nearest[context].1)),
            Self::Graph(sources) => {
                for &ancestor in &sources[context] {
                    visit(ancestor);
                }
            }
        }
    }
}

/// Finds the ancestors of the `wanted` contexts. Those that bring less than `resolution` of the total are left out.
///
/// ```text
/// share(c, a) = Σ share(l) · share(caller of l, a)    over the links l into c
/// ```
fn settle(flows: &Flows, column: usize, wanted: &[bool], resolution: f64, sources: &mut [Vec<Ancestor>]) {
    let inflow = flows.inflow(flows.guide(column));
    let negligible = resolution * flows.columns[flows.guide(column)].total().abs();
    let heaviest = |ancestors: &[Ancestor]| ancestors.iter().fold(0.0f64, |most, one| most.max(one.share));
    let mut merger = Merger::new(flows, column);
    for (members, cyclic) in flows.order().stretches(0..flows.contexts.len()) {
        let mut steps = 0;
        for _ in 0..if cyclic { CYCLE_SWEEPS } else { 1 } {
            let mut moved = 0.0f64;
            for &context in members.iter().filter(|&&context| wanted[context]) {
                steps += merger.merge_callers(sources, context);
                let merged = &mut merger.merged;
                let least = f64::min(negligible / inflow[context].abs(), heaviest(merged));
                merged.retain(|ancestor| ancestor.share >= least);
                // Callers in a cycle that are not solved yet count as being like those that are.
                let sum: f64 = merged.iter().map(|ancestor| ancestor.share).sum();
                for ancestor in merged.iter_mut() {
                    ancestor.share /= sum;
                }
                moved = moved.max(((heaviest(merged) - heaviest(&sources[context])) * inflow[context]).abs());
                sources[context].clone_from(merged);
            }
            if moved <= SETTLED * negligible || steps > CYCLE_STEPS {
                break;
            }
        }
    }
}

/// Adds up lists of ancestors.
struct Merger<'a> {
    flows: &'a Flows,
    /// By link.
    shares: Vec<f64>,
    merged: Vec<Ancestor>,
    /// Goes with `merged`: the share of the heaviest route.
    heaviest: Vec<f64>,
    /// By context, and last for the outside: where it was last put in `merged`.
    positions: Vec<usize>,
}

impl<'a> Merger<'a> {
    fn new(flows: &'a Flows, column: usize) -> Self {
        let positions = vec![0; flows.contexts.len() + 1];
        Self { flows, shares: flows.shares(column), merged: Vec::new(), heaviest: Vec::new(), positions }
    }

    /// Fills `merged` with the ancestors of the callers of `context`. Returns how many entries it went through.
    fn merge_callers(&mut self, sources: &[Vec<Ancestor>], context: ContextId) -> usize {
        let (flows, outside, mut steps) = (self.flows, [Ancestor::sole(ContextId::OUTSIDE, 0)], 0);
        self.merged.clear();
        self.heaviest.clear();
        for link in flows.links_into(context) {
            let inherited = flows.links[link].caller().map_or(&outside[..], |caller| &sources[caller]);
            let share = self.shares[link].max(LEAST_SHARE);
            for above in inherited {
                self.add(Ancestor { share: above.share * share, hops: above.hops + 1, ..*above });
            }
            steps += inherited.len();
        }
        if self.merged.len() > 1 {
            for ancestor in &mut self.merged {
                ancestor.is_shared = true;
            }
        }
        steps
    }

    fn add(&mut self, ancestor: Ancestor) {
        let position = &mut self.positions[ancestor.context.index().min(self.flows.contexts.len())];
        match self.merged.get_mut(*position).filter(|known| known.context == ancestor.context) {
            Some(known) => {
                known.share += ancestor.share;
                known.is_shared |= ancestor.is_shared;
                let heaviest = &mut self.heaviest[*position];
                if (ancestor.share, known.hops) > (*heaviest, ancestor.hops) {
                    (*heaviest, known.hops) = (ancestor.share, ancestor.hops);
                }
            }
            None => {
                *position = self.merged.len();
                self.merged.push(ancestor);
                self.heaviest.push(ancestor.share);
            }
        }
    }
}
