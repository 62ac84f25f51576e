//! Ruby's stackprof, marshalled or as JSON. Raw stacks are used where it kept them.

mod marshal;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::json::{Key, Members};
use crate::input::scan::integer;
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, FrameId, Function, Metric, Site, Unit};

#[derive(Deserialize)]
struct Dump<'a> {
    mode: String,
    interval: Option<f64>,
    #[serde(borrow)]
    frames: Members<'a, Frame<'a>>,
    /// Repeats of: a depth, that many frame ids from the root, and a count.
    #[serde(default)]
    raw: Vec<u64>,
    /// As `raw`, with lines for ids.
    #[serde(borrow)]
    raw_lines: Option<&'a RawValue>,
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
    let dump: Dump = serde_json::from_str(&json)?;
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
    if dump.raw.is_empty() || (raw_lines.is_empty() && dump.frames.0.iter().any(has_wanted_lines)) {
        add_edges(&mut builder, &dump, &functions, &scales)?;
    } else {
        add_stacks(&mut builder, &dump.raw, &raw_lines, &functions, &scales)?;
    }
    Ok(builder)
}

fn missing(id: impl std::fmt::Display) -> Fault {
    Fault::Broken(format!("frame {id} is used but not listed"))
}

fn add_stacks(
    builder: &mut Builder,
    mut raw: &[u64],
    raw_lines: &[u64],
    functions: &HashMap<&[u8], FrameId>,
    scales: &[f64],
) -> Result<(), Fault> {
    let by_number: HashMap<u64, FrameId> =
        functions.iter().filter_map(|(id, &function)| Some((integer(id)?, function))).collect();
    let length = raw.len();
    while let [depth, rest @ ..] = raw {
        let Some((ids, [count, rest @ ..])) = rest.split_at_checked(*depth as usize) else {
            return Err(Fault::Broken(format!("the raw stack at index {} is cut short", length - raw.len())));
        };
        let mut context = if ids.is_empty() { builder.stack([]) } else { ContextId::OUTSIDE };
        for (index, id) in (length - raw.len() + 1..).zip(ids) {
            context = builder.child(context, *by_number.get(id).ok_or_else(|| missing(id))?);
            context = builder.enter_site(context, || Site::at_line(*raw_lines.get(index)?));
        }
        scales
            .iter()
            .enumerate()
            .for_each(|(metric, scale)| builder.add(context, metric, *count as f64 * scale));
        raw = rest;
    }
    Ok(())
}

fn add_edges(
    builder: &mut Builder,
    dump: &Dump,
    functions: &HashMap<&[u8], FrameId>,
    scales: &[f64],
) -> Result<(), Fault> {
    // Each frame keeps a context. Frames that are one function may be on a stack together, so their totals cannot be added.
    let mut frames_of: HashMap<FrameId, u32> = HashMap::default();
    let mut contexts: HashMap<&[u8], ContextId> = HashMap::default();
    for (Key(id), _) in &dump.frames.0 {
        let (function, frames) = (functions[&id[..]], frames_of.entry(functions[&id[..]]).or_default());
        contexts.insert(id, builder.shared(function, *frames));
        *frames += 1;
    }
    for (Key(id), frame) in &dump.frames.0 {
        let context = contexts[&id[..]];
        let total = frame.total_samples.filter(|_| frames_of[&functions[&id[..]]] == 1);
        let parts = parts(builder, context, frame)?;
        for (metric, scale) in scales.iter().enumerate() {
            parts.iter().for_each(|part| builder.add(part.context, metric, part.own * scale));
            total.into_iter().for_each(|total| builder.add_outermost(context, metric, total * scale));
        }
        for (Key(callee), samples) in &frame.edges.0 {
            let callee = *contexts.get(&callee[..]).ok_or_else(|| missing(callee.escape_ascii()))?;
            for part in parts.iter().filter(|part| part.share_of_calls > 0.0) {
                let (link, samples) = (builder.link(part.context, callee), samples * part.share_of_calls);
                scales
                    .iter()
                    .enumerate()
                    .for_each(|(metric, scale)| builder.add_flow(link, metric, samples * scale));
            }
        }
    }
    Ok(())
}

/// A frame, or one of its lines.
struct Part {
    context: ContextId,
    own: f64,
    share_of_calls: f64,
}

/// A frame's lines, if they are wanted, and then what is on none of them.
fn parts(builder: &mut Builder, context: ContextId, frame: &Frame) -> Result<Vec<Part>, Fault> {
    let lines: Members<(f64, f64)> = match frame.lines.filter(|_| builder.wants_sites_in(context)) {
        Some(lines) => serde_json::from_str(lines.get())?,
        None => Members::default(),
    };
    let calling = || lines.0.iter().map(|(_, (all, own))| all - own).filter(|&samples| samples > 0.0);
    let (called, guesses_callees) =
        (calling().sum::<f64>(), calling().count() > 1 && frame.edges.0.len() > 1);
    let mut rest = Part { context, own: frame.samples, share_of_calls: f64::from(called == 0.0) };
    let mut parts = Vec::new();
    for (Key(line), (all, own)) in &lines.0 {
        let site = || Some(Site { guesses_callees, ..Site::at_line(integer(line)?)? });
        let share_of_calls = if all > own { (all - own) / called } else { 0.0 };
        parts.push(Part { context: builder.enter_site(context, site), own: *own, share_of_calls });
        rest.own -= own;
    }
    parts.push(rest);
    Ok(parts)
}
