//! The call tree in pyinstrument's JSON and HTML.

use super::frames::{Frames, Place};
use super::nanoseconds;
use crate::input::Fault;
use crate::input::document::Document;
use crate::input::json::Text;
use crate::profile::Builder;

/// The JSON has a frame's parts, and the HTML has them joined as in a session.
#[derive(Default)]
struct Node {
    parent: Option<usize>,
    identifier: Option<Text>,
    function: Text,
    file: Text,
    line: i64,
    own_cost: f64,
}

pub(super) fn add(builder: &mut Builder, document: &mut Document) -> Result<(), Fault> {
    let (mut frames, mut places) = (Frames::default(), Vec::new());
    for node in read_nodes(document)? {
        let joined = || format!("{}\0{}\0{}", node.function.0, node.file.0, node.line).into();
        let frame = node.identifier.map_or_else(joined, |identifier| identifier.0);
        let caller = node.parent.map_or(Place::Outside, |parent| places[parent]);
        let place = frames.enter(builder, caller, frame.as_bytes());
        places.push(place);
        // Times are rounded, so children can add up to a little more than their parent.
        if node.own_cost > 0.0 {
            let context = place.context(builder);
            builder.add(context, 0, node.own_cost);
        }
    }
    builder.forget_timeline();
    Ok(())
}

/// The nodes of a tree of any depth, parents first.
fn read_nodes(document: &mut Document) -> Result<Vec<Node>, Fault> {
    let (mut nodes, mut current) = (vec![Node::default()], 0);
    document.open_object()?;
    loop {
        let node = &mut nodes[current];
        let parent = match document.next_key()? {
            Some(key) if key == "children" => document.open_list().map(|()| current)?,
            None => match node.parent {
                Some(parent) => parent,
                None => return Ok(nodes),
            },
            Some(key) => {
                match key.as_str() {
                    "identifier" => node.identifier = document.value()?,
                    "function" => node.function = document.value()?,
                    "file_path" => node.file = document.value()?,
                    "line_no" => node.line = document.value()?,
                    "time" => {
                        let inclusive = nanoseconds(document.value()?);
                        node.own_cost += inclusive;
                        if let Some(parent) = node.parent {
                            nodes[parent].own_cost -= inclusive;
                        }
                    }
                    _ => document.skip()?,
                }
                continue;
            }
        };
        // A list of children has begun, or one of them has ended.
        current = parent;
        if document.next_item()? {
            document.open_object()?;
            current = nodes.len();
            nodes.push(Node { parent: Some(parent), ..Node::default() });
        }
    }
}
