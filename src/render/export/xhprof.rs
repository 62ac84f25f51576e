//! XHProf's inclusive costs under `caller==>callee`, with recursion levels as `name@1`.

use std::borrow::Cow;
use std::io::Write;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::names::{Knows, before_last_number, distinct_names};
use super::{Decimal, Export, tree};
use crate::profile::{ContextId, LinkId, Metric, Outermost, Side, Unit};

const MAIN: &str = "main()";
const ARROW: &str = "==>";
const CALLS: &str = "ct";
const NANOSECONDS_IN_MICROSECOND: f64 = 1e3;
/// A context balances if it is off by less than this, which is half of the smallest whole cost.
const IMBALANCE: f64 = 0.5;

/// An index of the names, and a recursion level.
type Symbol = (usize, u32);

/// What is written under one key.
struct Column<'a> {
    key: &'a str,
    /// By link.
    amounts: &'a [f64],
    divisor: f64,
}

/// Each `caller==>callee`, with a value for each key.
type Entries = [(String, Vec<f64>)];

pub(super) fn xhprof(side: &Side, encode: fn(&[&str], &Entries) -> Vec<u8>) -> Export {
    let mut warnings = Vec::new();
    let mut names: IndexSet<String, RandomState> = [MAIN.into()].into_iter().collect();
    let spelt =
        distinct_names(side, Knows::Nothing, |_| Some(ARROW), |name| before_last_number(name) == Some('@'));
    let name_of: Vec<usize> = spelt.into_iter().map(|name| names.insert_full(name).0).collect();
    let (side, levels) = match measured_levels(side, &name_of) {
        Some(levels) => (Cow::Borrowed(side), levels),
        None => {
            let stacks = tree(side, &mut warnings);
            let levels = stack_levels(&stacks, &name_of, names.len());
            (stacks, levels)
        }
    };
    let columns = columns(&side, &mut warnings);
    let sums = sums(&side, &columns, |context| (name_of[side.contexts[context].function], levels[context]));

    let text = |(name, level): Symbol| {
        if level == 0 { Cow::from(&names[name]) } else { format!("{}@{level}", names[name]).into() }
    };
    let entry = |((caller, callee), mut sums): ((Option<Symbol>, Symbol), Vec<f64>)| {
        for (sum, column) in sums.iter_mut().zip(&columns) {
            *sum = if column.key == CALLS && caller.is_none() { sum.max(1.0) } else { *sum / column.divisor };
        }
        (
            caller
                .map_or_else(|| text(callee).into(), |caller| [&text(caller), ARROW, &text(callee)].concat()),
            sums,
        )
    };
    let keys: Vec<&str> = columns.iter().map(|column| column.key).collect();
    Export::holding(encode(&keys, &sums.into_iter().map(entry).collect::<Vec<_>>()), warnings)
}

// a:1:{s:13:"main()==>load";a:2:{s:2:"ct";i:1;s:2:"wt";d:30.5;}}
pub(super) fn serialized(keys: &[&str], entries: &Entries) -> Vec<u8> {
    let mut out = format!("a:{}:{{", entries.len()).into_bytes();
    for (call, values) in entries {
        _ = write!(out, "s:{}:\"{call}\";a:{}:{{", call.len(), keys.len());
        for (key, &value) in keys.iter().zip(values) {
            let kind = if value.fract() == 0.0 && value.abs() < i64::MAX as f64 { 'i' } else { 'd' };
            _ = write!(out, "s:{}:\"{key}\";{kind}:{};", key.len(), Decimal(value));
        }
        out.push(b'}');
    }
    out.push(b'}');
    out
}

// {"main()==>load": {"ct": 1, "wt": 30.5}}
pub(super) fn json(keys: &[&str], entries: &Entries) -> Vec<u8> {
    let keys: Vec<String> = keys.iter().map(|&key| serde_json::Value::from(key).to_string()).collect();
    let mut out = b"{".to_vec();
    for (number, (call, values)) in entries.iter().enumerate() {
        out.extend(if number == 0 { &b"\n"[..] } else { b",\n" });
        _ = serde_json::to_writer(&mut out, call);
        out.extend(b": {");
        for (index, (key, &value)) in keys.iter().zip(values).enumerate() {
            _ = write!(out, "{}{key}: {}", if index == 0 { "" } else { ", " }, Decimal(value));
        }
        out.push(b'}');
    }
    out.extend(b"\n}\n");
    out
}

/// The calls, the shown metric, and the other metrics that XHProf has a key for.
fn columns<'a>(side: &'a Side, warnings: &mut Vec<String>) -> Vec<Column<'a>> {
    let mut columns =
        Vec::from_iter(side.calls.as_deref().map(|amounts| Column { key: CALLS, amounts, divisor: 1.0 }));
    let others = (0..side.metrics.len()).filter(|&index| index != side.shown);
    for index in std::iter::once(side.shown).chain(others) {
        let (metric, written) = (&side.metrics[index], columns.len());
        let divisor = if metric.unit == Unit::Nanoseconds { NANOSECONDS_IN_MICROSECOND } else { 1.0 };
        for key in keys(side, index) {
            if columns.iter().all(|column| column.key != key) {
                columns.push(Column { key, amounts: &side.columns[index].flow, divisor });
            }
        }
        if columns.len() == written {
            warnings.push(format!("XHProf has no place for {}, so it was left out", metric.name));
        }
    }
    columns
}

/// The keys that a metric is written under.
fn keys(side: &Side, index: usize) -> Vec<&str> {
    const OWN_KEYS: [&str; 9] = ["wt", "cpu", "ut", "st", "mu", "pmu", "mem.na", "mem.nf", "mem.aa"];
    let (metric, is_shown) = (&side.metrics[index], index == side.shown);
    let own_key = metric.aliases.iter().map(String::as_str).find(|alias| OWN_KEYS.contains(alias));
    // XHProf's viewer shows nothing without wall time.
    let stands_in = is_shown && Metric::wall().counterpart(&side.metrics).is_none();
    match (metric.unit, own_key.unwrap_or(&metric.name)) {
        (Unit::Nanoseconds, "wall") => vec!["wt"],
        (Unit::Nanoseconds, key @ ("cpu" | "ut" | "st")) if stands_in => vec!["wt", key],
        (Unit::Nanoseconds, key @ ("wt" | "cpu" | "ut" | "st")) => vec![key],
        (Unit::Nanoseconds, _) if stands_in => vec!["wt"],
        (Unit::Bytes, key @ ("mu" | "pmu" | "mem.aa")) | (Unit::Count, key) => vec![key],
        (Unit::Bytes, name) if is_shown || name == "memory" => vec!["mu"],
        _ => Vec::new(),
    }
}

/// The amounts by caller and callee. Everything hangs from `main()`, as XHProf's viewer expects.
fn sums(
    side: &Side,
    columns: &[Column],
    symbol: impl Fn(ContextId) -> Symbol,
) -> IndexMap<(Option<Symbol>, Symbol), Vec<f64>, RandomState> {
    let mut sums: IndexMap<_, Vec<f64>, RandomState> = IndexMap::default();
    for (id, link) in LinkId::all(side.links.len()).zip(&side.links) {
        let mut add = |ends, with_calls: bool| {
            for (sum, column) in
                sums.entry(ends).or_insert_with(|| vec![0.0; columns.len()]).iter_mut().zip(columns)
            {
                *sum += if with_calls || column.key != CALLS { column.amounts[id] } else { 0.0 };
            }
        };
        let (main, callee) = ((0, 0), symbol(link.to));
        match link.caller() {
            Some(caller) => add((Some(symbol(caller)), callee), true),
            None if callee == main => add((None, main), true),
            None => {
                add((None, main), false);
                add((Some(main), callee), true);
            }
        }
    }
    sums
}

/// For stacks: how many frames of the same name are above each context. A `main()` below a root is one deeper.
fn stack_levels(stacks: &Side, name_of: &[usize], names: usize) -> Vec<u32> {
    let (mut levels, mut open_until) = (vec![0; stacks.contexts.len()], vec![Vec::new(); names]);
    for (position, &(context, end)) in
        (0..).zip(stacks.preorder().iter().flat_map(|preorder| &preorder.visits))
    {
        let (name, is_root) =
            (name_of[stacks.contexts[context].function], stacks.links[context.index()].caller().is_none());
        let open = &mut open_until[name];
        while open.pop_if(|until| *until <= position).is_some() {}
        levels[context] = (open.len() as u32).max(u32::from(name == 0 && !is_root));
        open.push(end);
    }
    levels
}

/// For edge totals that fit XHProf as they are: they balance, and each context is wholly outermost or wholly nested.
fn measured_levels(side: &Side, name_of: &[usize]) -> Option<Vec<u32>> {
    if side.has_stacks {
        return None;
    }
    let (column, costs) = (side.shown, &side.columns[side.shown]);
    let (inflow, outermost) = (side.inflow(column), Outermost::new(side, column, |_, _| false));
    let mut deepest = vec![(None, 0); name_of.len() + 1];
    let level = |id: ContextId| {
        let outflow: f64 = side.links_from(id).map(|link| costs.flow[link]).sum();
        let (owner, levels) = &mut deepest[name_of[side.contexts[id].function]];
        let is_only_of_its_name =
            *owner.get_or_insert(side.contexts[id].function) == side.contexts[id].function;
        let is_nested = outermost.nested[id];
        let is_whole = outermost.is_all_or_nothing(id);
        *levels += u32::from(is_nested);
        (is_whole && is_only_of_its_name && (inflow[id] - costs.own[id] - outflow).abs() < IMBALANCE)
            .then_some(if is_nested { *levels } else { 0 })
    };
    side.context_ids().map(level).collect()
}
