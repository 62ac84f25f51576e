//! Where each edge is at each of a few heights, and what lies beside it there.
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
pub(super) const CHECKPOINTS: [f64; 2] = [0.25, 0.75];

pub(super) const CURVE_GATES: usize = LEVELS + CHECKPOINTS.len();

/// An edge's way from one row to the next.
#[derive(Debug, Clone, Default)]
pub(super) struct Passage {
    pub xs: [f64; LEVELS],
    /// Where its curve passes the checkpoints, once it has one.
    checked: Option<[f64; 2]>,
    /// The upper of its two rows.
    pub row: usize,
    /// Half the space that it takes up where it meets each row.
    pub clearance: [f64; 2],
    /// At each row, whether it ends there.
    pub at_box: [bool; 2],
    /// How far its label reaches, if it has one here.
    pub label: Extent,
    /// At each row, the passages to its left and right.
    pub neighbours: [[Option<u32>; 2]; 2],
    /// At each row, the nearest boxes that are not its own.
    pub walls: [Extent; 2],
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

    pub fn at_checkpoints(&self) -> [f64; 2] {
        self.checked.unwrap_or(CHECKPOINTS.map(|share| self.xs[0] + share * (self.xs[1] - self.xs[0])))
    }

    /// Records where its curve passes the levels and checkpoints, from the top.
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
}
