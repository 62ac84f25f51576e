//! Gives each box a row: heavy links short, roots at the top, and no row much wider than a screen.

use super::simplex::{self, Tie};
use super::{Graph, Side};

/// Rows up to this width are left alone, since people look at the picture about 1,600 px wide.
const SCREEN_WIDTH: f64 = 1450.0;

/// A row keeps at least this share of its boxes, since each that moves down leaves a line behind.
const LEAST_KEPT: f64 = 0.25;

pub(super) fn rank(graph: &Graph) -> Vec<usize> {
    wrap(graph, shortest_rows(graph))
}

/// The width beyond which a row is wrapped. It grows so that large graphs stay roughly square.
pub(super) fn row_limit(graph: &Graph) -> f64 {
    let area: f64 =
        graph.diagram.boxes.iter().enumerate().map(|(n, size)| graph.breadth(n) * (size.height + 60.0)).sum();
    SCREEN_WIDTH.max(1.5 * area.sqrt())
}

fn shortest_rows(graph: &Graph) -> Vec<usize> {
    let ceiling = graph.box_count();
    let mut rows = vec![0; ceiling + 1];
    let mut ties: Vec<_> = graph.edges.iter().map(|e| Tie::at_least(e.upper, e.lower, 1, e.pull)).collect();
    let more_than_any_pull = 1 + ties.iter().map(|tie| tie.pull).sum::<i64>();
    for &node in &graph.top_down {
        match graph.neighbours(node, Side::Above).map(|upper| rows[upper]).max() {
            Some(row) => rows[node] = row + 1,
            None => ties.push(Tie::at_least(ceiling, node, 0, more_than_any_pull)),
        }
    }
    simplex::relax(&mut rows, &ties, 2_000 * ties.len().min(10_000));
    rows[..ceiling].iter().map(|row| (row - rows[ceiling]) as usize).collect()
}

/// Goes down the rows, and moves what does not fit in one to the next.
fn wrap(graph: &Graph, mut rows: Vec<usize>) -> Vec<usize> {
    let limit = row_limit(graph);
    let mut height = vec![0; graph.box_count()];
    for &node in graph.top_down.iter().rev() {
        height[node] = graph.neighbours(node, Side::Below).map(|lower| height[lower] + 1).max().unwrap_or(0);
    }
    let mut unplaced_above: Vec<_> = graph.incident.iter().map(|[above, _]| above.len()).collect();
    let mut ready: Vec<_> = (0..graph.box_count()).filter(|&node| unplaced_above[node] == 0).collect();
    let mut row = 0;
    while !ready.is_empty() {
        let mut due: Vec<_> = ready.extract_if(.., |node| rows[*node] <= row).collect();
        let called = due.iter().filter(|&&node| !graph.edges_at(node, Side::Above).is_empty());
        let mut space = limit.max(LEAST_KEPT * called.map(|&node| graph.breadth(node)).sum::<f64>());
        if due.iter().map(|&node| graph.breadth(node)).sum::<f64>() > space {
            // Leaves go first, since they take nothing down with them, and light ones before heavy ones.
            due.sort_by_cached_key(|&node| {
                let heaviest = graph.edges_at(node, Side::Above).first().copied();
                (!graph.is_on_straight_spine(node), std::cmp::Reverse(height[node]), heaviest)
            });
        }
        for (index, node) in due.into_iter().enumerate() {
            space -= graph.breadth(node);
            if space < 0.0 && index > 0 {
                ready.push(node);
                continue;
            }
            rows[node] = row;
            for lower in graph.neighbours(node, Side::Below) {
                unplaced_above[lower] -= 1;
                if unplaced_above[lower] == 0 {
                    ready.push(lower);
                }
            }
        }
        row += 1;
    }
    rows
}
