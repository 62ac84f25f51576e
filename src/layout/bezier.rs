//! Cubic Bézier curves.

use super::Point;

/// A start, two control points and an end.
pub(super) type Cubic = [Point; 4];

pub(super) fn line(from: Point, to: Point) -> Cubic {
    [from, from.towards(to, 1.0 / 3.0), from.towards(to, 2.0 / 3.0), to]
}

/// The part of a piece from its start to the parameter `t`.
fn head([a, b, c, d]: Cubic, t: f64) -> Cubic {
    let (ab, bc, cd) = (a.towards(b, t), b.towards(c, t), c.towards(d, t));
    let abc = ab.towards(bc, t);
    [a, ab, abc, abc.towards(bc.towards(cd, t), t)]
}

pub(super) fn point_at(piece: Cubic, t: f64) -> Point {
    head(piece, t)[3]
}

/// The points, apart from its ends, at which a piece stops going left or right.
pub(super) fn turning_points(piece: Cubic) -> impl Iterator<Item = Point> {
    let [a, b, c] = [0, 1, 2].map(|index| piece[index + 1].x - piece[index].x);
    // The roots of the derivative, in a form that also holds when it is linear. No root gives NaN.
    let root = (b * b - a * c).sqrt();
    let roots =
        [a / (a - b + root), a / (a - b - root), if a == 0.0 { 2.0 * b / (2.0 * b - c) } else { 0.0 }];
    roots.into_iter().filter(|&t| 0.0 < t && t < 1.0).map(move |t| point_at(piece, t))
}

/// The `x` at which a piece that only descends passes the height `y`.
pub(super) fn x_at(piece: Cubic, y: f64) -> f64 {
    let [a, b, c, d] = piece.map(|point| point.y);
    let (linear, square, cube) = (3.0 * (b - a), 3.0 * (a - 2.0 * b + c), d - a + 3.0 * (b - c));
    // Newton's method, falling back on halving where the curve is too flat for it.
    let (mut low, mut high, mut t) = (0.0, 1.0, (y - a) / (d - a));
    for _ in 0..24 {
        let error = a + t * (linear + t * (square + t * cube)) - y;
        if error.abs() < 0.01 {
            break;
        }
        *(if error > 0.0 { &mut high } else { &mut low }) = t;
        let better = t - error / (linear + t * (2.0 * square + 3.0 * t * cube));
        t = if low < better && better < high { better } else { (low + high) / 2.0 };
    }
    point_at(piece, t).x
}

/// Cuts a chain of pieces off where it comes within `distance` of its end. It keeps at least one piece.
pub(super) fn shorten(curve: &mut Vec<Point>, distance: f64) {
    let Some(&end) = curve.last() else { return };
    while curve.len() > 4 && curve[curve.len() - 4].distance(end) <= distance {
        curve.truncate(curve.len() - 3);
    }
    let Some(last) = curve.last_chunk_mut() else { return };
    let (mut far, mut near) = (0.0, 1.0);
    for _ in 0..9 {
        let t = (far + near) / 2.0;
        *(if point_at(*last, t).distance(end) > distance { &mut far } else { &mut near }) = t;
    }
    *last = head(*last, far);
}
