//! A dump's raw stacks.

use foldhash::HashMap;

use super::missing;
use crate::input::Fault;
use crate::input::scan::integer;
use crate::profile::{Builder, ContextId, FrameId, Site};

/// A stack, and how many samples in a row had it.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    /// Where its ids start in the raw list.
    pub start: usize,
    pub ids: &'a [u64],
    pub count: u64,
    /// Its measured nanoseconds, which take the place of the first metric's count of intervals.
    pub time: Option<f64>,
}

pub(super) fn records(raw: &[u64]) -> Result<Vec<Record<'_>>, Fault> {
    let (mut records, mut rest) = (Vec::new(), raw);
    while let [depth, later @ ..] = rest {
        let at = raw.len() - rest.len();
        let Some((ids, [count, later @ ..])) = later.split_at_checked(*depth as usize) else {
            return Err(Fault::Broken(format!("the raw stack at index {at} is cut short")));
        };
        records.push(Record { start: at + 1, ids, count: *count, time: None });
        rest = later;
    }
    Ok(records)
}

pub(super) fn add_stacks(
    builder: &mut Builder,
    records: &[Record],
    raw_lines: &[u64],
    functions: &HashMap<&[u8], FrameId>,
    scales: &[f64],
) -> Result<(), Fault> {
    let by_number: HashMap<u64, FrameId> =
        functions.iter().filter_map(|(id, &function)| Some((integer(id)?, function))).collect();
    let mut now = 0.0;
    for same_stack in records.chunk_by(|a, b| (a.start, a.ids.len()) == (b.start, b.ids.len())) {
        let mut context = ContextId::OUTSIDE;
        for (index, id) in (same_stack[0].start..).zip(same_stack[0].ids) {
            context = builder.child(context, *by_number.get(id).ok_or_else(|| missing(id))?);
            context = builder.enter_site(context, || Site::at_line(*raw_lines.get(index)?));
        }
        let context = builder.or_no_stack(context);
        for record in same_stack {
            if let Some(time) = record.time {
                builder.set_interval(now, now + time);
                now += time;
            }
            for (metric, scale) in scales.iter().enumerate() {
                let measured = record.time.filter(|_| metric == 0);
                builder.add(context, metric, measured.unwrap_or(record.count as f64 * scale));
            }
        }
    }
    Ok(())
}
