//! Frames in time order.

use super::{FlameError, Frame};
use crate::profile::{Context, ContextId, FrameKind, Side};
use crate::transform::Study;
use crate::view::Compared;

/// Leaves out frames narrower than `least`, a share of the whole width.
pub(super) fn frames(study: &Study, least: f64) -> Result<Vec<Frame>, FlameError> {
    let no_order = || FlameError::NoTimeOrder { format: study.about().formats.join(", ") };
    let study = study.with_timeline().ok_or_else(no_order)?;
    let profile = study.side();
    let moments = || profile.timeline.iter().filter(|moment| moment.cost != 0.0);
    moments().next().ok_or_else(no_order)?;
    let whole: f64 = moments().map(|moment| moment.cost.abs()).sum();
    let mut chart = Chart::new(profile, whole, least * whole);
    for moment in moments() {
        chart.move_to(moment.context);
        chart.now += moment.cost.abs();
        chart.spent += moment.cost;
    }
    chart.move_to(ContextId::OUTSIDE);
    Ok(chart.frames)
}

/// A flame chart, as far as it has been drawn.
struct Chart<'a> {
    profile: &'a Side,
    floor: f64,
    frames: Vec<Frame>,
    /// The contexts on the stack, each with the index of its frame and the cost spent before it.
    stack: Vec<(ContextId, usize, f64)>,
    is_on_stack: Vec<bool>,
    entering: Vec<ContextId>,
    now: f64,
    /// The cost so far. It falls behind `now` where costs are negative.
    spent: f64,
}

impl<'a> Chart<'a> {
    fn new(profile: &'a Side, width: f64, floor: f64) -> Self {
        let cost = Compared { now: profile.total(), before: None };
        Self {
            profile,
            floor,
            frames: vec![Frame { function: None, kind: FrameKind::Plain, depth: 0, start: 0.0, width, cost }],
            stack: Vec::new(),
            is_on_stack: vec![false; profile.contexts.len()],
            entering: Vec::new(),
            now: 0.0,
            spent: 0.0,
        }
    }

    /// Ends and starts frames until `context` is the innermost.
    fn move_to(&mut self, context: ContextId) {
        let mut shared = context;
        while shared != ContextId::OUTSIDE && !self.is_on_stack[shared] {
            self.entering.push(shared);
            // In a tree, a context's one link has its index.
            shared = self.profile.links[shared.index()].from;
        }
        while let Some((left, index, spent_before)) = self.stack.pop_if(|open| open.0 != shared) {
            self.is_on_stack[left] = false;
            let frame = &mut self.frames[index];
            (frame.width, frame.cost.now) = (self.now - frame.start, self.spent - spent_before);
            if frame.width < self.floor {
                self.frames.truncate(index);
            }
        }
        while let Some(entered) = self.entering.pop() {
            self.is_on_stack[entered] = true;
            self.stack.push((entered, self.frames.len(), self.spent));
            let Context { function, kind, .. } = self.profile.contexts[entered];
            let (depth, start) = (self.stack.len(), self.now);
            self.frames.push(Frame {
                function: Some(function),
                kind,
                depth,
                start,
                width: 0.0,
                cost: Compared::default(),
            });
        }
    }
}
