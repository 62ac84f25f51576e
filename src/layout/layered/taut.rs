//! The shortest line through a series of gates.

use super::gates::Gate;
use crate::layout::Point;

/// A straight stretch passes at most this many gates, which keeps the work linear.
const LONGEST_STRETCH: usize = 1024;

/// Fills `corners` with the ends and the bends of the line. The first and the last gate are single points.
pub(super) fn pull_taut(gates: &[Gate], corners: &mut Vec<Point>) {
    let mut corner = Point::new(gates[0].left, gates[0].y);
    let mut next = 1;
    corners.clear();
    corners.push(corner);
    while next < gates.len() {
        let (passed, x) = next_corner(corner, &gates[next..gates.len().min(next + LONGEST_STRETCH)]);
        corner = Point::new(x, gates[next + passed].y);
        corners.push(corner);
        next += passed + 1;
    }
}

/// Looks from `from` through one gate after another, until the view closes on one of their posts.
fn next_corner(from: Point, gates: &[Gate]) -> (usize, f64) {
    // The slopes that bound the view, and the gates that they graze.
    let (mut left, mut right) = ((f64::NEG_INFINITY, 0), (f64::INFINITY, 0));
    let last = gates.len() - 1;
    let goal = from.x.max(gates[last].left).min(gates[last].right);
    for (index, gate) in gates.iter().enumerate() {
        let posts = if index == last { (goal, goal) } else { (gate.left, gate.right) };
        let (to_left, to_right) =
            ((posts.0 - from.x) / (gate.y - from.y), (posts.1 - from.x) / (gate.y - from.y));
        if to_left > right.0 {
            return (right.1, gates[right.1].right);
        }
        if to_right < left.0 {
            return (left.1, gates[left.1].left);
        }
        if to_left >= left.0 {
            left = (to_left, index);
        }
        if to_right <= right.0 {
            right = (to_right, index);
        }
    }
    (last, goal)
}
