//! A first order for the rows: depth first, then sorted by the mean position of each cell's neighbours.

use super::grid::Grid;
use super::{Graph, Side, crossings};

pub(super) fn first_order(graph: &Graph, rows: &[usize]) -> Grid {
    let mut best = depth_first(graph, rows, Side::Below);
    let mut least = crossings::total(&best);
    for start in Side::BOTH.into_iter().rev().take(2) {
        let mut grid = depth_first(graph, rows, start);
        let mut towards = start;
        for _ in 0..(4_000_000 / grid.cell_count()).clamp(2, 6) {
            if least == 0 {
                return best;
            }
            sweep(&mut grid, towards);
            towards = towards.opposite();
            let cost = crossings::total(&grid);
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
            // The heaviest edge goes in the middle, and lighter ones further out on alternate sides.
            let edges = graph.edges_at(node, towards);
            let outside_in = edges.iter().skip(1).step_by(2).rev().chain(edges.iter().step_by(2));
            stack.extend(outside_in.map(|&edge| (Some(edge), graph.edges[edge].end(towards))));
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
