//! V8's `.cpuprofile` and `.heapprofile`, from Chrome, Node.js and Deno.

mod functions;
mod nested;
mod nodes;
mod samples;
mod tree;

pub(super) use functions::Functions;
pub(super) use nodes::Nodes;
pub(super) use samples::{CpuProfile, intervals, metrics};
pub(super) use tree::Tree;

use super::raw_frames::FrameTable;
use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::document::Document;
use crate::input::source::Source;
use crate::profile::{Builder, Metric, Unit};

fn holds(head: &Head, text: &str) -> bool {
    memchr::memmem::find(head.bytes, text.as_bytes()).is_some()
}

pub(super) fn sniff(head: &Head) -> bool {
    (head.has_key("nodes") || head.has_key("head"))
        && (head.has_key("startTime") || holds(head, "\"functionName\""))
        && !sniff_heap(head)
}

pub(super) fn sniff_heap(head: &Head) -> bool {
    head.has_key("head") && holds(head, "\"selfSize\"")
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    source.read_documents(parse, |(profile, table), source| {
        let mut builder = source.builder(metrics());
        let functions = Functions::new(&table, source, &mut builder);
        match profile.add_to(&mut builder, &functions, f64::NEG_INFINITY)?.unlisted {
            Some(id) => Err(Fault::Broken(format!("node {id} is used but not listed"))),
            None => Ok(builder),
        }
    })
}

fn parse(document: &mut Document) -> Result<(CpuProfile, FrameTable), Fault> {
    let (mut profile, mut table) = (CpuProfile::default(), FrameTable::default());
    // The old format nests its nodes, has its bounds in seconds, and may list timestamps.
    let (mut is_old, mut timestamps) = (false, Vec::new());
    document.open_object()?;
    while let Some(key) = document.next_key()? {
        match &*key {
            "nodes" => document.list(|nodes| profile.tree.append(nodes, &mut table))?,
            "head" => (profile.tree, is_old) = (nested::parse(document, &mut table)?, true),
            "samples" => profile.samples = document.numbers()?,
            "timeDeltas" => profile.time_deltas = document.numbers()?,
            "timestamps" => timestamps = document.numbers()?,
            "startTime" => profile.start = document.value()?,
            "endTime" => profile.end = document.value()?,
            _ => document.skip()?,
        }
    }
    if is_old {
        (profile.start, profile.end) = (profile.start * 1e6, profile.end.map(|seconds| seconds * 1e6));
        let mut last = profile.start;
        profile.time_deltas =
            timestamps.iter().map(|&time| time - std::mem::replace(&mut last, time)).collect();
    }
    Ok((profile, table))
}

/// The sizes in the tree are estimates of the live bytes, already scaled for sampling.
pub(super) fn read_heap(source: &mut Source) -> Result<Builder, Fault> {
    source.read_documents(parse_heap, |(tree, table), source| {
        let mut builder = source.builder([Metric::new("memory", Unit::Bytes)]);
        let functions = Functions::new(&table, source, &mut builder);
        let contexts = tree.contexts(&mut builder, &functions.frames)?;
        for (node, &context) in tree.nodes.iter().zip(&contexts.by_index) {
            if node.own != 0.0 {
                let context = builder.or_no_stack(context);
                builder.add(context, 0, node.own);
            }
        }
        builder.forget_timeline();
        Ok(builder)
    })
}

fn parse_heap(document: &mut Document) -> Result<(Tree, FrameTable), Fault> {
    let (mut tree, mut table) = (Tree::default(), FrameTable::default());
    document.open_object()?;
    while let Some(key) = document.next_key()? {
        match &*key {
            "head" => tree = nested::parse(document, &mut table)?,
            _ => document.skip()?,
        }
    }
    Ok((tree, table))
}
