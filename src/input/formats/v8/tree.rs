//! A call tree whose nodes name each other by id, in any order.

use super::Nodes;
use crate::input::Fault;
use crate::input::formats::raw_frames::FrameTable;
use crate::input::id_map::IdMap;
use crate::profile::{Builder, ContextId, FrameId};

#[derive(Default)]
pub(in crate::input::formats) struct Tree {
    pub(super) nodes: Vec<Node>,
    /// The ids of a child and of its parent.
    pub(super) parents: Vec<(i64, i64)>,
    /// By the id of their node.
    pub(super) ticks: Vec<(i64, LineTicks)>,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub id: i64,
    /// An index in the table of frames.
    pub frame: u32,
    /// Its own samples or bytes.
    pub own: f64,
}

/// A node's own samples on one line, which counts from 1.
#[derive(Default, Clone, Copy)]
pub(super) struct LineTicks {
    pub line: u32,
    pub ticks: u32,
}

pub(in crate::input::formats) struct Contexts {
    pub by_index: Vec<ContextId>,
    indexes: IdMap<u32>,
    /// A parent that is named but not listed. Its children stand as roots.
    pub unlisted: Option<i64>,
}

impl Contexts {
    #[inline]
    pub fn index(&self, id: i64) -> Option<usize> {
        self.indexes.get(id as u64).map(|&index| index as usize)
    }
}

impl Tree {
    pub fn append(&mut self, more: Nodes, table: &mut FrameTable) {
        let frames = table.intern(&more.frames);
        self.nodes.extend(more.nodes.iter().zip(frames).map(|(&node, frame)| Node { frame, ..node }));
        self.parents.extend(more.parents);
        self.ticks.extend(more.ticks);
    }

    /// A node whose entry in `frames` is `None` is no function, and shares its parent's context.
    pub fn contexts(&self, builder: &mut Builder, frames: &[Option<FrameId>]) -> Result<Contexts, Fault> {
        let count = self.nodes.len();
        let mut contexts = Contexts { by_index: Vec::new(), indexes: IdMap::new(count), unlisted: None };
        for (index, node) in (0..).zip(&self.nodes) {
            contexts.indexes.insert(node.id as u64, index);
        }
        let mut parents: Vec<Option<u32>> = vec![None; count];
        for &(child, parent) in &self.parents {
            match (contexts.index(child), contexts.index(parent)) {
                (Some(child), Some(parent)) => parents[child] = Some(parent as u32),
                (Some(_), None) => contexts.unlisted = Some(parent),
                (None, _) => {}
            }
        }

        let (mut known, mut chain) = (vec![None; count], Vec::new());
        for start in 0..count {
            let (mut next, mut context) = (Some(start), ContextId::OUTSIDE);
            while let Some(index) = next {
                if let Some(ancestor) = known[index] {
                    context = ancestor;
                    break;
                } else if chain.len() == count {
                    return Err(Fault::Broken(format!("node {} is its own ancestor", self.nodes[index].id)));
                }
                chain.push(index);
                next = parents[index].map(|parent| parent as usize);
            }
            while let Some(index) = chain.pop() {
                if let Some(frame) = frames[self.nodes[index].frame as usize] {
                    context = builder.child(context, frame);
                }
                known[index] = Some(context);
            }
            contexts.by_index.push(context);
        }
        Ok(contexts)
    }
}
