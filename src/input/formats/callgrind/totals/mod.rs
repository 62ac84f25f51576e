//! Callgrind files that hold a total for each caller and callee.

mod build;
mod header;
mod names;

use foldhash::fast::RandomState;
use header::Header;
use indexmap::IndexMap;
use names::Names;

use super::sites::{ByPosition, Position};
use super::{MAX_EVENTS, event_metric};
use crate::input::Fault;
use crate::input::admit::{Parts, Standing};
use crate::input::chunks::Lines;
use crate::input::scan::{decimal, first_word, prefixed_hexadecimal, words};
use crate::input::source::Source;
use crate::profile::Builder;

const CUT_SHORT: &str = "it is cut short, so some costs are missing";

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
    header: Header,
    /// The parts that have been read into this run.
    parts: Parts,
    /// The runs before it, in a file that joins several.
    earlier_runs: Vec<Builder>,
    /// Whether the current function's sites are wanted.
    wants_sites: bool,
    /// Whether the next line is the source of a jump.
    in_jump: bool,
    current: Place,
    /// The function of the last `fn=` line, and its index once it has a cost. Some writers list every name first.
    function: Option<(Place, Option<usize>)>,
    callee_object: Option<usize>,
    callee_file: Option<usize>,
    callee_name: usize,
    /// The count of a `calls=` line, whose cost is on the next line.
    pending_calls: Option<f64>,
    functions: IndexMap<Place, Costs, RandomState>,
    calls: IndexMap<(usize, usize), Costs, RandomState>,
    ended: bool,
}

pub(in crate::input::formats) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let mut parser = Parser { builder: source.builder([]), ..Parser::default() };
    let tally = source.read_in_order(|lines| parser.parse(lines))?;
    tally.report(&mut parser.builder);
    let undefined = [&parser.objects, &parser.files, &parser.names].map(Names::first_undefined);
    if let Some((line, number)) = undefined.into_iter().flatten().min()
        && !parser.lacks_its_end()
    {
        return Err(Fault::Broken(format!("line {line}: name ({number}) was never defined")));
    }
    if parser.earlier_runs.is_empty() && parser.header.names_process() {
        source.standing = Standing::Parts(std::mem::take(&mut parser.parts));
    }
    for run in std::mem::take(&mut parser.earlier_runs) {
        (source.emit)(run)?;
    }
    Ok(parser.build())
}

fn cost(word: &[u8]) -> Option<f64> {
    let hex = || prefixed_hexadecimal(word).map(|cost| cost as f64);
    decimal(word).or_else(hex).or((word == b".").then_some(0.0))
}

impl Parser {
    fn parse(&mut self, lines: &mut Lines) -> Result<(), String> {
        while let Some(line) = lines.next() {
            if lines.may_be_cut()
                && self.header.promises_totals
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
                    Some((key, [b'=', value @ ..])) => self.specification(key, value, lines.number()),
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

    fn lacks_its_end(&self) -> bool {
        self.header.promises_totals && !self.ended
    }

    // events: Ir Dr Dw
    fn header(&mut self, key: &[u8], value: &[u8]) -> Result<bool, String> {
        match key {
            b"totals" => self.ended = true,
            b"events" => {
                self.start_part();
                self.events.clear();
                for (metric, scale) in words(value).map(event_metric) {
                    self.events.push((self.builder.metric(metric), scale));
                    if self.builder.metrics.len().max(self.events.len()) > MAX_EVENTS {
                        return Err(format!("there are more than {MAX_EVENTS} events"));
                    }
                }
            }
            _ => self.header.set(key, value),
        }
        Ok(true)
    }

    /// A header whose part is not more of the same run starts another: files were joined.
    fn start_part(&mut self) {
        let part = self.header.part();
        if self.functions.is_empty() {
            self.parts = part;
        } else if self.parts.continue_in(&part) {
            self.parts.numbers.extend(part.numbers);
        } else {
            let next = Self {
                builder: Builder::new(self.builder.detail.clone(), []),
                objects: self.objects.clone(),
                files: self.files.clone(),
                names: self.names.clone(),
                header: self.header.clone(),
                parts: part,
                earlier_runs: std::mem::take(&mut self.earlier_runs),
                ..Self::default()
            };
            let finished = std::mem::replace(self, next).build();
            self.earlier_runs.push(finished);
        }
        self.ended = false;
    }

    // cfn=(2) hash_key
    fn specification(&mut self, key: &[u8], value: &[u8], line: usize) -> Result<bool, String> {
        match key {
            b"ob" => self.current.object = self.objects.resolve(value, line),
            // Inlined lines switch the file too, but the function keeps the one that it began in.
            b"fl" | b"fi" | b"fe" => self.current.file = self.files.resolve(value, line),
            b"fn" => {
                self.current.name = self.names.resolve(value, line);
                self.function = Some((self.current, None));
                (self.callee_object, self.callee_file) = (None, None);
            }
            b"cob" => self.callee_object = Some(self.objects.resolve(value, line)),
            b"cfi" | b"cfl" => self.callee_file = Some(self.files.resolve(value, line)),
            b"cfn" => self.callee_name = self.names.resolve(value, line),
            b"calls" => {
                self.pending_calls =
                    Some(cost(first_word(value).0).ok_or("the number of calls is not a number")?)
            }
            // Jumps and the function that a context came from are not calls, but they define names.
            b"jfi" => _ = self.files.resolve(value, line),
            b"jfn" | b"frfn" => _ = self.names.resolve(value, line),
            b"jump" | b"jcnd" => self.in_jump = true,
            b"rec" => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The index of the function whose block this is.
    fn enter_function(&mut self) -> Option<usize> {
        let (place, index) = self.function?;
        if index.is_some() {
            return index;
        }
        let function = self.functions.entry(place);
        let index = function.index();
        function.or_default().count = 1.0;
        self.function = Some((place, Some(index)));
        self.wants_sites = self.builder.collects_sites() && {
            let function = self.builder.frame(self.function_at(place));
            self.builder.wants_sites(function)
        };
        Some(index)
    }

    // +4 * 70 12
    fn cost_line(&mut self, line: &[u8]) -> Result<bool, String> {
        let Some(function) = self.enter_function() else { return Ok(false) };
        if self.events.is_empty() {
            return Err("costs come before the events: line".into());
        }
        let mut words = words(line);
        let mut position = None;
        if self.builder.collects_sites() {
            // Valgrind's positions are relative to the last line of self cost, and others' to the last line.
            let is_aside = std::mem::take(&mut self.in_jump) || self.pending_calls.is_some();
            let words = words.by_ref().take(self.header.position_columns);
            let moves = !(is_aside && self.header.is_valgrind);
            position = Some(self.header.positions.read(words, self.current.file, moves));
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
        if let Some(position) = position
            && self.wants_sites
        {
            costs = costs.by_position.get_or_insert_default().entry(position).or_default();
            costs.count += count;
        }
        costs.by_metric.resize(self.builder.metrics.len(), 0.0);
        let words = words.skip(if position.is_some() { 0 } else { self.header.position_columns });
        for (word, &(metric, scale)) in words.zip(&self.events) {
            costs.by_metric[metric] += scale * cost(word).ok_or("a cost is not a number")?;
        }
        Ok(true)
    }
}
