//! A dump's totals: the samples of each frame, of each of its lines, and of each call.

use foldhash::{HashMap, HashSet};

use super::stacks::Record;
use super::{Dump, Frame, missing};
use crate::input::Fault;
use crate::input::json::{Key, Members};
use crate::input::scan::integer;
use crate::profile::{Builder, ContextId, FrameId, Site};

/// The measured nanoseconds behind the totals, by frame id.
#[derive(Default)]
struct Times {
    own: HashMap<u64, f64>,
    total: HashMap<u64, f64>,
    calls: HashMap<(u64, u64), f64>,
}

impl Times {
    fn new(records: &[Record]) -> Self {
        let mut times = Self::default();
        for record in records {
            let time = record.time.unwrap_or(0.0);
            if let Some(&leaf) = record.ids.last() {
                *times.own.entry(leaf).or_default() += time;
            }
            for &id in record.ids.iter().collect::<HashSet<_>>() {
                *times.total.entry(id).or_default() += time;
            }
            for call in record.ids.windows(2) {
                *times.calls.entry((call[0], call[1])).or_default() += time;
            }
        }
        times
    }
}

/// `timed` holds the samples with their times, which then give the first metric.
pub(super) fn add_edges(
    builder: &mut Builder,
    dump: &Dump,
    timed: Option<&[Record]>,
    functions: &HashMap<&[u8], FrameId>,
    scales: &[f64],
) -> Result<(), Fault> {
    let times = timed.map(Times::new);
    // Each frame keeps a context. Frames that are one function may be on a stack together, so their totals cannot be added.
    let mut frames_of: HashMap<FrameId, u32> = HashMap::default();
    let mut contexts: HashMap<&[u8], ContextId> = HashMap::default();
    for (Key(id), _) in &dump.frames.0 {
        let (function, frames) = (functions[&id[..]], frames_of.entry(functions[&id[..]]).or_default());
        contexts.insert(id, builder.shared(function, *frames));
        *frames += 1;
    }
    for (Key(id), frame) in &dump.frames.0 {
        let (context, number) = (contexts[&id[..]], integer(id).unwrap_or(0));
        let parts = parts(builder, context, frame)?;
        for (metric, scale) in scales.iter().enumerate() {
            let times = times.as_ref().filter(|_| metric == 0);
            let cost = |samples: f64, time: &dyn Fn(&Times) -> Option<f64>| {
                times.map_or(samples * scale, |times| time(times).unwrap_or(0.0))
            };
            let own = cost(frame.samples, &|times| times.own.get(&number).copied());
            if frame.samples > 0.0 {
                for part in &parts {
                    builder.add(part.context, metric, part.own * own / frame.samples);
                }
            } else {
                builder.add(context, metric, own);
            }
            if let Some(total) = frame.total_samples
                && frames_of[&functions[&id[..]]] == 1
            {
                builder.add_outermost(
                    context,
                    metric,
                    cost(total, &|times| times.total.get(&number).copied()),
                );
            }
            for (Key(callee), samples) in &frame.edges.0 {
                let flow = cost(*samples, &|times| times.calls.get(&(number, integer(callee)?)).copied());
                let callee = *contexts.get(&callee[..]).ok_or_else(|| missing(callee.escape_ascii()))?;
                for part in parts.iter().filter(|part| part.share_of_calls > 0.0) {
                    let link = builder.link(part.context, callee);
                    builder.add_flow(link, metric, flow * part.share_of_calls);
                }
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
