//! From a callgrind file's sums to contexts and links.

use foldhash::{HashMap, HashSet};

use super::{CUT_SHORT, Costs, Parser, Place, Position};
use crate::input::scan::{integer, split_once, symbol};
use crate::profile::{Builder, ContextId, Function, Metric, text};

impl Parser {
    pub(super) fn build(mut self) -> Builder {
        let is_cut = self.lacks_its_end() || (!self.ended && self.calls_a_lost_function());
        // pprof writes every count as 0.
        let counts_calls = !self.header.is_uncounted && self.calls.values().any(|call| call.count > 0.0);
        if is_cut || self.pending_calls.is_some() {
            self.builder.warn(CUT_SHORT);
        }
        let contexts = self.place_functions();
        let mut builder = self.builder;
        let enter = |builder: &mut Builder, function: usize, at: Position| {
            let is_elsewhere = self.functions.keys()[function].file != at.file;
            builder.enter_site(contexts[function], || {
                at.site(is_elsewhere.then(|| text(&self.files.names[at.file])))
            })
        };
        for (function, costs) in self.functions.values().enumerate() {
            for (at, costs) in costs.parts() {
                let context = enter(&mut builder, function, at);
                for (metric, &cost) in costs.by_metric.iter().enumerate() {
                    builder.add(context, metric, cost);
                }
            }
        }
        let calls = self.calls.iter().flat_map(|(&ends, call)| call.parts().map(move |part| (ends, part)));
        for ((caller, callee), (at, call)) in calls {
            let from = enter(&mut builder, caller, at);
            let link = builder.link(from, contexts[callee]);
            if counts_calls {
                builder.add_link_calls(link, call.count);
            }
            for (metric, &cost) in call.by_metric.iter().enumerate() {
                builder.add_flow(link, metric, cost);
            }
        }
        if is_cut {
            // Only recursion counts a cost twice, so the whole is at least the heaviest call outside it.
            let is_outermost = |function: usize| {
                split_suffix(&self.names.names[self.functions.keys()[function].name], true).1
                    != Suffix::Deeper
            };
            for metric in 0..builder.metrics.len() {
                let calls = self.calls.iter().filter(|&(&(_, callee), _)| is_outermost(callee));
                let costs = calls
                    .flat_map(|(_, call)| call.parts())
                    .filter_map(|(_, call)| call.by_metric.get(metric).copied());
                builder.account_for_lost(metric, costs.fold(0.0, f64::max));
            }
        }
        if let Some(wall) = Metric::wall().counterpart(&builder.metrics) {
            builder.make_default(wall);
        }
        builder
    }

    /// Whether cost went to a function that has no block.
    fn calls_a_lost_function(&self) -> bool {
        let name = |place: &Place| &*self.names.names[place.name];
        let with_block = self.functions.iter().filter(|(_, costs)| costs.count > 0.0);
        let defined: HashSet<&[u8]> = with_block.map(|(place, _)| name(place)).collect();
        let has_cost =
            |call: &Costs| call.parts().any(|(_, part)| part.by_metric.iter().any(|&cost| cost != 0.0));
        self.calls.iter().any(|(&(_, callee), call)| {
            !defined.contains(name(&self.functions.keys()[callee])) && has_cost(call)
        })
    }

    pub(super) fn function_at(&self, place: Place) -> Function {
        let whole = &self.names.names[place.name];
        let name = if self.builder.detail.keep_recursion {
            whole
        } else {
            split_suffix(whole, self.header.is_valgrind).0
        };
        let function = symbol(if name.is_empty() { Function::UNKNOWN.as_bytes() } else { name });
        function
            .in_file(&self.files.names[place.file])
            .in_module(&self.objects.names[place.object])
            .with_place_from_name()
    }

    /// The context of each function. Some writers leave out a callee's file, so a function that has
    /// no block is taken for the only one of its name that has.
    fn place_functions(&mut self) -> Vec<ContextId> {
        let mut defined: HashMap<usize, Option<Place>> = HashMap::default();
        for (&place, _) in self.functions.iter().filter(|(_, costs)| costs.count > 0.0) {
            defined.entry(place.name).and_modify(|only| *only = None).or_insert(Some(place));
        }
        let split = |place: &Place| split_suffix(&self.names.names[place.name], self.header.is_valgrind);
        let marks_recursion = self.header.marks_recursion
            || self.functions.keys().any(|place| split(place).1 == Suffix::Deeper);
        let mut contexts = Vec::with_capacity(self.functions.len());
        for (&place, costs) in &self.functions {
            let only = defined
                .get(&place.name)
                .copied()
                .flatten()
                .filter(|_| costs.count == 0.0 && !self.header.is_valgrind);
            let place = only.unwrap_or(place);
            let (_, suffix) = split(&place);
            let keeps_name = self.builder.detail.keep_recursion || suffix == Suffix::None;
            let function = self.builder.frame(self.function_at(place));
            let context = self.builder.shared(function, if keeps_name { 0 } else { place.name as u32 });
            match suffix {
                // One context pools all deeper levels, so on its own it enters itself.
                Suffix::Deeper if keeps_name => {}
                Suffix::Deeper => self.builder.add_outermost(context, 0, 0.0),
                _ if marks_recursion => self.builder.mark_outermost(context),
                _ => {}
            }
            contexts.push(context);
        }
        contexts
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Suffix {
    None,
    /// `f'2`: a recursion level.
    Deeper,
    /// `f'g'main`: its callers, from `--separate-callers`.
    Callers,
}

fn split_suffix(name: &[u8], is_valgrind: bool) -> (&[u8], Suffix) {
    // Rust lifetimes and Python's `<method 'read'>` have apostrophes too.
    let starts_suffix = |&at: &usize| at > 0 && !b"<& (".contains(&name[at - 1]);
    let Some(at) = memchr::memchr_iter(b'\'', name).find(starts_suffix) else { return (name, Suffix::None) };
    let suffix = &name[at + 1..];
    match integer(split_once(suffix, b"'").map_or(suffix, |(level, _)| level)) {
        Some(_) => (&name[..at], Suffix::Deeper),
        None if is_valgrind => (&name[..at], Suffix::Callers),
        None => (name, Suffix::None),
    }
}
