//! Rows of cells. A cell is a box, or a lane in which an edge passes the row.

use std::borrow::Cow;

use super::{Graph, Side};

/// A step along an edge, from a cell to one in the next row up or down.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Hop {
    to: u32,
    edge: u32,
    /// Two hops that cross cost the product of their weights. It is 0 while the edge is lifted.
    pub weight: i32,
}

impl Hop {
    pub fn to(&self) -> usize {
        self.to as usize
    }

    pub fn edge(&self) -> usize {
        self.edge as usize
    }
}

#[derive(Debug, Clone, Copy)]
struct Cell {
    row: u32,
    on_axis: bool,
    /// Its hops up lie between the first two of these, and its hops down between the last two.
    hops: [u32; 3],
}

/// The order of every row. Cells are numbered with the boxes first.
///
/// Boxes and edges can be lifted out and put back elsewhere.
#[derive(Debug, Default)]
pub(super) struct Grid {
    pub rows: Vec<Vec<usize>>,
    cells: Vec<Cell>,
    columns: Vec<u32>,
    hops: Vec<Hop>,
    /// For each edge, its hop at the box on each side.
    end_hops: Vec<[u32; 2]>,
    spare_lanes: Vec<usize>,
}

impl Clone for Grid {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    // A derived `clone_from` would allocate, and the search makes a copy for every attempt.
    fn clone_from(&mut self, source: &Self) {
        self.rows.clone_from(&source.rows);
        self.cells.clone_from(&source.cells);
        self.columns.clone_from(&source.columns);
        self.hops.clone_from(&source.hops);
        self.end_hops.clone_from(&source.end_hops);
        self.spare_lanes.clone_from(&source.spare_lanes);
    }
}

/// The weight of an edge's hops.
pub(super) fn crossing_weight(graph: &Graph, edge: usize) -> i32 {
    (4.0 * graph.edges[edge].link.stroke.clamp(1.0, 16.0)).round() as i32
}

impl Grid {
    /// A grid in which every box knows its row, and everything is lifted.
    pub fn new(graph: &Graph, rows: &[usize]) -> Self {
        let mut grid = Self {
            rows: vec![Vec::new(); rows.iter().max().map_or(0, |last| last + 1)],
            end_hops: vec![[0; 2]; graph.edges.len()],
            ..Self::default()
        };
        for (node, &row) in rows.iter().enumerate() {
            let mut bounds = [grid.hops.len() as u32; 3];
            for side in Side::BOTH {
                for &edge in graph.edges_at(node, side) {
                    grid.end_hops[edge][side.opposite() as usize] = grid.hops.len() as u32;
                    grid.hops.push(Hop { edge: edge as u32, ..Hop::default() });
                }
                bounds[side as usize + 1] = grid.hops.len() as u32;
            }
            grid.cells.push(Cell {
                row: row as u32,
                on_axis: graph.is_on_straight_spine(node),
                hops: bounds,
            });
            grid.columns.push(0);
        }
        grid
    }

    /// One more than the highest number of a cell.
    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    pub fn row(&self, cell: usize) -> usize {
        self.cells[cell].row as usize
    }

    pub fn column(&self, cell: usize) -> usize {
        self.columns[cell] as usize
    }

    pub fn hops(&self, cell: usize, side: Side) -> &[Hop] {
        let bounds = self.cells[cell].hops;
        &self.hops[bounds[side as usize] as usize..bounds[side as usize + 1] as usize]
    }

    /// A cell's hops on one side from left to right. Parallel edges keep the same order at both ends.
    pub fn hops_in_order(&self, cell: usize, side: Side) -> Cow<'_, [Hop]> {
        let mut hops = Cow::from(self.hops(cell, side));
        if hops.len() > 1 {
            hops.to_mut().sort_unstable_by_key(|hop| (self.column(hop.to()), hop.edge));
        }
        hops
    }

    /// Whether a cell is part of the straight spine.
    pub fn is_on_axis(&self, cell: usize) -> bool {
        self.cells[cell].on_axis
    }

    /// The cells of an edge that is laid, from its upper box to its lower one.
    pub fn path(&self, graph: &Graph, edge: usize) -> impl Iterator<Item = usize> {
        let second = self.hops[self.end_hops[edge][0] as usize].to();
        let onward = move |&cell: &usize| (!graph.is_box(cell)).then(|| self.hops(cell, Side::Below)[0].to());
        std::iter::once(graph.edges[edge].upper).chain(std::iter::successors(Some(second), onward))
    }

    /// Puts a lifted box or a new lane in front of the cell that is at `column` now.
    pub fn insert(&mut self, cell: usize, row: usize, column: usize) {
        self.cells[cell].row = row as u32;
        self.rows[row].insert(column, cell);
        self.renumber(row, column);
    }

    /// Lifts a cell whose edges are lifted.
    pub fn remove(&mut self, cell: usize) {
        let (row, column) = (self.row(cell), self.column(cell));
        self.rows[row].remove(column);
        self.renumber(row, column);
    }

    /// Swaps the cell at `column` with the one on its left.
    pub fn swap(&mut self, row: usize, column: usize) {
        self.columns.swap(self.rows[row][column - 1], self.rows[row][column]);
        self.rows[row].swap(column - 1, column);
    }

    /// Brings the columns up to date after a change to a row, from `first` on.
    pub fn renumber(&mut self, row: usize, first: usize) {
        for (column, &cell) in self.rows[row].iter().enumerate().skip(first) {
            self.columns[cell] = column as u32;
        }
    }

    /// Lays a lifted edge through new lanes, at one column for each row that it passes, from the top.
    pub fn lay(&mut self, graph: &Graph, edge: usize, columns: &[usize]) {
        let weight = crossing_weight(graph, edge);
        let hop_to = |cell: usize| Hop { to: cell as u32, edge: edge as u32, weight };
        let [mut hop_down, last_hop_up] = self.end_hops[edge];
        let mut above = graph.edges[edge].upper;
        for &column in columns {
            let lane = self.new_lane();
            self.insert(lane, self.row(above) + 1, column);
            self.cells[lane].on_axis = graph.edges[edge].straight;
            let [up, down, _] = self.cells[lane].hops;
            self.hops[hop_down as usize] = hop_to(lane);
            self.hops[up as usize] = hop_to(above);
            (above, hop_down) = (lane, down);
        }
        self.hops[hop_down as usize] = hop_to(graph.edges[edge].lower);
        self.hops[last_hop_up as usize] = hop_to(above);
    }

    /// Takes out an edge and its lanes.
    pub fn lift(&mut self, graph: &Graph, edge: usize) {
        let mut cell = self.hops[self.end_hops[edge][0] as usize].to();
        while !graph.is_box(cell) {
            self.remove(cell);
            self.spare_lanes.push(cell);
            cell = self.hops(cell, Side::Below)[0].to();
        }
        for hop in self.end_hops[edge] {
            self.hops[hop as usize].weight = 0;
        }
    }

    fn new_lane(&mut self) -> usize {
        self.spare_lanes.pop().unwrap_or_else(|| {
            let first = self.hops.len() as u32;
            self.hops.extend([Hop::default(); 2]);
            self.cells.push(Cell { row: 0, on_axis: false, hops: [first, first + 1, first + 2] });
            self.columns.push(0);
            self.cells.len() - 1
        })
    }
}
