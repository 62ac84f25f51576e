//! What each frame line stands for. Most lines come many times, and are parsed once.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use indexmap::IndexSet;

use super::frame::Frame;
use super::homeless::{self, Evidence};
use crate::input::formats::perf::naming;
use crate::profile::{Builder, FrameId, FrameKind, text};

/// Failed unwinding gives new addresses without end, so the lines are forgotten when there are this many.
const MOST_LINES: usize = 1 << 18;

/// A symbol or module, by its index among the texts.
pub(super) type TextId = u32;

/// A frame as perf printed it.
#[derive(Clone, Copy, Default)]
pub(super) struct Printed {
    pub address: u64,
    /// Where its symbol starts, if its offset was printed.
    pub start: Option<u64>,
    pub symbol: TextId,
    pub module: TextId,
    pub is_inlined: bool,
}

/// A distinct line, by its index.
pub(super) type LineId = u32;

struct Line {
    text: Range<usize>,
    printed: Printed,
    /// The line that it last called. Trying that first mostly spares hashing.
    callee: LineId,
    /// Its frames when it was last in this module and inlined or not, which is all that its callers decide.
    last_frames: Option<(TextId, bool, Range<u32>)>,
}

#[derive(Default)]
pub(super) struct FrameTable {
    lines: Vec<Line>,
    line_text: Vec<u8>,
    line_ids: HashTable<LineId>,
    hasher: RandomState,
    texts: IndexSet<Box<[u8]>, RandomState>,
    /// By symbol, module and whether it is inlined.
    ranges: HashMap<(TextId, TextId, bool), Range<u32>>,
    frames: Vec<FrameId>,
    /// By a symbol and its start.
    stand_ins: HashMap<(TextId, Option<u64>), TextId>,
    /// By module and start, the highest address that was seen in a symbol.
    extents: HashMap<(TextId, u64), u64>,
    /// Stand-in modules, each with a real one that was next to it on a stack.
    neighbours: IndexSet<(TextId, TextId), RandomState>,
}

impl FrameTable {
    /// `caller` is the line after it.
    #[inline]
    pub fn parse(&mut self, line: &[u8], caller: Option<LineId>) -> (LineId, Printed) {
        let is_it = |&id: &LineId| {
            self.lines.get(id as usize).is_some_and(|known| self.line_text[known.text.clone()] == *line)
        };
        let expected = caller.and_then(|caller| self.lines.get(caller as usize)).map(|caller| caller.callee);
        let id =
            expected.filter(is_it).or_else(|| self.line_ids.find(self.hasher.hash_one(line), is_it).copied());
        let id = id.unwrap_or_else(|| self.add_line(line));
        if let Some(caller) = caller.and_then(|caller| self.lines.get_mut(caller as usize)) {
            caller.callee = id;
        }
        (id, self.lines[id as usize].printed)
    }

    #[cold]
    fn add_line(&mut self, line: &[u8]) -> LineId {
        let frame = Frame::parse(line);
        let (address, symbol, module) =
            (frame.number(), self.intern(frame.symbol), self.intern(frame.module));
        let start = frame.offset.and_then(|offset| address.checked_sub(offset));
        if let Some(start) = start
            && !frame.module.is_empty()
            && !frame.is_in_kernel()
        {
            self.extend(module, start, address);
        }
        if self.lines.len() == MOST_LINES {
            (self.lines, self.line_text, self.line_ids) = Default::default();
        }
        let printed = Printed { address, start, symbol, module, is_inlined: frame.inlined };
        let (id, text) =
            (self.lines.len() as LineId, self.line_text.len()..self.line_text.len() + line.len());
        self.line_text.extend_from_slice(line);
        self.lines.push(Line { text, printed, callee: 0, last_frames: None });
        let hash = |&id: &LineId| self.hasher.hash_one(&self.line_text[self.lines[id as usize].text.clone()]);
        self.line_ids.insert_unique(hash(&id), id, hash);
        id
    }

    fn intern(&mut self, text: &[u8]) -> TextId {
        self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.into()).0) as TextId
    }

    fn extend(&mut self, module: TextId, start: u64, address: u64) {
        let end = self.extents.entry((module, start)).or_default();
        *end = address.max(*end);
    }

    /// A module that stands in for the unknown one of a function, until all has been read.
    pub fn stand_in_module(&mut self, frame: &Printed) -> TextId {
        let key = (frame.symbol, frame.start);
        let module = self.stand_ins.get(&key).copied().unwrap_or_else(|| {
            let module = self.intern(&homeless::stand_in(&self.texts[frame.symbol as usize], frame.start));
            self.stand_ins.insert(key, module);
            module
        });
        if let Some(start) = frame.start {
            self.extend(module, start, frame.address);
        }
        module
    }

    pub fn note_neighbour(&mut self, stand_in: TextId, real: TextId) {
        self.neighbours.insert((stand_in, real));
    }

    /// The builder's frames for the line that was just parsed, outermost first.
    #[inline]
    pub fn frames(&mut self, builder: &mut Builder, line: LineId, printed: &Printed) -> &[FrameId] {
        let range = match self.lines[line as usize].last_frames.clone() {
            Some((module, is_inlined, range))
                if (module, is_inlined) == (printed.module, printed.is_inlined) =>
            {
                range
            }
            _ => self.look_up_frames(builder, line, printed),
        };
        &self.frames[range.start as usize..range.end as usize]
    }

    #[cold]
    fn look_up_frames(&mut self, builder: &mut Builder, line: LineId, printed: &Printed) -> Range<u32> {
        let &Printed { symbol, module, is_inlined, .. } = printed;
        let range = self.ranges.entry((symbol, module, is_inlined)).or_insert_with(|| {
            let [symbol, module] = [symbol, module].map(|id| text(&self.texts[id as usize]));
            let first = self.frames.len() as u32;
            for (function, kind) in naming::functions(&symbol, &module) {
                self.frames.push(
                    builder.frame_of_kind(function, if is_inlined { FrameKind::Inlined } else { kind }),
                );
            }
            first..self.frames.len() as u32
        });
        self.lines[line as usize].last_frames = Some((module, is_inlined, range.clone()));
        range.clone()
    }

    pub fn has_stand_ins(&self) -> bool {
        !self.stand_ins.is_empty()
    }

    pub fn add_to<'t>(&'t self, evidence: &mut Evidence<'t>) {
        let name = |id: TextId| &*self.texts[id as usize];
        for (&(module, start), &end) in &self.extents {
            evidence.extents.entry(name(module)).or_default().push(start..end);
        }
        for &stand_in in self.stand_ins.values() {
            evidence.neighbours.entry(name(stand_in)).or_default();
        }
        for &(stand_in, real) in &self.neighbours {
            evidence.neighbours.entry(name(stand_in)).or_default().push(name(real));
        }
    }
}
