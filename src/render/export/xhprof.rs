//! XHProf's JSON: inclusive costs under `caller==>callee`, with recursion levels as `name@1`.

use std::borrow::Cow;
use std::io::Write;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::{Export, Knows, distinct_names, tree};
use crate::profile::{ContextId, LinkId, Metric, Outermost, Side, Unit};
use crate::render::units::exact;

const MAIN: &str = "main()";

/// An index of the names, and a recursion level.
type Symbol = (usize, u32);

/// The keys that a metric is written under, and its divisor.
fn keys(profile: &Side, index: usize) -> (Vec<&str>, f64) {
    let (metrics, is_shown) = (&profile.metrics, index == profile.shown);
    let metric = &metrics[index];
    let own_name =
        metric.aliases.iter().map(String::as_str).find(|alias| {
            ["wt", "cpu", "ut", "st", "mu", "pmu", "mem.na", "mem.nf", "mem.aa"].contains(alias)
        });
    // XHProf's viewer shows nothing without wall time.
    let stands_in = is_shown && Metric::wall().counterpart(metrics).is_none();
    let keys = match (metric.unit, own_name.unwrap_or(&metric.name)) {
        (Unit::Nanoseconds, "wall") => vec!["wt"],
        (Unit::Nanoseconds, key @ ("wt" | "cpu" | "ut" | "st")) => {
            stands_in.then_some("wt").into_iter().chain([key]).collect()
        }
        (Unit::Nanoseconds, _) => stands_in.then_some("wt").into_iter().collect(),
        (Unit::Bytes, key @ ("mu" | "pmu" | "mem.aa")) | (Unit::Count, key) => vec![key],
        (Unit::Bytes, name) => (is_shown || name == "memory").then_some("mu").into_iter().collect(),
    };
    (keys, if metric.unit == Unit::Nanoseconds { 1e3 } else { 1.0 })
}

pub(crate) fn xhprof(profile: &Side) -> Export {
    let mut warnings = Vec::new();
    let mut names: IndexSet<String, RandomState> = [MAIN.into()].into_iter().collect();
    let name_of: Vec<usize> = distinct_names(profile, Knows::Nothing)
        .iter()
        .map(|name| names.insert_full(name.replace("==>", "=>")).0)
        .collect();
    let (profile, levels) = match measured_levels(profile, &name_of) {
        Some(levels) => (Cow::Borrowed(profile), levels),
        None => {
            let stacks = tree(profile, &mut warnings);
            let levels = stack_levels(&stacks, &name_of, names.len());
            (stacks, levels)
        }
    };
    let symbol =
        |context: ContextId| -> Symbol { (name_of[profile.contexts[context].function], levels[context]) };

    let shown_first = std::iter::once(profile.shown)
        .chain((0..profile.metrics.len()).filter(|&index| index != profile.shown));
    let mut columns: Vec<(&str, &[f64], f64)> =
        profile.calls.iter().map(|calls| ("ct", &calls[..], 1.0)).collect();
    for index in shown_first {
        let (keys, divisor) = keys(&profile, index);
        warnings.extend(
            keys.is_empty().then(|| {
                format!("XHProf has no place for {}, so it was left out", profile.metrics[index].name)
            }),
        );
        let unused: Vec<&str> =
            keys.into_iter().filter(|key| columns.iter().all(|column| column.0 != *key)).collect();
        columns.extend(unused.into_iter().map(|key| (key, &profile.columns[index].flow[..], divisor)));
    }

    // Everything hangs from main(), as XHProf's viewer expects.
    let mut entries: IndexMap<(Option<Symbol>, Symbol), Vec<f64>, RandomState> = IndexMap::default();
    for (id, link) in LinkId::all(profile.links.len()).zip(&profile.links) {
        let (main, callee) = ((0, 0), symbol(link.to));
        let keys = match link.caller() {
            Some(caller) => [Some((Some(symbol(caller)), callee)), None],
            None => [Some((None, main)), (callee != main).then_some((Some(main), callee))],
        };
        for key in keys.into_iter().flatten() {
            let is_added_root = key.0.is_none() && callee != main;
            let sums = entries.entry(key).or_insert_with(|| vec![0.0; columns.len()]);
            sums.iter_mut()
                .zip(&columns)
                .filter(|(_, column)| !(is_added_root && column.0 == "ct"))
                .for_each(|(sum, column)| *sum += column.1[id]);
        }
    }

    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let names: Vec<String> =
        names.iter().map(|name| quoted(name)).map(|name| name[1..name.len() - 1].into()).collect();
    let keys: Vec<String> = columns.iter().map(|column| quoted(column.0)).collect();
    let mut bytes = Vec::new();
    let out = &mut bytes;
    for (number, ((caller, callee), sums)) in entries.iter().enumerate() {
        _ = write!(out, "{}\n\"", if number == 0 { "{" } else { "," });
        for (&(name, level), arrow) in caller.iter().map(|caller| (caller, "==>")).chain([(callee, "\": {")])
        {
            _ = if level == 0 {
                write!(out, "{}{arrow}", names[name])
            } else {
                write!(out, "{}@{level}{arrow}", names[name])
            };
        }
        for (index, (sum, column)) in sums.iter().zip(&columns).enumerate() {
            let value = if column.0 == "ct" && caller.is_none() { sum.max(1.0) } else { sum / column.2 };
            _ = write!(out, "{}{}: {}", if index == 0 { "" } else { ", " }, keys[index], exact(value));
        }
        out.push(b'}');
    }
    out.extend(b"\n}\n");
    Export::holding(bytes, warnings)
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
fn measured_levels(profile: &Side, name_of: &[usize]) -> Option<Vec<u32>> {
    if profile.has_stacks {
        return None;
    }
    let (column, costs) = (profile.shown, &profile.columns[profile.shown]);
    let (inflow, outermost) = (profile.inflow(column), Outermost::new(profile, column, |_, _| false));
    let mut deepest = vec![(None, 0); name_of.len() + 1];
    let level = |id: ContextId| {
        let outflow: f64 = profile.links_from(id).map(|link| costs.flow[link]).sum();
        let (owner, levels) = &mut deepest[name_of[profile.contexts[id].function]];
        let is_only_of_its_name =
            *owner.get_or_insert(profile.contexts[id].function) == profile.contexts[id].function;
        let is_nested = outermost.nested[id];
        let is_whole = !outermost.solved[id] && (!is_nested || outermost.cost[id] == 0.0);
        *levels += u32::from(is_nested);
        (is_whole && is_only_of_its_name && (inflow[id] - costs.own[id] - outflow).abs() < 0.5)
            .then_some(if is_nested { *levels } else { 0 })
    };
    profile.context_ids().map(level).collect()
}
