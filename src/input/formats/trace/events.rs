//! Trace events as they are written, sorted into what each is for.

use std::borrow::Cow;

use super::Names;
use super::ids::{Id, Thread};
use super::profiles::{PartKind, ProfilePart};
use crate::input::document::{Batch, Cursor, Stop};
use crate::input::formats::raw_frames::{FrameList, RawFrame};
use crate::profile::text;

/// Times are in microseconds.
#[derive(Default)]
struct Event<'a> {
    phase: Cow<'a, [u8]>,
    name: Cow<'a, [u8]>,
    category: Cow<'a, [u8]>,
    time: Option<f64>,
    duration: Option<f64>,
    thread: Thread,
    id: Id,
    /// What they mean depends on the other members, which may come later.
    arguments: Option<Cursor<'a>>,
}

/// A span, or its beginning or end. Times are in nanoseconds.
#[derive(Clone, Copy)]
pub(super) struct SpanEvent {
    pub start: i64,
    pub end: i64,
    /// An index in the table of frames.
    pub frame: u32,
    pub phase: Phase,
    pub writer: Writer,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Begin,
    End,
    Complete,
}

/// py-spy and dotnet-trace make up spans from samples, so theirs are no calls.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Writer {
    Program,
    PySpy,
    Dotnet,
}

#[derive(Default)]
pub(super) struct Events {
    pub spans: Vec<SpanEvent>,
    pub span_frames: FrameList,
    /// The thread of each run of `spans`, and the run's length.
    pub span_threads: Vec<(Thread, usize)>,
    pub profile_parts: Vec<ProfilePart>,
    pub names: Names,
    pub has_async_spans: bool,
}

impl SpanEvent {
    pub fn may_last(&self) -> bool {
        self.phase == Phase::Begin || self.end > self.start
    }
}

impl Batch for Events {
    fn push(&mut self, cursor: &mut Cursor) -> Result<(), Stop> {
        let mut event = Event::default();
        event.parse(cursor)?;
        match (&*event.phase, &*event.name) {
            (b"X", name) if name.starts_with(b"Total ") && event.is_summary() => {}
            (b"X", _) => self.push_span(&event, Phase::Complete),
            (b"B", _) => self.push_span(&event, Phase::Begin),
            (b"E", _) => self.push_span(&event, Phase::End),
            (b"b" | b"S", _) => self.has_async_spans = true,
            (b"P", b"Profile") => self.push_profile_part(event, PartKind::Start, cursor)?,
            (b"P", b"ProfileChunk") => self.push_profile_part(event, PartKind::Chunk, cursor)?,
            (b"I" | b"i", b"CpuProfile") => self.push_profile_part(event, PartKind::Whole, cursor)?,
            (b"M", b"thread_name") => {
                self.names.threads.extend(event.given_name().map(|name| (event.thread, name)))
            }
            (b"M", b"process_name") => {
                self.names.processes.extend(event.given_name().map(|name| (event.thread.pid, name)))
            }
            _ => {}
        }
        Ok(())
    }
}

impl Events {
    fn push_span(&mut self, event: &Event, phase: Phase) {
        let Some(start) = event.time.map(nanoseconds) else { return };
        let writer = match &*event.category {
            b"py-spy" => Writer::PySpy,
            b"sampleEvent" => Writer::Dotnet,
            _ => Writer::Program,
        };
        let (mut file, mut line) = (Cow::default(), 0);
        if writer == Writer::PySpy {
            file = event.argument(b"filename", Cursor::string).unwrap_or_default();
            line = event.argument(b"line", Cursor::number).unwrap_or_default() as u32;
        }
        self.span_frames.push(RawFrame { name: &event.name, file: &file, line, column: 0 });
        let end = start + event.duration.map_or(0, nanoseconds).max(0);
        self.spans.push(SpanEvent { start, end, frame: 0, phase, writer });
        match self.span_threads.last_mut() {
            Some((last, count)) if *last == event.thread => *count += 1,
            _ => self.span_threads.push((event.thread.clone(), 1)),
        }
    }

    /// After an error, `cursor` is where that is.
    fn push_profile_part<'a>(
        &mut self,
        event: Event<'a>,
        kind: PartKind,
        cursor: &mut Cursor<'a>,
    ) -> Result<(), Stop> {
        let id = if event.id == Id::Absent { event.thread.tid.clone() } else { event.id };
        let mut part = ProfilePart::new(kind, event.thread, id, event.time.unwrap_or(0.0));
        if let Some(mut arguments) = event.arguments {
            part.parse_arguments(&mut arguments).inspect_err(|_| *cursor = arguments)?;
        }
        self.profile_parts.push(part);
        Ok(())
    }
}

/// Exact even for times since 1970, and small enough that sums and differences cannot overflow.
fn nanoseconds(micros: f64) -> i64 {
    const LARGEST: f64 = (1u64 << 61) as f64 / 1e3;
    let micros = micros.clamp(-LARGEST, LARGEST);
    let whole = micros as i64;
    whole * 1000 + ((micros - whole as f64) * 1e3 + 0.5f64.copysign(micros)) as i64
}

impl<'a> Event<'a> {
    #[inline]
    fn parse(&mut self, cursor: &mut Cursor<'a>) -> Result<(), Stop> {
        cursor.object(|key, cursor| {
            match key {
                b"ph" => self.phase = cursor.string()?,
                b"name" => self.name = cursor.string()?,
                b"cat" if cursor.peek() == Some(b'"') => self.category = cursor.string()?,
                b"ts" => self.time = cursor.lenient_number()?,
                b"dur" => self.duration = cursor.lenient_number()?,
                b"pid" => self.thread.pid = Id::parse(cursor)?,
                b"tid" => self.thread.tid = Id::parse(cursor)?,
                b"id" if cursor.peek() != Some(b'{') => self.id = Id::parse(cursor)?,
                b"args" => {
                    self.arguments = Some(*cursor);
                    cursor.skip()?;
                }
                _ => cursor.skip()?,
            }
            Ok(())
        })
    }

    /// An argument, if it is there and is what `parse` takes.
    fn argument<T>(&self, name: &[u8], parse: impl Fn(&mut Cursor<'a>) -> Result<T, Stop>) -> Option<T> {
        let (mut arguments, mut found) = (self.arguments?, None);
        let take_value = |key: &[u8], cursor: &mut Cursor<'a>| match key == name {
            true => parse(cursor).map(|value| found = Some(value)),
            false => cursor.skip(),
        };
        arguments.object(take_value).ok().and(found)
    }

    fn given_name(&self) -> Option<String> {
        self.argument(b"name", Cursor::string).map(|name| text(&name))
    }

    /// clang's `-ftime-trace` sums up its spans of each name in one more, on a made-up thread.
    fn is_summary(&self) -> bool {
        self.argument(b"avg ms", Cursor::skip).is_some()
    }
}
