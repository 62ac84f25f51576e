//! Callgrind files that hold a total for each caller and callee.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::sites::{ByPosition, Position, Positions};
use super::{MAX_EVENTS, event_metric, split_reference};
use crate::input::Fault;
use crate::input::chunks::Lines;
use crate::input::scan::{decimal, first_word, hexadecimal, integer, split_once, symbol};
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, Function, Metric, text};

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
    /// Where sites are wanted, the costs are here instead.
    by_position: Option<Box<ByPosition<Costs>>>,
}

impl Costs {
    /// The costs that have no position, then those at each.
    fn parts(&self) -> impl Iterator<Item = (Position, &Costs)> {
        let placed = self.by_position.iter().flat_map(|costs| costs.iter()).map(|(&at, costs)| (at, costs));
        let has_rest = self.by_position.is_none() || !self.by_metric.is_empty();
        has_rest.then_some((Position::default(), self)).into_iter().chain(placed)
    }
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
    positions: Positions,
    /// Whether the current function's sites are wanted.
    wants_sites: bool,
    /// Whether the next line is the source of a jump.
    in_jump: bool,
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
    /// Whether calldot wrote it from samples, with a 1 in place of each count of calls.
    is_uncounted: bool,
    ended: bool,
}

pub(in crate::input::formats) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let mut parser = Parser { builder: source.builder([]), position_columns: 1, ..Parser::default() };
    let tally = source.read_in_order(|lines| parser.parse(lines))?;
    tally.report(&mut parser.builder);
    Ok(parser.build())
}

fn cost(word: &[u8]) -> Option<f64> {
    let hex = || hexadecimal(word.strip_prefix(b"0x")?);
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
            b"positions" => {
                (self.position_columns, self.positions) = (words().count(), Positions::new(words()))
            }
            b"desc" => self.is_uncounted |= value == b"Calls: not counted",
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
                self.wants_sites = self.builder.collects_sites() && {
                    let function = self.builder.function(self.function_at(self.current));
                    self.builder.wants_sites(function)
                };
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
            b"jump" | b"jcnd" => self.in_jump = true,
            b"frfn" | b"rec" => {}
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
        let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let mut position = None;
        if self.builder.collects_sites() {
            // Valgrind's positions are relative to the last line of self cost, and others' to the last line.
            let is_aside = std::mem::take(&mut self.in_jump) || self.pending_calls.is_some();
            let words = words.by_ref().take(self.position_columns);
            position = Some(self.positions.read(words, self.current.file, !(is_aside && self.is_valgrind)));
        }
        let count = self.pending_calls.unwrap_or(0.0);
        let mut costs = match self.pending_calls.take() {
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
        if let Some(position) = position.filter(|_| self.wants_sites) {
            costs = costs.by_position.get_or_insert_default().entry(position).or_default();
            costs.count += count;
        }
        costs.by_metric.resize(self.builder.metrics.len(), 0.0);
        let words = words.skip(if position.is_some() { 0 } else { self.position_columns });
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
        let enter = |builder: &mut Builder, function: usize, at: Position| {
            let is_elsewhere = self.functions.keys()[function].file != at.file;
            builder.enter_site(contexts[function], || {
                at.site(is_elsewhere.then(|| text(&self.files.names[at.file])))
            })
        };
        for (function, costs) in self.functions.values().enumerate() {
            for (at, costs) in costs.parts() {
                let context = enter(&mut builder, function, at);
                costs
                    .by_metric
                    .iter()
                    .enumerate()
                    .for_each(|(metric, &cost)| builder.add(context, metric, cost));
            }
        }
        let calls = self.calls.iter().flat_map(|(&ends, call)| call.parts().map(move |part| (ends, part)));
        for ((caller, callee), (at, call)) in calls {
            let from = enter(&mut builder, caller, at);
            let link = builder.link(from, contexts[callee]);
            if !self.is_uncounted {
                builder.add_link_calls(link, call.count);
            }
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

    fn function_at(&self, place: Place) -> Function {
        let whole = &self.names.names[place.name];
        let name =
            if self.builder.detail.keep_recursion { whole } else { split_suffix(whole, self.is_valgrind).0 };
        let function = symbol(if name.is_empty() { b"[unknown]" } else { name });
        function.in_file(&self.files.names[place.file]).in_module(&self.objects.names[place.object])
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
            let (_, suffix) = split(&place);
            let keeps_name = self.builder.detail.keep_recursion || suffix == Suffix::None;
            let function = self.builder.function(self.function_at(place));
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
