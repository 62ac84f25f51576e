//! Callgrind files that hold a total for each caller and callee.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::{MAX_EVENTS, event_metric, split_reference};
use crate::input::Fault;
use crate::input::chunks::Lines;
use crate::input::scan::{decimal, first_word, integer, split_once, symbol};
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, Metric};

/// The names of one kind, with the numbers that the file gave them. Name 0 is the empty one.
struct Names {
    names: IndexSet<Box<[u8]>, RandomState>,
    numbered: HashMap<u64, usize>,
}

impl Default for Names {
    fn default() -> Self {
        Self { names: [Box::default()].into_iter().collect(), numbered: HashMap::default() }
    }
}

impl Names {
    fn resolve(&mut self, value: &[u8]) -> Result<usize, String> {
        let (number, name) = split_reference(value.trim_ascii_start());
        if let (Some(number), b"") = (number, name) {
            return self
                .numbered
                .get(&number)
                .copied()
                .ok_or_else(|| format!("name ({number}) was never defined"));
        }
        let name = if name == b"???" { b"" } else { name };
        let index = self.names.get_index_of(name).unwrap_or_else(|| self.names.insert_full(name.into()).0);
        number.into_iter().for_each(|number| _ = self.numbered.insert(number, index));
        Ok(index)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Place {
    object: usize,
    file: usize,
    name: usize,
}

#[derive(Default)]
struct Costs {
    /// For a function, 1 if it has a block of its own. For a call, how often it was made.
    count: f64,
    by_metric: Vec<f64>,
}

#[derive(Default)]
struct Parser {
    builder: Builder,
    objects: Names,
    files: Names,
    names: Names,
    /// The metric and scale of each cost column.
    events: Vec<(usize, f64)>,
    position_columns: usize,
    current: Place,
    function: Option<usize>,
    callee_object: Option<usize>,
    callee_file: Option<usize>,
    callee_name: usize,
    /// The count of a `calls=` line, whose cost is on the next line.
    pending_calls: Option<f64>,
    functions: IndexMap<Place, Costs, RandomState>,
    calls: IndexMap<(usize, usize), Costs, RandomState>,
    is_valgrind: bool,
    ended: bool,
}

pub(in crate::input::formats) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let mut parser = Parser { builder: source.builder([]), position_columns: 1, ..Parser::default() };
    let tally = source.read_in_order(|lines| parser.parse(lines))?;
    tally.report(&mut parser.builder);
    Ok(parser.build())
}

fn cost(word: &[u8]) -> Option<f64> {
    let hex = || u64::from_str_radix(std::str::from_utf8(word.strip_prefix(b"0x")?).ok()?, 16).ok();
    decimal(word).or_else(|| hex().map(|cost| cost as f64)).or((word == b".").then_some(0.0))
}

impl Parser {
    fn parse(&mut self, lines: &mut Lines) -> Result<(), String> {
        while let Some(line) = lines.next() {
            if lines.may_be_cut()
                && self.is_valgrind
                && !line.starts_with(b"totals:")
                && !line.starts_with(b"summary:")
            {
                break;
            }
            let understood = match line {
                [] | [b'#', ..] => Ok(true),
                [b'0'..=b'9' | b'+' | b'-' | b'*', ..] => self.cost_line(line),
                _ => match line
                    .iter()
                    .position(|byte| !byte.is_ascii_lowercase())
                    .map(|end| line.split_at(end))
                {
                    Some((key, [b'=', value @ ..])) => self.specification(key, value),
                    Some((key, [b':', value @ ..])) => self.header(key, value.trim_ascii()),
                    _ => Ok(false),
                },
            };
            match understood {
                Err(_) if lines.may_be_cut() => self.builder.warn(CUT_SHORT),
                Err(what) => return Err(what),
                Ok(false) => lines.skip_stray(),
                Ok(true) => {}
            }
        }
        Ok(())
    }

    // events: Ir Dr Dw
    fn header(&mut self, key: &[u8], value: &[u8]) -> Result<bool, String> {
        let words = || value.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        match key {
            b"creator" => self.is_valgrind = value.starts_with(b"callgrind"),
            b"positions" => self.position_columns = words().count(),
            b"totals" => self.ended = true,
            b"events" if self.builder.metrics.len() + words().count() > 2 * MAX_EVENTS => {
                return Err(format!("there are more than {MAX_EVENTS} events"));
            }
            b"events" => {
                self.events = words()
                    .map(event_metric)
                    .map(|(metric, scale)| (self.builder.metric(metric), scale))
                    .collect();
                self.ended = false;
            }
            _ => {}
        }
        Ok(true)
    }

    // cfn=(2) hash_key
    fn specification(&mut self, key: &[u8], value: &[u8]) -> Result<bool, String> {
        match key {
            b"ob" => self.current.object = self.objects.resolve(value)?,
            // Inlined lines switch the file too, but the function keeps the one that it began in.
            b"fl" | b"fi" | b"fe" => self.current.file = self.files.resolve(value)?,
            b"fn" => {
                self.current.name = self.names.resolve(value)?;
                let function = self.functions.entry(self.current);
                self.function = Some(function.index());
                function.or_default().count = 1.0;
                (self.callee_object, self.callee_file) = (None, None);
            }
            b"cob" => self.callee_object = Some(self.objects.resolve(value)?),
            b"cfi" | b"cfl" => self.callee_file = Some(self.files.resolve(value)?),
            b"cfn" => self.callee_name = self.names.resolve(value)?,
            b"calls" => {
                self.pending_calls =
                    Some(cost(first_word(value).0).ok_or("the number of calls is not a number")?)
            }
            // Jumps are not calls, but they define names.
            b"jfi" => _ = self.files.resolve(value)?,
            b"jfn" => _ = self.names.resolve(value)?,
            b"jump" | b"jcnd" | b"frfn" | b"rec" => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    // +4 * 70 12
    fn cost_line(&mut self, line: &[u8]) -> Result<bool, String> {
        let Some(function) = self.function else { return Ok(false) };
        if self.events.is_empty() {
            return Err("costs come before the events: line".into());
        }
        let costs = match self.pending_calls.take() {
            None => &mut self.functions[function],
            Some(count) => {
                let object = self.callee_object.take().unwrap_or(self.current.object);
                let file = self.callee_file.take().unwrap_or(self.current.file);
                let callee = self.functions.entry(Place { object, file, name: self.callee_name });
                let call = self.calls.entry((function, callee.index())).or_default();
                callee.or_default();
                call.count += count;
                call
            }
        };
        costs.by_metric.resize(self.builder.metrics.len(), 0.0);
        let words =
            line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).skip(self.position_columns);
        for (word, &(metric, scale)) in words.zip(&self.events) {
            costs.by_metric[metric] += scale * cost(word).ok_or("a cost is not a number")?;
        }
        Ok(true)
    }

    fn build(mut self) -> Builder {
        let is_cut = self.is_valgrind && !self.ended;
        if is_cut || self.pending_calls.is_some() {
            self.builder.warn(CUT_SHORT);
        }
        let contexts = self.place_functions();
        let mut builder = self.builder;
        for (costs, &context) in self.functions.values().zip(&contexts) {
            costs.by_metric.iter().enumerate().for_each(|(metric, &cost)| builder.add(context, metric, cost));
        }
        for (&(caller, callee), call) in &self.calls {
            let link = builder.link(contexts[caller], contexts[callee]);
            builder.add_link_calls(link, call.count);
            for (metric, &cost) in call.by_metric.iter().enumerate() {
                builder.add_flow(link, metric, cost);
                // The callee's own block was lost, and this is all that is known of it.
                if is_cut && self.functions[callee].count == 0.0 {
                    builder.add(contexts[callee], metric, cost);
                }
            }
        }
        if let Some(wall) = Metric::wall().counterpart(&builder.metrics) {
            builder.make_default(wall);
        }
        builder
    }

    /// The context of each function. Some writers leave out a callee's file, so a function that has
    /// no block is taken for the only one of its name that has.
    fn place_functions(&mut self) -> Vec<ContextId> {
        let mut defined: HashMap<usize, Option<Place>> = HashMap::default();
        for (&place, _) in self.functions.iter().filter(|(_, costs)| costs.count > 0.0) {
            defined.entry(place.name).and_modify(|only| *only = None).or_insert(Some(place));
        }
        let split = |place: &Place| split_suffix(&self.names.names[place.name], self.is_valgrind);
        let marks_recursion = self.functions.keys().any(|place| split(place).1 == Suffix::Deeper);
        let mut contexts = Vec::with_capacity(self.functions.len());
        for (&place, costs) in &self.functions {
            let only = defined
                .get(&place.name)
                .copied()
                .flatten()
                .filter(|_| costs.count == 0.0 && !self.is_valgrind);
            let place = only.unwrap_or(place);
            let (base, suffix) = split(&place);
            let keeps_name = self.builder.detail.keep_recursion || suffix == Suffix::None;
            let name = if keeps_name { &self.names.names[place.name] } else { base };
            let function = symbol(if name.is_empty() { b"[unknown]" } else { name })
                .in_file(&self.files.names[place.file]);
            let function = self.builder.function(function.in_module(&self.objects.names[place.object]));
            let context = self.builder.shared(function, if keeps_name { 0 } else { place.name as u32 });
            match suffix {
                // One context pools all deeper levels, so on its own it enters itself.
                Suffix::Deeper if keeps_name => {}
                Suffix::Deeper => self.builder.add_outermost(context, 0, 0.0),
                _ if marks_recursion => self.builder.mark_outermost(context),
                _ => {}
            }
            contexts.push(context);
        }
        contexts
    }
}

const CUT_SHORT: &str = "it is cut short, so some costs are missing";

#[derive(Clone, Copy, PartialEq)]
enum Suffix {
    None,
    /// `f'2`: a recursion level.
    Deeper,
    /// `f'g'main`: its callers, from `--separate-callers`.
    Callers,
}

fn split_suffix(name: &[u8], is_valgrind: bool) -> (&[u8], Suffix) {
    // Rust lifetimes and Python's `<method 'read'>` have apostrophes too.
    let starts_suffix = |&at: &usize| at > 0 && !b"<& (".contains(&name[at - 1]);
    let Some(at) = memchr::memchr_iter(b'\'', name).find(starts_suffix) else { return (name, Suffix::None) };
    let suffix = &name[at + 1..];
    match integer(split_once(suffix, b"'").map_or(suffix, |(level, _)| level)) {
        Some(_) => (&name[..at], Suffix::Deeper),
        None if is_valgrind => (&name[..at], Suffix::Callers),
        None => (name, Suffix::None),
    }
}
