//! The call tree in pyinstrument's JSON and HTML.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::frames::{Frames, Place};
use super::nanoseconds;
use crate::input::Fault;
use crate::input::json::Key;
use crate::profile::Builder;

/// The JSON has a frame's parts, and the HTML has them joined as in a session.
#[derive(Default)]
struct Node<'a> {
    parent: Option<usize>,
    identifier: Option<Key<'a>>,
    function: Key<'a>,
    file: Option<Key<'a>>,
    line: Option<i64>,
    /// With that of its children.
    seconds: f64,
}

pub(super) fn add(builder: &mut Builder, root: &RawValue) -> Result<(), Fault> {
    let nodes = flatten(root.get())
        .ok_or(Fault::Broken("a frame does not have the shape that pyinstrument gives it".into()))?;
    let mut own_costs: Vec<f64> = nodes.iter().map(|node| nanoseconds(node.seconds)).collect();
    for node in &nodes {
        if let Some(parent) = node.parent {
            own_costs[parent] -= nanoseconds(node.seconds);
        }
    }
    let (mut frames, mut places) = (Frames::default(), Vec::new());
    for (node, own_cost) in nodes.into_iter().zip(own_costs) {
        let frame = node.identifier.map(|identifier| identifier.0).unwrap_or_else(|| {
            let (file, line) = (node.file.unwrap_or_default(), node.line.unwrap_or(0).to_string());
            [&node.function.0, &file.0, line.as_bytes()].join(&0).into()
        });
        let place =
            frames.enter(builder, node.parent.map_or(Place::Outside, |parent| places[parent]), &frame);
        places.push(place);
        // Times are rounded, so children can add up to a little more than their parent.
        if own_cost > 0.0 {
            let context = place.context(builder);
            builder.add(context, 0, own_cost);
        }
    }
    builder.forget_timeline();
    Ok(())
}

/// The nodes of a tree, parents first. serde would recurse, and stops at 64 frames. `rest` is valid JSON.
fn flatten(mut rest: &str) -> Option<Vec<Node<'_>>> {
    let (mut nodes, mut current) = (Vec::<Node>::new(), None);
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == ',' || c == ']');
        if rest.is_empty() {
            return Some(nodes);
        } else if let Some(members) = rest.strip_prefix('{') {
            nodes.push(Node { parent: current, ..Node::default() });
            (current, rest) = (Some(nodes.len() - 1), members);
        } else if let Some(after) = rest.strip_prefix('}') {
            (current, rest) = (nodes[current?].parent, after);
        } else {
            let (node, Key(name)) = (&mut nodes[current?], take(&mut rest)?);
            rest = rest.trim_ascii_start().strip_prefix(':')?.trim_ascii_start();
            match &*name {
                b"children" => rest = rest.strip_prefix('[')?,
                b"identifier" => node.identifier = take(&mut rest)?,
                b"function" => node.function = take(&mut rest)?,
                b"file_path" => node.file = take(&mut rest)?,
                b"line_no" => node.line = take(&mut rest)?,
                b"time" => node.seconds = take(&mut rest)?,
                _ => _ = take::<&RawValue>(&mut rest)?,
            }
        }
    }
}

/// Takes one value off the start of `rest`.
fn take<'a, T: Deserialize<'a>>(rest: &mut &'a str) -> Option<T> {
    let mut values = serde_json::Deserializer::from_str(rest).into_iter();
    let value = values.next()?.ok()?;
    *rest = &rest[values.byte_offset()..];
    Some(value)
}
