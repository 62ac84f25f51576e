//! Callgrind files that hold a total for each caller and callee.

mod build;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::sites::{ByPosition, Position, Positions};
use super::{MAX_EVENTS, event_metric, split_reference};
use crate::input::Fault;
use crate::input::chunks::Lines;
use crate::input::scan::{decimal, first_word, hexadecimal};
use crate::input::source::Source;
use crate::profile::Builder;

const CUT_SHORT: &str = "it is cut short, so some costs are missing";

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
                    let function = self.builder.frame(self.function_at(self.current));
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
}
