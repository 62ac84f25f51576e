//! Looking past hidden contexts to the visible ones that called them.

use super::{ContextId, Direction, Profile};

const CYCLE_SWEEPS: usize = 50;
/// Merging stops sweeping a cycle after this many entries, so that time stays linear.
const CYCLE_STEPS: usize = 2_000_000;

/// A visible context above a hidden one, or the outside.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ancestor {
    pub context: ContextId,
    /// The share of the hidden context's cost that comes from it.
    pub share: f64,
    /// The hidden contexts on the heaviest route between them, counting the last.
    pub hops: u32,
}

/// For each context: itself if it is visible, and otherwise its nearest visible ancestors.
pub(crate) enum Nearest {
    Tree(Vec<(ContextId, u32)>),
    Graph(Vec<Vec<Ancestor>>),
}

impl Nearest {
    /// Shares below `precision` are left out. With `bridges_only`, so are contexts that lead to nothing visible.
    pub fn new(
        profile: &Profile,
        column: usize,
        visible: impl Fn(ContextId) -> bool,
        precision: f64,
        bridges_only: bool,
    ) -> Self {
        if profile.about.has_stacks {
            let mut nearest: Vec<(ContextId, u32)> = Vec::with_capacity(profile.arcs.len());
            for arc in &profile.arcs {
                let (above, hops) = arc.caller().map_or((arc.from, 0), |caller| nearest[caller]);
                nearest.push(if visible(arc.to) { (arc.to, 0) } else { (above, hops + 1) });
            }
            return Self::Tree(nearest);
        }
        let itself = |context| {
            if visible(context) { vec![Ancestor { context, share: 1.0, hops: 0 }] } else { Vec::new() }
        };
        let mut sources: Vec<Vec<Ancestor>> = profile.context_ids().map(itself).collect();
        let wanted = match bridges_only {
            true => profile
                .reach(Direction::Up, profile.context_ids().filter(|&id| visible(id)), |id| !visible(id)),
            false => profile.context_ids().map(|id| !visible(id)).collect(),
        };
        if !wanted.contains(&true) {
            return Self::Graph(sources);
        }
        let shares = profile.shares(column);
        for (members, cyclic) in profile.order().stretches(0..profile.contexts.len()) {
            let mut steps = 0;
            for _ in 0..if cyclic { CYCLE_SWEEPS } else { 1 } {
                let mut moved = 0.0f64;
                for &context in members.iter().filter(|&&context| wanted[context]) {
                    let merged = merge_callers(profile, &shares, &sources, context, precision, &mut steps);
                    let heaviest = |ancestors: &[Ancestor]| {
                        ancestors.iter().fold(0.0f64, |most, one| most.max(one.share))
                    };
                    moved = moved.max((heaviest(&merged) - heaviest(&sources[context])).abs());
                    sources[context] = merged;
                }
                if moved < 10.0 * precision || steps > CYCLE_STEPS {
                    break;
                }
            }
        }
        Self::Graph(sources)
    }

    /// Visits the ancestors that stand for `context`, which may be the outside.
    #[inline]
    pub fn each(&self, context: ContextId, mut visit: impl FnMut(Ancestor)) {
        match self {
            _ if context == ContextId::OUTSIDE => visit(Ancestor { context, share: 1.0, hops: 0 }),
            Self::Tree(nearest) => {
                visit(Ancestor { context: nearest[context].0, share: 1.0, hops: nearest[context].1 })
            }
            Self::Graph(sources) => sources[context].iter().copied().for_each(visit),
        }
    }
}

fn merge_callers(
    profile: &Profile,
    shares: &[f64],
    sources: &[Vec<Ancestor>],
    context: ContextId,
    precision: f64,
    steps: &mut usize,
) -> Vec<Ancestor> {
    let outside = [Ancestor { context: ContextId::OUTSIDE, share: 1.0, hops: 0 }];
    let mut merged = Vec::new();
    for &arc in profile.topology().incoming(context) {
        let inherited = profile.arcs[arc].caller().map_or(&outside[..], |caller| &sources[caller]);
        // A costless call must still lead somewhere, or what only it reaches would be orphaned.
        let share = shares[arc].max(1e-12);
        merged.extend(inherited.iter().map(|ancestor| Ancestor {
            share: ancestor.share * share,
            hops: ancestor.hops + 1,
            ..*ancestor
        }));
    }
    *steps += merged.len();
    merged.sort_by(|a, b| a.context.cmp(&b.context).then(b.share.total_cmp(&a.share)));
    merged.dedup_by(|lighter, kept| {
        kept.share += if lighter.context == kept.context { lighter.share } else { 0.0 };
        lighter.context == kept.context
    });
    // Callers in a cycle that are not solved yet count as being like those that are.
    let heaviest = merged.iter().fold(0.0f64, |most, ancestor| most.max(ancestor.share));
    merged.retain(|ancestor| ancestor.share >= precision * heaviest);
    let sum: f64 = merged.iter().map(|ancestor| ancestor.share).sum();
    merged.iter_mut().for_each(|ancestor| ancestor.share /= sum);
    merged
}
