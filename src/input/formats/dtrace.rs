//! DTrace's aggregated stacks: indented frames, leaf first, then a count on a line of its own.

use crate::input::Fault;
use crate::input::chunks::{Lines, before_last};
use crate::input::detect::Head;
use crate::input::scan::{Cache, integer, is_digits, split_once, symbol, without_offset};
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, FrameId, Metric};

fn is_count(line: &[u8]) -> bool {
    is_digits(line.trim_ascii_start())
}

fn is_indented(line: &[u8]) -> bool {
    line.first().is_some_and(u8::is_ascii_whitespace)
}

pub(super) fn sniff(head: &Head) -> bool {
    let lines: Vec<&[u8]> = head.lines().filter(|line| !line.is_empty()).take(2000).collect();
    let is_frame = |line: &[u8]| {
        is_indented(line) && (line.contains(&b'`') || line.trim_ascii_start().starts_with(b"0x"))
    };
    lines.windows(2).any(|pair| is_frame(pair[0]) && is_count(pair[1]))
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let blank = source.builder([Metric::samples()]);
    let after_last_count = |text: &[u8]| {
        before_last(text, is_count).and_then(|start| Some(start + memchr::memchr(b'\n', &text[start..])? + 1))
    };
    let (mut builder, _) =
        source.read_stacks(&after_last_count, || (blank.clone(), Cache::default()), parse)?;
    builder.forget_timeline();
    Ok(builder)
}

fn parse(builder: &mut Builder, functions: &mut Cache<FrameId>, lines: &mut Lines) {
    let mut frames: Vec<&[u8]> = Vec::new();
    // A stack of both kernel and user frames has a blank line between them, so only a count ends one.
    while let Some(line) = lines.next() {
        let content = line.trim_ascii_start();
        if let Some(count) = integer(content) {
            let mut context = if frames.is_empty() { builder.stack([]) } else { ContextId::OUTSIDE };
            for frame in frames.drain(..).rev() {
                //     libc.so.1`malloc+0x2e
                let (module, name) = split_once(frame, b"`").unwrap_or((b"", frame));
                let function = functions.get(frame, || builder.frame(symbol(name).in_module(module)));
                context = builder.child(context, function);
            }
            builder.add(context, 0, count as f64);
        } else if content.is_empty()
            || content.starts_with(b"CPU ")
            || content.starts_with(b"dtrace:")
            || is_probe(content)
        {
        } else if is_indented(line) {
            frames.push(without_offset(content));
        } else {
            lines.skip_stray();
        }
    }
    if !frames.is_empty() {
        builder.warn("it is cut short, so its last stack was left out");
    }
}

//   0  64091                        :tick-60s
fn is_probe(line: &[u8]) -> bool {
    let mut words = line.split(|&byte| byte == b' ').filter(|word| !word.is_empty());
    line[0].is_ascii_digit() && words.by_ref().take(2).all(is_digits) && words.next().is_some()
}
