//! Looking past hidden contexts to the visible ones that called them.

use super::{ContextId, Direction, Flows};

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
            let resolution = if purpose == Purpose::Bridging { 1e-4 } else { 1e-9 };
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
            Self::Graph(sources) => sources[context].iter().copied().for_each(visit),
        }
    }
}

/// Finds the ancestors of the `wanted` contexts. Those that bring less than `resolution` of the total are left out.
fn settle(flows: &Flows, column: usize, wanted: &[bool], resolution: f64, sources: &mut [Vec<Ancestor>]) {
    let (shares, inflow) = (flows.shares(column), flows.inflow(flows.guide(column)));
    let negligible = resolution * flows.columns[flows.guide(column)].total().abs();
    let heaviest = |ancestors: &[Ancestor]| ancestors.iter().fold(0.0f64, |most, one| most.max(one.share));
    let mut merged = Vec::new();
    for (members, cyclic) in flows.order().stretches(0..flows.contexts.len()) {
        let mut steps = 0;
        for _ in 0..if cyclic { CYCLE_SWEEPS } else { 1 } {
            let mut moved = 0.0f64;
            for &context in members.iter().filter(|&&context| wanted[context]) {
                steps += merge_callers(flows, &shares, sources, context, &mut merged);
                let least = f64::min(negligible / inflow[context].abs(), heaviest(&merged));
                merged.retain(|ancestor| ancestor.share >= least);
                // Callers in a cycle that are not solved yet count as being like those that are.
                let sum: f64 = merged.iter().map(|ancestor| ancestor.share).sum();
                merged.iter_mut().for_each(|ancestor| ancestor.share /= sum);
                moved =
                    moved.max(((heaviest(&merged) - heaviest(&sources[context])) * inflow[context]).abs());
                sources[context].clone_from(&merged);
            }
            if moved <= 10.0 * negligible || steps > CYCLE_STEPS {
                break;
            }
        }
    }
}

/// Fills `merged` with the ancestors of the callers of `context`. Returns how many entries it went through.
fn merge_callers(
    flows: &Flows,
    shares: &[f64],
    sources: &[Vec<Ancestor>],
    context: ContextId,
    merged: &mut Vec<Ancestor>,
) -> usize {
    let outside = [Ancestor::sole(ContextId::OUTSIDE, 0)];
    merged.clear();
    for link in flows.links_into(context) {
        let inherited = flows.links[link].caller().map_or(&outside[..], |caller| &sources[caller]);
        // A costless call must still lead somewhere, or what only it reaches would be orphaned.
        let share = shares[link].max(1e-12);
        merged.extend(inherited.iter().map(|above| Ancestor {
            share: above.share * share,
            hops: above.hops + 1,
            ..*above
        }));
    }
    let steps = merged.len();
    merged.sort_unstable_by(|a, b| {
        a.context.cmp(&b.context).then(b.share.total_cmp(&a.share)).then(a.hops.cmp(&b.hops))
    });
    merged.dedup_by(|lighter, kept| {
        let is_same = lighter.context == kept.context;
        if is_same {
            kept.share += lighter.share;
            kept.is_shared |= lighter.is_shared;
        }
        is_same
    });
    if merged.len() > 1 {
        merged.iter_mut().for_each(|ancestor| ancestor.is_shared = true);
    }
    steps
}
