//! The callgrind format, with a total for each function and for each pair of caller and callee.

use std::io::Write;

use foldhash::HashMap;

use super::{Export, Knows, distinct_names};
use crate::profile::{ContextId, Function, FunctionId, LinkId, Metric, Side, Unit};
use crate::render::text::printable;

/// Writes `(7) name` the first time, and `(7)` after that.
#[derive(Default)]
struct Compressor(HashMap<String, usize>);

impl Compressor {
    fn number(&mut self, name: &str) -> Name {
        let next = self.0.len() + 1;
        Name { number: *self.0.entry(name.into()).or_insert(next), text: name.into() }
    }
}

struct Name {
    number: usize,
    text: String,
}

impl Name {
    fn write(&self, key: &str, defined: &mut Vec<bool>, out: &mut Vec<u8>) {
        defined.resize(defined.len().max(self.number + 1), false);
        _ = match std::mem::replace(&mut defined[self.number], true) {
            true => writeln!(out, "{key}=({})", self.number),
            false => writeln!(out, "{key}=({}) {}", self.number, self.text),
        };
    }
}

fn event(metric: &Metric) -> String {
    let name = metric.name.replace(|c: char| c.is_whitespace() || c.is_control(), "_");
    match metric.unit {
        Unit::Nanoseconds => name + "_(ns)",
        Unit::Bytes => name + "_(bytes)",
        Unit::Count => name,
    }
}

pub(crate) fn callgrind(profile: &Side) -> Export {
    let mut warnings = Vec::new();
    // The shown metric comes first, which makes it the default. Readers refuse negative costs.
    let (shown, metrics) = (profile.shown, &profile.metrics);
    let (signed, others): (Vec<usize>, Vec<usize>) =
        (0..metrics.len()).filter(|&index| index != shown).partition(|&index| metrics[index].signed);
    warnings.extend(
        signed.iter().map(|&index| format!("{} can be negative, so it was left out", metrics[index].name)),
    );
    let columns: Vec<usize> = std::iter::once(shown).chain(others).collect();

    // A function's own costs are under no callee. The last value of a call is its count.
    let mut sums: HashMap<(FunctionId, Option<FunctionId>), usize> = HashMap::default();
    let (mut values, width) = (Vec::new(), columns.len() + 1);
    let mut add = |key, amounts: &mut dyn Iterator<Item = f64>| {
        let start = *sums.entry(key).or_insert(values.len());
        values.resize(values.len().max(start + width), 0.0);
        values[start..].iter_mut().zip(amounts).for_each(|(sum, amount)| *sum += amount);
    };
    let function = |context: ContextId| profile.contexts[context].function;
    profile.context_ids().for_each(|id| {
        add((function(id), None), &mut columns.iter().map(|&column| profile.columns[column].own[id]))
    });
    for (id, link) in LinkId::all(profile.links.len()).zip(&profile.links) {
        let mut amounts = columns
            .iter()
            .map(|&column| profile.columns[column].flow[id])
            .chain(profile.calls.as_ref().map(|calls| calls[id]));
        link.caller()
            .into_iter()
            .for_each(|caller| add((function(caller), Some(function(link.to))), &mut amounts));
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_unstable();

    let mut tables: [Compressor; 3] = Default::default();
    let place = |place: &Option<String>| printable(place.as_deref().unwrap_or("???")).into_owned();
    let names = |(function, name): (&Function, String)| {
        let texts = [place(&function.module), place(&function.file), name];
        std::array::from_fn::<Name, 3, _>(|kind| tables[kind].number(&texts[kind]))
    };
    let names: Vec<[Name; 3]> =
        profile.functions.iter().zip(distinct_names(profile, Knows::FileAndModule)).map(names).collect();

    let mut bytes = Vec::new();
    let out = &mut bytes;
    let events: Vec<String> = columns.iter().map(|&column| event(&metrics[column])).collect();
    let uncounted = if profile.calls.is_some() { "" } else { "desc: Calls: not counted\n" };
    _ = writeln!(
        out,
        "# callgrind format\nversion: 1\ncreator: calldot\n{uncounted}positions: line\nevents: {}",
        events.join(" ")
    );
    let mut defined: [Vec<bool>; 3] = Default::default();
    for ((caller, callee), start) in sums {
        let keys = if callee.is_some() { ["cob", "cfi", "cfn"] } else { ["\nob", "fl", "fn"] };
        (0..3).for_each(|kind| {
            names[callee.unwrap_or(caller)][kind].write(keys[kind], &mut defined[kind], out)
        });
        let line = |id: FunctionId| profile.function(id).line.unwrap_or(0);
        // Readers take the cost of no calls for the caller's own.
        callee.into_iter().for_each(|callee| {
            _ = writeln!(out, "calls={} {}", values[start + width - 1].round().max(1.0) as u64, line(callee))
        });
        // Line 0 is no line.
        out.push(b'0');
        for (&column, &cost) in columns.iter().zip(&values[start..]) {
            _ = write!(out, " {}", if metrics[column].signed { cost } else { cost.max(0.0) }.round() as i64);
        }
        out.push(b'\n');
    }
    if values.iter().any(|value| value.fract() != 0.0) {
        warnings.push("callgrind holds whole numbers, so fractional costs were rounded".into());
    }
    Export::holding(bytes, warnings)
}
