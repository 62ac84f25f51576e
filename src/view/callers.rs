//! The call tree upside down: from where the cost arose, up through the callers.

use std::ops::Range;

use super::Compared;
use super::tree::{Branch, CallTree, Kinds};
use crate::profile::{ContextId, FrameKind, FunctionId, MAX_FRAMES, Side};
use crate::transform::{Deeper, Study};

const MAX_BRANCHES: usize = MAX_FRAMES / 10;

/// Reversed stacks share little, so their tree can be far larger than the profile.
#[derive(Debug, thiserror::Error)]
#[error("reversed, its stacks pass the limit of {MAX_FRAMES} frames or {MAX_BRANCHES} branches")]
pub struct TooManyCallers;

/// A stack, on the way from its leaf to its root.
#[derive(Clone, Copy)]
struct Climber {
    /// The frame to be read next, and its context. `None` once past the root.
    next: Option<((FunctionId, FrameKind), ContextId)>,
    side: usize,
    cost: f64,
}

impl Climber {
    fn frame(&self) -> Option<(FunctionId, FrameKind)> {
        self.next.map(|(frame, _)| frame)
    }
}

impl CallTree {
    /// Bottom-up, without branches whose gains and losses are below `least`, a share of the total, in every run.
    pub fn of_callers(study: &Study, least: f64, kinds: Kinds) -> Result<Self, TooManyCallers> {
        let stacks = Compared::of_sides(study.shown_stacks(Deeper::Dropped));
        let sides: Vec<&Side> = stacks.iter().map(|side| &**side).collect();
        let frame = |side: usize, id: ContextId| (kinds.key(&sides[side].contexts[id]), id);
        let mut climbers = Vec::new();
        for (side, profile) in sides.iter().enumerate() {
            let own = &profile.columns[profile.shown].own;
            let leaves = profile.context_ids().filter(|&id| own[id] != 0.0);
            climbers.extend(leaves.map(|id| Climber { next: Some(frame(side, id)), side, cost: own[id] }));
        }

        let compared =
            |sums: [f64; 2]| Compared { now: sums[0], before: study.earlier_side().map(|_| sums[1]) };
        let floor = Self::floor(study, least);
        let mut branches = vec![Branch::whole(study.compared(Side::total))];
        // Each branch owns the climbers that have passed through it, and deals them out to its children.
        let mut owned: Vec<Range<usize>> = Vec::from_iter(std::iter::once(0..climbers.len()));
        let mut children = Vec::new();
        let (mut parent, mut frames) = (0, 0);
        while parent < branches.len() {
            let mut start = owned[parent].start;
            let group = &mut climbers[owned[parent].clone()];
            frames += group.len();
            if frames > MAX_FRAMES || branches.len() > MAX_BRANCHES {
                return Err(TooManyCallers);
            }
            group.sort_by_key(Climber::frame);
            for alike in group.chunk_by_mut(|a, b| a.frame() == b.frame()) {
                let (key, range) = (alike[0].frame(), start..start + alike.len());
                start = range.end;
                let (mut cost, mut own, mut gross) = ([0.0; 2], [0.0; 2], [0.0; 2]);
                for climber in alike {
                    let Some((_, id)) = climber.next else { break };
                    let side = climber.side;
                    climber.next = sides[side].parent(id).map(|caller| frame(side, caller));
                    cost[side] += climber.cost;
                    gross[side] += climber.cost.abs();
                    own[side] += if climber.next.is_none() { climber.cost } else { 0.0 };
                }
                if let Some((function, kind)) = key
                    && compared(gross).larger() >= floor
                {
                    children.push((
                        Branch {
                            function: Some(function),
                            kind,
                            cost: compared(cost),
                            own: compared(own),
                            children: 0..0,
                        },
                        range,
                    ));
                }
            }
            Branch::adopt(&mut branches, parent, &mut children, &mut owned);
            parent += 1;
        }
        Ok(Self { branches, estimated: study.lacks_stacks() })
    }
}
