//! speedscope's own JSON, which py-spy, rbspy, dotnet-trace and others export.

use serde::Deserialize;

use super::tracer::Tracer;
use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, FrameId, Function, Metric, Site, Unit, key};

/// These write a frame for each line that ran. Others give the line on which a function is defined.
const FRAME_PER_LINE: [&str; 3] = ["py-spy", "rbspy", "austin"];

#[derive(Deserialize)]
struct Document {
    shared: Shared,
    profiles: Vec<Thread>,
    exporter: Option<String>,
}

#[derive(Deserialize)]
struct Shared {
    frames: Vec<Frame>,
}

#[derive(Deserialize)]
struct Frame {
    name: Option<String>,
    file: Option<String>,
    line: Option<f64>,
    col: Option<f64>,
}

/// Either sampled or evented.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Thread {
    name: Option<String>,
    unit: String,
    start_value: f64,
    end_value: f64,
    /// Frame indexes, root first.
    samples: Vec<Vec<u32>>,
    weights: Vec<f64>,
    events: Vec<Event>,
}

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: Change,
    frame: u32,
    at: f64,
}

#[derive(Deserialize, PartialEq)]
enum Change {
    #[serde(rename = "O")]
    Open,
    #[serde(rename = "C")]
    Close,
}

pub(super) fn sniff(head: &Head) -> bool {
    let names_itself =
        head.has_key("$schema") && memchr::memmem::find(head.bytes, b"speedscope.app").is_some();
    names_itself || (head.has_key("profiles") && head.has_key("shared"))
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let document: Document = serde_json::from_str(&source.text()?)?;
    let mut builder = source.builder([]);
    let exporter = document.exporter.unwrap_or_default().to_lowercase();
    let defines = !FRAME_PER_LINE.iter().any(|name| exporter.contains(name));
    let position =
        |number: Option<f64>| number.filter(|&number| defines && number >= 0.0).map(|number| number as u32);
    let lines: Vec<Option<f64>> =
        document.shared.frames.iter().map(|frame| frame.line.filter(|_| !defines)).collect();
    let mut intern = |frame: Frame| {
        let function =
            Function::named(frame.name.unwrap_or_default()).in_file(frame.file.unwrap_or_default());
        builder.frame(Function { line: position(frame.line), column: position(frame.col), ..function })
    };
    let functions: Vec<FrameId> = document.shared.frames.into_iter().map(&mut intern).collect();
    let function = |index: u32| {
        functions
            .get(index as usize)
            .copied()
            .ok_or_else(|| Fault::Broken(format!("frame {index} is used but not listed")))
    };

    // Entries count samples only if none stands for several.
    let is_regular = |thread: &Thread| {
        thread.events.is_empty() && thread.weights.windows(2).all(|pair| pair[0] == pair[1])
    };
    let counts_samples = document
        .profiles
        .iter()
        .all(|thread| is_regular(thread) && Unit::parse(&thread.unit).0 == Unit::Nanoseconds);
    for (number, thread) in document.profiles.iter().enumerate() {
        let (unit, scale) = Unit::parse(&thread.unit);
        let metric = builder.metric(match unit {
            Unit::Nanoseconds => Metric::wall(),
            Unit::Bytes => Metric::new("memory", unit),
            Unit::Count => Metric::new("weight", unit).also(Metric::samples().name),
        });
        let samples = counts_samples.then(|| builder.metric(Metric::samples()));
        let scaled = |value: f64| if unit == Unit::Nanoseconds { (value * scale).round() } else { value };
        let labels = builder
            .labels([(key::THREAD, thread.name.clone().unwrap_or_else(|| format!("profile {number}")))]);
        builder.set_labels(labels);
        let is_time = unit == Unit::Nanoseconds;
        let mut now = scaled(thread.start_value);
        if thread.samples.len() != thread.weights.len() {
            return Err(Fault::Broken(format!(
                "profile {number} has {} samples but {} weights",
                thread.samples.len(),
                thread.weights.len()
            )));
        }
        for (stack, &weight) in thread.samples.iter().zip(&thread.weights) {
            let mut context = if stack.is_empty() { builder.stack([]) } else { ContextId::OUTSIDE };
            for &frame in stack {
                context = builder.child(context, function(frame)?);
                context = builder.enter_site(context, || Site::at_line(lines[frame as usize]? as u32));
            }
            if is_time {
                builder.set_time(now);
                now += scaled(weight);
            }
            builder.add(context, metric, scaled(weight));
            if let Some(samples) = samples {
                builder.add(context, samples, 1.0);
            }
        }
        let origin = thread.events.first().map_or(0.0, |event| event.at);
        let mut tracer = Tracer::new(metric, is_time.then(|| scaled(origin)));
        for event in &thread.events {
            match event.kind {
                Change::Open => {
                    _ = tracer.enter(&mut builder, function(event.frame)?, scaled(event.at - origin))
                }
                Change::Close => tracer.leave(&mut builder, scaled(event.at - origin)),
            }
        }
        tracer.leave(&mut builder, scaled(thread.end_value - origin));
    }
    if let Some(wall) = Metric::wall().counterpart(&builder.metrics) {
        builder.make_default(wall);
    }
    Ok(builder)
}
