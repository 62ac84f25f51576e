//! Turns the entries and exits of one thread into stacks.

use crate::profile::{Builder, ContextId, FrameId, Function, Site, Unit};

pub(super) struct Tracer {
    metric: usize,
    /// Whether its clock counts time, and not something else such as bytes.
    is_timed: bool,
    stack: Vec<ContextId>,
    now: f64,
}

/// A function, and the line that it was on, if that is known.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub frame: FrameId,
    pub line: u32,
}

impl Place {
    /// The context that takes its cost and its callees when `caller` calls it.
    #[inline]
    pub fn enter(self, builder: &mut Builder, caller: ContextId) -> ContextId {
        let context = builder.child(caller, self.frame);
        builder.enter_site(context, || Site::at_line(self.line))
    }
}

impl Tracer {
    pub fn new(builder: &Builder, metric: usize) -> Self {
        let is_timed = builder.metrics[metric].unit == Unit::Nanoseconds;
        Self { metric, is_timed, stack: Vec::new(), now: f64::NEG_INFINITY }
    }

    /// Charges the time since the last event to the running function. Within a call, time never goes back.
    #[inline]
    fn advance(&mut self, builder: &mut Builder, time: f64) {
        let Some(&running) = self.stack.last() else {
            self.now = time;
            return;
        };
        if time > self.now {
            if self.is_timed {
                builder.set_interval(self.now, time);
            }
            let running = builder.or_no_stack(running);
            builder.add(running, self.metric, time - self.now);
            self.now = time;
        }
    }

    /// Returns the context that was entered. Without a place, the caller goes on running.
    #[inline]
    pub fn enter(&mut self, builder: &mut Builder, place: Option<Place>, time: f64) -> ContextId {
        self.advance(builder, time);
        let caller = self.stack.last().copied().unwrap_or(ContextId::OUTSIDE);
        let context = place.map_or(caller, |place| place.enter(builder, caller));
        self.stack.push(context);
        context
    }

    /// Leaves the innermost function, if there is one.
    #[inline]
    pub fn leave(&mut self, builder: &mut Builder, time: f64) {
        self.advance(builder, time);
        self.stack.pop();
    }
}

/// The function in a frame that dotnet-trace wrote, such as `Shop!Shop.Cart.Total()`. It also writes
/// frames that are none: the process and thread at the root, and the kind of time at the leaf.
pub(super) fn dotnet_function(name: &[u8]) -> Option<Function> {
    let is_process = [&b"Process64 "[..], b"Process32 "].iter().any(|start| name.starts_with(start));
    let is_thread = matches!(name, b"(Non-Activities)" | b"Threads") || name.starts_with(b"Thread (");
    let is_kind = matches!(name, b"CPU_TIME" | b"UNMANAGED_CODE_TIME" | b"BLOCKED_TIME");
    (!is_process && !is_thread && !is_kind).then(|| Function::named(name))
}
