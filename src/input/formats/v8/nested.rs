//! Trees whose nodes hold their children: heap profiles, and the oldest CPU profiles.

use super::nodes::CallFrame;
use super::{Nodes, Tree};
use crate::input::Fault;
use crate::input::document::Document;
use crate::input::formats::raw_frames::{FrameTable, RawFrame};

/// A node whose end has not been read.
#[derive(Default)]
struct Open {
    id: Option<i64>,
    name: Vec<u8>,
    url: Vec<u8>,
    /// From 1.
    line: u32,
    column: u32,
    own: f64,
    children: Vec<i64>,
}

/// Takes a node and all below it. It does not recurse, since the tree is as deep as the deepest stack.
pub(super) fn parse(document: &mut Document, table: &mut FrameTable) -> Result<Tree, Fault> {
    let (mut tree, mut ancestors, mut node) = (Tree::default(), Vec::new(), Open::default());
    document.open_object()?;
    loop {
        match document.next_key()?.as_deref() {
            Some("children") => document.open_list()?,
            Some(key) => {
                node.take_member(key, document)?;
                continue;
            }
            None => {
                let id = node.close(&mut tree, table);
                let Some(parent) = ancestors.pop() else { return Ok(tree) };
                node = parent;
                node.children.push(id);
            }
        }
        if document.next_item()? {
            document.open_object()?;
            ancestors.push(std::mem::take(&mut node));
        }
    }
}

impl Open {
    fn take_member(&mut self, key: &str, document: &mut Document) -> Result<(), Fault> {
        match key {
            "id" => self.id = document.value()?,
            "selfSize" | "hitCount" => self.own = document.value()?,
            "callFrame" => document.value_with(|cursor| {
                let CallFrame { name, url, line, column } = CallFrame::parse(cursor)?;
                (self.name, self.url, self.line, self.column) = (name.into(), url.into(), line, column);
                Ok(())
            })?,
            "functionName" => self.name = document.value::<String>()?.into(),
            "url" => self.url = document.value::<String>()?.into(),
            "lineNumber" => self.line = document.value::<f64>()? as u32,
            "columnNumber" => self.column = document.value::<f64>()? as u32,
            _ => document.skip()?,
        }
        Ok(())
    }

    /// Adds it to `tree`, and returns its id. Where it has none, it gets one that V8 never gives.
    fn close(&self, tree: &mut Tree, table: &mut FrameTable) -> i64 {
        let id = self.id.unwrap_or(-1 - tree.nodes.len() as i64);
        let frame = RawFrame { name: &self.name, file: &self.url, line: self.line, column: self.column };
        let mut nodes = Nodes::default();
        nodes.push_node(id, None, frame, self.own);
        nodes.parents.extend(self.children.iter().map(|&child| (child, id)));
        tree.append(nodes, table);
        id
    }
}
