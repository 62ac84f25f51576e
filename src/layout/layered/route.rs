//! Chooses the `y` of every row, and draws the edges.
//!
//! An edge is upright while it passes a row or a comb, and moves sideways only in the empty band between
//! two rows. All edges bend over the same heights, so two of them cross only where their order changes.

use super::grid::Grid;
use super::room::{self, Rooms};
use super::{Edge, Graph, Side};
use crate::layout::{Layout, Link, Point, Rect, Route, Size};

/// The heights that belong to one row, from the top down.
#[derive(Debug, Clone, Copy, Default)]
struct Band {
    /// The top of its tallest comb.
    entry: f64,
    /// The top of its boxes.
    top: f64,
    /// Below its tallest box, and the arrowheads that point up at it.
    exit: f64,
}

pub(super) fn route(graph: &Graph, grid: &Grid, rooms: &Rooms, xs: &[f64]) -> Layout {
    let mut router = Router { graph, grid, rooms, xs, departures: Vec::new(), bands: Vec::new() };
    router.departures = router.departures();
    router.bands = router.bands();

    let boxes: Vec<_> = (0..graph.box_count()).map(|node| router.rect(node)).collect();
    let mut routes = vec![Route::default(); graph.diagram.links.len()];
    for (index, edge) in graph.edges.iter().enumerate() {
        routes[edge.link_index] = router.edge_route(index, edge);
    }
    for (rect, loops) in boxes.iter().zip(&rooms.loops) {
        let mut taken = 0.0;
        let widest =
            loops.iter().map(|&link| room::loop_reach(&graph.diagram.links[link])).fold(0.0, f64::max);
        for (nth, &index) in loops.iter().enumerate() {
            let link = &graph.diagram.links[index];
            let share = rect.height / loops.len() as f64;
            let side = Rect::new(rect.right(), rect.y + nth as f64 * share, 0.0, share);
            routes[index] = self_loop(link, side);
            routes[index].label = link.label.map(|label| {
                let x = side.x + widest + taken + room::label_distance(link);
                taken += room::label_distance(link) + label.width;
                let y = (side.centre().y - label.height / 2.0).min(rect.bottom() - label.height).max(rect.y);
                Rect::new(x, y, label.width, label.height)
            });
        }
    }
    Layout::cropped(boxes, routes, &graph.diagram.links)
}

struct Router<'a> {
    graph: &'a Graph<'a>,
    grid: &'a Grid,
    rooms: &'a Rooms,
    xs: &'a [f64],
    /// The `x` at which each edge meets its upper box.
    departures: Vec<f64>,
    bands: Vec<Band>,
}

impl Router<'_> {
    /// The `x` at which an edge enters one of its cells from above.
    fn arrival(&self, edge: usize, cell: usize) -> f64 {
        self.xs[cell] + if cell < self.graph.box_count() { self.rooms.teeth[edge].offset } else { 0.0 }
    }

    fn departures(&self) -> Vec<f64> {
        let mut departures = vec![0.0; self.graph.edges.len()];
        for (node, &size) in self.graph.diagram.boxes.iter().enumerate() {
            let hops = self.grid.hops_in_order(node, Side::Below);
            let wishes = hops.iter().map(|hop| {
                (&self.graph.edges[hop.edge()], self.arrival(hop.edge(), hop.to()) - self.xs[node])
            });
            for (hop, port) in hops.iter().zip(room::ports(wishes, size)) {
                departures[hop.edge()] = self.xs[node] + port;
            }
        }
        departures
    }

    fn bands(&self) -> Vec<Band> {
        let mut bands = Vec::with_capacity(self.grid.rows.len());
        let mut entry = 0.0;
        let k = 1.6;
        for row in &self.grid.rows {
            let (mut above, mut below, mut widest_move) = (0.0_f64, 0.0_f64, 0.0_f64);
            for &cell in row {
                let room = &self.rooms.cells[cell];
                above = above.max(room.above);
                below = below.max(room.below);
                for hop in self.grid.hops(cell, Side::Below) {
                    let edge = &self.graph.edges[hop.edge()];
                    let from = if cell == edge.upper { self.departures[hop.edge()] } else { self.xs[cell] };
                    widest_move = widest_move.max((self.arrival(hop.edge(), hop.to()) - from).abs());
                    if cell == edge.upper && edge.points_up() {
                        below = below.max(room.below + edge.link.arrow_length());
                    }
                }
            }
            let top = (entry + above).ceil();
            bands.push(Band { entry, top, exit: top + below });
            entry = top + below + (k * widest_move.sqrt()).max(10.0);
        }
        bands
    }

    fn band(&self, cell: usize) -> Band {
        self.bands[self.grid.row(cell)]
    }

    fn rect(&self, node: usize) -> Rect {
        let size = self.graph.diagram.boxes[node];
        Rect::new(self.xs[node] - size.width / 2.0, self.band(node).top, size.width, size.height)
    }

    fn edge_route(&self, index: usize, edge: &Edge) -> Route {
        let arrow = edge.link.arrow_length();
        let (upper_arrow, lower_arrow) = if edge.points_up() { (arrow, 0.0) } else { (0.0, arrow) };
        let start = Point::new(self.departures[index], self.rect(edge.upper).bottom());
        let end = Point::new(self.xs[edge.lower] + self.rooms.teeth[index].port, self.band(edge.lower).top);

        let mut pen = Pen(vec![Point::new(start.x, start.y + upper_arrow)]);
        for cell in self.grid.path(self.graph, index).skip(1) {
            let above = self.bands[self.grid.row(cell) - 1];
            pen.sidestep(self.arrival(index, cell), above.exit, self.band(cell).entry);
        }
        pen.sidestep(end.x, end.y - self.rooms.cells[edge.lower].funnel, end.y - lower_arrow);
        pen.down_to(end.y - lower_arrow);

        let mut curve = pen.0;
        if edge.points_up() {
            curve.reverse();
        }
        let label = edge.link.label.and_then(|size| self.label(index, size));
        Route { curve, tip: if edge.points_up() { start } else { end }, label }
    }

    fn label(&self, edge: usize, size: Size) -> Option<Rect> {
        let spot = self.rooms.labels[edge]?;
        let band = self.band(spot.cell);
        let y = if spot.cell < self.graph.box_count() {
            band.top - self.rooms.cells[spot.cell].funnel - size.height
        } else {
            (band.top + band.exit - size.height) / 2.0
        };
        Some(Rect::new(self.xs[spot.cell] + spot.offset, y, size.width, size.height))
    }
}

/// Draws a curve from the top down.
struct Pen(Vec<Point>);

impl Pen {
    fn at(&self) -> Point {
        self.0[self.0.len() - 1]
    }

    fn curve_to(&mut self, x: f64, y: f64) {
        let from = self.at();
        let middle = (from.y + y) / 2.0;
        self.0.extend([Point::new(from.x, middle), Point::new(x, middle), Point::new(x, y)]);
    }

    fn down_to(&mut self, y: f64) {
        if y > self.at().y {
            self.curve_to(self.at().x, y);
        }
    }

    /// Moves over to `x` between two heights.
    fn sidestep(&mut self, x: f64, top: f64, bottom: f64) {
        if (x - self.at().x).abs() > 0.01 {
            self.down_to(top);
            self.curve_to(x, bottom);
        }
    }
}

/// An ear on a stretch of a box's right side.
fn self_loop(link: &Link, side: Rect) -> Route {
    let (middle, half) = (side.centre().y, (side.height / 4.0).min(8.0 + link.stroke));
    let (base, far) = (side.x + link.arrow_length(), side.x + room::loop_reach(link));
    let (top, bottom) = (middle - half, middle + half);
    let turn = base + (far - base) * 4.0 / 3.0;
    let points =
        [(side.x, top), (side.x, top), (base, top), (base, top), (turn, top), (turn, bottom), (base, bottom)];
    let curve = points.into_iter().map(|(x, y)| Point::new(x, y)).collect();
    Route { curve, tip: Point::new(side.x, bottom), label: None }
}
