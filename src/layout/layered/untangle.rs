//! Removes crossings by lifting a few boxes out with their edges, and putting each back in its best place.
//!
//! A box may change its row as well as its column, and its edges take the best routes that exist.

use super::crossings::{self, Scout};
use super::grid::{Grid, crossing_weight};
use super::{Graph, Side, rank};

/// Improves the order for as long as the budget lasts.
pub(super) fn untangle(graph: &Graph, grid: Grid) -> Grid {
    let budget = (100_000.0 + 250.0 * grid.cell_count() as f64).min(3e7) as usize;
    let mut crossing_cost = crossings::total(&grid);
    let mut search = Search::new(graph, grid);
    let mut saved = Grid::default();
    let mut group = Vec::new();
    let (singles, largest) = (1, 8);
    for (attempt, &seed) in graph.top_down.iter().cycle().enumerate() {
        if crossing_cost == 0 || search.scout.work > budget {
            break;
        }
        search.scout.work += 1;
        if search.effort(seed) > budget / 4 || !search.is_crossed(seed) {
            continue;
        }
        let size = if attempt < singles * graph.box_count() { 1 } else { 1 + search.random.below(largest) };
        search.choose_group(seed, size, budget / 4, &mut group);
        if group.len() > 1 {
            saved.clone_from(&search.grid);
            search.scout.work += saved.cell_count() / 16;
        }
        let before: Cost = group.iter().map(|&node| search.lift(node)).sum();
        let after: Cost = group.iter().map(|&node| search.put_back(node)).sum();
        if group.len() > 1 && after.total() > before.total() {
            std::mem::swap(&mut search.grid, &mut saved);
        } else {
            crossing_cost += after.crossings - before.crossings;
        }
    }
    debug_assert_eq!(crossing_cost, crossings::total(&search.grid));
    search.grid
}

#[derive(Clone, Copy, Default)]
struct Cost {
    crossings: i64,
    /// For long edges and overfull rows.
    shape: i64,
}

impl Cost {
    fn total(self) -> i64 {
        self.crossings + self.shape
    }
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |a, b| Self {
            crossings: a.crossings + b.crossings,
            shape: a.shape + b.shape,
        })
    }
}

/// A xorshift generator with a fixed seed.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (((self.0 >> 32) * bound as u64) >> 32) as usize
    }
}

struct Search<'a> {
    graph: &'a Graph<'a>,
    grid: Grid,
    scout: Scout,
    random: Random,
    lifted: Vec<bool>,
    row_limit: f64,
    slot_costs: Vec<i64>,
    route: Vec<usize>,
    len: f64,
}

impl<'a> Search<'a> {
    fn new(graph: &'a Graph<'a>, grid: Grid) -> Self {
        Self {
            graph,
            grid,
            scout: Scout::default(),
            random: Random(0x9E37_79B9_7F4A_7C15),
            lifted: vec![false; graph.box_count()],
            row_limit: rank::row_limit(graph),
            slot_costs: Vec::new(),
            route: Vec::new(),
            len: 0.5,
        }
    }

    /// A box's edges, each with the side that it leaves on.
    fn edges(&self, node: usize) -> impl Iterator<Item = (Side, usize)> + use<'a> {
        let graph = self.graph;
        Side::BOTH
            .into_iter()
            .flat_map(move |side| graph.edges_at(node, side).iter().map(move |&e| (side, e)))
    }

    fn span(&self, edge: usize) -> usize {
        self.grid.row(self.graph.edges[edge].lower) - self.grid.row(self.graph.edges[edge].upper)
    }

    /// Roughly the work of moving a box.
    fn effort(&self, node: usize) -> usize {
        self.edges(node).map(|(_, edge)| self.span(edge)).sum::<usize>()
            * self.grid.rows[self.grid.row(node)].len()
    }

    fn is_crossed(&mut self, node: usize) -> bool {
        self.edges(node).any(|(_, edge)| self.scout.crossed_by(self.graph, &self.grid, edge) > 0)
    }

    /// Picks up to `size` connected boxes, each after one of its neighbours.
    fn choose_group(&mut self, seed: usize, size: usize, most_effort: usize, group: &mut Vec<usize>) {
        group.clear();
        group.push(seed);
        for _ in 1..size {
            let member = group[self.random.below(group.len())];
            let choice = self.random.below(self.edges(member).count());
            let neighbour =
                self.edges(member).nth(choice).map(|(side, edge)| self.graph.edges[edge].end(side));
            group
                .extend(neighbour.filter(|&node| !group.contains(&node) && self.effort(node) <= most_effort));
        }
    }

    /// What it costs, apart from crossings, to put a lifted box in a row.
    fn shape_cost(&self, node: usize, row: usize) -> i64 {
        let mut length = 0;
        for (side, edge) in self.edges(node) {
            let (edge, other) = (&self.graph.edges[edge], self.graph.edges[edge].end(side));
            if !self.lifted[other] {
                length += edge.pull() * row.abs_diff(self.grid.row(other)) as i64;
            }
        }
        let boxes = self.grid.rows[row].iter().filter(|&&cell| cell < self.graph.box_count());
        let taken: f64 = boxes.map(|&other| self.graph.breadth(other)).sum();
        let overflow = |width: f64| ((width - self.row_limit).max(0.0) / 8.0) as i64;
        (length as f64 * self.len) as i64 + overflow(taken + self.graph.breadth(node)) - overflow(taken)
    }

    fn crossing_cost(&mut self, edge: usize) -> i64 {
        i64::from(crossing_weight(self.graph, edge)) * self.scout.crossed_by(self.graph, &self.grid, edge)
    }

    /// Takes a box out, and returns what that saves.
    fn lift(&mut self, node: usize) -> Cost {
        let mut crossings = 0;
        for (_, edge) in self.edges(node) {
            if self.grid.is_laid(edge) {
                crossings += self.crossing_cost(edge);
                self.grid.lift(self.graph, edge);
            }
        }
        self.grid.remove(node);
        self.lifted[node] = true;
        Cost { crossings, shape: self.shape_cost(node, self.grid.row(node)) }
    }

    /// Puts a box in its best place, and returns what that costs.
    fn put_back(&mut self, node: usize) -> Cost {
        let (row, slot) = self.best_place(node);
        let shape = self.shape_cost(node, row);
        self.grid.insert(node, row, slot);
        self.lifted[node] = false;
        let mut crossings = 0;
        for (side, edge) in self.edges(node) {
            if !self.lifted[self.graph.edges[edge].end(side)] {
                self.scout.best_route(self.graph, &self.grid, edge, &mut self.route);
                self.grid.lay(self.graph, edge, &self.route);
                crossings += self.crossing_cost(edge);
            }
        }
        Cost { crossings, shape }
    }

    /// The rows open to a box: near its own, and between its neighbours'. A root stays where it is.
    fn open_rows(&self, node: usize) -> (usize, usize) {
        const REACH: usize = 3;
        let rows = |side| self.graph.neighbours(node, side).map(|other| self.grid.row(other));
        let own = self.grid.row(node);
        let Some(above) = rows(Side::Above).max() else { return (own, own) };
        let below = rows(Side::Below).min().unwrap_or(self.grid.rows.len());
        ((above + 1).max(own.saturating_sub(REACH)), (below - 1).min(own + REACH))
    }

    fn best_place(&mut self, node: usize) -> (usize, usize) {
        let (first, last) = self.open_rows(node);
        self.slot_costs.clear();
        for row in first..=last {
            let shape = if first < last { self.shape_cost(node, row) } else { 0 };
            self.slot_costs.extend(std::iter::repeat_n(shape, self.grid.rows[row].len() + 1));
        }
        for (side, edge) in self.edges(node) {
            let other = self.graph.edges[edge].end(side);
            if self.lifted[other] {
                continue;
            }
            let (origin, weight) = (self.grid.row(other), i64::from(crossing_weight(self.graph, edge)));
            let depth = origin.abs_diff(first).max(origin.abs_diff(last));
            self.scout.explore(&self.grid, other, side.opposite(), depth);
            let mut sums = self.slot_costs.iter_mut();
            for row in first..=last {
                for (&crossed, sum) in self.scout.costs_at(origin.abs_diff(row)).iter().zip(&mut sums) {
                    *sum += weight * i64::from(crossed);
                }
            }
        }
        // A random choice among equals lets the search drift out of dead ends.
        let least = self.slot_costs.iter().min();
        let choice = self.random.below(self.slot_costs.iter().filter(|&cost| Some(cost) == least).count());
        let places =
            (first..=last).flat_map(|row| (0..=self.grid.rows[row].len()).map(move |slot| (row, slot)));
        let mut best = places.zip(&self.slot_costs).filter(|&(_, cost)| Some(cost) == least);
        best.nth(choice).map_or((first, 0), |(place, _)| place)
    }
}
