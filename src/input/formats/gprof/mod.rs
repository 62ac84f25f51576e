//! The text that gprof prints: a flat profile, a call graph, or both.

mod by_line;
mod graph;
mod rows;

use rows::{FlatRow, Row, function_of_line};

use crate::input::Fault;
use crate::input::chunks::Lines;
use crate::input::detect::Head;
use crate::input::scan::{first_word, symbol, words};
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, Metric, Unit, text};

#[derive(Clone, Copy)]
enum Table {
    Flat,
    Graph,
}

/// The table that a line heads, and the unit that it names or implies.
//  time   seconds   seconds    calls  ms/call  ms/call  name
// index % time    self  children    called     name
fn heading(line: &[u8]) -> Option<(Table, &[u8])> {
    if !matches!(first_word(line).0, b"index" | b"time" | b"%") {
        return None;
    }
    match words(line).collect::<Vec<_>>()[..] {
        [b"index", b"%time", b"self", ..] | [b"index", b"%", b"time", b"self", ..] => {
            Some((Table::Graph, b"seconds"))
        }
        // Toolchains for embedded processors leave out the word "time".
        [b"index", b"%", b"self", b"children", ..] => Some((Table::Graph, b"cycles")),
        [b"time" | b"%", unit, again, b"calls", ..] if unit == again => Some((Table::Flat, unit)),
        _ => None,
    }
}

pub(super) fn sniff(head: &Head) -> bool {
    head.lines().any(|line| heading(line).is_some())
}

/// A table's unit and the lines below its heading.
struct Section<'a> {
    unit: &'a [u8],
    lines: Vec<&'a [u8]>,
}

/// What one run of gprof printed.
#[derive(Default)]
struct Report<'a> {
    /// By [`Table`].
    sections: [Option<Section<'a>>; 2],
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let bytes = source.bytes()?;
    let (mut report, mut current) = (Report::default(), Table::Flat);
    for line in Lines::new(&bytes).filter(|line| !line.is_empty()) {
        if let Some((table, unit)) = heading(line) {
            // No report has a table twice, so reports were joined.
            if report.sections[table as usize].is_some() {
                let run = std::mem::take(&mut report).build(source)?;
                (source.emit)(run)?;
            }
            (report.sections[table as usize], current) = (Some(Section { unit, lines: Vec::new() }), table);
        } else if let Some(section) = &mut report.sections[current as usize] {
            section.lines.push(line);
        }
    }
    let mut builder = report.build(source)?;
    if memchr::memmem::find(&bytes, b"no time accumulated").is_some() {
        builder.warn("the program ended before gprof's first tick, so every time is 0");
        if builder.is_empty() {
            builder.stack([]);
        }
    }
    Ok(builder)
}

impl<'a> Section<'a> {
    /// How many of its unit a 1 stands for, and the rows. A heading may go on with a line such as `(K) (K)`.
    fn body(&self) -> (f64, &[&'a [u8]]) {
        match self.lines.first().and_then(|line| words(line).next()) {
            Some(b"(K)") => (1e3, &self.lines[1..]),
            Some(b"(M)") => (1e6, &self.lines[1..]),
            Some(b"(G)") => (1e9, &self.lines[1..]),
            _ => (1.0, &self.lines),
        }
    }
}

impl Report<'_> {
    fn build(self, source: &Source) -> Result<Builder, Fault> {
        let [flat, graph] = &self.sections;
        let unit = flat.as_ref().or(graph.as_ref()).map(|section| text(section.unit)).unwrap_or_default();
        let (metric, scale) = match Unit::parse(&unit) {
            (Unit::Nanoseconds, scale) => (Metric::cpu(), scale),
            (parsed, scale) => (Metric::new(unit, parsed), scale),
        };
        let mut builder = source.builder([metric]);
        let (multiple, lines) = flat.as_ref().map_or((1.0, &[][..]), Section::body);
        let rows: Vec<FlatRow> =
            lines.iter().map_while(|line| FlatRow::parse(line, scale * multiple)).collect();
        let Some((multiple, lines)) = graph.as_ref().map(Section::body) else {
            add_flat(&mut builder, &rows);
            builder.warn("there is no call graph, so this is a flat profile; run gprof without -p");
            return Ok(builder);
        };
        let scale = scale * multiple;
        let mut entries = graph::read_entries(lines, scale, &mut builder);
        let is_line = |row: &Row| function_of_line(row.name).is_some();
        if entries.values().any(|entry| is_line(&entry.function)) {
            if flat.is_none() {
                return Err(Fault::Broken(
                    "a call graph by lines lacks most of the time; run gprof without -l".into(),
                ));
            }
            entries = by_line::entries(&rows, lines, scale);
        }
        graph::add_entries(&mut builder, &entries);
        Ok(builder)
    }
}

fn add_flat(builder: &mut Builder, rows: &[FlatRow]) {
    for row in rows {
        let function = builder.frame(symbol(function_of_line(row.name).unwrap_or(row.name)));
        let context = builder.child(ContextId::OUTSIDE, function);
        builder.add(context, 0, row.own);
        builder.add_calls(context, row.calls);
    }
    builder.forget_timeline();
}
