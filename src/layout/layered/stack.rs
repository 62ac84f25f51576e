//! Chooses the `y` of every row. Edges that go far sideways get more height to do it in.

use super::Graph;
use super::channels::{Channels, LEVELS, STRIP_BOTTOM};
use super::grid::Grid;
use super::room::Rooms;
use crate::layout::Rect;

/// What the edges under one row need.
#[derive(Clone, Copy, Default)]
struct Needs {
    /// The sum of the squares of how far they go sideways.
    sideways: f64,
    /// The height of the strip of labels.
    strip: f64,
    /// The height under the strip, for arrowheads and for closing in on a box.
    foot: f64,
}

/// Sets the tops of the boxes and the heights of the levels, to suit where the edges are now.
pub(super) fn stack(graph: &Graph, grid: &Grid, rooms: &Rooms, boxes: &mut [Rect], channels: &mut Channels) {
    let mut needs = vec![Needs { sideways: 0.0, strip: 1.0, foot: 6.0 }; grid.rows.len()];
    for (index, edge) in graph.edges.iter().enumerate() {
        for passage in &channels.passages[channels.of_edge(index)] {
            let needs = &mut needs[passage.row];
            needs.sideways += passage.sideways().powi(2);
            if let Some(label) = edge.link.label
                && passage.has_label()
            {
                needs.strip = needs.strip.max(label.height);
            }
            let closing = (passage.xs[STRIP_BOTTOM] - passage.xs[LEVELS - 1]).abs();
            needs.foot = needs.foot.max(0.6 * edge.link.arrow_length() + 2.0).max(closing.sqrt());
        }
    }
    channels.heights.clear();
    let mut top = 0.0;
    for (row, needs) in grid.rows.iter().zip(needs) {
        let mut height = 1.0_f64;
        for &node in row.iter().filter(|&&cell| graph.is_box(cell)) {
            boxes[node].y = top;
            let labels = rooms.loops[node].iter().filter_map(|&link| graph.diagram.links[link].label);
            height = labels.fold(height.max(boxes[node].height), |most, label| most.max(label.height));
        }
        let strip_top = top + height + (1.2 * needs.sideways.sqrt().sqrt()).max(10.0);
        let next = (strip_top + needs.strip + needs.foot).ceil();
        channels.heights.push([top + height, strip_top, strip_top + needs.strip, next]);
        top = next;
    }
}
