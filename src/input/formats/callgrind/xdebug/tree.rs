//! Rebuilding the call tree from one run's blocks.

use std::io;

use foldhash::HashMap;

use super::blocks::Piece;
use super::callers::{Callers, Place, enter};
use super::fibers::{Fibers, Role};
use super::packed::{COSTS, Call, NameKey};
use super::spool::Spool;
use crate::input::Fault;
use crate::profile::{Builder, ContextId, FrameId, Function, Site};

const TIME: usize = 0;
const MEMORY: usize = 1;
const INTERNAL: &[u8] = b"php:internal";

#[derive(Default)]
pub(super) struct Run {
    spool: Spool,
    /// The names, and whether there was a summary. Its blocks are in the spool.
    known: Piece,
}

impl Run {
    pub fn push(&mut self, piece: Piece) -> io::Result<()> {
        self.known.files.extend(piece.files);
        self.known.functions.extend(piece.functions);
        self.known.has_summary |= piece.has_summary;
        self.spool.push(piece.blocks)
    }

    pub fn build(mut self, mut builder: Builder, scales: &[f64]) -> Result<Builder, Fault> {
        let mut functions: HashMap<(NameKey, NameKey), (FrameId, Role)> = HashMap::default();
        let has_fibers = self.known.functions.values().any(|name| Role::of(name) == Role::Switch);
        let (mut callers, mut fibers) = (Callers::new(has_fibers), has_fibers.then(Fibers::default));
        let mut calls = Vec::<Call>::new();
        let has_lines = builder.collects_sites();
        while let Some(mut blocks) = self.spool.pop()? {
            while let (Some(name), Some(file)) = (blocks.pop(), blocks.pop()) {
                let (function, role) = match functions.get(&(file, name)) {
                    Some(&known) => known,
                    None => {
                        let function = self.function(file, name)?;
                        let role = Role::of(function.name.as_bytes());
                        *functions.entry((file, name)).or_insert((builder.frame(function), role))
                    }
                };
                let (line, written) = blocks.pop_costs(has_lines).unwrap_or_default();
                calls.clear();
                calls.extend((0..blocks.pop().unwrap_or(0)).map_while(|_| blocks.pop_call(has_lines)));
                let in_calls =
                    |metric: usize| calls.iter().fold(0, |sum, call| call.costs[metric].saturating_add(sum));

                let mut claim =
                    callers.claim(name, || written[TIME].saturating_add(in_calls(TIME)), calls.len());
                let call = claim.as_ref().map(|(_, call)| *call);
                let line_of_call = call.map_or(0, |call| call.line);
                let caller = claim.as_mut().map(|(caller, _)| &mut **caller);
                let place = match &mut fibers {
                    Some(fibers) => fibers.enter(&mut builder, caller, line_of_call, function, role),
                    None => {
                        let caller = caller.map_or(ContextId::OUTSIDE, |caller| caller.context);
                        Place::at(enter(&mut builder, caller, line_of_call, function))
                    }
                };
                callers.open(place, &calls);
                builder.add_calls(place.context, 1.0);

                let mut own = written;
                if matches!(role, Role::Switch | Role::Suspend) {
                    // These repeat what ran on the other side of the switch, which has blocks of its own.
                    own = [0; COSTS];
                } else if let Some(call) = call
                    && own[MEMORY] == 0
                {
                    // Xdebug 3 writes 0 for a function that frees more than it allocates.
                    own[MEMORY] = call.costs[MEMORY].saturating_sub(in_calls(MEMORY)).min(0);
                }
                // The line of a built-in function is its caller's.
                let has_source = || self.known.files.get(&file).is_some_and(|file| file != INTERNAL);
                let holder = builder.enter_site(place.context, || {
                    Some(Site { lumps_self_cost: true, ..Site::at_line(line).filter(|_| has_source())? })
                });
                for (metric, scale) in scales.iter().enumerate() {
                    builder.add(holder, metric, own[metric] as f64 * scale);
                }
            }
        }
        builder.reverse_timeline();
        if !self.known.has_summary {
            builder.warn(
                "it is cut short: calls that had not returned are missing, and their callees stand as roots",
            );
        } else if callers.are_waiting() {
            builder.warn("some calls have no block of their own, so their cost is missing");
        }
        Ok(builder)
    }

    fn function(&self, file: NameKey, name: NameKey) -> Result<Function, Fault> {
        let undefined = || Fault::Broken(format!("function ({name}) was never defined"));
        let function = Function::named(self.known.functions.get(&name).ok_or_else(undefined)?);
        let file = self.known.files.get(&file).filter(|file| *file != INTERNAL).map_or(&[][..], |file| file);
        Ok(function.in_file(file).built_in_unless_in_file())
    }
}
