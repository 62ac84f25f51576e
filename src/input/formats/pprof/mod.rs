//! pprof's protobuf, as Go, gperftools and many others write it.

mod locations;
mod symbolize;

use foldhash::HashMap;
use locations::Locations;
use prost::Message;
use prost::encoding::decode_varint;
use regex::Regex;

use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::pprof_schema as schema;
use crate::profile::{Builder, ContextId, LabelsId, Metric, Unit, key, text};

const MAX_SAMPLE_TYPES: usize = 64;
/// `pprof -diff_base` puts this on the samples of the earlier run, and negates them.
const BASE_LABEL: &[u8] = b"pprof::base";

/// The fields of a message, up to the first that is cut or has a type that profiles do not use.
/// Each is its key, its content, and all of its bytes.
fn fields(mut bytes: &[u8]) -> impl Iterator<Item = (u64, &[u8], &[u8])> {
    std::iter::from_fn(move || {
        let mut rest = bytes;
        let key = decode_varint(&mut rest).ok()?;
        let length = match key & 7 {
            0 => decode_varint(&mut rest).ok().map(|_| 0)?,
            1 => 8,
            2 => decode_varint(&mut rest).ok()? as usize,
            5 => 4,
            _ => return None,
        };
        let (content, rest) = rest.split_at_checked(length)?;
        let whole = &bytes[..bytes.len() - rest.len()];
        bytes = rest;
        Some((key, content, whole))
    })
}

/// There is no signature, so the start must be a run of the profile's fields that no text would be.
pub(super) fn sniff(head: &Head) -> bool {
    let is_known = |key: u64| matches!((key >> 3, key & 7), (1..=6 | 11 | 13, 2) | (7..=10 | 12..=15, 0));
    let keys: Vec<u64> = fields(head.bytes).take(8).map(|(key, ..)| key).collect();
    let has_control_bytes = head.bytes.iter().take(64).any(|&byte| matches!(byte, 1..=8));
    keys.len() >= 2 && keys.into_iter().all(is_known) && has_control_bytes
}

fn broken(what: impl std::fmt::Display) -> Fault {
    Fault::Broken(what.to_string())
}

/// Decodes all but the samples, a field at a time, since prost would not say where it failed.
fn decode(bytes: &[u8]) -> Result<schema::Profile, Fault> {
    let (mut profile, mut offset) = (schema::Profile::default(), 0);
    for (key, _, whole) in fields(bytes) {
        if key != u64::from(schema::SAMPLE_KEY) {
            profile.merge(whole).map_err(|error| Fault::at_byte(offset, error))?;
        }
        offset += whole.len();
    }
    if offset < bytes.len() { Err(Fault::at_byte(offset, "it is broken or cut short")) } else { Ok(profile) }
}

/// Most of a file is the packed location ids at the start of each sample, which this reads several times as fast as prost.
fn decode_sample(mut encoded: &[u8], sample: &mut schema::Sample) -> Result<(), prost::DecodeError> {
    sample.clear();
    if let Some(mut rest) = encoded.strip_prefix(&[schema::LOCATIONS_KEY])
        && let Ok(length) = decode_varint(&mut rest)
        && let Some((mut ids, others)) = rest.split_at_checked(length as usize)
    {
        while let [low, later @ ..] = ids {
            let id;
            (id, ids) = match (*low, later) {
                (..0x80, _) => (u64::from(*low), later),
                (_, [high @ ..0x80, later @ ..]) => (u64::from(low & 0x7f) | u64::from(*high) << 7, later),
                _ => (decode_varint(&mut ids)?, ids),
            };
            sample.location_id.push(id);
        }
        encoded = others;
    }
    sample.merge(encoded)
}

struct Strings<'a>(&'a [Vec<u8>]);

impl Strings<'_> {
    fn get(&self, index: u64) -> Result<&[u8], Fault> {
        let missing =
            || broken(format_args!("string {index} is missing, so the file is broken or cut short"));
        self.0.get(index as usize).map(|string| &string[..]).ok_or_else(missing)
    }

    fn whole_name_pattern(&self, index: u64) -> Result<Option<Regex>, Fault> {
        let pattern = text(self.get(index)?);
        (!pattern.is_empty()).then(|| Regex::new(&format!("^(?:{pattern})$")).map_err(broken)).transpose()
    }
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let bytes = source.bytes()?;
    let mut profile = decode(&bytes)?;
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
    let base_label =
        profile.string_table.iter().position(|string| string == BASE_LABEL).map(|index| index as u64);
    let mut builder = source.builder(metrics);
    builder.forget_timeline();
    builder.warnings.extend(missing_binaries);
    let locations = Locations::new(&profile, &mut builder)?;

    let mut sample = schema::Sample::default();
    // The previous stack from its root: each location, and the context and state after it.
    let mut trail: Vec<(u64, Descent)> = Vec::new();
    let mut known_labels = HashMap::default();
    let samples = fields(&bytes).filter(|&(key, ..)| key == u64::from(schema::SAMPLE_KEY));
    for (number, (_, encoded, _)) in samples.enumerate() {
        decode_sample(encoded, &mut sample)
            .map_err(|error| broken(format_args!("sample {number}: {error}")))?;
        if sample.value.len() != scales.len() {
            return Err(broken(format_args!(
                "sample {number} has {} values for {} sample types",
                sample.value.len(),
                scales.len()
            )));
        }
        let ids = sample.location_id.iter().rev();
        let shared = trail.iter().zip(ids.clone()).take_while(|(seen, id)| seen.0 == **id).count();
        // A leaf's sites differ from a caller's, so no leaf is shared.
        let has_sites = !locations.sampled.is_empty();
        let shared =
            if has_sites { shared.min(trail.len().min(ids.len()).saturating_sub(1)) } else { shared };
        trail.truncate(shared);
        let mut at = trail
            .last()
            .map_or(Descent { context: ContextId::OUTSIDE, saw_kept: false, dropping: false }, |&(_, at)| at);
        for &id in ids.skip(shared) {
            for &(function, drops) in locations
                .get(id)
                .ok_or_else(|| broken(format_args!("sample {number}: location {id} is missing")))?
            {
                // Matches before the first frame that does not match are spared.
                at.dropping |= drops && at.saw_kept;
                at.saw_kept |= !drops;
                if !at.dropping {
                    let is_sampled = has_sites && trail.len() + 1 == sample.location_id.len();
                    let sampled = is_sampled.then(|| locations.sampled.get(&function)).flatten();
                    at.context = builder.child(at.context, *sampled.unwrap_or(&function));
                }
            }
            trail.push((id, at));
        }
        let context = builder.or_no_stack(at.context);
        let is_base = sample.label.iter().any(|label| Some(label.key) == base_label);
        if builder.wants_labels() || base_label.is_some() {
            let labels = match known_labels.get(&sample.label) {
                Some(&known) => known,
                None => {
                    let labels = labels_of(&sample, &strings, &mut builder)?;
                    let labels = if is_base { builder.in_earlier_run(labels) } else { labels };
                    *known_labels.entry(sample.label.clone()).or_insert(labels)
                }
            };
            builder.set_labels(labels);
        }
        let sign = if is_base { -1.0 } else { 1.0 };
        for (metric, (&value, scale)) in sample.value.iter().zip(&scales).enumerate() {
            builder.add(context, metric, sign * value as f64 * scale);
        }
    }
    builder.make_default(default);
    Ok(builder)
}

#[derive(Clone, Copy)]
struct Descent {
    context: ContextId,
    saw_kept: bool,
    dropping: bool,
}

/// The format has no threads, but many writers put them in labels, each under keys of its own.
fn labels_of(sample: &schema::Sample, strings: &Strings, builder: &mut Builder) -> Result<LabelsId, Fault> {
    let (mut pairs, mut thread) = (Vec::new(), Vec::new());
    for label in &sample.label {
        let name = strings.get(label.key)?;
        let value = if label.text == 0 { label.number.to_string() } else { text(strings.get(label.text)?) };
        if name.starts_with(b"thread") || name == b"tid" || name == b"comm" {
            thread.push(value.clone());
        }
        if name != BASE_LABEL {
            pairs.push((name, value));
        }
    }
    if pairs.iter().all(|&(name, _)| name != key::THREAD.as_bytes()) {
        pairs.push((key::THREAD.as_bytes(), thread.join(" ")));
    }
    Ok(builder.labels(pairs))
}
