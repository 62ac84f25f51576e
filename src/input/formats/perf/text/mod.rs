//! The text of `perf script`: for each sample a header, then its frames, leaf first.

mod cut;
mod frame;
mod header;
mod homeless;
mod parser;
mod site;
mod table;

use frame::Frame;
use header::Header;
use homeless::Homes;
use parser::{HeaderOf, Parser};

use super::metrics::{metric_of, warn_of_shape};
use crate::input::Fault;
use crate::input::chunks::before_last;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::profile::{Builder, Metric, text};

fn content<'a>(head: &Head<'a>) -> impl Iterator<Item = &'a [u8]> {
    head.lines().filter(|line| !line.is_empty() && !Header::is_comment(line))
}

/// The first header, if it is followed or ended by a frame or stands among other headers.
fn first_header<'a>(head: &Head<'a>) -> Option<Header<'a>> {
    let lines: Vec<&[u8]> = content(head).take(200).collect();
    let headers = || lines.iter().enumerate().filter_map(|(index, line)| Some((index, Header::parse(line)?)));
    let has_frame = |(index, header): (usize, Header)| {
        header.only_frame().is_some()
            || lines.get(index + 1).is_some_and(|line| {
                Frame::is_one(line) && line[0].is_ascii_whitespace() || Frame::is_whole(line)
            })
    };
    let timed = headers().filter(|(_, header)| !header.time.is_empty() && !header.event.is_empty()).count();
    let first = headers().map(|(_, header)| header).find(Header::is_sample);
    first.filter(|_| headers().any(has_frame) || 2 * timed > lines.len())
}

/// With `-F comm,tid,ip,sym` and no call chains, each line is a sample, and only its padded address shows it.
fn is_bare_and_flat(head: &Head) -> bool {
    let (mut lines, mut samples) = (0, 0);
    for line in content(head).take(20) {
        lines += 1;
        samples += usize::from(Header::parse_bare_flat(line).is_some());
    }
    // Each sample may be followed by its source line.
    samples > 0 && 2 * samples >= lines && content(head).take(20).all(|line| line[0] != b'\t')
}

pub(in crate::input::formats) fn sniff(head: &Head) -> bool {
    let lines: Vec<&[u8]> = content(head).take(3).collect();
    first_header(head).is_some()
        || matches!(lines[..], [_, frame, ..] if frame[0] == b'\t' && Frame::is_one(frame))
        || is_bare_and_flat(head)
}

pub(in crate::input::formats) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let head = Head::new(&source.head, source.complete);
    let first = first_header(&head);
    let header_of: HeaderOf = match (first, content(&head).next()) {
        (Some(_), _) => |line| Header::parse(line),
        // With `-F ip,sym`, a header is a blank line.
        (None, Some([b'\t', ..])) => |line| line.is_empty().then(Header::default),
        (None, _) if is_bare_and_flat(&head) => |line| Header::parse_bare_flat(line),
        // With `-F comm,ip,sym`, nothing marks it but that it is not indented.
        (None, _) => |line| Header::parse_bare(line),
    };
    let first = first.or_else(|| header_of(content(&head).next()?)).unwrap_or_default();
    let blank = source.builder([metric_of(&text(first.event), first.period.is_some()), Metric::samples()]);
    let boundary = move |text: &[u8]| {
        before_last(text, |line| {
            line.first() != Some(&b'\t') && !Header::is_comment(line) && header_of(line).is_some()
        })
    };
    let new_worker = || (blank.clone(), Parser::new(header_of));
    let join = |builders, marks, parsers: &[Parser]| {
        let homes = Homes::new(parsers.iter().map(|parser| &parser.table));
        match homes.is_empty() {
            true => Builder::join(builders, marks),
            false => Builder::join_changing(builders, marks, &|function| homes.settle(function)),
        }
    };
    let (mut builder, parsers) = source.read_stacks_and_join(
        &boundary,
        new_worker,
        |builder, parser, lines| parser.parse(builder, lines),
        join,
    )?;
    warn_of_shape(&mut builder, parsers.iter().any(|parser| parser.saw_call_chain));
    Ok(builder)
}
