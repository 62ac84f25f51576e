//! Chrome's trace events: nested spans, or the samples that are embedded among them.

mod events;
mod ids;
mod nesting;
mod profiles;
mod sample_table;
mod spans;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::raw_frames::FrameTable;
use super::v8;
use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::document::Document;
use crate::input::source::Source;
use crate::profile::{Builder, Metric, key};
use events::{Events, SpanEvent};
use ids::{Id, Thread};
use profiles::ProfilePart;
use sample_table::SampleTable;

#[derive(Default)]
struct Trace {
    span_events: IndexMap<Thread, Vec<SpanEvent>, RandomState>,
    span_frames: FrameTable,
    profile_parts: Vec<ProfilePart>,
    sample_table: SampleTable,
    names: Names,
    has_async_spans: bool,
}

#[derive(Default)]
struct Names {
    threads: HashMap<Thread, String>,
    processes: HashMap<Id, String>,
}

pub(super) fn sniff(head: &Head) -> bool {
    head.has_key("traceEvents") || (head.is_json_array && head.has_key("ph"))
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    source.read_documents(Trace::parse, |trace, source| {
        if trace.has_samples() { trace.samples(source) } else { trace.spans(source) }
    })
}

pub(super) fn read_spans(source: &mut Source) -> Result<Builder, Fault> {
    source.read_documents(Trace::parse, Trace::spans)
}

impl Trace {
    fn parse(document: &mut Document) -> Result<Self, Fault> {
        let mut trace = Self::default();
        if document.peek()? == Some(b'[') {
            // A program that is still writing, or was killed, leaves the list open.
            document.growing_list(|events| trace.append(events))?;
            return Ok(trace);
        }
        document.open_object()?;
        while let Some(key) = document.next_key()? {
            match &*key {
                "traceEvents" => document.list(|events| trace.append(events))?,
                "samples" => trace.sample_table.parse_samples(document)?,
                "stackFrames" => trace.sample_table.parse_frames(document)?,
                _ => document.skip()?,
            }
        }
        Ok(trace)
    }

    fn append(&mut self, events: Events) {
        let frames = self.span_frames.intern(&events.span_frames);
        let mut spans = events.spans.iter().zip(frames).map(|(&event, frame)| SpanEvent { frame, ..event });
        for (thread, count) in events.span_threads {
            self.span_events.entry(thread).or_default().extend(spans.by_ref().take(count));
        }
        self.profile_parts.extend(events.profile_parts);
        self.names.threads.extend(events.names.threads);
        self.names.processes.extend(events.names.processes);
        self.has_async_spans |= events.has_async_spans;
    }

    fn has_samples(&self) -> bool {
        self.profile_parts.iter().any(ProfilePart::has_samples) || !self.sample_table.is_empty()
    }

    fn samples(self, source: &Source) -> Result<Builder, Fault> {
        let mut builder = source.builder(v8::metrics());
        match self.sample_table.is_empty() {
            true => profiles::add(self.profile_parts, &self.names, source, &mut builder)?,
            false => self.sample_table.add_to(&self.names, &mut builder)?,
        }
        if self.span_events.values().flatten().any(SpanEvent::may_last) {
            builder.warn("this shows its JavaScript samples; its spans cover the same time, and `--from trace-spans` shows those");
        }
        Ok(builder)
    }

    fn spans(self, source: &Source) -> Result<Builder, Fault> {
        const ASYNC: &str = "asynchronous spans, which belong to no stack and are left out";
        if self.has_async_spans && self.span_events.is_empty() {
            return Err(Fault::Broken(format!("it has only {ASYNC}")));
        }
        let mut builder = source.builder([Metric::wall()]);
        if self.has_async_spans {
            builder.warn(format!("it has {ASYNC}"));
        }
        let origin = self.span_events.values().flatten().map(|event| event.start).min().unwrap_or(0);
        let frames = self.span_frames.frames();
        let (mut pairing, mut nesting) =
            (spans::Pairing::new(&frames), nesting::Nesting::new(&frames, origin));
        for (thread, events) in self.span_events {
            self.names.label(&thread, &mut builder);
            let spans = pairing.spans(events, &mut builder);
            nesting.add(spans, &mut builder);
        }
        Ok(builder)
    }
}

impl Names {
    /// Gives the samples to come the labels of `thread`.
    fn label(&self, thread: &Thread, builder: &mut Builder) {
        if builder.wants_labels() {
            let Thread { pid, tid } = thread;
            let process = self.processes.get(pid);
            let names = process.into_iter().chain(self.threads.get(thread));
            let thread = names.map(|name| format!("{name} ")).collect::<String>() + &format!("({pid}/{tid})");
            let process = process.map_or(pid.to_string(), |name| format!("{name} ({pid})"));
            let labels = builder.labels([(key::THREAD, thread), (key::PROCESS, process)]);
            builder.set_labels(labels);
        }
    }
}
