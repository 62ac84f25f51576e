//! Rebuilding the call tree from one run's blocks.

use std::io::{self, Read, Seek, SeekFrom, Write};

use foldhash::HashMap;
use tempfile::SpooledTempFile;

use super::blocks::{COSTS, NameKey, Packed, Piece};
use crate::input::Fault;
use crate::profile::{Builder, ContextId, FrameId, Function, Site};

/// Packed blocks beyond this size wait in a temporary file, so that memory does not follow the input's size.
const KEPT_IN_MEMORY: usize = 32 << 20;
/// How many open callers are searched for a block that is out of order, as fibers leave them.
const CALLERS_SEARCHED: usize = 64;
const INTERNAL: &[u8] = b"php:internal";

pub(super) struct Run {
    spool: SpooledTempFile,
    piece_lengths: Vec<usize>,
    /// The names, and whether there was a summary. Its blocks are in the spool.
    known: Piece,
}

impl Default for Run {
    fn default() -> Self {
        Self {
            spool: SpooledTempFile::new(KEPT_IN_MEMORY),
            piece_lengths: Vec::new(),
            known: Piece::default(),
        }
    }
}

/// An invocation whose callees are still to come.
struct Open {
    context: ContextId,
    /// Its callees in the list of all expected ones, the next one first.
    expects: std::ops::Range<usize>,
}

#[derive(Default)]
struct Callers {
    open: Vec<Open>,
    expected: Vec<NameKey>,
    /// The line that calls each of `expected`, where lines are kept.
    lines: Vec<u64>,
}

impl Callers {
    /// The context of the nearest open invocation whose next callee is `function`, and the line of that call.
    #[inline]
    fn claim(&mut self, function: NameKey) -> (ContextId, u64) {
        let waits =
            |open: &&mut Open| !open.expects.is_empty() && self.expected[open.expects.start] == function;
        let Some(caller) = self.open.iter_mut().rev().take(CALLERS_SEARCHED).find(waits) else {
            return (ContextId::OUTSIDE, 0);
        };
        let line = self.lines.get(caller.expects.start).copied().unwrap_or(0);
        caller.expects.start += 1;
        let context = caller.context;
        while self.open.pop_if(|open| open.expects.is_empty()).is_some() {}
        self.expected.truncate(self.open.last().map_or(0, |open| open.expects.end));
        (context, line)
    }
}

impl Run {
    pub fn push(&mut self, piece: Piece) -> io::Result<()> {
        self.known.files.extend(piece.files);
        self.known.functions.extend(piece.functions);
        self.known.has_summary |= piece.has_summary;
        self.piece_lengths.push(piece.blocks.0.len());
        self.spool.write_all(&piece.blocks.0)
    }

    pub fn build(mut self, mut builder: Builder, scales: &[f64]) -> Result<Builder, Fault> {
        let mut functions: HashMap<(NameKey, NameKey), FrameId> = HashMap::default();
        let (mut callers, mut blocks) = (Callers::default(), Packed::default());
        let has_lines = builder.collects_sites();
        let mut end = self.piece_lengths.iter().sum::<usize>();
        for &length in self.piece_lengths.iter().rev() {
            end -= length;
            blocks.0.resize(length, 0);
            self.spool.seek(SeekFrom::Start(end as u64))?;
            self.spool.read_exact(&mut blocks.0)?;
            while let (Some(name), Some(file)) = (blocks.pop(), blocks.pop()) {
                let function = match functions.get(&(file, name)) {
                    Some(&function) => function,
                    None => {
                        *functions.entry((file, name)).or_insert(builder.frame(self.function(file, name)?))
                    }
                };
                let (caller, call_line) = callers.claim(name);
                let caller = builder.enter_site(caller, || Site::at_line(call_line));
                let context = builder.child(caller, function);
                builder.add_calls(context, 1.0);
                // The line of a built-in function is its caller's.
                let line = has_lines.then(|| blocks.pop()).flatten();
                let has_source = || self.known.files.get(&file).is_some_and(|file| file != INTERNAL);
                let holder = builder.enter_site(context, || {
                    Some(Site { lumps_self_cost: true, ..Site::at_line(line?).filter(|_| has_source())? })
                });
                for metric in (0..COSTS).rev() {
                    let cost = blocks.pop_signed().unwrap_or(0) as f64;
                    scales
                        .get(metric)
                        .into_iter()
                        .for_each(|scale| builder.add(holder, metric, cost * scale));
                }
                let (count, start) = (blocks.pop().unwrap_or(0), callers.expected.len());
                if count > 0 {
                    callers.lines.truncate(start);
                    callers.expected.extend((0..count).map_while(|_| {
                        if has_lines {
                            callers.lines.push(blocks.pop()?);
                        }
                        blocks.pop()
                    }));
                    callers.open.push(Open { context, expects: start..callers.expected.len() });
                }
            }
        }
        builder.reverse_timeline();
        if !self.known.has_summary {
            builder.warn(
                "it is cut short: calls that had not returned are missing, and their callees stand as roots",
            );
        } else if !callers.open.is_empty() {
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
