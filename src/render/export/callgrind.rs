//! The callgrind format, with a total for each function and for each pair of caller and callee.
//! As in Valgrind's files, `f'2` stands for the calls of `f` within another.

use std::io::Write;

use foldhash::HashMap;

use super::names::{Knows, distinct_names};
use super::{Decimal, Export, Rounder};
use crate::profile::{ContextId, FunctionId, LinkId, Metric, Outermost, Side, Unit};
use crate::render::text::printable;

/// A function, and whether it is called within itself.
type Symbol = (FunctionId, bool);

/// The costs of a symbol, or of its calls to another.
struct Row {
    caller: Symbol,
    callee: Option<Symbol>,
    /// One for each written metric, and then the number of calls.
    amounts: Vec<f64>,
}

/// Writes `(7) name` the first time, and `(7)` after that.
#[derive(Default)]
struct Compressor(HashMap<String, usize>);

impl Compressor {
    fn write(&mut self, key: &str, name: &str, out: &mut Vec<u8>) {
        if let Some(number) = self.0.get(name) {
            _ = writeln!(out, "{key}=({number})");
        } else {
            self.0.insert(name.into(), self.0.len() + 1);
            _ = writeln!(out, "{key}=({}) {name}", self.0.len());
        }
    }
}

pub(super) fn callgrind(side: &Side) -> Export {
    // The shown metric comes first, which makes it the default. Readers refuse negative costs.
    let metrics = &side.metrics;
    let (signed, others): (Vec<usize>, Vec<usize>) =
        (0..metrics.len()).filter(|&index| index != side.shown).partition(|&index| metrics[index].signed);
    let mut warnings: Vec<String> = signed
        .iter()
        .map(|&index| format!("{} can be negative, so it was left out", metrics[index].name))
        .collect();
    let columns: Vec<usize> = std::iter::once(side.shown).chain(others).collect();

    let nested = nested_contexts(side);
    let mut rows = rows(side, &columns, nested.as_deref());
    let (mut totals, mut has_rounded) = (vec![0.0; columns.len()], false);
    for (index, &column) in columns.iter().enumerate() {
        let mut rounder = Rounder::default();
        for row in &mut rows {
            let cost = &mut row.amounts[index];
            if !metrics[column].signed {
                *cost = cost.max(0.0);
            }
            *cost = if row.callee.is_some() { cost.round() } else { rounder.whole(*cost) };
            totals[index] += if row.callee.is_some() { 0.0 } else { *cost };
        }
        has_rounded |= rounder.has_rounded;
    }
    if has_rounded {
        warnings.push("callgrind holds whole numbers, so fractional costs were rounded".into());
    }

    let mut bytes = Vec::new();
    let out = &mut bytes;
    _ = writeln!(out, "# callgrind format\nversion: 1\ncreator: calldot-{}", env!("CARGO_PKG_VERSION"));
    if side.calls.is_none() {
        out.extend(b"desc: Calls: not counted\n");
    }
    if nested.is_some() {
        out.extend(b"desc: Recursion: marked\n");
    }
    let events: Vec<String> = columns.iter().map(|&column| event(&metrics[column])).collect();
    _ = writeln!(out, "positions: line\nevents: {}", events.join(" "));
    write_costs("summary:", &totals, out);
    write_rows(side, &rows, out);
    write_costs("\ntotals:", &totals, out);
    Export::holding(bytes, warnings)
}

fn event(metric: &Metric) -> String {
    let name = metric.name.replace(|c: char| c.is_whitespace() || c.is_control(), "_");
    match metric.unit {
        Unit::Nanoseconds => name + "_(ns)",
        Unit::Bytes => name + "_(bytes)",
        Unit::Count => name,
    }
}

/// Whether each context is within another call of its function, if every one is wholly so or wholly not.
fn nested_contexts(side: &Side) -> Option<Vec<bool>> {
    let outermost = Outermost::new(side, side.shown, |_, _| false);
    side.context_ids().all(|id| outermost.is_all_or_nothing(id)).then_some(outermost.nested)
}

/// Each symbol's own costs come before its calls.
fn rows(side: &Side, columns: &[usize], nested: Option<&[bool]>) -> Vec<Row> {
    let symbol = |id: ContextId| (side.contexts[id].function, nested.is_some_and(|nested| nested[id]));
    let mut sums: HashMap<(Symbol, Option<Symbol>), Vec<f64>> = HashMap::default();
    let blank = || vec![0.0; columns.len() + 1];
    for id in side.context_ids() {
        let amounts = sums.entry((symbol(id), None)).or_insert_with(blank);
        for (sum, &column) in amounts.iter_mut().zip(columns) {
            *sum += side.columns[column].own[id];
        }
    }
    for (id, link) in LinkId::all(side.links.len()).zip(&side.links) {
        let Some(caller) = link.caller() else { continue };
        let amounts = sums.entry((symbol(caller), Some(symbol(link.to)))).or_insert_with(blank);
        for (sum, &column) in amounts.iter_mut().zip(columns) {
            *sum += side.columns[column].flow[id];
        }
        amounts[columns.len()] += side.calls.as_ref().map_or(0.0, |calls| calls[id]);
    }
    let mut rows: Vec<Row> =
        sums.into_iter().map(|((caller, callee), amounts)| Row { caller, callee, amounts }).collect();
    rows.sort_unstable_by_key(|row| (row.caller, row.callee));
    rows
}

fn write_rows(side: &Side, rows: &[Row], out: &mut Vec<u8>) {
    // A level starts at a name's first apostrophe, so a name that gets one, or seems to have one, may have no other.
    let seems_nested = |name: &str| name.split('\'').skip(1).any(|part| part.parse::<u64>().is_ok());
    let mut has_level: Vec<bool> =
        side.functions.iter().map(|function| seems_nested(&function.name)).collect();
    for row in rows {
        has_level[row.caller.0] |= row.caller.1;
    }
    let names =
        distinct_names(side, Knows::FileAndModule, |id| has_level[id].then_some("'"), |name| name == "???");
    let [mut modules, mut files, mut functions]: [Compressor; 3] = Default::default();
    for Row { caller, callee, amounts } in rows {
        let (id, is_nested) = callee.unwrap_or(*caller);
        let (function, (calls, costs)) = (side.function(id), amounts.split_last().unwrap_or((&0.0, &[])));
        let keys = if callee.is_some() { ["cob", "cfi", "cfn"] } else { ["\nob", "fl", "fn"] };
        modules.write(keys[0], &printable(function.module.as_deref().unwrap_or("???")), out);
        files.write(keys[1], &printable(function.file.as_deref().unwrap_or("???")), out);
        functions.write(keys[2], &[&*names[id], if is_nested { "'2" } else { "" }].concat(), out);
        if callee.is_some() {
            // Readers take the cost of no calls for the caller's own.
            _ = writeln!(out, "calls={} {}", Decimal(calls.round().max(1.0)), function.line.unwrap_or(0));
        }
        // Line 0 is no line.
        write_costs("0", costs, out);
    }
}

fn write_costs(start: &str, costs: &[f64], out: &mut Vec<u8>) {
    out.extend(start.as_bytes());
    for &cost in costs {
        _ = write!(out, " {}", Decimal(cost));
    }
    out.push(b'\n');
}
