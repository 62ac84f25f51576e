//! Turns a line with corners into a smooth curve that passes the same gates.

use super::gates::Gate;
use crate::layout::Point;
use crate::layout::bezier::{self, Cubic};

/// How much of their full length a piece's two handles get, tried in turn. A straight line always fits.
const TENSIONS: [[f64; 2]; 6] =
    [[1.0, 1.0], [0.6, 0.6], [0.8, 0.25], [0.25, 0.8], [0.25, 0.25], [0.08, 0.08]];

const LONGEST_HANDLE: f64 = 140.0;

/// A corner that is nearer than this to the line between its neighbours is not worth a bend.
const SLIGHT_BEND: f64 = 9.0;

/// Draws through `corners`, and writes the curve's `x` at each gate to `xs`.
///
/// `normals` point downwards through the outlines at the two ends; the curve leans towards them.
pub(super) fn smooth(corners: &[Point], normals: [Point; 2], gates: &[Gate], xs: &mut [f64]) -> Vec<Point> {
    let last = corners.len() - 1;
    let tangent = |index: usize| {
        let before = if index == 0 { normals[0] } else { direction(corners[index - 1], corners[index]) };
        let after = if index == last { normals[1] } else { direction(corners[index], corners[index + 1]) };
        let mut share = 0.5;
        if index > 0 && index < last {
            // The longer and steeper stretch keeps more of its direction, or it would swing far out.
            let say =
                |other: usize, way: Point| corners[index].distance(corners[other]).sqrt() * (0.3 + way.y);
            let (a, b) = (say(index - 1, before), say(index + 1, after));
            share = b / (a + b);
        }
        direction(Point::default(), before.towards(after, share))
    };
    let mut curve = Vec::with_capacity(3 * last + 1);
    curve.push(corners[0]);
    let mut leaving = tangent(0);
    for index in 0..last {
        let (from, to, arriving) = (corners[index], corners[index + 1], tangent(index + 1));
        let by_side = (index == 0 && normals[0].y == 0.0) || (index + 1 == last && normals[1].y == 0.0);
        let handle = |tangent: Point| {
            let length =
                (0.36 * from.distance(to)).min(LONGEST_HANDLE).min(0.6 * (to.y - from.y) / tangent.y.abs());
            // Beside its own box, a curve must not swing back.
            if by_side { length.min(((to.x - from.x) / tangent.x).max(0.0)) } else { length }
        };
        let (out, back) = (handle(leaving), handle(arriving));
        let piece = |tension: [f64; 2]| {
            let control = |end: Point, way: Point, length: f64| {
                Point::new(end.x + length * way.x, end.y + length * way.y)
            };
            [from, control(from, leaving, tension[0] * out), control(to, arriving, -tension[1] * back), to]
        };
        let passed = gates_between(gates, from, to);
        let mut fits = |piece: &Cubic| {
            passed.clone().all(|gate| {
                xs[gate] = bezier::x_at(*piece, gates[gate].y);
                gates[gate].admits(xs[gate])
            }) && stays_between_levels(*piece, gates, xs)
        };
        let fitted = TENSIONS.into_iter().map(piece).find(&mut fits).unwrap_or_else(|| {
            let line = bezier::line(from, to);
            passed.for_each(|gate| xs[gate] = bezier::x_at(line, gates[gate].y));
            line
        });
        curve.extend(&fitted[1..]);
        leaving = arriving;
    }
    curve
}

/// Drops the corners that bend a line only slightly, where the gates allow, since they would show as wiggles.
pub(super) fn drop_slight_corners(corners: &mut Vec<Point>, gates: &[Gate]) {
    let mut kept = 1;
    for index in 1..corners.len() {
        let (from, corner) = (corners[kept - 1], corners[index]);
        let is_slight = corners.get(index + 1).is_some_and(|&to| {
            // The first and last stretches set the ports, and must keep clear of their own boxes.
            let is_inner = kept > 1 && index + 2 < corners.len();
            let offset = (from.x_towards(to, corner.y) - corner.x).abs() * direction(from, to).y;
            let passed = &gates[gates_between(gates, from, to)];
            is_inner
                && offset < SLIGHT_BEND
                && passed.iter().all(|gate| gate.admits(from.x_towards(to, gate.y)))
        });
        corners[kept] = corner;
        kept += usize::from(!is_slight);
    }
    corners.truncate(kept);
}

fn gates_between(gates: &[Gate], from: Point, to: Point) -> std::ops::Range<usize> {
    let first = gates.partition_point(|gate| gate.y <= from.y);
    first..first + gates[first..].partition_point(|gate| gate.y < to.y)
}

fn direction(from: Point, to: Point) -> Point {
    let length = from.distance(to).max(1e-9);
    Point::new((to.x - from.x) / length, (to.y - from.y) / length)
}

/// Whether a piece, where it turns back in `x`, keeps from swinging out into what lies between two gates.
fn stays_between_levels(piece: Cubic, gates: &[Gate], xs: &[f64]) -> bool {
    const SWING_BESIDE_LABEL: f64 = 2.5;
    bezier::turning_points(piece).all(|point| {
        let next = gates.partition_point(|gate| gate.y < point.y);
        let [a, b] = [next.max(1) - 1, next.min(gates.len() - 1)];
        let hull = Gate::new(point.y, gates[a].left.min(gates[b].left), gates[a].right.max(gates[b].right));
        let swing = (point.x - xs[a]).abs().min((point.x - xs[b]).abs());
        hull.admits(point.x) && !(gates[a].in_strip && gates[b].in_strip && swing > SWING_BESIDE_LABEL)
    })
}
