//! `gprof -l`, whose call graph has the time of no line but a function's first.

use std::collections::BTreeMap;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::graph::Entry;
use super::rows::{FlatRow, Row, after_index, function_of_line};

#[derive(Default)]
struct Sums {
    own: f64,
    /// By the callee's index.
    calls: BTreeMap<usize, f64>,
}

type Functions<'a> = IndexMap<&'a [u8], Sums, RandomState>;

fn index_of<'a>(functions: &mut Functions<'a>, name: &'a [u8]) -> usize {
    let entry = functions.entry(function_of_line(name).unwrap_or(name));
    let index = entry.index();
    entry.or_default();
    index
}

/// An entry for each function, with the times of its lines and the calls that they made. Calls have no times,
/// so they get theirs as those within a cycle do.
pub(super) fn entries<'a>(flat: &[FlatRow<'a>], graph: &[&'a [u8]], scale: f64) -> BTreeMap<u64, Entry<'a>> {
    let mut functions = Functions::default();
    for row in flat {
        let index = index_of(&mut functions, row.name);
        functions[index].own += row.own;
    }
    // A line that only calls has no entry, so calls are taken from above their callee's line.
    let (mut callers, mut is_above) = (Vec::<Row>::new(), true);
    for line in graph.iter().map(|line| line.trim_ascii_start()) {
        if line.starts_with(b"-----") {
            (callers, is_above) = (Vec::new(), true);
        } else if let Some(rest) = after_index(line) {
            is_above = false;
            let Some(callee) = Row::parse(rest, scale).filter(|row| !row.name.starts_with(b"<cycle ")) else {
                continue;
            };
            let callee = index_of(&mut functions, callee.name);
            for row in &callers {
                let caller = index_of(&mut functions, row.name);
                *functions[caller].calls.entry(callee).or_default() += row.calls;
            }
        } else if is_above {
            callers.extend(Row::parse(line, scale).filter(|row| row.calls > 0.0));
        }
    }
    let row = |index: usize, times, calls| Row {
        times,
        calls,
        name: functions.keys()[index],
        index: index as u64,
        in_cycle: true,
    };
    let entry = |(index, sums): (usize, &Sums)| {
        let callees = sums.calls.iter().map(|(&callee, &calls)| row(callee, None, calls)).collect();
        (index as u64, Entry { function: row(index, Some([sums.own, 0.0]), 0.0), callees })
    };
    functions.values().enumerate().map(entry).collect()
}
