//! What each frame line stands for. Most lines come many times, and are parsed once.

use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;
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

#[derive(Default)]
pub(super) struct FrameTable {
    lines: HashMap<Box<[u8]>, Printed>,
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
    #[inline]
    pub fn parse(&mut self, line: &[u8]) -> Printed {
        match self.lines.get(line) {
            Some(&known) => known,
            None => self.add_line(line),
        }
    }

    #[cold]
    fn add_line(&mut self, line: &[u8]) -> Printed {
        let frame = Frame::parse(line);
        let (address, symbol, module) =
            (frame.number(), self.intern(frame.symbol), self.intern(frame.module));
        let start = frame.offset.and_then(|offset| address.checked_sub(offset));
        if let Some(start) = start.filter(|_| !frame.module.is_empty() && !frame.is_in_kernel()) {
            self.extend(module, start, address);
        }
        if self.lines.len() == MOST_LINES {
            self.lines.clear();
        }
        let printed = Printed { address, start, symbol, module, is_inlined: frame.inlined };
        self.lines.insert(line.into(), printed);
        printed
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

    /// The builder's frames for a printed one, outermost first.
    #[inline]
    pub fn frames(&mut self, builder: &mut Builder, printed: &Printed) -> &[FrameId] {
        let range =
            self.ranges.entry((printed.symbol, printed.module, printed.is_inlined)).or_insert_with(|| {
                let [symbol, module] =
                    [printed.symbol, printed.module].map(|id| text(&self.texts[id as usize]));
                let first = self.frames.len() as u32;
                for (function, kind) in naming::functions(&symbol, &module) {
                    self.frames.push(
                        builder.frame_of_kind(
                            function,
                            if printed.is_inlined { FrameKind::Inlined } else { kind },
                        ),
                    );
                }
                first..self.frames.len() as u32
            });
        &self.frames[range.start as usize..range.end as usize]
    }

    pub fn into_evidence(self) -> Evidence {
        let mut evidence = Evidence::default();
        let name = |id: TextId| text(&self.texts[id as usize]);
        let mut by_module: HashMap<TextId, Vec<Range<u64>>> = HashMap::default();
        for (&(module, start), &end) in &self.extents {
            by_module.entry(module).or_default().push(start..end);
        }
        evidence.extents = by_module.into_iter().map(|(module, extents)| (name(module), extents)).collect();
        evidence.stand_ins = self.stand_ins.values().map(|&id| name(id)).collect();
        evidence.neighbours =
            self.neighbours.iter().map(|&(stand_in, real)| (name(stand_in), name(real))).collect();
        evidence
    }
}
