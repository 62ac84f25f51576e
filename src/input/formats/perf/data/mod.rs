//! `perf.data`, as `perf record` writes it: to a file, a pipe or a folder, compressed or not.
//!
//! A first pass learns what was mapped where and when. A second unwinds the samples on all cores and counts
//! their stacks of addresses. Last, each distinct address is named.

mod costs;
mod events;
mod fields;
mod frames;
mod generated;
mod header;
mod history;
mod overlay;
mod recording;
mod records;
mod sample;
mod script;
mod sleeps;
mod stacks;
mod stream;
mod survey;
mod tally;
mod warnings;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Take};
use std::path::{Path, PathBuf};

use events::field;
use frames::Frames;
use header::Header;
use history::History;
use recording::Recording;
use sleeps::Sleeps;
use stacks::{Shortfall, Unwinder};
use stream::Samples;
use survey::Survey;
use tally::{Batch, Tally};

use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::profile::Builder;
use crate::symbols::Symbolizer;

const MAGIC: &[u8] = b"PERFILE2";
const BIG_ENDIAN_MAGIC: &[u8] = b"2ELIFREP";

pub(in crate::input::formats) fn sniff_data(head: &Head) -> bool {
    head.bytes.starts_with(MAGIC) || head.bytes.starts_with(BIG_ENDIAN_MAGIC)
}

/// Whether a file in a folder belongs to the recording `data` beside it, and so is no profile of its own.
pub(in crate::input) fn is_part_of_recording(path: &Path) -> bool {
    let folder = path.parent().unwrap_or(path);
    let is_in_kernel_copy =
        folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"kcore_dir"));
    let main = match () {
        () if is_in_kernel_copy => folder.with_file_name("data"),
        () if path.file_stem().is_some_and(|stem| stem == "data") && path.extension().is_some() => {
            folder.join("data")
        }
        () => return false,
    };
    let is_recording = || {
        let mut file = File::open(&main).ok()?;
        Header::read(&mut file).ok().filter(|header| header.is_in_folder)
    };
    main.is_file()
        && (is_in_kernel_copy || parts_of(&main).iter().any(|part| part == path))
        && is_recording().is_some()
}

/// `data.0`, `data.1` and so on.
fn parts_of(main: &Path) -> Vec<PathBuf> {
    (0..)
        .map(|number| main.with_file_name(format!("data.{number}")))
        .take_while(|part| part.is_file())
        .collect()
}

/// The records of the file, and of the others that belong to it.
fn open_records(path: &Path, header: &Header) -> io::Result<Vec<Take<File>>> {
    let mut main = File::open(path)?;
    main.seek(SeekFrom::Start(header.records.start.min(main.metadata()?.len())))?;
    let mut files = vec![main.take(header.records.end - header.records.start)];
    if header.is_in_folder {
        for part in parts_of(path) {
            files.push(File::open(part)?.take(u64::MAX));
        }
    }
    Ok(files)
}

pub(in crate::input::formats) fn read_data(source: &mut Source) -> Result<Builder, Fault> {
    let is_big_endian = source.head.starts_with(BIG_ENDIAN_MAGIC);
    // It is read twice, so what comes through a pipe or is compressed as a whole needs a file.
    let mut copy = None;
    let path = match source.path {
        Some(path) => path,
        None => {
            let file = copy.insert(tempfile::NamedTempFile::new()?);
            io::copy(&mut source.head.as_slice().chain(&mut source.rest), file)?;
            file.path()
        }
    };
    if is_big_endian {
        return script::read(source, path, &Header::default(), "big-endian records");
    }
    let (mut header, mut survey) = (Header::read(&mut File::open(path)?)?, Survey::default());
    for file in open_records(path, &header)? {
        if header.undecodable().is_none() {
            survey.read(file, &mut header)?;
        }
    }
    if let Some(obstacle) = header.undecodable() {
        return script::read(source, path, &header, obstacle);
    }

    // A recording that is a folder has its binaries beside that.
    let profile = source.file.map(|file| file.parent().filter(|_| header.is_in_folder).unwrap_or(file));
    let mut symbolizer = Symbolizer::new(profile);
    let mut builder = source.builder([]);
    symbolizer.wants_lines = builder.collects_sites();
    let history = History::new(std::mem::take(&mut survey.changes), &header, &mut symbolizer);
    let sleeps = Sleeps::new(std::mem::take(&mut survey.switches));
    let recording = Recording::new(&header, &history, &survey.deferred, &symbolizer);
    let events = &header.events.list;

    let mut tally = Tally::new(events, sleeps, builder.detail.timeline);
    source.replace_stream(Box::new(Samples::new(open_records(path, &header)?)));
    source.map_chunks(
        &Samples::<File>::boundary,
        || Unwinder::new(&recording),
        |unwinder, chunk| Batch::new(chunk.rest(), &recording, unwinder),
        |_, batch, _| {
            tally.add_batch(batch, &recording);
            Ok(())
        },
    )?;
    tally.add_unsampled_time(&recording, costs::timekeeper(events).is_some());
    if 2 * tally.counts.by_shortfall[Shortfall::Is32Bit as usize] > tally.counts.samples {
        return script::read(source, path, &header, "DWARF stacks of a 32-bit program");
    }
    if tally.totals.is_empty() && (survey.damage.is_some() || header.is_unfinished || tally.counts.broken > 0)
    {
        return Err(Fault::Broken("it is broken or cut short before its first sample".into()));
    }

    let locations: Vec<_> = tally.locations.iter().copied().collect();
    let frames = Frames::new(&locations, &recording, &mut builder, source.threads);
    let default = costs::add_costs(&mut builder, &mut tally, &frames, &history, events);
    for warning in warnings::warnings(&recording, &survey, &tally, &frames) {
        builder.warn(warning);
    }
    super::metrics::warn_of_shape(
        &mut builder,
        events.iter().any(|event| event.has(field::CALLCHAIN | field::STACK_USER)),
    );
    if default > 0 {
        builder.make_default(default);
    }
    Ok(builder)
}
