//! Reserves room around each cell for labels, arrowheads and self-links.
//!
//! Edges come down on a box side by side, like the teeth of a comb, and their labels sit between the
//! teeth. The comb is part of the box's room, so nothing else can run through a label.

use super::grid::Grid;
use super::spread::{Claim, spread_around};
use super::{BOX_GAP, Edge, Graph, Side};
use crate::layout::{Link, Size};

/// The space between lines that run side by side.
const LANE_GAP: f64 = 9.0;

/// The extra space behind a label, which leaves no doubt that it belongs to the line in front of it.
const LABEL_BACK: f64 = 7.0;

/// The space between a box and the labels above it.
const LABEL_LIFT: f64 = 8.0;

/// Edges keep this far from a box's rounded corners.
const CORNER: f64 = 6.0;

/// What a cell keeps clear, measured from the top of its centre line.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Room {
    pub left: f64,
    pub right: f64,
    pub above: f64,
    pub below: f64,
    /// The height below a comb's labels, in which its teeth close in on the box.
    pub funnel: f64,
}

/// How an edge comes down on its lower box. Positions are relative to the box's centre.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tooth {
    /// Where it passes the labels.
    pub offset: f64,
    /// Where it meets the box.
    pub port: f64,
}

/// Where an edge's label is: above a box or beside a lane, with its left side at `offset` from the centre.
#[derive(Debug, Clone, Copy)]
pub(super) struct LabelSpot {
    pub cell: usize,
    pub offset: f64,
}

pub(super) struct Rooms {
    pub cells: Vec<Room>,
    /// One for each edge.
    pub teeth: Vec<Tooth>,
    pub labels: Vec<Option<LabelSpot>>,
    /// The self-links of each box.
    pub loops: Vec<Vec<usize>>,
}

pub(super) fn reserve(graph: &Graph, grid: &Grid) -> Rooms {
    let mut rooms = Rooms {
        cells: vec![Room::default(); grid.cell_count()],
        teeth: vec![Tooth::default(); graph.edges.len()],
        labels: vec![None; graph.edges.len()],
        loops: vec![Vec::new(); graph.box_count()],
    };
    for (room, size) in rooms.cells.iter_mut().zip(&graph.diagram.boxes) {
        let half = (size.width + BOX_GAP) / 2.0;
        *room = Room { left: half, right: half, below: size.height, ..Room::default() };
    }
    for (index, link) in graph.diagram.links.iter().enumerate().filter(|(_, link)| link.from == link.to) {
        rooms.loops[link.from].push(index);
        let room = &mut rooms.cells[link.from];
        room.right += loop_width(link);
        room.below = room.below.max(link.label.unwrap_or_default().height);
    }
    for node in 0..graph.box_count() {
        rooms.add_comb(graph, grid, node);
    }
    rooms.add_lanes(graph, grid);
    rooms
}

/// How far a self-link sticks out from its box.
pub(super) fn loop_reach(link: &Link) -> f64 {
    link.arrow_length() + 14.0
}

/// The width of a self-link with its label.
pub(super) fn loop_width(link: &Link) -> f64 {
    loop_reach(link) + link.label.map_or(0.0, |label| label_distance(link) + label.width)
}

/// The distance from the middle of a line to its label.
pub(super) fn label_distance(link: &Link) -> f64 {
    link.stroke / 2.0 + 4.0
}

/// Spreads the ends of `edges` along the top or bottom of a box, each near the offset that it wants.
pub(super) fn ports<'a>(edges: impl Iterator<Item = (&'a Edge<'a>, f64)>, size: Size) -> Vec<f64> {
    let mut pinned = None;
    let claims = edges.enumerate().map(|(index, (edge, wanted))| {
        pinned = pinned.or(edge.straight.then_some(index));
        Claim { wanted, width: port_width(edge.link), weight: edge.pull() as f64 }
    });
    let claims: Vec<_> = claims.collect();
    spread_around(&claims, pinned, port_reach(size))
}

fn port_width(link: &Link) -> f64 {
    link.arrow_length() + 3.0
}

/// How far from a box's centre its edges may end.
pub(super) fn port_reach(size: Size) -> f64 {
    (size.width / 2.0 - CORNER).max(size.width / 4.0)
}

/// Where a label starts, and the room to the left and right of its line.
fn beside(link: &Link, label: Size, on_left: bool, bare: f64) -> (f64, [f64; 2]) {
    let far = label_distance(link) + label.width;
    if on_left { (-far, [far + LABEL_BACK, bare]) } else { (label_distance(link), [bare, far + LABEL_BACK]) }
}

impl Rooms {
    fn add_comb(&mut self, graph: &Graph, grid: &Grid, node: usize) {
        let hops = grid.hops_in_order(node, Side::Above);
        let Some(main) =
            (0..hops.len()).min_by_key(|&i| (!graph.edges[hops[i].edge()].straight, hops[i].edge()))
        else {
            return;
        };
        let size = graph.diagram.boxes[node];
        let last = hops.len() - 1;
        let airy = (size.width / (hops.len() + 1) as f64).min(28.0);

        let (mut width, mut label_height) = (0.0, 0.0_f64);
        for (index, hop) in hops.iter().enumerate() {
            let link = graph.edges[hop.edge()].link;
            let bare = port_width(link).max(airy) / 2.0;
            let mut sides = [bare; 2];
            // A label between two teeth widens the comb, so it goes beside a lane if the edge has one.
            let has_lane = hop.to() >= graph.box_count();
            if let Some(label) = link.label.filter(|_| index == 0 || index == last || !has_lane) {
                let on_left = index < main || (index == 0 && last > 0);
                let offset;
                (offset, sides) = beside(link, label, on_left, bare);
                self.labels[hop.edge()] = Some(LabelSpot { cell: node, offset });
                label_height = label_height.max(label.height);
            }
            self.teeth[hop.edge()].offset = width + sides[0];
            width += sides[0] + sides[1];
        }

        // The main edge meets the middle of the box, unless that pushes others off the end.
        let offset = |index: usize| self.teeth[hops[index].edge()].offset;
        let reach = port_reach(size) - 8.0;
        let (least, most) = (offset(last) - reach, offset(0) + reach);
        let centre = match graph.edges[hops[main].edge()].straight {
            true => offset(main),
            false if least <= most => offset(main).clamp(least, most),
            false => (least + most) / 2.0,
        };
        let wishes = (0..=last).map(|index| (&graph.edges[hops[index].edge()], offset(index) - centre));
        let (mut bend, mut arrow) = (0.0_f64, 0.0_f64);
        for (hop, port) in hops.iter().zip(ports(wishes, size)) {
            let tooth = &mut self.teeth[hop.edge()];
            *tooth = Tooth { offset: tooth.offset - centre, port };
            if let Some(spot) = &mut self.labels[hop.edge()] {
                spot.offset += tooth.offset;
            }
            bend = bend.max((tooth.offset - port).abs());
            arrow = arrow.max(graph.edges[hop.edge()].link.arrow_length());
        }

        let room = &mut self.cells[node];
        room.left = room.left.max(centre);
        room.right = room.right.max(width - centre);
        room.funnel = if bend > 0.01 { arrow + 2.0 + 1.6 * bend.sqrt() } else { LABEL_LIFT.max(0.7 * arrow) };
        room.above = (room.funnel + label_height).max(arrow);
    }

    /// Gives each lane its width, and each label that is left the lane in its edge's emptiest row.
    fn add_lanes(&mut self, graph: &Graph, grid: &Grid) {
        for (index, edge) in graph.edges.iter().enumerate() {
            let half = (edge.link.stroke + LANE_GAP) / 2.0;
            for lane in grid.path(graph, index).filter(|&cell| cell >= graph.box_count()) {
                self.cells[lane] = Room { left: half, right: half, ..Room::default() };
            }
        }
        let breadth = |&cell: &usize| self.cells[cell].left + self.cells[cell].right;
        let mut widths: Vec<f64> = grid.rows.iter().map(|row| row.iter().map(breadth).sum()).collect();
        for (index, edge) in graph.edges.iter().enumerate() {
            let (Some(label), None) = (edge.link.label, self.labels[index]) else { continue };
            let lanes = grid.path(graph, index).filter(|&cell| cell >= graph.box_count());
            let Some(lane) = lanes.min_by(|&a, &b| widths[grid.row(a)].total_cmp(&widths[grid.row(b)]))
            else {
                continue;
            };
            let on_left = 2 * grid.column(lane) + 1 < grid.rows[grid.row(lane)].len();
            let (offset, [left, right]) = beside(edge.link, label, on_left, self.cells[lane].left);
            self.cells[lane] = Room { left, right, below: label.height, ..Room::default() };
            self.labels[index] = Some(LabelSpot { cell: lane, offset });
            widths[grid.row(lane)] += label.width;
        }
    }
}
