//! pprof's protobuf, as Go and many others write it, and its older forms.

mod go_files;
mod joined;
pub(super) mod legacy;
mod locations;
mod samples;
mod symbolize;
mod wire;

use locations::Locations;
use wire::{Field, Strings, decode, fields};

use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::profile::{Builder, Metric, Unit, text};

const MAX_SAMPLE_TYPES: usize = 64;

/// There is no signature, so the start must be a run of the profile's fields that no text would be.
pub(super) fn sniff(head: &Head) -> bool {
    let is_known = |field: &Field| matches!((field.number, field.wire_type), (1..=6 | 11 | 13, 2) | (7..=10 | 12..=15, 0));
    let first: Vec<Field> = fields(head.bytes).take(8).collect();
    let has_control_bytes = head.bytes.iter().take(64).any(|&byte| matches!(byte, 1..=8));
    first.len() >= 2 && first.iter().all(is_known) && has_control_bytes
}

fn broken(what: impl std::fmt::Display) -> Fault {
    Fault::Broken(what.to_string())
}

/// Profiles that were joined into one file are its runs.
pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let (bytes, mut start) = (source.bytes()?, 0);
    loop {
        let end = start + joined::first_length(&bytes[start..]);
        let run = read_run(&bytes[start..end], start, source)?;
        if end == bytes.len() {
            return Ok(run);
        }
        (source.emit)(run)?;
        start = end;
    }
}

fn read_run(bytes: &[u8], offset: usize, source: &Source) -> Result<Builder, Fault> {
    let mut profile = decode(bytes, offset)?;
    let missing_binaries = symbolize::symbolize(&mut profile, source)?;
    let strings = Strings(&profile.string_table);
    if !strings.get(0)?.is_empty() || !(1..=MAX_SAMPLE_TYPES).contains(&profile.sample_type.len()) {
        return Err(broken(format_args!(
            "it needs an empty first string and 1 to {MAX_SAMPLE_TYPES} sample types"
        )));
    }
    let (mut metrics, mut scales) = (Vec::new(), Vec::new());
    for sample_type in &profile.sample_type {
        let (unit, scale) = Unit::parse(&text(strings.get(sample_type.unit)?));
        metrics.push(Metric::new(text(strings.get(sample_type.kind)?), unit));
        scales.push(scale);
    }
    let named = Metric::find(&metrics, &text(strings.get(profile.default_sample_type)?));
    let default = named.or(Metric::wall().counterpart(&metrics)).unwrap_or(metrics.len() - 1);
    let mut builder = source.builder(metrics);
    builder.warnings.extend(missing_binaries);
    builder.forget_timeline();
    let locations = Locations::new(&profile, &mut builder)?;
    samples::add(bytes, &strings, &locations, &scales, &mut builder)?;
    builder.make_default(default);
    Ok(builder)
}
