//! Instruments' Time Profiler and CPU Profiler, as `xctrace export` writes their tables.

mod elements;
mod rows;

use memchr::memmem;

use crate::input::Fault;
use crate::input::chunks::Lines;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::profile::Builder;

const ROOT: &str = "trace-query-result";
const ROW_END: &[u8] = b"</row>";

pub(in crate::input) const HOW_TO_EXPORT: &str = "this is from Instruments, but is not its table of samples with their frames; with Xcode 14.3 or later, run `xctrace export --input FILE.trace --xpath '//table[@schema=\"time-profile\"]' | calldot`";

pub(in crate::input) fn sniff(head: &Head) -> bool {
    let start = head.bytes[..head.bytes.len().min(1024)].trim_ascii_start();
    start.starts_with(b"<") && memmem::find(start, format!("<{ROOT}").as_bytes()).is_some()
}

pub(in crate::input) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let mut table = rows::Table::new(source.builder([]));
    let (mut offset, mut is_closed) = (0, false);
    let parse = |(): &mut (), lines: &mut Lines| elements::parse(lines.rest());
    source.map_chunks(
        &after_last_row,
        || (),
        parse,
        |_, elements, _| {
            if let Some((at, what)) = elements.error {
                return Err(Fault::at_byte(offset + at, what));
            }
            for element in elements.list {
                table.add(element)?;
            }
            is_closed = elements.is_closed;
            offset += elements.length;
            Ok(())
        },
    )?;
    let mut builder = match table.finish() {
        Some(builder) => builder,
        None if is_closed => return Err(Fault::Unsupported(HOW_TO_EXPORT)),
        None => return Err(Fault::at_byte(offset, "it is cut short")),
    };
    if !is_closed {
        builder.warn("it is cut short, so its last samples are missing");
    }
    Ok(builder)
}

fn after_last_row(text: &[u8]) -> Option<usize> {
    memmem::rfind(text, ROW_END).map(|start| start + ROW_END.len())
}
