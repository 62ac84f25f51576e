//! How long each sample of a wall-clock dump lasted.

use super::Dump;
use super::stacks::Record;
use crate::input::scan::integer;

const COLLECTOR_FRAMES: [&str; 3] = ["(garbage collection)", "(marking)", "(sweeping)"];

/// A record for each sample, with its time. `None` if the dump does not hold the times.
pub(super) fn timed<'a>(dump: &Dump, records: &[Record<'a>]) -> Option<Vec<Record<'a>>> {
    let samples = records.iter().fold(0, |sum, record| record.count.saturating_add(sum));
    if dump.mode != "wall" || samples == 0 || samples != dump.raw_timestamp_deltas.len() as u64 {
        return None;
    }
    let interval = dump.interval?;
    let frames = dump.frames.0.iter();
    let collectors: Vec<u64> = frames
        .filter(|(_, frame)| frame.name.as_deref().is_some_and(|name| COLLECTOR_FRAMES.contains(&name)))
        .filter_map(|(id, _)| integer(&id.0))
        .collect();
    let nanoseconds = |micros: f64| Some((micros * 1e3).round());

    let (mut lengths, mut timed) = (lengths(dump, interval).into_iter(), Vec::new());
    // The collector's ticks are counted one by one. A longer wait before one was spent in the code sampled next.
    let mut waited = 0.0;
    for &record in records {
        // The collector's frames overwrite the innermost ones of a sample that is waiting to be recorded.
        let collector = record.ids.iter().position(|id| collectors.contains(id));
        let code = &record.ids[..collector.unwrap_or(record.ids.len())];
        if !code.is_empty() && waited > 0.0 {
            timed.push(Record {
                ids: code,
                count: 0,
                time: nanoseconds(std::mem::take(&mut waited)),
                ..record
            });
        }
        for length in lengths.by_ref().take(record.count as usize) {
            let own = if collector == Some(0) { length.min(interval) } else { length };
            waited += length - own;
            timed.push(Record { count: 1, time: nanoseconds(own), ..record });
        }
    }
    timed.push(Record { count: 0, time: nanoseconds(waited), ..*records.last()? });
    Some(timed)
}

/// The microseconds of each sample: those before it was taken, and those until it was recorded. Since Ruby 3,
/// a long call of C code is sampled as it starts and recorded as it ends, and no delta holds the time between.
fn lengths(dump: &Dump, interval: f64) -> Vec<f64> {
    let (deltas, times) = (&dump.raw_timestamp_deltas, &dump.raw_sample_timestamps);
    let mut waits = vec![0.0; deltas.len()];
    if times.len() == deltas.len() {
        // The collector's samples come in batches that share a time.
        let (mut start, mut latest) = (0, f64::NEG_INFINITY);
        for batch in times.chunk_by(|a, b| a == b) {
            let began = batch[0] - deltas[start..start + batch.len()].iter().sum::<f64>();
            if start > 0 && began - latest > interval {
                waits[start - 1] = began - latest;
            }
            (start, latest) = (start + batch.len(), latest.max(batch[0]));
        }
    }
    // The profiler may also have been stopped in between, but then it missed no ticks.
    let share = (dump.missed_samples * interval / waits.iter().sum::<f64>().max(1.0)).clamp(0.0, 1.0);
    deltas.iter().zip(waits).map(|(delta, wait)| delta.max(0.0) + share * wait).collect()
}
