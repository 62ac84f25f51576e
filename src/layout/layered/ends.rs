//! Where edges meet their boxes.
//!
//! An edge is pulled towards an *anchor* inside each of its boxes, and cut off at the outline. The outermost
//! edges have the deepest anchors, so those that pull sideways fan out over the sides of a hub.

use super::channels::{Channels, STRIP_TOP};
use super::grid::Grid;
use super::room::{self, Rooms};
use super::{Graph, Side};
use crate::layout::{Point, Rect};

/// How far down a box's side the ends lie from each other, as a share of their distance along its top.
const SIDE_PITCH: f64 = 0.75;

/// How much further from the corners slanting edges are anchored.
const INSET: f64 = 10.0;

/// For each edge, its anchors in its upper and lower box, with `y` measured from the top of the box.
pub(super) fn anchor(
    graph: &Graph,
    grid: &Grid,
    rooms: &Rooms,
    boxes: &[Rect],
    channels: &mut Channels,
) -> Vec<[Point; 2]> {
    let mut anchors = vec![[Point::default(); 2]; graph.edges.len()];
    for (node, &rect) in boxes.iter().enumerate() {
        spread_departures(graph, grid, node, rect, channels);
    }
    for ((node, &rect), side) in
        boxes.iter().enumerate().flat_map(|entry| Side::BOTH.map(|side| (entry, side)))
    {
        let (hops, end, centre) = (grid.hops_in_order(node, side), side.opposite(), rect.centre().x);
        let width = |edge: usize| room::port_width(graph.edges[edge].link);
        let total: f64 = hops.iter().map(|hop| width(hop.edge())).sum();
        let share = hops.len() as f64 / (hops.len() + grid.hops(node, end).len()).max(1) as f64;
        let wanted = (0.42 * rect.height).min(36.0).max(0.4 * SIDE_PITCH * total);
        let deepest = wanted.min(share * (rect.height - 6.0));
        let mut on_left = 0.0;
        for edge in hops.iter().map(|hop| hop.edge()) {
            let passage = channels.end_passage(edge, end);
            let x = passage.x_at_row(end);
            let outside = if x < centre { on_left } else { total - on_left - width(edge) };
            on_left += width(edge);
            let (mut depth, mut inset) =
                ((deepest - SIDE_PITCH * outside).max(0.0), (2.0 * INSET / rect.width).min(0.5));
            if side == Side::Above
                && passage.has_label()
                && (passage.xs[STRIP_TOP] - centre).abs() < rect.width / 2.0
            {
                // It comes down on the top, beside its label.
                (depth, inset) = (0.0, 0.0);
            } else if passage.sideways() < 1.0 {
                inset = 0.0;
            }
            let y = if side == Side::Above { depth } else { rect.height - depth };
            anchors[edge][end as usize] = Point::new(x + inset * (centre - x), y);
            if !rooms.loops[node].is_empty() {
                passage.keep_left_of(rect.right(), end);
            }
        }
    }
    anchors
}

/// Spreads the edges that leave a box along its bottom, each near to where it is going.
fn spread_departures(graph: &Graph, grid: &Grid, node: usize, rect: Rect, channels: &mut Channels) {
    let (hops, centre) = (grid.hops_in_order(node, Side::Below), rect.centre().x);
    let wishes = hops.iter().map(|hop| {
        (&graph.edges[hop.edge()], channels.end_passage(hop.edge(), Side::Above).xs[STRIP_TOP] - centre)
    });
    for (hop, port) in hops.iter().zip(room::ports(wishes, rect.width)) {
        channels.end_passage(hop.edge(), Side::Above).xs[0] = centre + port;
    }
}

/// Where the line from a point inside a box to one outside crosses the outline, and the way out there.
pub(super) fn exit(rect: Rect, inside: Point, outside: Point) -> (Point, Point) {
    let (dx, dy) = (outside.x - inside.x, outside.y - inside.y);
    let to_side = (if dx > 0.0 { rect.right() } else { rect.x } - inside.x) / dx;
    let to_end = (if dy > 0.0 { rect.bottom() } else { rect.y } - inside.y) / dy;
    let by_side = dx != 0.0 && (to_end - to_side) * dy.abs() > 0.01;
    let (share, way) = if by_side {
        (to_side, Point::new(dx.signum(), 0.0))
    } else {
        (to_end, Point::new(0.0, dy.signum()))
    };
    let Point { x, y } = inside.towards(outside, share.max(0.0));
    (Point::new(x.clamp(rect.x, rect.right()), y), way)
}
