//! Finding the caller of each block, as blocks are read last first.

use std::ops::Range;

use super::packed::{Call, NameKey};
use crate::profile::{Builder, ContextId, FrameId, Site};

/// How many open callers are searched for a block that is out of order.
const SEARCHED: usize = 64;
/// Each suspended fiber leaves its callers open.
const SEARCHED_AMONG_FIBERS: usize = 4096;

/// Where an invocation is in the tree.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub context: ContextId,
    /// The number of its fiber.
    pub fiber: usize,
    /// The context that its fiber's first function stands under.
    pub base: ContextId,
}

impl Place {
    pub fn at(context: ContextId) -> Self {
        Self { context, fiber: 0, base: ContextId::OUTSIDE }
    }
}

/// The context of `function` when `caller` calls it from `line`.
#[inline]
pub(super) fn enter(builder: &mut Builder, caller: ContextId, line: u64, function: FrameId) -> ContextId {
    let caller = builder.enter_site(caller, || Site::at_line(line));
    builder.child(caller, function)
}

/// An invocation whose callees are still to come.
struct Open {
    place: Place,
    /// Its calls in the list of all expected ones, the next one first.
    expects: Range<usize>,
}

pub(super) struct Callers {
    open: Vec<Open>,
    expected: Vec<Call>,
    has_fibers: bool,
}

impl Callers {
    pub fn new(has_fibers: bool) -> Self {
        Self { open: Vec::new(), expected: Vec::new(), has_fibers }
    }

    /// The nearest open invocation whose next callee is `function`, and that call. Several fibers may wait for
    /// one function, so there the call's time decides. The block's `time` has a rounding for each of its `calls`.
    #[inline]
    pub fn claim(
        &mut self,
        function: NameKey,
        time: impl Fn() -> i64,
        calls: usize,
    ) -> Option<(&mut Place, Call)> {
        let next = |index: usize| self.expected[self.open[index].expects.clone()].first();
        let waiting = |searched| {
            let nearest_first = (0..self.open.len()).rev().take(searched);
            nearest_first.filter(|&index| next(index).is_some_and(|call| call.callee == function))
        };
        let index = if self.has_fibers {
            let (time, rounding) = (time(), calls as u64 + 2);
            let fits =
                |&index: &usize| next(index).is_some_and(|call| call.costs[0].abs_diff(time) <= rounding);
            waiting(SEARCHED_AMONG_FIBERS).find(fits).or_else(|| waiting(SEARCHED).next())?
        } else {
            waiting(SEARCHED).next()?
        };
        let caller = &mut self.open[index];
        caller.expects.start += 1;
        Some((&mut caller.place, self.expected[caller.expects.start - 1]))
    }

    /// Makes an invocation wait for its `calls`, and forgets those that wait no more.
    #[inline]
    pub fn open(&mut self, place: Place, calls: &[Call]) {
        while self.open.pop_if(|open| open.expects.is_empty()).is_some() {}
        if !calls.is_empty() {
            let start = self.open.last().map_or(0, |open| open.expects.end);
            self.expected.truncate(start);
            self.expected.extend_from_slice(calls);
            self.open.push(Open { place, expects: start..self.expected.len() });
        }
    }

    /// Whether some call never met its block.
    pub fn are_waiting(&self) -> bool {
        !self.open.is_empty()
    }
}
