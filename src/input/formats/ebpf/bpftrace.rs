//! bpftrace's maps whose keys hold stacks. Each map is a metric.
//!
//! ```text
//! @cpu[
//!     vfs_write+193
//! ,
//!     write+20
//!     main+40
//! , shop]: 30
//! ```

use super::{CUT_SHORT, Frames, is_address, kernel_frames};
use crate::input::Fault;
use crate::input::chunks::Lines;
use crate::input::detect::Head;
use crate::input::scan::{decimal, is_digits, last_word, rsplit_once, split_once};
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, Metric, MetricKind, Unit, key, text};

const MAX_MAPS: usize = 64;

/// The name of the map, and the rest of the line, if it starts an entry.
fn opening(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (map, rest) = split_once(line.starts_with(b"@").then_some(line)?, b"[")?;
    map[1..].iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').then_some((map, rest))
}

/// The end of the key, and the value, if the line ends an entry.
fn closing(line: &[u8]) -> Option<(&[u8], &[u8])> {
    rsplit_once(line, b"]:").map(|(key, value)| (key, value.trim_ascii()))
}

/// Frames are indented, but for raw addresses.
fn is_frame(line: &[u8]) -> bool {
    line.first().is_some_and(u8::is_ascii_whitespace) || is_address(line)
}

pub(in crate::input) fn sniff(head: &Head) -> bool {
    let mut is_after_opening = false;
    head.lines().filter(|line| !line.is_empty()).any(|line| {
        let opens_stack = opening(line).is_some_and(|(_, key)| key.is_empty() || key.ends_with(b","));
        std::mem::replace(&mut is_after_opening, opens_stack) && is_frame(line)
    })
}

pub(in crate::input) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let mut maps = Maps { builder: source.builder([]), frames: Frames::default(), maps: Vec::new() };
    let bytes = source.bytes()?;
    let (mut entry, mut follows_entry): (Option<Entry>, _) = (None, false);
    for line in Lines::new(&bytes) {
        let rest = match (opening(line), &mut entry) {
            (Some((map, rest)), _) => {
                entry = Some(Entry { map, starts_print: !follows_entry, ..Entry::default() });
                rest
            }
            (None, Some(entry)) if is_frame(line) => {
                entry.add_frame(line);
                continue;
            }
            (None, _) => line,
        };
        // Scripts print what they like between maps.
        follows_entry = entry.is_some();
        let (key, value) = closing(rest).map_or((rest, None), |(key, value)| (key, Some(value)));
        if let Some(entry) = &mut entry {
            entry.add_scalars(key);
        }
        if let Some(value) = value
            && let Some(entry) = entry.take()
        {
            maps.add(entry, value)?;
        }
    }
    if entry.is_some() {
        maps.builder.warn(CUT_SHORT);
    }
    Ok(maps.finish())
}

/// A key, in its parts.
#[derive(Default)]
struct Entry<'a> {
    map: &'a [u8],
    stacks: Vec<Vec<&'a [u8]>>,
    scalars: Vec<&'a [u8]>,
    is_in_stack: bool,
    /// Whether something other than an entry stands before it.
    starts_print: bool,
}

impl<'a> Entry<'a> {
    fn add_frame(&mut self, line: &'a [u8]) {
        match self.stacks.last_mut() {
            Some(stack) if self.is_in_stack => stack.push(line),
            _ => self.stacks.push(vec![line]),
        }
        self.is_in_stack = true;
    }

    fn add_scalars(&mut self, key: &'a [u8]) {
        self.is_in_stack &= key.is_empty();
        self.scalars
            .extend(key.split(|&byte| byte == b',').map(<[u8]>::trim_ascii).filter(|part| !part.is_empty()));
    }
}

struct Map {
    name: Vec<u8>,
    has_stacks: bool,
    last_value: f64,
}

struct Maps {
    builder: Builder,
    frames: Frames,
    /// By metric.
    maps: Vec<Map>,
}

impl Maps {
    fn add(&mut self, mut entry: Entry, value: &[u8]) -> Result<(), Fault> {
        // stats() prints `count 4, average 2, total 8`, and a histogram nothing on this line.
        let value = if value.starts_with(b"count ") { last_word(value).1 } else { value };
        let Some(value) = decimal(value) else { return Ok(()) };
        let metric = self.metric(entry.map)?;
        let (map, builder) = (&mut self.maps[metric], &mut self.builder);
        map.has_stacks |= !entry.stacks.is_empty();
        // Each print is in rising order.
        if std::mem::replace(&mut map.last_value, value) > value && entry.starts_print && map.has_stacks {
            let name = text(&map.name);
            builder.warn(format!("{name} was printed more than once; the prints were added, which is right only if the script clears it"));
        }
        if value < 0.0 {
            builder.metrics[metric] = builder.metrics[metric].clone().of_kind(MetricKind::Net);
        }
        if builder.wants_labels() {
            // Nothing says what the other parts are, but a name is nearly always `comm`.
            let key = |part: &[u8]| if is_digits(part) { "id" } else { key::PROCESS };
            let labels = builder.labels(entry.scalars.iter().map(|part| (key(part), part)));
            builder.set_labels(labels);
        }
        // The script chooses the order of the stacks. The usual one has the kernel's, which is innermost, first.
        if let [first, second] = &mut entry.stacks[..]
            && kernel_frames(first) == 0
            && kernel_frames(second) > 0
        {
            std::mem::swap(first, second);
        }
        let mut context = ContextId::OUTSIDE;
        for stack in entry.stacks.iter().rev() {
            let in_kernel = if kernel_frames(stack) > 0 { stack.len() } else { 0 };
            context = self.frames.enter(builder, context, stack, in_kernel);
        }
        let context = builder.or_no_stack(context);
        builder.add(context, metric, value);
        Ok(())
    }

    fn metric(&mut self, name: &[u8]) -> Result<usize, Fault> {
        if let Some(known) = self.maps.iter().position(|map| map.name == name) {
            return Ok(known);
        }
        if self.maps.len() == MAX_MAPS {
            return Err(Fault::Broken(format!("it has more than the limit of {MAX_MAPS} maps")));
        }
        self.maps.push(Map { name: name.into(), has_stacks: false, last_value: f64::NEG_INFINITY });
        Ok(self.builder.metric(Metric::new(text(name), Unit::Count).also(text(&name[1..]))))
    }

    fn finish(mut self) -> Builder {
        let with_stacks: Vec<usize> = (0..self.maps.len()).filter(|&map| self.maps[map].has_stacks).collect();
        self.builder.keep_metrics(&with_stacks);
        if let Some(first) = self.builder.metrics.first_mut() {
            // Most scripts count samples or events, but nothing says so.
            first.aliases.push(Metric::samples().name);
        }
        self.builder.forget_timeline();
        self.builder
    }
}
