//! One frame of a sample, and the function that it names.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::input::scan::{first_word, split_once, symbol, without_offset};
use crate::profile::{Builder, FrameId, FrameKind};

const UNKNOWN: &[u8] = b"[unknown]";

#[derive(Clone, Copy, Default)]
pub(super) struct Frame<'a> {
    pub address: &'a [u8],
    pub symbol: &'a [u8],
    pub module: &'a [u8],
    pub inlined: bool,
}

impl<'a> Frame<'a> {
    /// Whether `line` starts with an address.
    pub fn is_one(line: &[u8]) -> bool {
        let (address, _) = first_word(line);
        let address = address.strip_prefix(b"0x").unwrap_or(address);
        (1..=16).contains(&address.len()) && address.iter().all(u8::is_ascii_hexdigit)
    }

    /// Whether `line` has an address and a module.
    pub fn is_whole(line: &[u8]) -> bool {
        line.ends_with(b")") && Self::is_one(line)
    }

    //     401000 Slot<void (int)>::fire+0x1c (/opt/my app (deleted))
    #[inline]
    pub fn parse(line: &'a [u8]) -> Self {
        // perf writes a tab and pads the address to 16 places.
        let (address, rest) = match line {
            [b'\t', ..]
                if line.len() > 18
                    && line[17] == b' '
                    && line[16] != b' '
                    && Self::is_padded(&line[1..17]) =>
            {
                (&line[1..17], &line[18..])
            }
            _ => first_word(line),
        };
        let (symbol, module) = split_module(rest);
        let inlined = module == b"inlined";
        Self { address, symbol: without_offset(symbol), module: if inlined { b"" } else { module }, inlined }
    }

    /// The address as a number.
    pub fn number(&self) -> u64 {
        self.address
            .iter()
            .filter_map(|&digit| char::from(digit).to_digit(16))
            .fold(0, |sum, digit| sum << 4 | u64::from(digit))
    }

    #[inline]
    fn is_padded(field: &[u8]) -> bool {
        // No space may follow a digit. This compiles to a few vector instructions.
        !(0..15).fold(false, |found, index| found | ((field[index] != b' ') & (field[index + 1] == b' ')))
    }
}

/// Symbols and paths both hold parentheses, so they are matched from the right.
#[inline]
fn split_module(text: &[u8]) -> (&[u8], &[u8]) {
    let Some(inner) = text.strip_suffix(b")") else { return (text, b"") };
    let mut depth = 1;
    for at in memchr::memrchr2_iter(b'(', b')', inner) {
        depth += if inner[at] == b')' { 1 } else { -1 };
        if depth == 0 {
            let is_module = at == 0 || inner[at - 1] == b' ';
            return if is_module { (inner[..at].trim_ascii_end(), &inner[at + 1..]) } else { (text, b"") };
        }
    }
    (text, b"")
}

struct Entry {
    symbol: Range<usize>,
    module: Range<usize>,
    inlined: bool,
    functions: Range<usize>,
}

/// Finds functions by raw symbol and module, without copying either.
#[derive(Default)]
pub(super) struct FrameTable {
    hasher: RandomState,
    entries: HashTable<Entry>,
    text: Vec<u8>,
    last_module: Range<usize>,
    functions: Vec<FrameId>,
}

impl FrameTable {
    /// The functions of a frame, outermost first. Java's maps pack inlined ones as `outer->inner`.
    #[inline]
    pub fn resolve(&mut self, builder: &mut Builder, frame: &Frame) -> &[FrameId] {
        let hash = self.hash(frame.symbol, frame.module);
        let is_it = |entry: &Entry| {
            entry.inlined == frame.inlined
                && self.text[entry.symbol.clone()] == *frame.symbol
                && self.text[entry.module.clone()] == *frame.module
        };
        let functions = match self.entries.find(hash, is_it) {
            Some(entry) => entry.functions.clone(),
            None => self.add(builder, frame, hash),
        };
        &self.functions[functions]
    }

    #[inline]
    fn hash(&self, symbol: &[u8], module: &[u8]) -> u64 {
        hash(&self.hasher, symbol, module)
    }

    #[cold]
    fn add(&mut self, builder: &mut Builder, frame: &Frame, hash: u64) -> Range<usize> {
        let first = self.functions.len();
        let is_jit = frame.module.ends_with(b".map") || split_once(frame.module, b"/jitted-").is_some();
        let is_kernel = frame.module.starts_with(b"[kernel")
            || frame.module.ends_with(b"vmlinux")
            || split_once(frame.module, b".ko").is_some_and(|(_, end)| end.is_empty() || end[0] == b'.');
        let mut kind = match () {
            () if frame.inlined => FrameKind::Inlined,
            () if is_jit => FrameKind::Jit,
            () if is_kernel => FrameKind::Kernel,
            () => FrameKind::Plain,
        };
        let mut rest = Some(if frame.symbol.is_empty() { UNKNOWN } else { frame.symbol });
        while let Some(names) = rest {
            let name;
            let packed = split_once(names, b"->")
                .filter(|(outer, inner)| is_jit && !outer.ends_with(b"operator") && !inner.is_empty());
            (name, rest) = packed.map_or((names, None), |(outer, inner)| (outer, Some(inner)));
            self.functions
                .push(builder.frame_of_kind(symbol(name).in_module(stable_module(frame.module)), kind));
            kind = FrameKind::Inlined;
        }

        let store = |text: &mut Vec<u8>, bytes: &[u8]| {
            text.extend_from_slice(bytes);
            text.len() - bytes.len()..text.len()
        };
        if self.text[self.last_module.clone()] != *frame.module {
            self.last_module = store(&mut self.text, frame.module);
        }
        let functions = first..self.functions.len();
        let entry = Entry {
            symbol: store(&mut self.text, frame.symbol),
            module: self.last_module.clone(),
            inlined: frame.inlined,
            functions: functions.clone(),
        };
        let rehash = |entry: &Entry| {
            self::hash(&self.hasher, &self.text[entry.symbol.clone()], &self.text[entry.module.clone()])
        };
        self.entries.insert_unique(hash, entry, rehash);
        functions
    }
}

/// Modules are long and few, so only their ends are hashed.
#[inline]
fn hash(hasher: &RandomState, symbol: &[u8], module: &[u8]) -> u64 {
    hasher.hash_one((symbol, &module[module.len().saturating_sub(16)..]))
}

/// A module without what differs from run to run.
fn stable_module(module: &[u8]) -> &[u8] {
    let is_jit_map = module.ends_with(b".map") && split_once(module, b"perf-").is_some();
    match module {
        UNKNOWN => b"",
        _ if is_jit_map || split_once(module, b"/jitted-").is_some() => b"[jit]",
        _ => module.strip_suffix(b" (deleted)").unwrap_or(module),
    }
}
