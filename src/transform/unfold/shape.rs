//! The estimated tree, before it has any costs.

use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::profile::{Builder, ContextId, Flows, FrameId, FunctionId, Link, Side};

/// A tree that is still growing.
#[derive(Default)]
pub(super) struct Draft {
    builder: Builder,
    /// By context: the share of the total that ends there, summed over the sides.
    weights: Vec<f64>,
}

impl Draft {
    /// The frame of each context of `side`.
    pub fn frames(&mut self, side: &Side) -> Vec<FrameId> {
        side.contexts.iter().map(|context| self.builder.frame_like(context)).collect()
    }

    pub fn child(&mut self, parent: ContextId, frame: FrameId) -> ContextId {
        let child = self.builder.child(parent, frame);
        if child.index() == self.weights.len() {
            self.weights.push(0.0);
        }
        child
    }

    pub fn add(&mut self, context: ContextId, share: f64) {
        self.weights[context] += share;
    }

    /// Adds the stacks of a side that has real ones.
    pub fn copy(&mut self, side: &Side) {
        let own = &side.columns[side.guide(side.shown)].own;
        let total = own.iter().map(|cost| cost.abs()).sum::<f64>().max(f64::MIN_POSITIVE);
        let mut copies = Vec::with_capacity(own.len());
        for (link, frame) in side.links.iter().zip(self.frames(side)) {
            let copy = self.child(link.caller().map_or(link.from, |caller| copies[caller]), frame);
            self.add(copy, own[link.to].abs() / total);
            copies.push(copy);
        }
    }
}

/// One context of the tree.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub context: ContextId,
    pub function: FunctionId,
    /// The index of the edge by which it is entered.
    pub edge: usize,
    pub parent: Option<usize>,
}

/// The finished tree. Its places are in depth-first order, so every subtree is one range of them.
pub(super) struct Shape {
    /// It has no metrics.
    pub tree: Flows,
    pub places: Vec<Place>,
    /// By place.
    pub weights: Vec<f64>,
    /// Callers and callees. A root has no caller.
    pub edges: IndexSet<(Option<FunctionId>, FunctionId), RandomState>,
    /// The outermost subtrees of each function, and those of each edge.
    pub under_functions: Subtrees,
    pub under_edges: Subtrees,
    /// Whether it holds the stacks of two sides.
    pub is_shared: bool,
}

impl Shape {
    pub fn new(draft: Draft, sides: &[&Side]) -> Self {
        let functions = sides[0].functions.len();
        let tree = draft.builder.into_flows();
        let visits = tree.preorder().map_or(&[][..], |preorder| &preorder.visits);
        let (mut edges, mut places) = (IndexSet::default(), Vec::with_capacity(visits.len()));
        let mut positions = vec![0; visits.len()];
        for &(context, _) in visits {
            positions[context] = places.len();
            let (caller, function) = ends(&tree, &tree.links[context.index()]);
            let edge = edges.insert_full((caller, function)).0;
            let parent = tree.parent(context).map(|parent| positions[parent]);
            places.push(Place { context, function, edge, parent });
        }
        Self {
            weights: places.iter().map(|place| draft.weights[place.context]).collect(),
            under_functions: Subtrees::new(visits, functions, |index| places[index].function.index()),
            under_edges: Subtrees::new(visits, edges.len(), |index| places[index].edge),
            is_shared: sides.len() > 1,
            tree,
            places,
            edges,
        }
    }

    /// The index of the edge that each link of `side` belongs to.
    pub fn edges_of(&self, side: &Side) -> Vec<Option<usize>> {
        side.links.iter().map(|link| self.edges.get_index_of(&ends(side, link))).collect()
    }

    /// The sum of `own`, which goes by place, over each place's subtree.
    pub fn inclusive(&self, own: &[f64]) -> Vec<f64> {
        let mut sums = own.to_vec();
        for (index, place) in self.places.iter().enumerate().rev() {
            if let Some(parent) = place.parent {
                sums[parent] += sums[index];
            }
        }
        sums
    }
}

fn ends(flows: &Flows, link: &Link) -> (Option<FunctionId>, FunctionId) {
    (link.caller().map(|caller| flows.contexts[caller].function), flows.contexts[link.to].function)
}

/// For each of some keys, the subtrees whose top has that key and lies in no other such subtree.
pub(super) struct Subtrees {
    starts: Vec<usize>,
    ranges: Vec<Range<u32>>,
}

impl Subtrees {
    fn new(visits: &[(ContextId, u32)], keys: usize, key_of: impl Fn(usize) -> usize) -> Self {
        let (mut outermost, mut open_until) = (Vec::with_capacity(visits.len()), vec![0; keys]);
        let mut starts = vec![0; keys + 1];
        for (start, &(_, end)) in (0..).zip(visits) {
            let key = key_of(start as usize);
            if start >= open_until[key] {
                open_until[key] = end;
                starts[key] += 1;
                outermost.push(start..end);
            }
        }
        // A counting sort by key: each start begins at its key's end, and moves back as ranges are placed.
        for key in 0..keys {
            starts[key + 1] += starts[key];
        }
        let mut ranges = vec![0..0; outermost.len()];
        for range in outermost.into_iter().rev() {
            let start = &mut starts[key_of(range.start as usize)];
            *start -= 1;
            ranges[*start] = range;
        }
        Self { starts, ranges }
    }

    pub fn of(&self, key: usize) -> &[Range<u32>] {
        &self.ranges[self.starts[key]..self.starts[key + 1]]
    }
}
