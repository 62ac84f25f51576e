//! A profile's samples, which are decoded one at a time.

use foldhash::HashMap;

use super::broken;
use super::locations::Locations;
use super::wire::{Strings, decode_sample, fields};
use crate::input::Fault;
use crate::pprof_schema as schema;
use crate::profile::{Builder, ContextId, LabelsId, key, text};

/// `pprof -diff_base` puts this on the samples of the earlier run, and negates them.
const BASE_LABEL: &[u8] = b"pprof::base";

/// Adds the samples in `bytes`. `scales` turn their values into the units of the builder's metrics.
pub(super) fn add(
    bytes: &[u8],
    strings: &Strings,
    locations: &Locations,
    scales: &[f64],
    builder: &mut Builder,
) -> Result<(), Fault> {
    let base_label = strings.0.iter().position(|string| string == BASE_LABEL).map(|index| index as u64);
    let (mut sample, mut trail, mut known_labels) =
        (schema::Sample::default(), Trail::default(), HashMap::default());
    for (number, field) in fields(bytes).filter(|field| field.is_sample()).enumerate() {
        decode_sample(field.content, &mut sample)
            .map_err(|error| broken(format_args!("sample {number}: {error}")))?;
        if sample.value.len() != scales.len() {
            let (values, types) = (sample.value.len(), scales.len());
            return Err(broken(format_args!("sample {number} has {values} values for {types} sample types")));
        }
        let context = trail
            .follow(&sample.location_id, locations, builder)
            .map_err(|id| broken(format_args!("sample {number}: location {id} is missing")))?;
        let is_base = sample.label.iter().any(|label| Some(label.key) == base_label);
        if builder.wants_labels() || base_label.is_some() {
            let labels = match known_labels.get(&sample.label) {
                Some(&known) => known,
                None => {
                    let labels = labels_of(&sample, strings, builder)?;
                    let labels = if is_base { builder.in_earlier_run(labels) } else { labels };
                    *known_labels.entry(sample.label.clone()).or_insert(labels)
                }
            };
            builder.set_labels(labels);
        }
        let sign = if is_base { -1.0 } else { 1.0 };
        for (metric, (&value, scale)) in sample.value.iter().zip(scales).enumerate() {
            builder.add(context, metric, sign * value as f64 * scale);
        }
    }
    Ok(())
}

/// The previous stack from its root: each location, and the context and state after it.
#[derive(Default)]
struct Trail(Vec<(u64, Descent)>);

#[derive(Clone, Copy)]
struct Descent {
    context: ContextId,
    saw_kept: bool,
    dropping: bool,
}

impl Trail {
    /// The context of a stack of locations, leaf first, or the id of one that is missing.
    fn follow(
        &mut self,
        stack: &[u64],
        locations: &Locations,
        builder: &mut Builder,
    ) -> Result<ContextId, u64> {
        let (trail, ids) = (&mut self.0, stack.iter().rev());
        let mut shared = trail.iter().zip(ids.clone()).take_while(|(seen, id)| seen.0 == **id).count();
        // A leaf's sites differ from a caller's, so no leaf is shared.
        let has_sites = !locations.sampled.is_empty();
        if has_sites {
            shared = shared.min(trail.len().min(stack.len()).saturating_sub(1));
        }
        trail.truncate(shared);
        let outside = Descent { context: ContextId::OUTSIDE, saw_kept: false, dropping: false };
        let mut at = trail.last().map_or(outside, |&(_, at)| at);
        for &id in ids.skip(shared) {
            for &(frame, drops) in locations.get(id).ok_or(id)? {
                // Matches before the first frame that does not match are spared.
                at.dropping |= drops && at.saw_kept;
                at.saw_kept |= !drops;
                if !at.dropping {
                    let is_sampled = has_sites && trail.len() + 1 == stack.len();
                    let sampled = is_sampled.then(|| locations.sampled.get(&frame)).flatten();
                    at.context = builder.child(at.context, *sampled.unwrap_or(&frame));
                }
            }
            trail.push((id, at));
        }
        Ok(builder.or_no_stack(at.context))
    }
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
