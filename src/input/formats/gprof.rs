//! The text that gprof prints. Call counts are exact; gprof shares times out among callers by those counts.

use std::collections::BTreeMap;

use crate::input::Fault;
use crate::input::chunks::Lines;
use crate::input::detect::Head;
use crate::input::scan::{decimal, first_word, integer, last_word, rsplit_once, symbol};
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, Function, Metric};

const CYCLE_SWEEPS: usize = 200;

fn has_words(line: &[u8], expected: &str) -> bool {
    let letters = line.iter().filter(|byte| !byte.is_ascii_whitespace());
    letters.take(expected.len()).eq(expected.as_bytes())
}

fn heads_call_graph(line: &[u8]) -> bool {
    has_words(line, "index%timeself")
}

fn heads_flat_profile(line: &[u8]) -> bool {
    has_words(line, "timesecondssecondscalls")
}

pub(super) fn sniff(head: &Head) -> bool {
    head.lines().any(|line| heads_call_graph(line) || heads_flat_profile(line))
}

/// The numbers and name on a line of the call graph.
struct Row<'a> {
    /// Self and children, in nanoseconds. Calls within a cycle have none.
    times: Option<[f64; 2]>,
    calls: f64,
    name: &'a [u8],
    index: u64,
    in_cycle: bool,
}

/// Takes the leading words that are numbers with a point, as nanoseconds.
fn leading_times(mut rest: &[u8]) -> (Vec<f64>, &[u8]) {
    let mut times = Vec::new();
    while let (word, later) = first_word(rest)
        && let Some(seconds) = decimal(word).filter(|_| word.contains(&b'.'))
    {
        times.push((seconds * 1e9).round());
        rest = later;
    }
    (times, rest.trim_ascii_start())
}

fn bracketed(word: &[u8]) -> Option<u64> {
    match word {
        [b'[', index @ .., b']'] | [b'(', index @ .., b')'] => integer(index),
        _ => None,
    }
}

impl<'a> Row<'a> {
    //     1.77     0.00    1/1        a <cycle 1> [5]
    fn parse(line: &'a [u8]) -> Option<Self> {
        let (line, index) = last_word(line);
        let (times, rest) = leading_times(line);
        let (word, later) = first_word(rest);
        let is_count = word.iter().all(|byte| b"0123456789/+".contains(byte)) && !later.is_empty();
        let calls = word.split(|byte| b"/+".contains(byte)).next().and_then(integer).filter(|_| is_count);
        let name = if is_count { later } else { rest };
        let member = rsplit_once(name, b" <cycle ")
            .filter(|(_, number)| number.ends_with(b">"))
            .map(|(name, _)| name.trim_ascii_end());
        let times = times.last_chunk().copied();
        Some(Self {
            times,
            calls: calls.unwrap_or(0) as f64,
            name: member.unwrap_or(name),
            index: bracketed(index)?,
            in_cycle: member.is_some(),
        })
    }
}

/// A function's own line, and those of its callees below it.
struct Entry<'a> {
    function: Row<'a>,
    callees: Vec<Row<'a>>,
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let bytes = source.bytes()?;
    let mut builder = source.builder([Metric::cpu()]);
    let mut lines = Lines::new(&bytes);
    if lines.any(heads_call_graph) {
        let entries = read_entries(lines, &mut builder);
        add_entries(&mut builder, &entries);
    } else {
        read_flat(Lines::new(&bytes), &mut builder);
        builder.warn("there is no call graph, so this is a flat profile; run gprof without -p");
    }
    if memchr::memmem::find(&bytes, b"no time accumulated").is_some() {
        builder.warn("the program ended before gprof's first tick, so every time is 0");
        if builder.is_empty() {
            builder.stack([]);
        }
    }
    Ok(builder)
}

//  33.34      0.02     0.02     7208     0.00     0.00  open
fn read_flat(lines: Lines, builder: &mut Builder) {
    let rows = lines.skip_while(|line| !heads_flat_profile(line)).skip(1).filter(|line| !line.is_empty());
    for (times, rest) in rows.map(leading_times).take_while(|(times, _)| times.len() == 3) {
        let (word, later) = first_word(rest);
        let calls = integer(word);
        let function = builder.frame(symbol(if calls.is_some() { leading_times(later).1 } else { rest }));
        let context = builder.child(ContextId::OUTSIDE, function);
        builder.add(context, 0, times[2]);
        builder.add_calls(context, calls.unwrap_or(0) as f64);
    }
    builder.forget_timeline();
}

fn read_entries<'a>(lines: Lines<'a>, builder: &mut Builder) -> BTreeMap<u64, Entry<'a>> {
    let mut entries = BTreeMap::new();
    let (mut current, mut in_entry): (Option<Entry>, _) = (None, false);
    // Every edge is listed twice, so the callers above a function's own line are passed over.
    for line in lines.map(<[u8]>::trim_ascii_start).filter(|line| !line.is_empty()) {
        let (word, rest) = first_word(line);
        if line.starts_with(b"-----") {
            entries.extend(current.take().map(|entry| (entry.function.index, entry)));
            in_entry = false;
        } else if line.starts_with(b"This table describes")
            || line.starts_with(b"Index by function")
            || line.starts_with(b"flat profile")
        {
            break;
        } else if word.starts_with(b"[") && bracketed(word).is_some() {
            let function = Row::parse(rest).filter(|row| !row.name.starts_with(b"<cycle "));
            (current, in_entry) = (function.map(|function| Entry { function, callees: Vec::new() }), true);
        } else if let Some((entry, callee)) = current.as_mut().zip(Row::parse(line)) {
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

fn add_entries(builder: &mut Builder, entries: &BTreeMap<u64, Entry>) {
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
            builder.add_flow(entry, 0, own + children);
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
