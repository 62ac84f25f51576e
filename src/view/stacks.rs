//! A call tree as rows: its branches, or its whole stacks.

use serde::Serialize;

use super::callers::TooManyCallers;
use super::tree::{Branch, CallTree, Kinds};
use super::{Compared, Figure, Percent};
use crate::profile::{FunctionId, Side, Totals};
use crate::transform::Study;

/// The stacks of a study that reach a threshold, with those that start alike merged.
pub struct Stacks {
    pub(crate) tree: CallTree,
    /// By branch. The first, which stands for the whole, is its own parent.
    pub(crate) parents: Vec<usize>,
    /// What 100% stands for.
    pub whole: f64,
    /// The least cost of a whole stack.
    floor: f64,
}

/// One whole stack.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Stack {
    /// From the root or, for callers, from where the cost arose.
    pub frames: Vec<FunctionId>,
    /// The cost of this very stack, without longer ones that start with it.
    pub cost: Figure,
}

impl Study {
    /// Its stacks, from the roots down. Those of a profile that has only caller-to-callee totals are estimates.
    pub fn stacks(&self, threshold: Percent) -> Stacks {
        Stacks::new(self, CallTree::new(self, threshold.share(), Kinds::Merged), threshold)
    }

    /// The same upside down: from where the cost arose, up through the callers.
    pub fn callers(&self, threshold: Percent) -> Result<Stacks, TooManyCallers> {
        Ok(Stacks::new(self, CallTree::of_callers(self, threshold.share(), Kinds::Merged)?, threshold))
    }
}

impl Stacks {
    fn new(study: &Study, tree: CallTree, threshold: Percent) -> Self {
        let floor = CallTree::floor(study, threshold.share());
        let tree = tree.changed_by(floor);
        let mut parents = vec![0; tree.branches.len()];
        for (index, branch) in tree.branches.iter().enumerate() {
            parents[branch.children.clone()].fill(index);
        }
        let whole = |side: &Side| if side.metric().signed { Totals::shown(side).whole } else { side.total() };
        Self { tree, parents, whole: study.compared(whole).larger(), floor }
    }

    pub(crate) fn figure(&self, cost: Compared<f64>) -> Figure {
        Figure::new(cost, self.tree.estimated)
    }

    fn ends_stack(&self, branch: &Branch) -> bool {
        branch.own.size() >= self.floor && branch.own.larger() > 0.0
    }

    /// The summed length of the whole stacks.
    pub(crate) fn frame_count(&self) -> usize {
        let mut depths = vec![0; self.parents.len()];
        for (index, &parent) in self.parents.iter().enumerate().skip(1) {
            depths[index] = depths[parent] + 1;
        }
        self.tree
            .branches
            .iter()
            .zip(depths)
            .filter(|(branch, _)| self.ends_stack(branch))
            .map(|(_, depth)| depth)
            .sum()
    }

    /// The whole stacks, heaviest first.
    pub fn iter(&self) -> impl Iterator<Item = Stack> {
        let branches = &self.tree.branches;
        let mut ends: Vec<usize> =
            (1..branches.len()).filter(|&index| self.ends_stack(&branches[index])).collect();
        ends.sort_by(|&a, &b| branches[b].own.size().total_cmp(&branches[a].own.size()));
        ends.into_iter().map(|end| {
            let upwards = std::iter::successors(Some(end), |&index| Some(self.parents[index]));
            let mut frames: Vec<FunctionId> = upwards.map_while(|index| branches[index].function).collect();
            frames.reverse();
            Stack { frames, cost: self.figure(branches[end].own) }
        })
    }
}
