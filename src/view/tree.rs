//! The call tree: every stack, with those that start alike merged.

use std::ops::Range;

use super::{Compared, Costs};
use crate::profile::{Column, ContextId, FunctionId, Profile};
use crate::transform::Study;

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

/// Branches, parents before children. In a comparison it has the stacks of both runs.
pub(crate) struct CallTree {
    pub branches: Vec<Branch>,
    /// Whether the stacks were estimated from caller-to-callee totals.
    pub estimated: bool,
}

impl CallTree {
    /// Top-down. Leaves out branches whose cost is below `least`, a share of the total, in every run.
    pub fn new(study: &Study, least: f64) -> Self {
        let stacks = study.compared(Profile::to_stacks);
        let floor = least * study.compared(Profile::total).larger() * (1.0 - 1e-12);
        let estimated = study.sides.iter().any(|side| !side.about.has_stacks);
        Self { estimated, ..Self::of_stacks(stacks.map(|side| &**side), floor) }
    }

    /// Bottom-up: from each function whose self cost reaches `least`, through its callers.
    pub fn of_callers(study: &Study, least: f64) -> Self {
        let costs = Costs::new(study, 1.0);
        let floor = costs.floor(least);
        let reversed =
            study.compared(|side| side.reversed_from(|leaf| costs.of(leaf).own().larger() >= floor));
        let estimated = study.sides.iter().any(|side| !side.about.has_stacks);
        Self { estimated, ..Self::of_stacks(reversed.map(|side| side), floor) }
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
        let whole = Branch {
            function: None,
            cost: sides.map(|side| side.total()),
            own: sides.map(|_| 0.0),
            children: 0..0,
        };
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
            children.sort_by(|a, b| b.0.cost.larger().total_cmp(&a.0.cost.larger()));
            branches[next].children = branches.len()..branches.len() + children.len();
            for (branch, pair) in children.drain(..) {
                branches.push(branch);
                contexts.push(pair);
            }
            next += 1;
        }
        Self { branches, estimated: false }
    }
}
