//! Noticing stacks that the profiler could not walk.

use crate::profile::{Flows, Function};

/// A stack that starts in an unnamed frame, and has no more named ones than this, did not reach its root.
const STUMP: u8 = 2;

pub(super) const ADVICE: &str = "most stacks are broken, so callers are missing; build with frame pointers \
    (-fno-omit-frame-pointer), or with perf use `perf record --call-graph dwarf`";

/// Whether more than half of a column's cost is in such stumps.
pub(super) fn has_mostly_broken_stacks(flows: &Flows, functions: &[Function], column: usize) -> bool {
    let is_unknown: Vec<bool> = functions.iter().map(Function::is_unknown).collect();
    if !flows.has_stacks || !is_unknown.contains(&true) || flows.metrics[column].signed {
        return false;
    }
    // For each context: how many named frames its stack has, or `None` once it is no stump.
    let mut named: Vec<Option<u8>> = Vec::with_capacity(flows.contexts.len());
    let mut broken = 0.0;
    for (link, context) in flows.links.iter().zip(&flows.contexts) {
        let count = match (link.caller(), is_unknown[context.function]) {
            (None, is_unknown) => is_unknown.then_some(0),
            (Some(caller), true) => named[caller],
            (Some(caller), false) => named[caller]
                .filter(|&count| count < STUMP && functions[context.function].name != "main")
                .map(|count| count + 1),
        };
        named.push(count);
        // A lone frame is a sample without a call chain, of which its reader has warned.
        if count.is_some() && link.caller().is_some() {
            broken += flows.columns[column].own[link.to];
        }
    }
    2.0 * broken > flows.columns[column].total()
}
