//! A root that starts the program and is called again from inside it, as `exec` is under `python -m cProfile`.
//! Its first call is kept apart from the rest, or all that the program imports would seem to hang from the root.

use super::traced::calls_and_time;
use super::{Entry, function};
use crate::profile::{Builder, FrameId};

/// The least share of the launcher's time that the program takes.
const PROGRAM_SHARE: f64 = 0.99;

pub(super) struct Launch {
    pub launcher: FrameId,
    program: FrameId,
    /// In seconds.
    pub program_time: f64,
}

impl Launch {
    pub fn find(builder: &mut Builder, entries: &[Entry]) -> Option<Self> {
        let root = entries.iter().max_by(|a, b| a.cumulative.total_cmp(&b.cumulative))?;
        let calls_from_inside: f64 =
            root.callers.iter().filter_map(|[_, edge]| Some(calls_and_time(edge).ok()?.0)).sum();
        if root.primitive_calls != 1.0 || calls_from_inside == 0.0 || root.calls != calls_from_inside + 1.0 {
            return None;
        }
        let launcher = builder.frame(function(root.key).ok()?);
        entries.iter().find_map(|entry| {
            let [[caller, edge]] = entry.callers else { return None };
            let (calls, time) = calls_and_time(edge).ok()?;
            let program_time =
                time.filter(|&time| calls == 1.0 && time >= PROGRAM_SHARE * root.cumulative)?;
            let program = builder.frame(function(entry.key).ok()?);
            let is_launched = builder.frame(function(caller).ok()?) == launcher && program != launcher;
            is_launched.then_some(Self { launcher, program, program_time })
        })
    }

    /// The recursion level at which `caller` calls `callee`.
    pub fn level(&self, caller: FrameId, callee: FrameId) -> u32 {
        u32::from(caller == self.launcher && callee != self.program)
    }
}
