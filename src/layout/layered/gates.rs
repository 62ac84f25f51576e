//! How far an edge may move at each level without meeting a box, a label or another edge.

use super::channels::{CHECKPOINTS, CURVE_GATES, Channels, LEVELS, Passage, STRIP_BOTTOM, STRIP_TOP};

/// How much of the way to its neighbour a curve may swing at a checkpoint.
const CHECKPOINT_SHARE: f64 = 0.6;

// The extra distance that a line keeps, where there is room, from boxes, labels and other lines.
const BOX_AIR: f64 = 10.0;
const LABEL_AIR: f64 = 22.0;
const LINE_AIR: f64 = 3.0;
/// For each unit of slope, as a share of the usual gap.
const SLANT_AIR: f64 = 0.7;

/// The stretch of a level that an edge may pass through.
#[derive(Debug, Clone, Copy)]
pub(super) struct Gate {
    pub y: f64,
    pub left: f64,
    pub right: f64,
    pub in_strip: bool,
}

impl Gate {
    pub fn new(y: f64, left: f64, right: f64) -> Self {
        Self { y, left, right, in_strip: false }
    }

    pub fn admits(&self, x: f64) -> bool {
        self.left - 0.1 <= x && x <= self.right + 0.1
    }
}

/// The part of a passage's gate that leaves some air around its line.
pub(super) fn airy_gate(channels: &Channels, passage: &Passage, level: usize) -> Gate {
    let (left, right) = (limits::<LEFT>(channels, passage, level), limits::<RIGHT>(channels, passage, level));
    let middle = if left.airy > right.airy { (left.airy + right.airy) / 2.0 } else { left.airy };
    let within = |x: f64| x.max(left.hard).min(right.hard);
    Gate::new(channels.heights[passage.row][level], within(middle), within(right.airy.max(middle)))
}

/// Where a passage's curve may go, and where the passage is now.
pub(super) fn curve_gates(channels: &Channels, passage: &Passage) -> [(Gate, f64); CURVE_GATES] {
    let heights = channels.heights[passage.row];
    let level = |level: usize| {
        let (left, right) =
            (limits::<LEFT>(channels, passage, level), limits::<RIGHT>(channels, passage, level));
        (
            Gate { y: heights[level], left: left.hard, right: right.hard, in_strip: is_in_strip(level) },
            passage.xs[level],
        )
    };
    let checkpoint = |nth: usize| {
        let x = passage.at_checkpoints()[nth];
        let y = heights[0] + CHECKPOINTS[nth] * (heights[1] - heights[0]);
        let mut gate = Gate::new(y, f64::NEG_INFINITY, f64::INFINITY);
        for &other in passage.neighbours.as_flattened().iter().flatten() {
            let other = &channels.passages[other as usize];
            let limit = x + CHECKPOINT_SHARE * (other.at_checkpoints()[nth] - x);
            match (other.xs[0] < passage.xs[0], other.xs[1] < passage.xs[1]) {
                (true, true) => gate.left = gate.left.max(limit),
                (false, false) => gate.right = gate.right.min(limit),
                _crossing => {}
            }
        }
        (gate, x)
    };
    [level(0), checkpoint(0), checkpoint(1), level(1), level(2), level(3)]
}

fn is_in_strip(level: usize) -> bool {
    level == STRIP_TOP || level == STRIP_BOTTOM
}

const LEFT: usize = 0;
const RIGHT: usize = 1;

/// One side of a gate.
struct Limits {
    /// It never shuts out the passage's present place.
    hard: f64,
    airy: f64,
}

#[inline(always)]
fn limits<const HAND: usize>(channels: &Channels, passage: &Passage, level: usize) -> Limits {
    // The left side is worked out like the right one, with `x` mirrored.
    let sign = if HAND == LEFT { -1.0 } else { 1.0 };
    let (end, in_strip, present) = (usize::from(level > 0), is_in_strip(level), sign * passage.xs[level]);
    let wall = if in_strip { f64::INFINITY } else { sign * passage.walls[end][HAND] };
    let mut hard = wall - passage.clearance[end] - 2.0;
    let mut airy = hard - BOX_AIR;
    if let Some(other) = passage.neighbours[end][HAND] {
        let other = &channels.passages[other as usize];
        let gap = passage.clearance[end] + other.clearance[end];
        let labels = if in_strip { passage.label[HAND] + other.label[1 - HAND] } else { 0.0 };
        let (nearest, air) = if labels > 0.0 {
            ((sign * other.xs[STRIP_TOP]).min(sign * other.xs[STRIP_BOTTOM]) - labels, LABEL_AIR)
        } else {
            // Slanting lines must be further apart along the level to look as far apart.
            let (a, b, heights) =
                (level.max(1) - 1, (level + 1).min(LEVELS - 1), &channels.heights[passage.row]);
            let run = (other.xs[b] - other.xs[a]).abs().min((passage.xs[b] - passage.xs[a]).abs());
            (sign * other.xs[level], LINE_AIR + gap * SLANT_AIR * (run / (heights[b] - heights[a])).min(5.0))
        };
        hard = hard.min(nearest - gap);
        // Air keeps a line from closing in on a label or a port, but is not worth a kink there.
        let is_settled = labels > 0.0 || passage.has_label() || (!in_strip && passage.at_box[end]);
        airy = airy.min(if is_settled { (nearest - gap - air).max(present) } else { nearest - gap - air });
    }
    Limits { hard: sign * hard.max(present), airy: sign * airy }
}
