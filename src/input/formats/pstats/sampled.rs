//! What Python's sampler writes: an entry for each line that ran, with samples in place of calls.

use super::marshal::Value;
use super::{Entry, function, misshapen, nanoseconds};
use crate::input::Fault;
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, Metric, Site};

/// The context of a key's function, and the one that takes the cost of its line.
fn contexts(builder: &mut Builder, key: &Value) -> Result<(ContextId, ContextId), Fault> {
    let mut function = function(key)?;
    let line = function.line.take();
    let frame = builder.frame(function);
    let context = builder.shared(frame, 0);
    Ok((context, builder.enter_site(context, || Site::at_line(u64::from(line?)))))
}

pub(super) fn build(source: &Source, entries: &[Entry]) -> Result<Builder, Fault> {
    let mut builder = source.builder([Metric::wall(), Metric::samples()]);
    let sampled = entries.iter().find(|entry| entry.calls > 0.0);
    let scales = [sampled.map_or(0.0, |entry| nanoseconds(entry.cumulative / entry.calls)), 1.0];
    for entry in entries {
        let (callee, line) = contexts(&mut builder, entry.key)?;
        for (metric, scale) in scales.into_iter().enumerate() {
            builder.add(line, metric, entry.primitive_calls * scale);
        }
        for [caller, samples] in entry.callers {
            let Value::Number(samples) = samples else { return Err(misshapen()) };
            let (_, caller) = contexts(&mut builder, caller)?;
            let link = builder.link(caller, callee);
            for (metric, scale) in scales.into_iter().enumerate() {
                builder.add_flow(link, metric, samples * scale);
            }
        }
    }
    Ok(builder)
}
