//! Turns the entries and exits of one thread into stacks.

use crate::profile::{Builder, ContextId, FrameId};

/// Times are in the metric's unit. The builder's labels must be the thread's while it is used.
pub(super) struct Tracer {
    metric: usize,
    /// The time of day, in nanoseconds, at which the tracer's times are 0. `None` if they are no times.
    origin: Option<f64>,
    stack: Vec<ContextId>,
    now: f64,
}

impl Tracer {
    pub fn new(metric: usize, origin: Option<f64>) -> Self {
        Self { metric, origin, stack: Vec::new(), now: f64::NEG_INFINITY }
    }

    /// Charges the time since the last event to the running function. Time never goes back.
    fn advance(&mut self, builder: &mut Builder, time: f64) {
        if time <= self.now {
            return;
        }
        if let Some(&running) = self.stack.last() {
            self.set_interval(builder, time);
            builder.add(running, self.metric, time - self.now);
        }
        self.now = time;
    }

    fn set_interval(&self, builder: &mut Builder, end: f64) {
        if let Some(origin) = self.origin {
            builder.set_interval(origin + self.now, origin + end);
        }
    }

    /// Returns the context that was entered. A call that is counted next has this time.
    pub fn enter(&mut self, builder: &mut Builder, frame: FrameId, time: f64) -> ContextId {
        self.advance(builder, time);
        self.set_interval(builder, self.now);
        let context = builder.child(self.stack.last().copied().unwrap_or(ContextId::OUTSIDE), frame);
        self.stack.push(context);
        context
    }

    /// Leaves the innermost function, if there is one.
    pub fn leave(&mut self, builder: &mut Builder, time: f64) {
        self.advance(builder, time);
        self.stack.pop();
    }
}
