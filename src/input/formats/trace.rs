//! Chrome's trace events: nested spans, or the V8 profiles embedded among them.

use std::borrow::Cow;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::tracer::Tracer;
use super::v8::{self, CpuProfile};
use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::json::Number;
use crate::input::scan::Cache;
use crate::input::source::Source;
use crate::profile::{Builder, FrameId, Function, Metric, key};

/// Times are in microseconds. Ids may be numbers or strings.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Event<'a> {
    #[serde(borrow)]
    ph: Cow<'a, str>,
    #[serde(borrow)]
    name: Cow<'a, str>,
    ts: Number,
    dur: Number,
    #[serde(borrow)]
    pid: Option<&'a RawValue>,
    tid: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    args: Option<&'a RawValue>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Arguments {
    name: String,
    data: ProfileData,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct ProfileData {
    cpu_profile: CpuProfile,
    time_deltas: Vec<f64>,
}

/// A process id, and the id of a thread or profile within it.
type Ids<'a> = (&'a str, &'a str);

fn raw(id: Option<&RawValue>) -> &str {
    id.map_or("", |id| id.get().trim_matches('"'))
}

impl<'a> Event<'a> {
    fn thread(&self) -> Ids<'a> {
        (raw(self.pid), raw(self.tid))
    }

    fn arguments(&self) -> Result<Arguments, Fault> {
        let explain =
            |error| Fault::Broken(format!("the arguments of a {} event are broken: {error}", self.name));
        self.args.map_or(Ok(Arguments::default()), |args| serde_json::from_str(args.get()).map_err(explain))
    }
}

pub(super) fn sniff(head: &Head) -> bool {
    head.has_key("traceEvents") || (head.is_json_array && head.has_key("ph"))
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    read_events(source, true)
}

pub(super) fn read_spans(source: &mut Source) -> Result<Builder, Fault> {
    read_events(source, false)
}

fn read_events(source: &mut Source, prefers_samples: bool) -> Result<Builder, Fault> {
    #[derive(Deserialize)]
    struct Document<'a> {
        #[serde(borrow, rename = "traceEvents")]
        events: Vec<Event<'a>>,
    }
    let mut json = source.text()?;
    let events: Vec<Event> = if json.trim_start().starts_with('[') {
        // A program that is still writing, or was killed, leaves the array open.
        json.truncate(json.trim_end().trim_end_matches(']').trim_end().trim_end_matches(',').len());
        json.push(']');
        serde_json::from_str(&json)?
    } else {
        serde_json::from_str::<Document>(&json)?.events
    };

    let names = thread_names(&events)?;
    let enter_thread = |builder: &mut Builder, (pid, tid): Ids| {
        let known = [(pid, ""), (pid, tid)].into_iter().filter_map(|ids| names.get(&ids).cloned());
        let thread = known.chain([format!("({pid}/{tid})")]).collect::<Vec<_>>().join(" ");
        let process = names.get(&(pid, "")).map_or(pid.into(), |name| format!("{name} ({pid})"));
        let labels = builder.labels([(key::THREAD, thread), (key::PROCESS, process)]);
        builder.set_labels(labels);
    };
    let profiles = if prefers_samples { embedded_profiles(&events)? } else { Vec::new() };
    if !profiles.is_empty() {
        let mut builder = source.builder(v8::metrics());
        for (ids, profile) in profiles {
            enter_thread(&mut builder, ids);
            profile.add_to(&mut builder)?;
        }
        if events.iter().any(is_span) {
            builder.warn("this shows its JavaScript samples; its spans cover the same time, and `--from trace-spans` shows those");
        }
        return Ok(builder);
    }

    let mut threads: IndexMap<Ids, Vec<&Event>, RandomState> = IndexMap::default();
    events
        .iter()
        .filter(|event| is_span(event))
        .for_each(|event| threads.entry(event.thread()).or_default().push(event));
    let (mut builder, mut functions) = (source.builder([Metric::wall()]), Cache::default());
    for (ids, events) in threads {
        enter_thread(&mut builder, ids);
        let (spans, origin) = spans(events, &mut builder);
        nest(&mut builder, &mut functions, origin, spans);
    }
    Ok(builder)
}

fn is_span(event: &Event) -> bool {
    matches!(&*event.ph, "B" | "E" | "X") && event.ts.0.is_some()
}

/// The names of threads, and under an empty thread id those of processes.
fn thread_names<'a>(events: &[Event<'a>]) -> Result<HashMap<Ids<'a>, String>, Fault> {
    let mut names = HashMap::default();
    for event in events.iter().filter(|event| event.ph == "M") {
        match &*event.name {
            "thread_name" => _ = names.insert(event.thread(), event.arguments()?.name),
            "process_name" => _ = names.insert((raw(event.pid), ""), event.arguments()?.name),
            _ => {}
        }
    }
    Ok(names)
}

/// Each V8 profile that has samples, with the thread that it is of.
fn embedded_profiles<'a>(events: &[Event<'a>]) -> Result<Vec<(Ids<'a>, CpuProfile)>, Fault> {
    let mut parts: Vec<&Event> = events
        .iter()
        .filter(|event| {
            matches!(
                (&*event.ph, &*event.name),
                ("P", "Profile" | "ProfileChunk") | ("I" | "i", "CpuProfile")
            )
        })
        .collect();
    parts.sort_by(|a, b| a.ts.0.unwrap_or(0.0).total_cmp(&b.ts.0.unwrap_or(0.0)));
    let mut profiles: IndexMap<Ids, (Ids, CpuProfile), RandomState> = IndexMap::default();
    for event in parts {
        let (thread, profile) = profiles
            .entry((raw(event.pid), raw(event.id.or(event.tid))))
            .or_insert((event.thread(), CpuProfile::default()));
        // Chunks are written by the sampling thread.
        if event.name == "Profile" {
            *thread = event.thread();
            profile.start_time = event.ts.0.unwrap_or(0.0);
        }
        let data = event.arguments()?.data;
        profile.nodes.extend(data.cpu_profile.nodes);
        profile.samples.extend(data.cpu_profile.samples);
        profile.time_deltas.extend(data.time_deltas.into_iter().chain(data.cpu_profile.time_deltas));
    }
    Ok(profiles.into_values().filter(|(_, profile)| !profile.samples.is_empty()).collect())
}

/// Times are in nanoseconds from the thread's first event.
struct Span<'a> {
    name: &'a str,
    start: f64,
    end: f64,
}

/// Also returns the time of the first event, in nanoseconds.
fn spans<'a>(mut events: Vec<&'a Event>, builder: &mut Builder) -> (Vec<Span<'a>>, f64) {
    let time = |event: &Event| event.ts.0.unwrap_or(0.0);
    events.sort_by(|a, b| time(a).total_cmp(&time(b)));
    let origin = events.first().map_or(0.0, |event| time(event));
    let (mut spans, mut open, mut last) = (Vec::<Span>::new(), Vec::new(), 0.0f64);
    for event in events {
        let start = ((time(event) - origin) * 1e3).round();
        let end = start + (event.dur.0.unwrap_or(0.0).max(0.0) * 1e3).round();
        last = last.max(end);
        if event.ph != "E" {
            open.extend((event.ph == "B").then_some(spans.len()));
            spans.push(Span { name: &event.name, start, end });
        } else if let Some(innermost) = open.pop() {
            spans[innermost].end = start;
        }
    }
    if !open.is_empty() {
        builder.warn("some spans never end, so they last until their thread's last event");
    }
    open.into_iter().for_each(|index| spans[index].end = last);
    (spans, (origin * 1e3).round())
}

fn nest(builder: &mut Builder, functions: &mut Cache<FrameId>, origin: f64, mut spans: Vec<Span>) {
    spans.sort_by(|a, b| a.start.total_cmp(&b.start).then(b.end.total_cmp(&a.end)));
    let (mut tracer, mut ends) = (Tracer::new(0, Some(origin)), Vec::new());
    for span in spans {
        while let Some(end) = ends.pop_if(|end| *end <= span.start) {
            tracer.leave(builder, end);
        }
        let function = functions.get(span.name.as_bytes(), || builder.frame(Function::named(span.name)));
        let context = tracer.enter(builder, function, span.start);
        builder.add_calls(context, 1.0);
        ends.push(span.end);
    }
    ends.into_iter().rev().for_each(|end| tracer.leave(builder, end));
}
