//! Java Flight Recorder files, from the JDK and from async-profiler.
//!
//! A recording also holds the environment, system properties and command line of its JVM. Only the events
//! that [`measure`] lists are read, so none of that reaches a profile.

mod bytes;
mod chunk;
mod events;
mod measure;
mod methods;
mod metrics;
mod schema;
mod stacks;

use std::io::{Cursor, Read};

use chunk::{Chunk, HEADER_SIZE, Header, MAGIC};
use metrics::Metrics;

use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::profile::Builder;

const MAX_CHUNK: u64 = 2 << 30;
/// A header is believed up to the size at which writers start a new chunk. Beyond that, memory follows the data.
const MOST_RESERVED: u64 = 128 << 20;
/// Fewer truncated stacks than one in this many do not change a picture.
const TRUNCATED_WORTH_A_WARNING: u64 = 100;

pub(super) fn sniff(head: &Head) -> bool {
    head.bytes.starts_with(MAGIC)
}

/// What lasts from chunk to chunk.
struct Recording {
    builder: Builder,
    metrics: Metrics,
    settings: measure::Settings,
    namer: methods::Namer,
    first_start: Option<i64>,
    events: u64,
    truncated: u64,
}

/// Only one chunk is in memory at a time.
pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    // Every event counts towards the span of time that a timeline covers.
    let wants_all = source.detail.all_metrics || source.detail.timeline || source.metric.is_some();
    let (metrics, (settings, namer)) = (Metrics::new(!wants_all), Default::default());
    let builder = source.builder([]);
    let mut recording =
        Recording { builder, metrics, settings, namer, first_start: None, events: 0, truncated: 0 };
    let mut stream = Cursor::new(std::mem::take(&mut source.head)).chain(&mut source.rest);
    let (mut bytes, mut base) = (Vec::new(), 0);
    loop {
        match next_chunk(&mut stream, &mut bytes, base)? {
            Next::Chunk(header) => recording.add_events(&Chunk::read(header, &bytes, base)?)?,
            Next::End => return Ok(recording.finish()),
            Next::Lost(why) if base == 0 => return Err(Fault::Broken(why)),
            Next::Lost(why) => {
                recording.builder.warn(format!("{why}, so the chunk from byte {base} on was left out"));
                return Ok(recording.finish());
            }
        }
        base += bytes.len();
    }
}

enum Next {
    Chunk(Header),
    End,
    /// The stacks of a chunk are written last, so a part of one is of no use.
    Lost(String),
}

fn next_chunk(stream: &mut impl Read, bytes: &mut Vec<u8>, base: usize) -> Result<Next, Fault> {
    let cut = |length: usize| Ok(Next::Lost(format!("it is cut short at byte {}", base + length)));
    bytes.clear();
    stream.take(HEADER_SIZE as u64).read_to_end(bytes)?;
    let header = match bytes.first_chunk() {
        Some(header) => Header::read(header, base)?,
        None if bytes.is_empty() => return Ok(Next::End),
        None => return cut(bytes.len()),
    };
    if !header.is_finished() {
        return Ok(Next::Lost("the recording was still running when this was saved".into()));
    }
    if header.size > MAX_CHUNK {
        let limit = MAX_CHUNK >> 30;
        return Err(Fault::at_byte(base, format_args!("a chunk is larger than the limit of {limit} GiB")));
    }
    bytes.reserve_exact(header.size.min(MOST_RESERVED) as usize);
    stream.take(header.size - HEADER_SIZE as u64).read_to_end(bytes)?;
    if (bytes.len() as u64) < header.size { cut(bytes.len()) } else { Ok(Next::Chunk(header)) }
}

impl Recording {
    fn finish(mut self) -> Builder {
        if self.truncated * TRUNCATED_WORTH_A_WARNING > self.events {
            self.builder.warn(format!(
                "{} of {} stacks lost their outermost callers; record with `java -XX:FlightRecorderOptions:stackdepth=2048`",
                self.truncated, self.events
            ));
        }
        self.metrics.finish(&mut self.builder);
        self.builder
    }
}
