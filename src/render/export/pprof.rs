//! pprof's protobuf, gzipped, with every metric.

use std::io::Write;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use prost::Message;
use prost::encoding::encode_varint;

use super::{Export, Knows, distinct_names, stacks};
use crate::pprof_schema as schema;
use crate::profile::{FunctionId, Profile};
use crate::render::RenderError;

pub(crate) fn pprof(profile: &Profile) -> Result<Export, RenderError> {
    let mut warnings = Vec::new();
    let stacks = stacks(profile, &mut warnings)?;
    let metrics = profile.about.metrics.len();
    let mut encoded = tables(&stacks).encode_to_vec();

    // Values are whole numbers. Carrying each rounding over to the next sample keeps the totals.
    let (mut sample, mut carried, mut rounded) = (schema::Sample::default(), vec![0.0; metrics], false);
    // The encoded locations of the current stack, back to front, and how many bytes each context's take.
    let (mut path, mut lengths, mut start) = (Vec::new(), vec![0; stacks.contexts.len()], Vec::new());
    for &(leaf, _) in stacks.preorder().iter().flat_map(|preorder| &preorder.visits) {
        let shared = stacks.arcs[leaf.index()].caller().map_or(0, |caller| lengths[caller]);
        path.truncate(shared);
        encode_varint(number(stacks.contexts[leaf].function), &mut path);
        path[shared..].reverse();
        lengths[leaf] = path.len();
        if !stacks.has_cost(leaf) {
            continue;
        }
        sample.clear();
        for (column, carried) in stacks.columns.iter().zip(&mut carried) {
            let due = column.own[leaf] + *carried;
            (*carried, rounded) = (due - due.round(), rounded || due.fract() != 0.0);
            sample.value.push(due.round() as i64);
        }
        start.clear();
        start.push(schema::LOCATIONS_KEY);
        encode_varint(path.len() as u64, &mut start);
        encoded.push(schema::SAMPLE_KEY);
        encode_varint((start.len() + path.len() + sample.encoded_len()) as u64, &mut encoded);
        encoded.extend(&start);
        encoded.extend(path.iter().rev());
        _ = sample.encode(&mut encoded);
    }
    warnings.extend(rounded.then(|| "pprof holds whole numbers, so fractional costs were rounded".into()));
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let bytes = packer.write_all(&encoded).and_then(|()| packer.finish()).unwrap_or_default();
    Ok(Export::holding(bytes, warnings))
}

/// A function and its one location share a number. 0 means none.
fn number(function: FunctionId) -> u64 {
    function.index() as u64 + 1
}

/// Everything but the samples.
fn tables(profile: &Profile) -> schema::Profile {
    let names = distinct_names(profile, Knows::LineToo);
    let mut strings: IndexSet<&str, RandomState> = [""].into_iter().collect();
    let mut intern = |text| strings.insert_full(text).0 as u64;
    let mut message =
        schema::Profile { default_sample_type: intern(&profile.metric().name), ..Default::default() };
    for metric in &profile.about.metrics {
        message
            .sample_type
            .push(schema::ValueType { kind: intern(&metric.name), unit: intern(metric.unit.name()) });
    }

    let mut is_used = vec![false; profile.functions.len()];
    profile.contexts.iter().for_each(|context| is_used[context.function] = true);
    let mut modules: IndexSet<Option<&str>, RandomState> = IndexSet::default();
    for (id, function) in
        FunctionId::all(is_used.len()).zip(profile.functions.iter()).filter(|&(id, _)| is_used[id])
    {
        let (name, id) = (intern(&names[id]), number(id));
        let mapping_id = modules.insert_full(function.module.as_deref()).0 as u64 + 1;
        let filename = function.file.as_deref().map_or(0, &mut intern);
        message.function.push(schema::Function {
            id,
            name,
            filename,
            start_line: function.line.map_or(0, i64::from),
            ..Default::default()
        });
        message.location.push(schema::Location {
            id,
            mapping_id,
            line: vec![schema::Line { function_id: id, line: 0 }],
            ..Default::default()
        });
    }
    for (module, id) in modules.into_iter().zip(1..) {
        message.mapping.push(schema::Mapping {
            id,
            filename: module.map_or(0, &mut intern),
            has_functions: true,
            ..Default::default()
        });
    }
    message.string_table = strings.into_iter().map(|text| text.into()).collect();
    message
}
