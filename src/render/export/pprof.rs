//! pprof's protobuf, gzipped, with every metric and the samples' labels.

use std::io::Write;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use prost::Message;
use prost::encoding::encode_varint;

use super::names::{Knows, distinct_names};
use super::{Export, ExportError, Rounder, check_frames, tree};
use crate::pprof_schema as schema;
use crate::profile::{FunctionId, Label, Side};
use crate::transform::Study;

/// Each set of labels needs stacks of its own, and estimated ones are too many to repeat more often than this.
const MOST_ESTIMATED_PARTS: usize = 100;
/// Go's heap profiles give each sample the size of its objects under this key, which pprof shows only as a number.
const SIZE_KEY: &str = "bytes";

#[derive(Default)]
struct Strings(IndexSet<String, RandomState>);

impl Strings {
    fn index(&mut self, text: &str) -> u64 {
        self.0.get_index_of(text).unwrap_or_else(|| self.0.insert_full(text.into()).0) as u64
    }

    fn label(&mut self, Label { key, value }: &Label) -> schema::Label {
        let number = value.parse().ok().filter(|_| key == SIZE_KEY);
        let text = if number.is_some() { 0 } else { self.index(value) };
        schema::Label { key: self.index(key), text, number: number.unwrap_or(0) }
    }
}

pub(super) fn pprof(study: &Study) -> Result<Export, ExportError> {
    let (side, mut warnings) = (study.side(), Vec::new());
    // pprof adds its samples up in 64 bits too, so splitting a large one would not help.
    for (metric, column) in side.metrics.iter().zip(&side.columns) {
        if column.own.iter().map(|cost| cost.abs()).sum::<f64>() >= i64::MAX as f64 {
            return Err(ExportError::TooLarge(metric.name.clone()));
        }
    }
    let mut parts: Vec<(Vec<Label>, Side)> = study.sides_by_labels().collect();
    if !side.has_stacks && parts.len() > MOST_ESTIMATED_PARTS {
        warnings.push(format!("without stacks, more than {MOST_ESTIMATED_PARTS} sets of labels cannot be kept, so they were left out"));
        parts = vec![(Vec::new(), side.clone())];
    }
    let mut strings = Strings::default();
    strings.index("");
    let mut samples =
        Samples { rounders: vec![Rounder::default(); side.metrics.len()], ..Samples::default() };
    let mut frames = 0;
    for (labels, part) in &parts {
        let stacks = tree(part, &mut warnings);
        frames += stacks.frames();
        check_frames(frames)?;
        samples.add(&stacks, labels.iter().map(|label| strings.label(label)).collect());
    }
    warnings.dedup();
    if samples.rounders.iter().any(|rounder| rounder.has_rounded) {
        warnings.push("pprof holds whole numbers, so fractional costs were rounded".into());
    }
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let pieces = [tables(side, strings).encode_to_vec(), samples.encoded];
    let bytes = pieces.iter().try_for_each(|piece| packer.write_all(piece)).and_then(|()| packer.finish());
    Ok(Export::holding(bytes.unwrap_or_default(), warnings))
}

#[derive(Default)]
struct Samples {
    encoded: Vec<u8>,
    /// By metric.
    rounders: Vec<Rounder>,
}

impl Samples {
    fn add(&mut self, stacks: &Side, label: Vec<schema::Label>) {
        let mut sample = schema::Sample { label, ..Default::default() };
        // The encoded locations of the current stack, back to front, and how many bytes each context's take.
        let (mut path, mut lengths, mut start) = (Vec::new(), vec![0; stacks.contexts.len()], Vec::new());
        for &(leaf, _) in stacks.preorder().iter().flat_map(|preorder| &preorder.visits) {
            let shared = stacks.parent(leaf).map_or(0, |caller| lengths[caller]);
            path.truncate(shared);
            encode_varint(number(stacks.contexts[leaf].function), &mut path);
            path[shared..].reverse();
            lengths[leaf] = path.len();
            if !stacks.has_cost(leaf) {
                continue;
            }
            sample.value.clear();
            for (column, rounder) in stacks.columns.iter().zip(&mut self.rounders) {
                sample.value.push(rounder.whole(column.own[leaf]) as i64);
            }
            start.clear();
            start.push(schema::LOCATIONS_KEY);
            encode_varint(path.len() as u64, &mut start);
            self.encoded.push(schema::SAMPLE_KEY);
            encode_varint((start.len() + path.len() + sample.encoded_len()) as u64, &mut self.encoded);
            self.encoded.extend(&start);
            self.encoded.extend(path.iter().rev());
            _ = sample.encode(&mut self.encoded);
        }
    }
}

/// A function and its one location share a number. 0 means none.
fn number(function: FunctionId) -> u64 {
    function.index() as u64 + 1
}

/// Everything but the samples.
fn tables(side: &Side, mut strings: Strings) -> schema::Profile {
    let names = distinct_names(side, Knows::LineToo, |_| None, |_| false);
    let mut intern = |text: &str| strings.index(text);
    let mut message =
        schema::Profile { default_sample_type: intern(&side.metric().name), ..Default::default() };
    for metric in &side.metrics {
        message
            .sample_type
            .push(schema::ValueType { kind: intern(&metric.name), unit: intern(metric.unit.name()) });
    }

    let mut is_used = vec![false; side.functions.len()];
    for context in &side.contexts {
        is_used[context.function] = true;
    }
    let mut modules: IndexSet<Option<&str>, RandomState> = IndexSet::default();
    for (id, function) in
        FunctionId::all(is_used.len()).zip(side.functions.iter()).filter(|&(id, _)| is_used[id])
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
    message.string_table = strings.0.into_iter().map(String::into_bytes).collect();
    message
}
