//! Estimating stacks for profiles that have only caller-to-callee totals.
//!
//! [`routes`] sends the total down the edges, which gives a tree and a first weight for each of its stacks.
//! [`fit`] corrects those weights until the tree agrees with what was measured, and [`costs`] turns them into
//! each metric's costs. The sides of a comparison share one tree, so a frame is new or gone only if a call is.

mod costs;
mod cycles;
mod fit;
mod quota;
mod routes;
mod shape;
#[cfg(test)]
mod tests;
mod walk;

use std::borrow::Cow;

use super::Study;
use crate::profile::Side;
use shape::{Draft, Shape};

impl Side {
    /// The profile as stacks. Estimated ones agree with its self costs, totals and edges, and beyond those
    /// assume that a function does the same work whoever calls it.
    pub(crate) fn to_stacks(&self) -> Cow<'_, Side> {
        stacks_of(&[self]).remove(0)
    }
}

impl Study {
    /// As [`Side::to_stacks`], for the later side and then any earlier one.
    pub(crate) fn all_stacks(&self) -> Vec<Cow<'_, Side>> {
        stacks_of(&self.sides.iter().collect::<Vec<_>>())
    }
}

fn stacks_of<'a>(sides: &[&'a Side]) -> Vec<Cow<'a, Side>> {
    if sides.iter().all(|side| side.has_stacks) {
        return sides.iter().map(|&side| Cow::Borrowed(side)).collect();
    }
    let mut draft = Draft::default();
    for side in sides {
        if side.has_stacks { draft.copy(side) } else { routes::follow(side, &mut draft) }
    }
    let shape = Shape::new(draft, sides);
    let stacks = |&side: &&'a Side| match side.has_stacks {
        true => Cow::Borrowed(side),
        false => Cow::Owned(side.with_flows(costs::assign(side, &shape))),
    };
    sides.iter().map(stacks).collect()
}
