//! The stacks of bcc's `profile`, `offcputime`, `offwaketime`, `wakeuptime`, `stackcount` and `memleak`.

use super::{CUT_SHORT, Frames, kernel_frames};
use crate::input::Fault;
use crate::input::chunks::Lines;
use crate::input::detect::Head;
use crate::input::scan::{decimal, first_word, integer, is_digits, last_word, split_once};
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, FrameKind, Metric, Unit, key};

/// The starts of the lines by which the tools say what they do.
const BANNERS: [&str; 3] = ["Sampling at ", "Tracing off-CPU time (", "Tracing blocked time ("];

fn starts_with(line: &[u8], text: &str) -> bool {
    line.starts_with(text.as_bytes())
}

// Tracing 2 functions for "submit_bio*"... Hit Ctrl-C to end.
fn is_stackcount_banner(line: &[u8]) -> bool {
    let count = line.strip_prefix(b"Tracing ").and_then(|rest| split_once(rest, b" functions for \""));
    count.is_some_and(|(count, _)| is_digits(count))
}

// -                shop (41)
fn thread_line(content: &[u8]) -> Option<&[u8]> {
    let thread = content.strip_prefix(b"-   ")?.trim_ascii_start();
    matches!(last_word(thread).1, [b'(', pid @ .., b')'] if is_digits(pid)).then_some(thread)
}

// 160 bytes in 10 allocations from stack
// 9000 bytes allocated at:
fn allocation(content: &[u8]) -> Option<(u64, Option<u64>)> {
    let (bytes, rest) = split_once(content, b" bytes ")?;
    let count = match rest {
        b"allocated at:" => None,
        _ => Some(integer(rest.strip_prefix(b"in ")?.strip_suffix(b" allocations from stack")?)?),
    };
    Some((integer(bytes)?, count))
}

pub(in crate::input) fn sniff(head: &Head) -> bool {
    let (mut has_banner, mut previous) = (false, &b""[..]);
    head.lines().filter(|line| !line.is_empty()).take(5000).any(|line| {
        has_banner |= BANNERS.iter().any(|banner| starts_with(line, banner)) || is_stackcount_banner(line);
        let before = std::mem::replace(&mut previous, line.trim_ascii_start());
        let ends_block = line.starts_with(b" ") && is_digits(previous) && !before.is_empty();
        allocation(previous).is_some() || (ends_block && (has_banner || thread_line(before).is_some()))
    })
}

pub(in crate::input) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let mut builder = source.builder([]);
    let bytes = source.bytes()?;
    if Lines::new(&bytes).any(|line| allocation(line.trim_ascii_start()).is_some()) {
        read_allocations(&mut builder, &bytes);
    } else {
        read_blocks(&mut builder, &bytes);
    }
    builder.forget_timeline();
    Ok(builder)
}

/// The metrics that the numbers under a banner go to, each with its factor.
fn metrics(builder: &mut Builder, bytes: &[u8]) -> Vec<(usize, f64)> {
    let is_banner =
        |line: &&[u8]| BANNERS.iter().any(|banner| starts_with(line, banner)) || is_stackcount_banner(line);
    let metrics = match Lines::new(bytes).find(is_banner) {
        Some(banner) if is_stackcount_banner(banner) => {
            vec![(Metric::new("events", Unit::Count).also("samples"), 1.0)]
        }
        Some(banner) if starts_with(banner, "Tracing") => {
            vec![(Metric::new("off-cpu", Unit::Nanoseconds), 1e3)]
        }
        Some(banner) => {
            // Sampling at 49 Hertz of all threads by user + kernel stack for 5 secs.
            let (rate, unit) = first_word(&banner[BANNERS[0].len()..]);
            let rate = decimal(rate).filter(|&rate| rate > 0.0 && starts_with(unit, "Hertz"));
            [(Metric::samples(), 1.0)]
                .into_iter()
                .chain(rate.map(|rate| (Metric::cpu(), 1e9 / rate)))
                .collect()
        }
        None => vec![(Metric::weight(), 1.0)],
    };
    metrics.into_iter().map(|(metric, factor)| (builder.metric(metric), factor)).collect()
}

/// The lines since the last number.
#[derive(Default)]
struct Block<'a> {
    frames: Vec<&'a [u8]>,
    /// Where a line of dashes says that the kernel's frames end.
    in_kernel: Option<usize>,
    /// The stack that woke the thread, which is printed outermost first.
    waker_frames: Vec<&'a [u8]>,
    thread: &'a [u8],
    waker: &'a [u8],
}

fn read_blocks(builder: &mut Builder, bytes: &[u8]) {
    let metrics = metrics(builder, bytes);
    let (mut frames, mut block) = (Frames::default(), Block::default());
    for line in Lines::new(bytes).filter(|line| line.first().is_some_and(u8::is_ascii_whitespace)) {
        let content = line.trim_ascii_start();
        match first_word(content) {
            (number, b"") if is_digits(number) => {
                let context = std::mem::take(&mut block).enter(builder, &mut frames);
                for &(metric, factor) in &metrics {
                    builder.add(context, metric, (decimal(number).unwrap_or(0.0) * factor).round());
                }
            }
            (b"-" | b"--", b"") => block.in_kernel = Some(block.frames.len()),
            (b"-" | b"--", b"-" | b"--") => {
                (block.waker_frames, block.in_kernel) = (std::mem::take(&mut block.frames), None)
            }
            (b"-" | b"target:", thread) => block.thread = thread,
            (b"waker:", thread) => block.waker = thread,
            // stackcount: shop [41]
            _ if matches!(last_word(content), ([_, ..], [b'[', pid @ .., b']']) if is_digits(pid)) => {
                block.thread = content
            }
            _ => block.frames.push(content),
        }
    }
    if !block.frames.is_empty() {
        builder.warn(CUT_SHORT);
    }
}

impl Block<'_> {
    /// Sets its labels, and returns its context.
    fn enter(self, builder: &mut Builder, frames: &mut Frames) -> ContextId {
        if builder.wants_labels() {
            // The name is the thread's, and the number that of its process.
            let labels = builder.labels([
                (key::THREAD, self.thread),
                (key::PROCESS, self.thread),
                ("waker", self.waker),
            ]);
            builder.set_labels(labels);
        }
        let in_kernel = self.in_kernel.unwrap_or_else(|| kernel_frames(&self.frames));
        let mut context = frames.enter(builder, ContextId::OUTSIDE, &self.frames, in_kernel);
        // As in an off-wake flame graph, the waker's stack hangs from the sleeper's, innermost frame first.
        for line in self.waker_frames.iter().rev() {
            let frame =
                builder.frame_of_kind(super::Frame::parse(line).function(FrameKind::Waker), FrameKind::Waker);
            context = builder.child(context, frame);
        }
        builder.or_no_stack(context)
    }
}

/// `memleak` prints all that is still allocated again and again, so only its last report counts.
fn read_allocations(builder: &mut Builder, bytes: &[u8]) {
    let mut stacks = Vec::new();
    let mut lines = Lines::new(bytes);
    while let Some(line) = lines.next() {
        let content = line.trim_ascii_start();
        if content.ends_with(b"stacks with outstanding allocations:") {
            stacks.clear();
        } else if let Some((bytes, count)) = allocation(content) {
            stacks.push((bytes, count, Vec::new()));
        } else if let Some((_, _, frames)) = stacks.last_mut()
            && content.len() < line.len()
            && !starts_with(content, "addr = ")
        {
            frames.push(content);
        }
        if lines.may_be_cut() && !content.is_empty() {
            builder.warn("it ends in the middle of a line, so its last stack may be cut short");
        }
    }
    let mut frames = Frames::default();
    for (bytes, count, lines) in stacks {
        let context = frames.enter(builder, ContextId::OUTSIDE, &lines, kernel_frames(&lines));
        let context = builder.or_no_stack(context);
        let metric = builder.metric(Metric::new(if count.is_some() { "live" } else { "alloc" }, Unit::Bytes));
        builder.add(context, metric, bytes as f64);
        if let Some(count) = count {
            let metric = builder.metric(Metric::new("objects", Unit::Count));
            builder.add(context, metric, count as f64);
        }
    }
}
