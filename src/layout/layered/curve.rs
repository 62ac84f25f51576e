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
        let whole = Stretch { from, to, leaving, arriving, by_side };
        match whole.fit(TENSIONS[0], gates, xs).or_else(|_| whole.fit(TENSIONS[1], gates, xs)) {
            Ok(piece) => curve.extend(&piece[1..]),
            Err(Some(Gate { y, in_strip: true, .. })) => {
                // Pinned to the straight line at the label in its way, it can still be round at both ends.
                let (pin, along) = (Point::new(from.x_towards(to, y), y), direction(from, to));
                xs[gates_between(gates, from, pin).end] = pin.x;
                curve.extend(&Stretch { to: pin, arriving: along, ..whole }.roundest(gates, xs)[1..]);
                curve.extend(&Stretch { from: pin, leaving: along, ..whole }.roundest(gates, xs)[1..]);
            }
            Err(_) => curve.extend(&whole.roundest(gates, xs)[1..]),
        }
        leaving = arriving;
    }
    curve
}

/// A part of the line that is to become one piece of curve, with its directions at both ends.
#[derive(Clone, Copy)]
struct Stretch {
    from: Point,
    to: Point,
    leaving: Point,
    arriving: Point,
    /// Whether it ends on the side of a box, which it must not swing back into.
    by_side: bool,
}

impl Stretch {
    fn roundest(&self, gates: &[Gate], xs: &mut [f64]) -> Cubic {
        TENSIONS.into_iter().find_map(|tension| self.fit(tension, gates, xs).ok()).unwrap_or_else(|| {
            for gate in gates_between(gates, self.from, self.to) {
                xs[gate] = self.from.x_towards(self.to, gates[gate].y);
            }
            bezier::line(self.from, self.to)
        })
    }

    /// The piece with these tensions if it passes the gates; else the one in its way, if any.
    fn fit(&self, tension: [f64; 2], gates: &[Gate], xs: &mut [f64]) -> Result<Cubic, Option<Gate>> {
        let Self { from, to, .. } = *self;
        let control = |end: Point, way: Point, tension: f64| {
            let mut length =
                (0.36 * from.distance(to)).min(LONGEST_HANDLE).min(0.6 * (to.y - from.y) / way.y.abs());
            if self.by_side {
                length = length.min(((to.x - from.x) / way.x).max(0.0));
            }
            Point::new(end.x + tension * length * way.x, end.y + tension * length * way.y)
        };
        let piece =
            [from, control(from, self.leaving, tension[0]), control(to, self.arriving, -tension[1]), to];
        for gate in gates_between(gates, from, to) {
            xs[gate] = bezier::x_at(piece, gates[gate].y);
            if !gates[gate].admits(xs[gate]) {
                return Err(Some(gates[gate]));
            }
        }
        if stays_between_levels(piece, gates, xs) { Ok(piece) } else { Err(None) }
    }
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
