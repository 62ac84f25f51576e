//! The text of `perf script`: for each sample a header, then its frames, leaf first.

mod data;
mod frame;
mod header;
mod site;

pub(super) use data::{read_data, sniff_data};
use frame::{Frame, FrameTable};
use header::Header;

use crate::input::Fault;
use crate::input::chunks::{Lines, before_last};
use crate::input::detect::Head;
use crate::input::scan::{Cache, rsplit_once};
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, LabelsId, Metric, Unit, key, text};

fn content<'a>(head: &Head<'a>) -> impl Iterator<Item = &'a [u8]> {
    head.lines().filter(|line| !line.is_empty() && line[0] != b'#')
}

/// The first header, if it is followed or ended by a frame or stands among other headers.
fn first_header<'a>(head: &Head<'a>) -> Option<Header<'a>> {
    let lines: Vec<&[u8]> = content(head).take(200).collect();
    let headers = || lines.iter().enumerate().filter_map(|(index, line)| Some((index, Header::parse(line)?)));
    let has_frame = |(index, header): (usize, Header)| {
        Frame::is_one(header.rest)
            || lines.get(index + 1).is_some_and(|line| {
                Frame::is_one(line) && line[0].is_ascii_whitespace() || Frame::is_whole(line)
            })
    };
    let timed = headers().filter(|(_, header)| !header.time.is_empty() && !header.event.is_empty()).count();
    let first = headers().map(|(_, header)| header).find(Header::is_sample);
    first.filter(|_| headers().any(has_frame) || 2 * timed > lines.len())
}

pub(super) fn sniff(head: &Head) -> bool {
    let lines: Vec<&[u8]> = content(head).take(3).collect();
    first_header(head).is_some()
        || matches!(lines[..], [_, frame, ..] if frame[0] == b'\t' && Frame::is_one(frame))
}

fn event_metric(header: &Header) -> Metric {
    let name = if header.event.is_empty() { "events".into() } else { text(header.event) };
    let is_modifiers = |letters: &[u8]| letters.iter().all(|letter| b"ukhIGHpPSDWe".contains(letter));
    let plain = rsplit_once(header.event, b":")
        .filter(|(_, letters)| is_modifiers(letters))
        .map_or(header.event, |(plain, _)| plain);
    let metric = match plain {
        b"cpu-clock" | b"task-clock" if header.period.is_some() => {
            Metric::new(name, Unit::Nanoseconds).also(Metric::cpu().name)
        }
        _ => Metric::new(name, Unit::Count),
    };
    if plain == header.event { metric } else { metric.also(text(plain)) }
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let head = Head::new(&source.head, source.complete);
    let first = first_header(&head);
    let header_of: HeaderOf = match (first, content(&head).next()) {
        (Some(_), _) => |line| Header::parse(line),
        // With `-F ip,sym`, a header is a blank line.
        (None, Some([b'\t', ..])) => |line| line.is_empty().then(Header::default),
        // With `-F comm,ip,sym`, nothing marks it but that it is not indented.
        (None, _) => |line| Header::parse_bare(line),
    };
    let default = event_metric(&first.unwrap_or_default());
    let blank = source.builder([default, Metric::samples()]);
    let boundary = move |text: &[u8]| {
        before_last(text, |line| line.first() != Some(&b'\t') && header_of(line).is_some())
    };
    let new_worker = || (blank.clone(), Parser::default());
    let (mut builder, parsers) = source.read_stacks(&boundary, new_worker, |builder, parser, lines| {
        parser.parse(builder, lines, header_of)
    })?;

    if !builder.is_empty() && !parsers.iter().any(|parser| parser.saw_call_chain) {
        builder.warn("there are no call chains, so this is a flat profile; record with `perf record -g`");
    }
    let events: Vec<Metric> = builder.metrics.iter().step_by(2).cloned().collect();
    if let [first, others @ ..] = &events[..]
        && !others.is_empty()
    {
        builder.warn(format!(
            "events are not added up: the default is {}, and --metric selects {}",
            first.name,
            Metric::list(others)
        ));
    }
    Ok(builder)
}

type HeaderOf = for<'a> fn(&'a [u8]) -> Option<Header<'a>>;

#[derive(Default)]
struct Parser {
    /// Each event's metric. The next metric counts its samples.
    events: Cache<usize>,
    threads: Cache<LabelsId>,
    functions: FrameTable,
    saw_call_chain: bool,
}

/// A frame's line, and the source line after it, which may be empty.
type FrameLine<'a> = (&'a [u8], &'a [u8]);

impl Parser {
    fn parse(&mut self, builder: &mut Builder, lines: &mut Lines, header_of: HeaderOf) {
        let mut sample: Option<Header> = header_of(b"");
        let has_blank_headers = sample.is_some();
        let mut frames: Vec<FrameLine> = Vec::new();
        // Without call chains, the source line follows the header.
        let mut source: &[u8] = b"";
        while let Some(line) = lines.next() {
            match line {
                [] if !has_blank_headers || frames.is_empty() => {}
                [b'#', ..] => {}
                _ if lines.may_be_cut() && is_cut(line, &frames, header_of, self.saw_call_chain) => {
                    builder.warn("it is cut short, so its last sample was left out");
                    if header_of(line).is_none() && line[0].is_ascii_whitespace() {
                        sample = None;
                    }
                }
                [b'\t', ..] if sample.is_some() => frames.push((line, b"")),
                _ => match header_of(line) {
                    Some(header) => {
                        self.finish(builder, sample.replace(header), &frames, std::mem::take(&mut source));
                        frames.clear();
                    }
                    None if sample.is_some() && Frame::is_one(line) => frames.push((line, b"")),
                    None if sample.is_some() && line.starts_with(b"  ") => {
                        *frames.last_mut().map_or(&mut source, |frame| &mut frame.1) = line;
                    }
                    None => lines.skip_stray(),
                },
            }
        }
        self.finish(builder, sample.filter(|_| !has_blank_headers || !frames.is_empty()), &frames, source);
    }

    fn finish(&mut self, builder: &mut Builder, header: Option<Header>, frames: &[FrameLine], source: &[u8]) {
        let Some(header) = header.filter(Header::is_sample) else { return };
        let metric = self.events.get(header.event, || {
            let event = event_metric(&header);
            let samples = Metric::samples_of(&event.name);
            let metric = builder.metric(event);
            if metric > 0 {
                builder.metric(samples);
            }
            metric
        });
        if builder.wants_labels() {
            let labels = self.threads.get(header.thread, || {
                builder.labels([(key::THREAD, header.thread_name()), (key::PROCESS, text(header.process()))])
            });
            builder.set_labels(labels);
        }
        if let Some(time) = header.nanoseconds() {
            builder.set_time(time);
        }
        self.saw_call_chain |= !frames.is_empty();
        let only_frame = [(header.rest, source)];
        let frames = if frames.is_empty() && Frame::is_one(header.rest) { &only_frame } else { frames };

        let mut context = if frames.is_empty() { builder.stack([]) } else { ContextId::OUTSIDE };
        let mut container = Frame::default();
        for (depth, &line) in frames.iter().enumerate().rev() {
            let mut frame = parse_frame(line);
            if frame.inlined && frame.address != container.address {
                frame.module = lost_module(&frame, &container, &frames[..depth]);
            } else if frame.inlined {
                frame.module = container.module;
            }
            container = frame;
            for &function in self.functions.resolve(builder, &frame) {
                context = builder.child(context, function);
            }
            context = builder.enter_site(context, || site::site(frames, depth));
        }
        builder.add(context, metric, header.period.unwrap_or(1.0));
        builder.add(context, metric + 1, 1.0);
    }
}

#[inline]
fn parse_frame<'a>((line, source): FrameLine<'a>) -> Frame<'a> {
    let frame = Frame::parse(line);
    Frame { inlined: frame.inlined || source.ends_with(b"(inlined)"), ..frame }
}

/// perf calls a renamed copy of a function inlined too, and then names its module nowhere. It is
/// that of the caller or of the callee, whichever lies nearer.
fn lost_module<'a>(frame: &Frame, caller: &Frame<'a>, callees: &[FrameLine<'a>]) -> &'a [u8] {
    let callee = callees.iter().rev().take(64).map(|&line| parse_frame(line)).find(|callee| !callee.inlined);
    let neighbours =
        [Some(*caller), callee].into_iter().flatten().filter(|neighbour| !neighbour.module.is_empty());
    neighbours
        .min_by_key(|neighbour| neighbour.number().abs_diff(frame.number()))
        .map_or(b"", |neighbour| neighbour.module)
}

/// Whether a last line without a line end stops in mid-sample.
fn is_cut(line: &[u8], frames: &[FrameLine], header_of: HeaderOf, has_call_chains: bool) -> bool {
    match header_of(line) {
        Some(header) => {
            !Frame::is_whole(header.rest)
                && (has_call_chains || !frames.is_empty() || header.rest.contains(&b'('))
        }
        None => {
            !line.ends_with(b")")
                && frames.last().is_none_or(|frame| frame.0.ends_with(b")"))
                && !matches!(line, [b' ', b' ', third, ..] if *third != b' ')
        }
    }
}
