//! Putting what a fiber did under the `start` or `resume` that ran it. Xdebug gives a fiber no caller.

use foldhash::HashMap;

use super::callers::{Place, enter};
use crate::profile::{Builder, ContextId, FrameId};

/// The script's own fiber.
const MAIN: usize = 0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Plain,
    Script,
    /// It runs a fiber until that suspends or ends.
    Switch,
    Suspend,
}

impl Role {
    pub fn of(name: &[u8]) -> Self {
        match name {
            b"{main}" => Self::Script,
            b"php::Fiber->start" | b"php::Fiber->resume" | b"php::Fiber->throw" => Self::Switch,
            b"php::Fiber::suspend" => Self::Suspend,
            _ => Self::Plain,
        }
    }
}

/// Blocks come last first, so a switch comes just before the blocks that ran inside it.
#[derive(Default)]
pub(super) struct Fibers {
    /// The switches that the current block may be inside, the innermost last.
    switches: Vec<Place>,
    follows_switch: bool,
    count: usize,
    /// How each context was entered: its caller, the line of the call, and its function.
    steps: HashMap<ContextId, (ContextId, u64, FrameId)>,
}

impl Fibers {
    /// The place of a block that `caller` claimed, if any did.
    pub fn enter(
        &mut self,
        builder: &mut Builder,
        caller: Option<&mut Place>,
        line: u64,
        function: FrameId,
        role: Role,
    ) -> Place {
        let above = match caller {
            Some(caller) => {
                self.move_under_switch(builder, caller);
                *caller
            }
            None if role == Role::Script => {
                self.switches.clear();
                Place::at(ContextId::OUTSIDE)
            }
            // A fiber's first function returns just before the switch does. One that never returns has none.
            None => {
                let switch = self.switches.last().filter(|_| self.follows_switch);
                let base = switch.map_or(ContextId::OUTSIDE, |switch| switch.context);
                self.count += 1;
                Place { context: base, fiber: self.count, base }
            }
        };
        let place = Place { context: self.step(builder, above.context, line, function), ..above };
        self.follows_switch = role == Role::Switch;
        if self.follows_switch {
            self.switches.push(place);
        }
        place
    }

    fn step(&mut self, builder: &mut Builder, caller: ContextId, line: u64, function: FrameId) -> ContextId {
        let context = enter(builder, caller, line, function);
        self.steps.entry(context).or_insert((caller, line, function));
        context
    }

    /// Moves an invocation that is running to the switch that its fiber now runs in.
    fn move_under_switch(&mut self, builder: &mut Builder, place: &mut Place) {
        if let Some(own) = self.switches.iter().position(|switch| switch.fiber == place.fiber) {
            self.switches.truncate(own);
        }
        let Some(base) = self.switches.last().map(|switch| switch.context) else { return };
        if place.fiber == MAIN || base == place.base {
            return;
        }
        let (mut path, mut context) = (Vec::new(), place.context);
        while context != place.base
            && let Some(&(caller, line, function)) = self.steps.get(&context)
        {
            path.push((line, function));
            context = caller;
        }
        (place.context, place.base) = (base, base);
        for (line, function) in path.into_iter().rev() {
            place.context = self.step(builder, place.context, line, function);
        }
    }
}
