//! The call tree: every stack, with those that start alike merged.

use std::ops::Range;

use super::Compared;
use crate::profile::{Column, ContextId, FunctionId, Profile};
use crate::transform::{Deeper, Study};

/// A function, as called by the chain of its ancestors.
#[derive(Debug, Clone)]
pub(crate) struct Branch {
    /// `None` only for the first branch, which stands for the whole.
    pub function: Option<FunctionId>,
    /// Inclusive cost. It covers callees that were too light to be kept.
    pub cost: Compared<f64>,
    pub own: Compared<f64>,
    /// Indexes of branches, heaviest first.
    pub children: Range<usize>,
}

impl Branch {
    pub(super) fn whole(total: Compared<f64>) -> Self {
        Self { function: None, cost: total, own: total.map(|_| 0.0), children: 0..0 }
    }

    /// Moves `children` to the end of `branches`, and what the caller keeps for each to the end of `kept`.
    pub(super) fn adopt<T>(
        branches: &mut Vec<Self>,
        parent: usize,
        children: &mut Vec<(Self, T)>,
        kept: &mut Vec<T>,
    ) {
        children.sort_by(|a, b| b.0.cost.larger().total_cmp(&a.0.cost.larger()));
        branches[parent].children = branches.len()..branches.len() + children.len();
        for (branch, extra) in children.drain(..) {
            branches.push(branch);
            kept.push(extra);
        }
    }
}

/// Branches, parents before children. In a comparison it has the stacks of both runs.
pub(crate) struct CallTree {
    pub branches: Vec<Branch>,
    /// Whether the stacks were estimated from caller-to-callee totals.
    pub estimated: bool,
}

impl CallTree {
    /// Top-down. Leaves out branches whose cost is below `least`, a share of the total, in every run.
    pub fn new(study: &Study, least: f64) -> Self {
        let stacks = study.compared(|side| study.shown_stacks(side, Deeper::Kept));
        let tree = Self::of_stacks(stacks.map(|side| &**side), Self::floor(study, least));
        Self { estimated: study.lacks_stacks(), ..tree }
    }

    /// A share of the larger total, less what rounding may take from a cost of exactly that share.
    pub(super) fn floor(study: &Study, least: f64) -> f64 {
        least * study.compared(Profile::total).larger() * (1.0 - 1e-12)
    }

    /// In a comparison, only the branches that changed by `floor` and those that lead to one, largest change first.
    pub fn changed_by(self, floor: f64) -> Self {
        let Self { branches: all, estimated } = self;
        if all[0].cost.before.is_none() {
            return Self { branches: all, estimated };
        }
        let mut largest = vec![0.0; all.len()];
        for (index, branch) in all.iter().enumerate().rev() {
            largest[index] = largest[branch.children.clone()]
                .iter()
                .copied()
                .fold(branch.cost.size().max(branch.own.size()), f64::max);
        }
        let mut branches = vec![all[0].clone()];
        let mut next = 0;
        while next < branches.len() {
            let mut children: Vec<usize> =
                branches[next].children.clone().filter(|&child| largest[child] >= floor).collect();
            children.sort_by(|&a, &b| largest[b].total_cmp(&largest[a]));
            branches[next].children = branches.len()..branches.len() + children.len();
            branches.extend(children.into_iter().map(|child| all[child].clone()));
            next += 1;
        }
        Self { branches, estimated }
    }

    /// The tree of profiles that have stacks, without branches that cost less than `floor`.
    pub fn of_stacks(sides: Compared<&Profile>, floor: f64) -> Self {
        let whole = Branch::whole(sides.map(|side| side.total()));
        let (mut branches, mut contexts) = (vec![whole], vec![[Some(ContextId::OUTSIDE); 2]]);
        let mut callees: Vec<(FunctionId, usize, ContextId)> = Vec::new();
        let mut children: Vec<(Branch, [Option<ContextId>; 2])> = Vec::new();
        let mut next = 0;
        while next < branches.len() {
            callees.clear();
            for (number, (side, parent)) in sides.iter().zip(contexts[next]).enumerate() {
                let arcs = parent.into_iter().flat_map(|parent| side.calls_from(parent));
                callees.extend(
                    arcs.map(|arc| side.arcs[arc].to).map(|id| (side.contexts[id].function, number, id)),
                );
            }
            callees.sort_unstable();
            for twins in callees.chunk_by(|a, b| a.0 == b.0) {
                let mut pair = [None; 2];
                twins.iter().for_each(|&(_, number, id)| pair[number] = Some(id));
                // In a tree, a context's one arc has its index.
                let value = |list: fn(&Column) -> &Vec<f64>| {
                    let at = |side: &Profile, id: Option<ContextId>| {
                        id.map_or(0.0, |id| list(&side.columns[side.about.metric])[id])
                    };
                    Compared {
                        now: at(sides.now, pair[0]),
                        before: sides.before.map(|side| at(side, pair[1])),
                    }
                };
                let (cost, own) = (value(|column| &column.flow), value(|column| &column.own));
                if cost.larger().max(own.larger()) >= floor {
                    children.push((Branch { function: Some(twins[0].0), cost, own, children: 0..0 }, pair));
                }
            }
            Branch::adopt(&mut branches, next, &mut children, &mut contexts);
            next += 1;
        }
        Self { branches, estimated: false }
    }
}
