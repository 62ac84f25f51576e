//! gprof's call graph. Call counts are exact; gprof shares times out among callers by those counts.

use std::collections::BTreeMap;

use super::rows::{Row, after_index};
use crate::input::scan::symbol;
use crate::profile::{Builder, ContextId, Function};

const CYCLE_SWEEPS: usize = 200;

/// A function's own line, and those of its callees below it.
pub(super) struct Entry<'a> {
    pub function: Row<'a>,
    pub callees: Vec<Row<'a>>,
}

pub(super) fn read_entries<'a>(
    lines: &[&'a [u8]],
    scale: f64,
    builder: &mut Builder,
) -> BTreeMap<u64, Entry<'a>> {
    let mut entries = BTreeMap::new();
    let (mut current, mut in_entry): (Option<Entry>, _) = (None, false);
    // Every edge is listed twice, so the callers above a function's own line are passed over.
    for line in lines.iter().map(|line| line.trim_ascii_start()) {
        if line.starts_with(b"-----") {
            entries.extend(current.take().map(|entry| (entry.function.index, entry)));
            in_entry = false;
        } else if line.starts_with(b"This table describes")
            || line.starts_with(b"Index by function")
            || line.starts_with(b"flat profile")
        {
            break;
        } else if let Some(rest) = after_index(line) {
            let function = Row::parse(rest, scale).filter(|row| !row.name.starts_with(b"<cycle "));
            (current, in_entry) = (function.map(|function| Entry { function, callees: Vec::new() }), true);
        } else if let Some((entry, callee)) = current.as_mut().zip(Row::parse(line, scale)) {
            entry.callees.push(callee);
        } else {
            in_entry |= line.starts_with(b"<spontaneous>") || line[0].is_ascii_digit();
        }
    }
    entries.extend(current.map(|entry| (entry.function.index, entry)));
    if in_entry
        || entries
            .values()
            .flat_map(|entry| &entry.callees)
            .any(|callee| callee.in_cycle && !entries.contains_key(&callee.index))
    {
        builder.warn("it is cut short, so some functions are missing");
    }
    entries
}

pub(super) fn add_entries(builder: &mut Builder, entries: &BTreeMap<u64, Entry>) {
    let mut calls_into: BTreeMap<u64, (f64, usize)> = BTreeMap::new();
    for (&index, entry) in entries {
        for callee in entry.callees.iter().filter(|callee| callee.index != index) {
            let (calls, callers) = calls_into.entry(callee.index).or_default();
            (*calls, *callers) = (*calls + callee.calls, *callers + 1);
        }
    }
    let flow_in_cycle =
        |caller: u64, callee: &Row, through: &BTreeMap<u64, f64>| match through.get(&callee.index) {
            Some(through) if callee.index != caller => {
                through * callee.calls / calls_into[&callee.index].0.max(1.0)
            }
            _ => 0.0,
        };
    // gprof gives no times within a cycle. Its own assumption, that all calls of a function cost the same, fills them in.
    let members: Vec<&Entry> = entries.values().filter(|entry| entry.function.in_cycle).collect();
    let mut through: BTreeMap<u64, f64> = members.iter().map(|entry| (entry.function.index, 0.0)).collect();
    for entry in std::iter::repeat_n(&members, CYCLE_SWEEPS).flatten() {
        let Row { times, index, .. } = entry.function;
        let inner = entry
            .callees
            .iter()
            .filter(|callee| callee.times.is_none())
            .map(|callee| flow_in_cycle(index, callee, &through));
        through.insert(index, times.unwrap_or_default().iter().sum::<f64>() + inner.sum::<f64>());
    }

    // Static functions of one name differ only in their index.
    let mut seen: BTreeMap<&[u8], u32> = BTreeMap::new();
    let mut contexts = BTreeMap::new();
    for row in
        entries.values().map(|entry| &entry.function).chain(entries.values().flat_map(|entry| &entry.callees))
    {
        contexts.entry(row.index).or_insert_with(|| {
            let namesakes = *seen.entry(row.name).and_modify(|count| *count += 1).or_default();
            let function =
                builder.frame(Function { column: (namesakes > 0).then_some(namesakes), ..symbol(row.name) });
            builder.shared(function, 0)
        });
    }
    for (&index, Entry { function, callees }) in entries {
        let (context, [own, children]) = (contexts[&index], function.times.unwrap_or_default());
        builder.add(context, 0, own);
        if !function.in_cycle {
            builder.add_outermost(context, 0, own + children);
        }
        if !calls_into.contains_key(&index) {
            let entry = builder.link(ContextId::OUTSIDE, context);
            builder.add_flow(entry, 0, through.get(&index).map_or(own + children, |through| through.round()));
            builder.add_link_calls(entry, function.calls);
        }
        for callee in callees {
            let link = builder.link(context, contexts[&callee.index]);
            let flow = callee
                .times
                .map_or_else(|| flow_in_cycle(index, callee, &through).round(), |times| times.iter().sum());
            builder.add_flow(link, 0, flow);
            builder.add_link_calls(link, callee.calls);
            if calls_into.get(&callee.index).is_some_and(|&(_, callers)| callers > 1) && flow > 0.0 {
                builder.mark_estimated(link);
            }
        }
    }
    if contexts.len() > entries.len() {
        let totals = entries.values().map(|entry| entry.function.times.unwrap_or_default().iter().sum());
        builder.account_for_lost(0, totals.fold(0.0, f64::max));
    }
}
