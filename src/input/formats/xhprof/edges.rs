//! XHProf's `caller==>callee` totals, and the quirks of the extensions that write them.

use std::borrow::Cow;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::{ARROW, split_level};
use crate::input::scan::{rsplit_once, split_once};
use crate::profile::{Builder, ContextId, Detail, Function, Metric, Unit, text};

/// The extensions cut keys at this length.
const KEY_LIMIT: usize = 511;
const MAX_METRICS: usize = 64;
/// Children that exceed their parent by this share of the total are worth a warning.
const NOTABLE_EXCESS: f64 = 0.01;

/// The entries of one run, as they were written. Values are inclusive.
#[derive(Default)]
pub(super) struct Edges<'a> {
    keys: Vec<Cow<'a, [u8]>>,
    /// Each metric's key, and its values by entry.
    columns: Vec<(Vec<u8>, Vec<f64>)>,
}

/// An entry, with its ends as indexes into a list of names.
#[derive(Clone, Copy)]
struct Call {
    entry: usize,
    caller: Option<usize>,
    callee: usize,
}

type Names<'a> = IndexSet<&'a [u8], RandomState>;

fn metric_for(key: &[u8]) -> (Metric, f64) {
    let time = |name| (Metric::new(name, Unit::Nanoseconds), 1e3);
    let (metric, scale) = match key {
        b"wt" => (Metric::wall(), 1e3),
        b"cpu" => (Metric::cpu(), 1e3),
        b"ut" => time("user"),
        b"st" => time("system"),
        b"mu" => (Metric::new("memory", Unit::Bytes).signed(), 1.0),
        b"pmu" => (Metric::new("peak-memory", Unit::Bytes), 1.0),
        b"mem.na" | b"mem_na" => (Metric::new("allocations", Unit::Count), 1.0),
        b"mem.nf" | b"mem_nf" => (Metric::new("frees", Unit::Count), 1.0),
        b"mem.aa" | b"mem_aa" => (Metric::new("allocated", Unit::Bytes), 1.0),
        _ => (Metric::new(text(key), Unit::Count), 1.0),
    };
    (metric.also(text(key)), scale)
}

impl<'a> Edges<'a> {
    pub fn start(&mut self, key: Cow<'a, [u8]>) {
        self.keys.push(key);
    }

    /// Sets a value of the entry last started.
    pub fn set(&mut self, metric: &[u8], value: Option<f64>) -> Result<(), &'static str> {
        // uprofiler adds the callee's place, which is no cost.
        if matches!(metric, b"filename" | b"lineno") {
            return Ok(());
        }
        let known = self.columns.iter().position(|(key, _)| key == metric);
        let value = match value {
            Some(value) => value,
            None if matches!(metric, b"ct" | b"wt") => return Err("a metric is not a number"),
            None => return Ok(()),
        };
        if known.is_none() {
            if self.columns.len() == MAX_METRICS {
                return Err("there are more than 64 metrics");
            }
            self.columns.push((metric.to_vec(), Vec::new()));
        }
        let index = known.unwrap_or(self.columns.len() - 1);
        let values = &mut self.columns[index].1;
        values.resize(self.keys.len() - 1, 0.0);
        values.push(value);
        Ok(())
    }

    pub fn build(mut self, detail: &Detail) -> Builder {
        self.columns.iter_mut().for_each(|(_, values)| values.resize(self.keys.len(), 0.0));
        let counts =
            self.columns.iter().position(|(key, _)| key == b"ct").map(|index| self.columns.remove(index).1);
        // XHGui fills in zeros for what was not measured.
        self.columns.retain(|(key, values)| key == b"wt" || values.iter().any(|&value| value != 0.0));
        self.columns.sort_by_key(|(key, _)| key != b"wt");
        let (metrics, scales): (Vec<Metric>, Vec<f64>) =
            self.columns.iter().map(|(key, _)| metric_for(key)).unzip();
        let mut builder = Builder::new(detail.clone(), metrics);
        if self.columns.is_empty() {
            return builder;
        }

        let (names, calls) = split_keys(&self.keys, &mut builder);
        let mut levels: Vec<(&[u8], u32)> = names
            .iter()
            .map(|&name| if detail.keep_recursion { (name, 0) } else { split_level(name) })
            .collect();
        let main = names.get_index_of(&b"main()"[..]);
        let main_is_detached =
            main.is_some() && calls.len() > 1 && calls.iter().all(|call| call.caller != main);
        if let Some(counts) = counts.as_ref().filter(|_| main_is_detached) {
            undouble(&mut levels, &calls, counts);
        }
        let mut place = |&(name, level): &(&[u8], u32)| {
            let function = builder.function(Function::named(name));
            builder.shared(function, level)
        };
        let contexts: Vec<ContextId> = levels.iter().map(&mut place).collect();

        for call in &calls {
            let (from, to) =
                (call.caller.map_or(ContextId::OUTSIDE, |caller| contexts[caller]), contexts[call.callee]);
            if from != to || call.caller == Some(call.callee) {
                let link = builder.link(from, to);
                counts.iter().for_each(|counts| builder.add_link_calls(link, counts[call.entry]));
                for (metric, (_, values)) in self.columns.iter().enumerate() {
                    builder.add_inclusive(link, metric, values[call.entry] * scales[metric]);
                }
            }
        }
        for (&(_, level), &context) in levels.iter().zip(&contexts) {
            if level == 0 { builder.mark_outermost(context) } else { builder.add_outermost(context, 0, 0.0) }
        }
        for call in false_levels(&levels, &calls) {
            for (metric, (_, values)) in self.columns.iter().enumerate() {
                builder.add_outermost(contexts[call.callee], metric, values[call.entry] * scales[metric]);
            }
        }
        balance(&mut builder, &names, &calls, &contexts);
        builder
    }
}

fn split_keys<'a>(keys: &'a [Cow<[u8]>], builder: &mut Builder) -> (Names<'a>, Vec<Call>) {
    let mut names = Names::with_capacity_and_hasher(keys.len() / 2, RandomState::default());
    let (mut calls, mut cut_short) = (Vec::with_capacity(keys.len()), Vec::new());
    for (entry, key) in keys.iter().enumerate() {
        let (caller, callee) = split_once(key, ARROW).unwrap_or((b"", key));
        let caller = (!caller.is_empty()).then(|| names.insert_full(caller).0);
        match (key.len() == KEY_LIMIT, caller) {
            (true, None) => builder.warn("a key was cut before its callee, whose cost stays with the caller"),
            (true, Some(_)) => cut_short.push((entry, caller, callee)),
            (false, _) => calls.push(Call { entry, caller, callee: names.insert_full(callee).0 }),
        }
    }
    // A callee that was cut has its whole name where it is a caller, and nothing seems to call that.
    if !cut_short.is_empty() {
        let called: HashSet<usize> = calls.iter().map(|call| call.callee).collect();
        let mut uncalled: Vec<&[u8]> =
            (0..names.len()).filter(|name| !called.contains(name)).map(|name| names[name]).collect();
        uncalled.sort();
        for (entry, caller, start) in cut_short {
            let whole = uncalled
                .get(uncalled.partition_point(|&name| name < start))
                .filter(|name| name.starts_with(start));
            calls.push(Call { entry, caller, callee: names.insert_full(whole.unwrap_or(&start)).0 });
        }
    }
    (names, calls)
}

/// Under PHP 8, tideways enters every builtin twice, as `strlen==>strlen@1`. This makes each pair one level.
fn undouble(levels: &mut [(&[u8], u32)], calls: &[Call], counts: &[f64]) {
    #[derive(Default)]
    struct Evidence {
        calls_in: f64,
        echoes: f64,
        outermost_calls_others: bool,
        calls_others: bool,
    }
    let mut functions: HashMap<&[u8], Evidence> = HashMap::default();
    for call in calls {
        let (callee, count) = (levels[call.callee], counts[call.entry]);
        let caller = call.caller.map(|caller| levels[caller]);
        if caller.is_some_and(|caller| caller.0 == callee.0) {
            functions.entry(callee.0).or_default().echoes += count;
            continue;
        }
        functions.entry(callee.0).or_default().calls_in += count;
        if let Some((name, level)) = caller {
            let evidence = functions.entry(name).or_default();
            evidence.calls_others = true;
            evidence.outermost_calls_others |= level == 0;
        }
    }
    for (name, level) in levels {
        if let Some(evidence) =
            functions.get(name).filter(|seen| seen.echoes == seen.calls_in && !seen.outermost_calls_others)
        {
            *level = if evidence.calls_others { *level / 2 } else { 0 };
        }
    }
}

/// tideways compares names without their class, so it writes `Text::trim==>trim@1`. Such a call is
/// an outermost one if its callee's function does not lead to its caller.
fn false_levels(levels: &[(&[u8], u32)], calls: &[Call]) -> Vec<Call> {
    const SEARCH_STEPS: usize = 2_000_000;
    fn method(name: &[u8]) -> &[u8] {
        rsplit_once(name, b"::").map_or(name, |(_, method)| method)
    }
    let mut suspects: Vec<Call> = calls.iter().filter(|call| levels[call.callee].1 > 0).copied().collect();
    suspects.retain(|call| call.caller.is_none_or(|caller| levels[caller].0 != levels[call.callee].0));
    if suspects.is_empty() {
        return suspects;
    }
    let mut owners: HashMap<&[u8], (&[u8], bool)> = HashMap::default();
    for &(name, _) in levels {
        let (first, has_namesake) = owners.entry(method(name)).or_insert((name, false));
        *has_namesake |= *first != name;
    }
    suspects.retain(|call| owners[method(levels[call.callee].0)].1);
    let mut by_callee: Vec<(usize, usize)> =
        calls.iter().filter_map(|call| Some((call.callee, call.caller?))).collect();
    by_callee.sort_unstable();

    let (mut seen_in, mut search, mut steps) = (vec![0; levels.len()], 0, 0);
    suspects.retain(|call| {
        search += 1;
        let mut queue: std::collections::VecDeque<usize> = call.caller.into_iter().collect();
        while let Some(name) = queue.pop_front() {
            if levels[name].0 == levels[call.callee].0 || steps > SEARCH_STEPS {
                return false;
            }
            let first = by_callee.partition_point(|&(callee, _)| callee < name);
            for &(_, caller) in by_callee[first..].iter().take_while(|&&(callee, _)| callee == name) {
                steps += 1;
                if std::mem::replace(&mut seen_in[caller], search) != search {
                    queue.push_back(caller);
                }
            }
        }
        true
    });
    suspects
}

/// Makes every root as large as its children, so that no share passes 100%.
fn balance(builder: &mut Builder, names: &Names, calls: &[Call], contexts: &[ContextId]) {
    let mut is_root = vec![true; names.len()];
    calls.iter().filter(|call| call.caller.is_some()).for_each(|call| is_root[call.callee] = false);
    let own = |builder: &Builder, name: usize, metric| {
        builder.own_costs(metric).get(contexts[name].index()).copied().unwrap_or(0.0)
    };
    let [main, pruned] = [&b"main()"[..], b"__pruned__()"].map(|name| names.get_index_of(name));
    // Pruned calls are already counted somewhere under main(), so they must not add to the total.
    let pruned = pruned.filter(|&pruned| is_root[pruned]).zip(main);

    let notable = NOTABLE_EXCESS * builder.own_costs(0).iter().map(|own| own.max(0.0)).sum::<f64>();
    for name in (0..names.len()).filter(|&name| pruned.is_none_or(|(pruned, _)| pruned != name)) {
        if !builder.metrics[0].signed && -own(builder, name, 0) > notable {
            builder.warn(format!(
                "{} is smaller than the sum of its children, so the profile is inconsistent",
                text(names[name])
            ));
        }
        if is_root[name] {
            let entry = builder.link(ContextId::OUTSIDE, contexts[name]);
            for metric in (0..builder.metrics.len())
                .filter(|&metric| !builder.metrics[metric].signed)
                .collect::<Vec<_>>()
            {
                builder.add_inclusive(entry, metric, (-own(builder, name, metric)).max(0.0));
            }
        }
    }
    if let Some((pruned, main)) = pruned {
        let link = builder.link(contexts[main], contexts[pruned]);
        builder.mark_estimated(link);
        (0..builder.metrics.len())
            .for_each(|metric| builder.add_inclusive(link, metric, -own(builder, pruned, metric)));
    }
}
