//! A layered layout that knows which links matter.
//!
//! The phases, in order: [`orient`] points every link down, [`rank`] gives each box a row, [`sweep`] and
//! [`untangle`] order the rows, [`room`] reserves space for labels and arrowheads, [`place`] chooses `x`,
//! and [`route`] draws the curves. Effort is bounded by counts, so results repeat.

mod channels;
mod crossings;
mod curve;
mod ends;
mod gates;
mod grid;
mod loops;
mod mover;
mod orient;
mod place;
mod rank;
mod room;
mod route;
mod simplex;
mod sketch;
mod spread;
mod stack;
mod sweep;
mod taut;
mod untangle;

use self::sketch::Sketch;
use super::{Diagram, Layout, LayoutError, Link, check_limit};

/// The most times that links may pass a row, in total. Time and memory grow with this count.
const MAX_PASSES: usize = 1_000_000;

/// The space between neighbouring boxes.
const BOX_GAP: f64 = 20.0;

pub(super) fn lay_out(diagram: &Diagram) -> Result<Layout, LayoutError> {
    let graph = orient::orient(diagram);
    let rows = rows_within_limit(&graph, MAX_PASSES)?;
    let grid = untangle::untangle(&graph, sweep::first_order(&graph, &rows));
    let rooms = room::reserve(&graph, &grid, &Sketch::new(&graph, &grid).xs);
    let xs = place::place(&graph, &grid, &rooms);
    Ok(route::route(&graph, &grid, &rooms, &xs))
}

/// The links between different boxes, ordered by their upper box, each with whether it points up.
pub(super) fn links_top_down(
    diagram: &Diagram,
    max_passes: usize,
) -> Result<Vec<(usize, bool)>, LayoutError> {
    let graph = orient::orient(diagram);
    rows_within_limit(&graph, max_passes)?;
    let edges = graph.top_down.iter().flat_map(|&node| graph.edges_at(node, Side::Below));
    Ok(edges.map(|&edge| (graph.edges[edge].link_index, graph.edges[edge].points_up())).collect())
}

fn rows_within_limit(graph: &Graph, max_passes: usize) -> Result<Vec<usize>, LayoutError> {
    let rows = rank::rank(graph);
    let passes = graph.edges.iter().map(|edge| rows[edge.lower] - rows[edge.upper] - 1).sum();
    check_limit("places where an edge passes a row", passes, max_passes)?;
    Ok(rows)
}

/// A diagram without its cycles.
struct Graph<'a> {
    diagram: &'a Diagram,
    /// Every link but the self-links.
    edges: Vec<Edge<'a>>,
    /// For each box, the edges that leave it on each [`Side`], heaviest first.
    incident: Vec<[Vec<usize>; 2]>,
    /// The boxes, each before all that hang below it.
    top_down: Vec<usize>,
}

/// A link between two different boxes, seen from the top whichever way its arrow points.
struct Edge<'a> {
    link: &'a Link,
    link_index: usize,
    upper: usize,
    lower: usize,
    /// Whether it belongs to the part of the spine that is drawn as one vertical line.
    straight: bool,
    /// What a unit of its length costs.
    pull: i64,
}

/// The top or the bottom of a box or row. It indexes pairs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Side {
    Above,
    Below,
}

impl Side {
    const BOTH: [Self; 2] = [Self::Above, Self::Below];

    fn opposite(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    /// The row next to `row` on this side.
    fn of(self, row: usize) -> usize {
        row + 2 * self as usize - 1
    }
}

impl Edge<'_> {
    fn end(&self, side: Side) -> usize {
        [self.upper, self.lower][side as usize]
    }

    fn points_up(&self) -> bool {
        self.link.to == self.upper
    }
}

impl Graph<'_> {
    fn box_count(&self) -> usize {
        self.incident.len()
    }

    /// Whether a cell of the grid is a box, and not a lane.
    fn is_box(&self, cell: usize) -> bool {
        cell < self.box_count()
    }

    /// All edges of a box, each with the box at its other end.
    fn star(&self, node: usize) -> impl Iterator<Item = (usize, usize)> {
        let [above, below] = &self.incident[node];
        above
            .iter()
            .chain(below)
            .map(move |&edge| (edge, self.edges[edge].upper + self.edges[edge].lower - node))
    }

    fn edges_at(&self, node: usize, side: Side) -> &[usize] {
        &self.incident[node][side as usize]
    }

    fn neighbours(&self, node: usize, side: Side) -> impl Iterator<Item = usize> {
        self.edges_at(node, side).iter().map(move |&edge| self.edges[edge].end(side))
    }

    /// How much of a row a box takes up.
    fn breadth(&self, node: usize) -> f64 {
        self.diagram.boxes[node].width + BOX_GAP
    }

    fn is_on_straight_spine(&self, node: usize) -> bool {
        self.star(node).any(|(edge, _)| self.edges[edge].straight)
    }
}
