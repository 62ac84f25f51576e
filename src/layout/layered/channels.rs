//! Where each edge is at each of a few heights, and how far it may move there.
//!
//! Between two rows lie four *levels*: the bottom of the upper row, the top and the bottom of the strip of
//! labels, and the top of the lower row. Edges change their order only between the first two. So an edge
//! that stays between its neighbours at every level meets no box, no label and no new crossing.

use std::ops::Range;

use super::grid::Grid;
use super::room::{self, Extent, Rooms};
use super::{BOX_GAP, Graph, Side};
use crate::layout::{Rect, Size};

pub(super) const LEVELS: usize = 4;
pub(super) const STRIP_TOP: usize = 1;
pub(super) const STRIP_BOTTOM: usize = 2;

/// How far down the band between the first two levels a finished curve is also held to its neighbours.
const CHECKPOINTS: [f64; 2] = [0.25, 0.75];

/// How much of the way to its neighbour a curve may swing at a checkpoint.
const CHECKPOINT_SHARE: f64 = 0.6;

// The extra distance that a line keeps, where there is room, from boxes, labels and other lines.
const BOX_AIR: f64 = 10.0;
const LABEL_AIR: f64 = 16.0;
const LINE_AIR: f64 = 3.0;
/// For each unit of slope, as a share of the usual gap.
const SLANT_AIR: f64 = 0.7;

pub(super) const CURVE_GATES: usize = LEVELS + CHECKPOINTS.len();

/// The stretch of a level that an edge may pass through.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gate {
    pub y: f64,
    pub left: f64,
    pub right: f64,
    pub in_strip: bool,
}

impl Gate {
    pub fn new(y: f64, left: f64, right: f64) -> Self {
        Self { y, left, right, in_strip: false }
    }

    pub fn admits(&self, x: f64) -> bool {
        self.left - 0.1 <= x && x <= self.right + 0.1
    }
}

/// An edge's way from one row to the next.
#[derive(Debug, Clone, Default)]
pub(super) struct Passage {
    pub xs: [f64; LEVELS],
    /// Where its curve passes the checkpoints, once it has one.
    checked: Option<[f64; 2]>,
    /// The upper of its two rows.
    pub row: usize,
    /// Half the space that it takes up where it meets each row.
    clearance: [f64; 2],
    /// At each row, whether it ends there.
    at_box: [bool; 2],
    /// How far its label reaches, if it has one here.
    pub label: Extent,
    /// At each row, the passages to its left and right.
    neighbours: [[Option<u32>; 2]; 2],
    /// At each row, the nearest boxes that are not its own.
    walls: [Extent; 2],
}

impl Passage {
    pub fn has_label(&self) -> bool {
        self.label != [0.0; 2]
    }

    pub fn x_at_row(&self, side: Side) -> f64 {
        self.xs[side as usize * (LEVELS - 1)]
    }

    pub fn sideways(&self) -> f64 {
        (self.x_at_row(Side::Above) - self.x_at_row(Side::Below)).abs()
    }

    pub fn keep_left_of(&mut self, x: f64, side: Side) {
        let wall = &mut self.walls[side as usize][1];
        *wall = wall.min(x);
    }

    fn at_checkpoints(&self) -> [f64; 2] {
        self.checked.unwrap_or(CHECKPOINTS.map(|share| self.xs[0] + share * (self.xs[1] - self.xs[0])))
    }

    /// Records where its curve passes the [`Channels::curve_gates`].
    pub fn settle(&mut self, [first, a, b, second, third, last]: [f64; CURVE_GATES]) {
        (self.xs, self.checked) = ([first, second, third, last], Some([a, b]));
    }
}

pub(super) struct Channels {
    /// Edge after edge, each from the top.
    pub passages: Vec<Passage>,
    first_passage: Vec<usize>,
    /// The heights of the levels under each row.
    pub heights: Vec<[f64; LEVELS]>,
}

impl Channels {
    /// Every edge starts out upright in its lanes and teeth. The heights are left to the caller.
    pub fn new(graph: &Graph, grid: &Grid, rooms: &Rooms, xs: &[f64]) -> Self {
        let mut channels = Self { passages: Vec::new(), first_passage: vec![0], heights: Vec::new() };
        channels.passages.reserve(graph.edges.len() + grid.cell_count() - graph.box_count());
        for (index, edge) in graph.edges.iter().enumerate() {
            for (upper, lower) in grid.path(graph, index).zip(grid.path(graph, index).skip(1)) {
                let tooth = if lower == edge.lower { rooms.teeth[index] } else { Default::default() };
                let (x, row) = (xs[lower], grid.row(upper));
                let xs = [xs[upper], x + tooth.offset, x + tooth.offset, x + tooth.port];
                let mut label = [0.0; 2];
                if let Some(spot) = rooms.labels[index].filter(|spot| spot.cell == lower) {
                    label[usize::from(!spot.on_left)] = room::label_reach(edge.link);
                }
                let clearance = [upper, lower].map(|cell| match cell == edge.link.to {
                    true => room::port_width(edge.link) / 2.0,
                    false => room::clearance(edge.link) - 1.5,
                });
                channels.passages.push(Passage {
                    xs,
                    row,
                    clearance,
                    label,
                    at_box: [upper == edge.upper, lower == edge.lower],
                    ..Passage::default()
                });
            }
            channels.first_passage.push(channels.passages.len());
        }
        for row in &grid.rows {
            for side in Side::BOTH {
                channels.introduce(graph, grid, rooms, xs, row, side);
            }
        }
        channels
    }

    pub fn of_edge(&self, edge: usize) -> Range<usize> {
        self.first_passage[edge]..self.first_passage[edge + 1]
    }

    /// The passage in which an edge meets its box on one side.
    pub fn end_passage(&mut self, edge: usize, side: Side) -> &mut Passage {
        &mut self.passages[self.first_passage[edge + side as usize] - side as usize]
    }

    /// The place of an edge's label, beside where its line is now.
    pub fn label(&self, edge: usize, size: Size) -> Option<Rect> {
        let passage = self.passages[self.of_edge(edge)].iter().find(|passage| passage.has_label())?;
        let ([_, a, b, _], [_, top, bottom, _], [left, right]) =
            (passage.xs, self.heights[passage.row], passage.label);
        let x = if left > 0.0 { a.min(b) - left } else { a.max(b) + right - size.width };
        Some(Rect::new(x, (top + bottom - size.height) / 2.0, size.width, size.height))
    }

    /// Tells the passages on one side of a row what lies to their left and right.
    fn introduce(
        &mut self,
        graph: &Graph,
        grid: &Grid,
        rooms: &Rooms,
        xs: &[f64],
        row: &[usize],
        side: Side,
    ) {
        let end = side.opposite() as usize;
        let outline = |node: usize, hand: usize| {
            xs[node] + [-1.0, 1.0][hand] * (rooms.cells[node].in_row[hand] - BOX_GAP / 2.0)
        };
        let (mut previous, mut left_wall) = (None, f64::NEG_INFINITY);
        let mut boxes_ahead = row.iter().copied().filter(|&cell| graph.is_box(cell)).peekable();
        for &cell in row {
            let is_box = boxes_ahead.next_if_eq(&cell).is_some();
            let right_wall = boxes_ahead.peek().map_or(f64::INFINITY, |&node| outline(node, 0));
            for hop in grid.hops_in_order(cell, side).iter() {
                let from_top = grid.row(cell) - end - grid.row(graph.edges[hop.edge()].upper);
                let index = self.first_passage[hop.edge()] + from_top;
                self.passages[index].walls[end] = [left_wall, right_wall];
                self.passages[index].neighbours[end][0] = previous;
                if let Some(previous) = previous.replace(index as u32) {
                    self.passages[previous as usize].neighbours[end][1] = Some(index as u32);
                }
            }
            if is_box {
                left_wall = outline(cell, 1);
            }
        }
    }

    /// Where a passage's curve may go, and where the passage is now.
    pub fn curve_gates(&self, index: usize) -> [(Gate, f64); CURVE_GATES] {
        let passage = &self.passages[index];
        let level = |level: usize| (self.gates(index, level)[0], passage.xs[level]);
        let checkpoint = |nth: usize| {
            let [top, bottom, ..] = self.heights[passage.row];
            let x = passage.at_checkpoints()[nth];
            let y = top + CHECKPOINTS[nth] * (bottom - top);
            let mut gate = Gate::new(y, f64::NEG_INFINITY, f64::INFINITY);
            for other in
                passage.neighbours.iter().flatten().flatten().map(|&other| &self.passages[other as usize])
            {
                let limit = x + CHECKPOINT_SHARE * (other.at_checkpoints()[nth] - x);
                match [0, 1].map(|level| other.xs[level] < passage.xs[level]) {
                    [true, true] => gate.left = gate.left.max(limit),
                    [false, false] => gate.right = gate.right.min(limit),
                    _crossing => {}
                }
            }
            (gate, x)
        };
        [level(0), checkpoint(0), checkpoint(1), level(1), level(2), level(3)]
    }

    /// The part of the gate that leaves some air around boxes, labels and other lines.
    pub fn airy_gate(&self, index: usize, level: usize) -> Gate {
        self.gates(index, level)[1]
    }

    #[inline]
    fn gates(&self, index: usize, level: usize) -> [Gate; 2] {
        let passage = &self.passages[index];
        let end = usize::from(level > 0);
        let in_strip = level == STRIP_TOP || level == STRIP_BOTTOM;
        // Each side is worked out as if it were the right one, with `x` mirrored for the left.
        let [(left, airy_left), (right, airy_right)] = [(0, -1.0), (1, 1.0)].map(|(hand, sign)| {
            let wall = if in_strip { f64::INFINITY } else { sign * passage.walls[end][hand] };
            let mut limit = wall - passage.clearance[end] - 2.0;
            let mut airy = limit - BOX_AIR;
            if let Some(other) = passage.neighbours[end][hand].map(|other| &self.passages[other as usize]) {
                let gap = passage.clearance[end] + other.clearance[end];
                let labels = if in_strip { passage.label[hand] + other.label[1 - hand] } else { 0.0 };
                let (nearest, air) = if labels > 0.0 {
                    ((sign * other.xs[STRIP_TOP]).min(sign * other.xs[STRIP_BOTTOM]) - labels, LABEL_AIR)
                } else {
                    // Slanting lines must be further apart along the level to look as far apart.
                    let (a, b) = (level.max(1) - 1, (level + 1).min(LEVELS - 1));
                    let heights = &self.heights[passage.row];
                    let run = (other.xs[b] - other.xs[a]).abs().min((passage.xs[b] - passage.xs[a]).abs());
                    (
                        sign * other.xs[level],
                        LINE_AIR + gap * SLANT_AIR * (run / (heights[b] - heights[a])).min(5.0),
                    )
                };
                limit = limit.min(nearest - gap);
                // Air keeps a line from closing in on a label or a port, but is not worth a kink there.
                let is_settled = labels > 0.0 || passage.has_label() || (!in_strip && passage.at_box[end]);
                let present = if is_settled { sign * passage.xs[level] } else { f64::NEG_INFINITY };
                airy = airy.min((nearest - gap - air).max(present));
            }
            (sign * limit.max(sign * passage.xs[level]), sign * airy)
        });
        let y = self.heights[passage.row][level];
        let (airy_left, airy_right) = if airy_left <= airy_right {
            (airy_left, airy_right)
        } else {
            ((airy_left + airy_right) / 2.0, (airy_left + airy_right) / 2.0)
        };
        [
            Gate { y, left, right, in_strip },
            Gate::new(y, airy_left.max(left).min(right), airy_right.max(left).min(right)),
        ]
    }
}
