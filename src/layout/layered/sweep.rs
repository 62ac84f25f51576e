//! A first order for the rows: depth first, then sorted by the mean position of each cell's neighbours.

use super::grid::Grid;
use super::sketch::{Score, Sketch};
use super::{Graph, Side, crossings};

/// Sweeps from each start. Very large graphs get fewer, down to one.
const SWEEPS: usize = 6;
const MOST_CELLS_SWEPT: usize = 1_000_000;

pub(super) fn first_order(graph: &Graph, rows: &[usize]) -> Grid {
    let mut best = depth_first(graph, rows, Side::Below);
    let mut sketch = Sketch::new(graph, &best);
    let mut cost_of =
        |grid: &Grid| Score { crossings: crossings::total(grid), sprawl: sketch.sprawl(grid) }.key();
    let mut least = cost_of(&best);
    for (mut grid, mut towards) in
        [(best.clone(), Side::Below), (depth_first(graph, rows, Side::Above), Side::Above)]
    {
        for _ in 0..(MOST_CELLS_SWEPT / grid.cell_count()).clamp(1, SWEEPS) {
            sweep(&mut grid, towards);
            transpose(&mut grid);
            towards = towards.opposite();
            let cost = cost_of(&grid);
            if cost < least {
                least = cost;
                best.clone_from(&grid);
            }
        }
    }
    best
}

/// Fills the rows from the left in the order of a walk towards one side, which leaves a tree uncrossed.
fn depth_first(graph: &Graph, rows: &[usize], towards: Side) -> Grid {
    let mut grid = Grid::new(graph, rows);
    let mut seen = vec![false; graph.box_count()];
    let mut walked = Vec::with_capacity(graph.edges.len());
    // The turn at which the walk came to each box and edge.
    let mut turns = vec![0; graph.box_count()];
    let starts = graph.top_down.iter().filter(|&&node| graph.edges_at(node, towards.opposite()).is_empty());
    let mut stack: Vec<(Option<usize>, usize)> = starts.rev().map(|&node| (None, node)).collect();
    let mut turn = 0;
    while let Some((edge, node)) = stack.pop() {
        turn += 1;
        walked.extend(edge.map(|edge| (edge, turn)));
        if !std::mem::replace(&mut seen[node], true) {
            turns[node] = turn;
            grid.insert(node, rows[node], grid.rows[rows[node]].len());
            let edges = fanned_out(graph, rows, node, towards);
            stack.extend(edges.into_iter().map(|(_, edge)| (Some(edge), graph.edges[edge].end(towards))));
        }
    }
    for (edge, turn) in walked {
        let passed = rows[graph.edges[edge].upper] + 1..rows[graph.edges[edge].lower];
        let ends: Vec<_> = grid.rows[passed].iter().map(Vec::len).collect();
        grid.lay(graph, edge, &ends);
        turns.resize(grid.cell_count(), turn);
    }
    for row in 0..grid.rows.len() {
        grid.rows[row].sort_by_key(|&cell| turns[cell]);
        grid.renumber(row, 0);
    }
    grid
}

/// A box's edges on one side, with the heaviest in the middle and lighter ones further out on either side.
///
/// The edges to each row are spread over the whole fan, so that a wrapped row interlocks like bricks.
fn fanned_out(graph: &Graph, rows: &[usize], node: usize, side: Side) -> Vec<(f64, usize)> {
    let course = |edge: usize| rows[graph.edges[edge].end(side)].abs_diff(rows[node]);
    let mut fan: Vec<_> = graph.edges_at(node, side).iter().map(|&edge| (0.0, edge)).collect();
    fan.sort_by_key(|&(_, edge)| course(edge));
    for group in fan.chunk_by_mut(|a, b| course(a.1) == course(b.1)) {
        let (count, stagger) = (group.len() as f64, if course(group[0].1) % 2 == 0 { 0.5 } else { 0.0 });
        for (nth, (place, _)) in group.iter_mut().enumerate() {
            *place = (nth.div_ceil(2) as f64 * [1.0, -1.0][nth % 2] + stagger) / count;
        }
    }
    fan.sort_by(|a, b| a.0.total_cmp(&b.0));
    fan
}

/// Sorts each row by the one before it. A cell with no neighbour there keeps its column.
fn sweep(grid: &mut Grid, towards: Side) {
    let behind = towards.opposite();
    let count = grid.rows.len();
    let (mut sorted, mut columns) = (Vec::new(), Vec::new());
    for step in 1..count {
        let row = if towards == Side::Below { step } else { count - 1 - step };
        for (column, &cell) in grid.rows[row].iter().enumerate() {
            let (mut moment, mut weight) = (0, 0);
            for hop in grid.hops(cell, behind) {
                moment += hop.weight as usize * grid.column(hop.to());
                weight += hop.weight as usize;
            }
            if weight > 0 {
                sorted.push((moment as f64 / weight as f64, cell));
                columns.push(column);
            }
        }
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (column, (_, cell)) in columns.drain(..).zip(sorted.drain(..)) {
            grid.rows[row][column] = cell;
        }
        grid.renumber(row, 0);
    }
}

/// Swaps neighbours whose edges cross, unless that costs more. An even trade often opens the way to a gain.
fn transpose(grid: &mut Grid) {
    const MOST_PAIRS: usize = 1024;
    for row in 0..grid.rows.len() {
        for column in 1..grid.rows[row].len() {
            let (mut now, mut swapped) = (0, 0);
            for side in Side::BOTH {
                let [left, right] =
                    [column - 1, column].map(|column| grid.hops(grid.rows[row][column], side));
                for a in left.iter().take(MOST_PAIRS / right.len().max(1)) {
                    for b in right {
                        let (cost, a, b) = (a.weight * b.weight, grid.column(a.to()), grid.column(b.to()));
                        now += cost * i32::from(a > b);
                        swapped += cost * i32::from(a < b);
                    }
                }
            }
            if now > 0 && now >= swapped {
                grid.swap(row, column);
            }
        }
    }
}
