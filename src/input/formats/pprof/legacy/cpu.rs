//! gperftools' CPU profile: machine words, and then the process's memory map as text.

use super::CUT_SHORT;
use super::addresses::{AddressStacks, Leaf};
use super::maps::MemoryMap;
use crate::input::Fault;
use crate::input::chunks::Lines;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::profile::{Builder, LabelsId, Metric};

/// The words of the machine that wrote the file.
#[derive(Clone, Copy)]
struct Words<'a> {
    rest: &'a [u8],
    size: usize,
    is_big_endian: bool,
}

impl Iterator for Words<'_> {
    type Item = u64;

    #[inline]
    fn next(&mut self) -> Option<u64> {
        let word = self.rest.split_off(..self.size)?;
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        Some(if self.is_big_endian { word.iter().fold(0, append) } else { word.iter().rfold(0, append) })
    }
}

/// The words after the header, which is `0 3 0 period 0`, and that period in microseconds.
fn after_header(bytes: &[u8]) -> Option<(Words<'_>, u64)> {
    [(8, false), (8, true), (4, false), (4, true)].into_iter().find_map(|(size, is_big_endian)| {
        let mut words = Words { rest: bytes, size, is_big_endian };
        match std::array::from_fn(|_| words.next()) {
            [Some(0), Some(3), Some(0), Some(period @ 1..), Some(0)] => Some((words, period)),
            _ => None,
        }
    })
}

pub(in crate::input::formats) fn sniff(head: &Head) -> bool {
    after_header(head.bytes).is_some()
}

pub(in crate::input::formats) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let bytes = source.bytes()?;
    let mut rest = &bytes[..];
    // Files that were joined are runs.
    loop {
        let offset = bytes.len() - rest.len();
        let (words, period) =
            after_header(rest).ok_or_else(|| Fault::at_byte(offset, "there is no header"))?;
        let builder;
        (builder, rest) = read_run(words, period, source).map_err(|left| {
            Fault::at_byte(
                bytes.len() - left,
                "a stack is longer than the rest of the file, which is broken or cut short",
            )
        })?;
        if rest.is_empty() {
            return Ok(builder);
        }
        (source.emit)(builder)?;
    }
}

/// A run and the bytes after it, or else how many bytes were left at a record that does not fit.
fn read_run<'a>(mut words: Words<'a>, period: u64, source: &Source) -> Result<(Builder, &'a [u8]), usize> {
    let (mut builder, mut stacks) =
        (source.builder([Metric::cpu(), Metric::samples()]), AddressStacks::default());
    loop {
        let left = words.rest.len();
        if left == 0 {
            // A program that is killed leaves whole records, and no memory map.
            builder.warn(CUT_SHORT);
            break;
        }
        let (count, depth) = words.next().zip(words.next()).ok_or(left)?;
        let length = usize::try_from(depth).ok().and_then(|depth| depth.checked_mul(words.size));
        let stack = Words { rest: words.rest.split_off(..length.ok_or(left)?).ok_or(left)?, ..words };
        if count == 0 && stack.eq([0]) {
            break;
        }
        let costs = [count as f64 * period as f64 * 1e3, count as f64, 0.0, 0.0];
        stacks.push(stack, Leaf::Sampled, costs, LabelsId::NONE);
    }
    let (text, rest) = words.rest.split_at(memchr::memchr(0, words.rest).unwrap_or(words.rest.len()));
    let mut map = MemoryMap::default();
    for line in Lines::new(text) {
        map.take_line(line.trim_ascii_start());
    }
    stacks.add_to(&mut builder, map, false, source);
    builder.forget_timeline();
    Ok((builder, rest))
}
