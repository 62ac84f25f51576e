//! Turns the entries and exits of one thread into stacks.

use crate::profile::{Builder, ContextId, FunctionId};

pub(super) struct Tracer {
    thread: ContextId,
    metric: usize,
    stack: Vec<ContextId>,
    now: f64,
}

impl Tracer {
    pub fn new(thread: ContextId, metric: usize) -> Self {
        Self { thread, metric, stack: Vec::new(), now: f64::NEG_INFINITY }
    }

    /// Charges the time since the last event to the running function. Time never goes back.
    fn advance(&mut self, builder: &mut Builder, time: f64) {
        if time > self.now {
            self.stack
                .last()
                .into_iter()
                .for_each(|&running| builder.add(running, self.metric, time - self.now));
            self.now = time;
        }
    }

    /// Returns the context that was entered.
    pub fn enter(&mut self, builder: &mut Builder, function: FunctionId, time: f64) -> ContextId {
        self.advance(builder, time);
        let context = builder.child(self.stack.last().copied().unwrap_or(self.thread), function);
        self.stack.push(context);
        context
    }

    /// Leaves the innermost function, if there is one.
    pub fn leave(&mut self, builder: &mut Builder, time: f64) {
        self.advance(builder, time);
        self.stack.pop();
    }
}
