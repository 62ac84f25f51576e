//! Ruby's stackprof, marshalled or as JSON. Raw stacks are used where it kept them.

mod edges;
mod marshal;
mod stacks;
mod timing;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::json::{Key, Members};
use crate::input::source::Source;
use crate::profile::{Builder, FrameId, Function, Metric, Unit};

/// Missed ticks are worth a warning once there is one for so many samples.
const SAMPLES_PER_NOTABLE_MISS: f64 = 10.0;

#[derive(Deserialize)]
struct Dump<'a> {
    mode: String,
    interval: Option<f64>,
    /// Ticks that came while a sample was still waiting to be recorded, as it does throughout a call of C code.
    #[serde(default)]
    missed_samples: f64,
    #[serde(borrow)]
    frames: Members<'a, Frame<'a>>,
    /// Repeats of: a depth, that many frame ids from the root, and a count.
    #[serde(default)]
    raw: Vec<u64>,
    /// As `raw`, with lines for ids.
    #[serde(borrow)]
    raw_lines: Option<&'a RawValue>,
    /// For each sample, the microseconds since the one before was recorded.
    #[serde(default)]
    raw_timestamp_deltas: Vec<f64>,
    /// For each sample, when it was taken, in microseconds.
    #[serde(default)]
    raw_sample_timestamps: Vec<f64>,
}

#[derive(Deserialize)]
struct Frame<'a> {
    name: Option<String>,
    file: Option<String>,
    line: Option<i64>,
    #[serde(default)]
    samples: f64,
    total_samples: Option<f64>,
    /// Samples by callee, counted at every level of recursion.
    #[serde(borrow, default)]
    edges: Members<'a, f64>,
    /// All samples and own samples by line, also counted at every level.
    #[serde(borrow)]
    lines: Option<&'a RawValue>,
}

pub(super) fn sniff(head: &Head) -> bool {
    head.bytes.starts_with(marshal::SIGNATURE) || (head.has_key("frames") && head.has_key("mode"))
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let json = if source.head.starts_with(marshal::SIGNATURE) {
        marshal::to_json(&source.bytes()?)?
    } else {
        source.text()?
    };
    // Each dump in the file is a run.
    for dump in serde_json::Deserializer::from_str(&json).into_iter() {
        let run = build(source, &dump?)?;
        (source.emit)(run)?;
    }
    Ok(source.builder([]))
}

fn build(source: &Source, dump: &Dump) -> Result<Builder, Fault> {
    // In cpu mode the kernel may tick more slowly than the interval, so that is no measure of time.
    let scaled = match (dump.mode.as_str(), dump.interval) {
        ("wall", Some(micros)) => Some((Metric::wall(), micros * 1e3)),
        ("object", Some(objects)) => Some((Metric::new("objects", Unit::Count), objects)),
        _ => None,
    };
    let (metrics, scales): (Vec<Metric>, Vec<f64>) =
        scaled.into_iter().chain([(Metric::samples(), 1.0)]).unzip();
    let mut builder = source.builder(metrics);

    let mut functions: HashMap<&[u8], FrameId> = HashMap::default();
    for (Key(id), frame) in &dump.frames.0 {
        let file = frame.file.as_deref().filter(|&file| file != "<cfunc>").unwrap_or_default();
        let line = frame.line.and_then(|line| u32::try_from(line).ok()).filter(|&line| line > 0);
        let function =
            Function { line, ..Function::named(frame.name.as_deref().unwrap_or_default()).in_file(file) };
        functions.insert(id, builder.frame(function.built_in_unless_in_file()));
    }
    let raw_lines: Vec<u64> = match dump.raw_lines.filter(|_| builder.collects_sites()) {
        Some(lines) => serde_json::from_str(lines.get())?,
        None => Vec::new(),
    };
    // Without raw lines, only the totals know of lines.
    let has_wanted_lines =
        |(Key(id), frame): &(Key, Frame)| frame.lines.is_some() && builder.wants_sites(functions[&id[..]]);
    let records = stacks::records(&dump.raw)?;
    let timed = timing::timed(dump, &records);
    if records.is_empty() || (raw_lines.is_empty() && dump.frames.0.iter().any(has_wanted_lines)) {
        edges::add_edges(&mut builder, dump, timed.as_deref(), &functions, &scales)?;
    } else {
        stacks::add_stacks(
            &mut builder,
            timed.as_ref().unwrap_or(&records),
            &raw_lines,
            &functions,
            &scales,
        )?;
    }
    let (missed, samples) =
        (dump.missed_samples, dump.frames.0.iter().map(|(_, frame)| frame.samples).sum::<f64>());
    if matches!(&*dump.mode, "wall" | "cpu") && timed.is_none() && missed * SAMPLES_PER_NOTABLE_MISS > samples
    {
        builder.warn(format!(
            "stackprof took {samples} samples and missed {missed}, so long calls of C code look too short; \
             record with `mode: :wall, raw: true`"
        ));
    }
    Ok(builder)
}

fn missing(id: impl std::fmt::Display) -> Fault {
    Fault::Broken(format!("frame {id} is used but not listed"))
}
