//! Improves the order by trial: lift a few boxes out, put each back in its best place, keep what is better.

use super::crossings;
use super::grid::Grid;
use super::mover::{Cost, Mover};
use super::sketch::Score;
use super::{Graph, Side};

// The work allowed, in slots looked at: so much for any graph, so much for each cell, and at most so much.
const BASE_BUDGET: usize = 60_000;
const BUDGET_PER_CELL: usize = 100;
const MAX_BUDGET: usize = 3_000_000;

/// Moving each box once gains most for its work, so it may overrun the budget this many times.
const FIRST_ROUND_OVERRUN: usize = 4;

/// This ends the search early on tiny graphs.
const TRIALS_PER_BOX: usize = 40;

const LARGEST_GROUP: usize = 10;

/// A trial is given up once it is this much worse, which is more than a narrower picture usually wins back.
const HOPELESS: i64 = 100;

pub(super) fn untangle(graph: &Graph, grid: Grid) -> Grid {
    let budget = (BASE_BUDGET + BUDGET_PER_CELL * grid.cell_count()).min(MAX_BUDGET);
    let mut search = Search {
        graph,
        mover: Mover::new(graph, grid),
        budget,
        score: Score::default(),
        backup: Grid::default(),
    };
    // A single box can always go back where it was, so this round needs no way to undo.
    for &node in &graph.top_down {
        if search.mover.work() < FIRST_ROUND_OVERRUN * budget
            && search.is_affordable(node)
            && search.mover.is_crossed(node)
        {
            search.mover.lift(node);
            search.mover.put_back(node);
        }
    }
    search.score = Score { crossings: crossings::total(&search.mover.grid), sprawl: search.mover.sprawl() };

    // Groups get out of the dead ends that remain.
    let mut group = Vec::new();
    for _ in 0..TRIALS_PER_BOX * graph.box_count() {
        if search.mover.work() > budget {
            break;
        }
        let seed = search.mover.random.below(graph.box_count());
        if search.is_worth_moving(seed) {
            let size = 1 + search.mover.random.below(LARGEST_GROUP);
            search.choose_group(seed, size, &mut group);
            search.try_moving(&group);
        }
    }
    debug_assert_eq!(search.score.crossings, crossings::total(&search.mover.grid));
    search.mover.grid
}

struct Search<'a> {
    graph: &'a Graph<'a>,
    mover: Mover<'a>,
    budget: usize,
    score: Score,
    backup: Grid,
}

impl Search<'_> {
    fn is_affordable(&mut self, node: usize) -> bool {
        self.mover.effort(node) <= self.budget / 4
    }

    /// A box with crossed edges always is. Others sometimes are, since they may make the picture narrower.
    fn is_worth_moving(&mut self, node: usize) -> bool {
        self.is_affordable(node)
            && (self.score.crossings == 0 || self.mover.random.below(3) == 0 || self.mover.is_crossed(node))
    }

    /// Picks up to `size` boxes: those that hang from the seed or, if none does, some that are near it.
    fn choose_group(&mut self, seed: usize, size: usize, group: &mut Vec<usize>) {
        let graph = self.graph;
        group.clear();
        group.push(seed);
        let mut next = 0;
        while let Some(&member) = group.get(next) {
            next += 1;
            for lower in graph.neighbours(member, Side::Below) {
                if group.len() < size && graph.neighbours(lower, Side::Above).next() == Some(member) {
                    self.admit(lower, group);
                }
            }
        }
        if group.len() == 1 {
            for _ in 0..size / 2 {
                let member = group[self.mover.random.below(group.len())];
                let choice = self.mover.random.below(graph.star(member).count());
                if let Some((_, neighbour)) = graph.star(member).nth(choice) {
                    self.admit(neighbour, group);
                }
            }
        }
    }

    fn admit(&mut self, node: usize, group: &mut Vec<usize>) {
        if !group.contains(&node) && self.is_affordable(node) {
            group.push(node);
        }
    }

    fn try_moving(&mut self, group: &[usize]) {
        self.mover.save(&mut self.backup);
        let mut change = Cost::default();
        for &node in group {
            change.add(self.mover.lift(node), -1);
        }
        let has_hope = group.iter().all(|&node| {
            change.add(self.mover.put_back(node), 1);
            change.total() <= HOPELESS
        });
        if has_hope {
            let score =
                Score { crossings: self.score.crossings + change.crossings, sprawl: self.mover.sprawl() };
            if (Score { sprawl: score.sprawl + change.shape, ..score }).key() <= self.score.key() {
                self.score = score;
                return;
            }
        }
        self.mover.restore(&mut self.backup, group);
    }
}
