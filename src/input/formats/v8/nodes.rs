//! The nodes of a CPU profile, as they are written.

use std::borrow::Cow;

use super::tree::{LineTicks, Node};
use crate::input::document::{Batch, Cursor, Stop};
use crate::input::formats::raw_frames::{FrameList, RawFrame};

/// Lines and columns count from 1, and 0 is unknown. V8 writes each as one less.
#[derive(Default)]
pub(super) struct CallFrame<'a> {
    pub name: Cow<'a, [u8]>,
    pub url: Cow<'a, [u8]>,
    pub line: u32,
    pub column: u32,
}

impl<'a> CallFrame<'a> {
    #[inline]
    pub fn parse(cursor: &mut Cursor<'a>) -> Result<Self, Stop> {
        let mut frame = Self::default();
        cursor.object(|key, cursor| {
            match key {
                b"functionName" => frame.name = cursor.string()?,
                b"url" => frame.url = cursor.string()?,
                b"lineNumber" => frame.line = (cursor.number()? + 1.0) as u32,
                b"columnNumber" => frame.column = (cursor.number()? + 1.0) as u32,
                _ => cursor.skip()?,
            }
            Ok(())
        })?;
        Ok(frame)
    }
}

/// Some nodes whose frames are not yet in a table.
#[derive(Default)]
pub(in crate::input::formats) struct Nodes {
    pub(super) nodes: Vec<Node>,
    pub(super) frames: FrameList,
    /// The ids of a child and of its parent.
    pub(super) parents: Vec<(i64, i64)>,
    pub(super) ticks: Vec<(i64, LineTicks)>,
    /// Those of the node that is being parsed, whose id may come last.
    pending_children: Vec<i64>,
    pending_ticks: Vec<LineTicks>,
}

impl Nodes {
    /// Adds a node that has no lines or children.
    pub fn push_node(&mut self, id: i64, parent: Option<i64>, frame: RawFrame, own: f64) {
        self.nodes.push(Node { id, frame: 0, own });
        self.frames.push(frame);
        self.parents.extend(parent.map(|parent| (id, parent)));
    }
}

/// A node names either its children or, in a trace, its parent.
impl Batch for Nodes {
    fn push(&mut self, cursor: &mut Cursor) -> Result<(), Stop> {
        let (mut id, mut parent, mut frame, mut hits) = (None, None, None, 0.0);
        self.pending_children.clear();
        self.pending_ticks.clear();
        let start = *cursor;
        cursor.object(|key, cursor| {
            match key {
                b"id" => id = Some(cursor.integer()?),
                b"parent" => parent = Some(cursor.integer()?),
                b"callFrame" => frame = Some(CallFrame::parse(cursor)?),
                b"hitCount" => hits = cursor.number()?,
                b"children" => {
                    cursor.list(|cursor| cursor.integer().map(|id| self.pending_children.push(id)))?
                }
                b"positionTicks" => {
                    cursor.list(|cursor| line_ticks(cursor).map(|line| self.pending_ticks.push(line)))?
                }
                _ => cursor.skip()?,
            }
            Ok(())
        })?;
        let Some((id, CallFrame { name, url, line, column })) = id.zip(frame) else {
            *cursor = start;
            return Err(Stop::Expected("a node with an `id` and a `callFrame`"));
        };
        self.push_node(id, parent, RawFrame { name: &name, file: &url, line, column }, hits);
        self.parents.extend(self.pending_children.iter().map(|&child| (child, id)));
        self.ticks.extend(self.pending_ticks.iter().map(|&ticks| (id, ticks)));
        Ok(())
    }
}

fn line_ticks(cursor: &mut Cursor) -> Result<LineTicks, Stop> {
    let mut found = LineTicks::default();
    cursor.object(|key, cursor| {
        match key {
            b"line" => found.line = cursor.number()? as u32,
            b"ticks" => found.ticks = cursor.number()? as u32,
            _ => cursor.skip()?,
        }
        Ok(())
    })?;
    Ok(found)
}
