//! Chooses the `x` of every cell: the spine on one line, other edges upright, and the picture narrow.

use super::grid::Grid;
use super::room::{Rooms, port_reach};
use super::simplex::{self, Tie};
use super::spread::{Claim, spread};
use super::{Graph, Side};

/// Returns the centre of each cell, with the leftmost room starting at 0.
pub(super) fn place(graph: &Graph, grid: &Grid, rooms: &Rooms) -> Vec<f64> {
    // Whole pixels keep the arithmetic exact.
    let extents: Vec<_> =
        rooms.cells.iter().map(|room| (room.left.ceil() as i64, room.right.ceil() as i64)).collect();
    let mut on_spine = vec![false; grid.cell_count()];
    for edge in (0..graph.edges.len()).filter(|&edge| graph.edges[edge].straight) {
        grid.path(graph, edge).for_each(|cell| on_spine[cell] = true);
    }
    let mut xs = rough_places(grid, &extents, &on_spine);
    let cells = || grid.rows.iter().flatten().copied();
    let left_end = |xs: &[i64]| cells().map(|cell| xs[cell] - extents[cell].0).min().unwrap_or(0);
    let right_end = cells().map(|cell| xs[cell] + extents[cell].1).max().unwrap_or(0);

    // Two more positions stand for the sides of the picture.
    let (left_wall, right_wall) = (xs.len(), xs.len() + 1);
    xs.extend([left_end(&xs), right_end]);
    let mut ties = edge_ties(graph, grid, rooms);
    ties.push(Tie::at_least(left_wall, right_wall, 0, (4.0 * grid.rows.len() as f64) as i64));
    for row in &grid.rows {
        let (mut before, mut taken) = (left_wall, 0);
        for &cell in row {
            ties.push(Tie::at_least(before, cell, taken + extents[cell].0, 0));
            (before, taken) = (cell, extents[cell].1);
        }
        ties.push(Tie::at_least(before, right_wall, taken, 0));
    }
    // The spine's cells all become its first one, so it cannot bend.
    let axis = on_spine.iter().position(|&is| is).unwrap_or(0);
    let merged = |cell: usize| if on_spine.get(cell) == Some(&true) { axis } else { cell };
    ties.retain_mut(|tie| {
        (tie.tail, tie.head) = (merged(tie.tail), merged(tie.head));
        tie.tail != tie.head
    });
    simplex::relax(&mut xs, &ties, (300 * ties.len()).min(30_000_000));

    let xs: Vec<_> = (0..grid.cell_count()).map(|cell| xs[merged(cell)]).collect();
    let origin = left_end(&xs);
    xs.iter().map(|x| (x - origin) as f64).collect()
}

/// Ties that pull each hop upright.
fn edge_ties(graph: &Graph, grid: &Grid, rooms: &Rooms) -> Vec<Tie> {
    let mut ties = Vec::with_capacity(3 * grid.cell_count());
    let is_lane = |cell: usize| cell >= graph.box_count();
    let (inner, flat) = (4, 0.0);
    for &upper in grid.rows.iter().flatten() {
        for hop in grid.hops(upper, Side::Below) {
            let (lower, pull) = (hop.to(), graph.edges[hop.edge()].pull());
            let length = if is_lane(lower) { 0 } else { -rooms.teeth[hop.edge()].offset.round() as i64 };
            if is_lane(upper) {
                // A bend in the middle of a long edge is worse than one at its end.
                ties.push(Tie::near(upper, lower, length, pull * if is_lane(lower) { inner } else { 2 }));
            } else if flat > 0.0 && grid.hops(upper, Side::Below).len() > 1 {
                let reach = (flat * port_reach(graph.diagram.boxes[upper])) as i64;
                ties.extend([-reach, reach].map(|shift| Tie::near(upper, lower, length + shift, pull)));
            } else {
                ties.push(Tie::near(upper, lower, length, 2 * pull));
            }
        }
    }
    ties
}

/// A valid start, with the spine at 0: each row in turn moves towards its neighbours.
fn rough_places(grid: &Grid, extents: &[(i64, i64)], on_spine: &[bool]) -> Vec<i64> {
    let mut xs = vec![0; grid.cell_count()];
    let mut claims = Vec::new();
    let rounds = 2;
    let down_and_up = grid.rows.iter().chain(grid.rows.iter().rev());
    for row in down_and_up.cycle().take(2 * rounds * grid.rows.len()) {
        claims.clear();
        claims.extend(row.iter().map(|&cell| {
            let (mut moment, mut weight) = (0.0, 1.0);
            for hop in Side::BOTH.into_iter().flat_map(|side| grid.hops(cell, side)) {
                moment += f64::from(hop.weight) * xs[hop.to()] as f64;
                weight += f64::from(hop.weight);
            }
            let (left, right) = extents[cell];
            Claim {
                wanted: moment / weight + (right - left) as f64 / 2.0,
                width: (left + right) as f64,
                weight,
            }
        }));
        let middles = match row.iter().position(|&cell| on_spine[cell]) {
            None => spread(&claims, f64::NEG_INFINITY, f64::INFINITY),
            Some(pinned) => {
                let (left, right) = extents[row[pinned]];
                let mut middles = spread(&claims[..pinned], f64::NEG_INFINITY, -left as f64);
                middles.push((right - left) as f64 / 2.0);
                middles.extend(spread(&claims[pinned + 1..], right as f64, f64::INFINITY));
                middles
            }
        };
        let mut free_from = i64::MIN;
        for (&cell, middle) in row.iter().zip(middles) {
            let (left, right) = extents[cell];
            let start = ((middle - (left + right) as f64 / 2.0).round() as i64).max(free_from);
            xs[cell] = start + left;
            free_from = xs[cell] + right;
        }
    }
    xs
}
