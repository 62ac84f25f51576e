//! Parsing Xdebug's blocks, a chunk at a time.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::super::split_reference;
use super::packed::{COSTS, Call, NameKey, Packed};
use crate::input::chunks::Lines;
use crate::input::scan::{decimal, first_word, integer};

/// The blocks of one chunk that belong to one run.
#[derive(Default)]
pub(super) struct Piece {
    pub blocks: Packed,
    pub files: HashMap<NameKey, Vec<u8>>,
    pub functions: HashMap<NameKey, Vec<u8>>,
    pub has_summary: bool,
}

#[derive(Default)]
struct Block {
    file: NameKey,
    function: Option<NameKey>,
    costs: Option<(u64, [i64; COSTS])>,
    /// A callee whose line is still to come.
    pending_callee: Option<NameKey>,
    callees: u64,
    /// Where its callees start in the packed bytes.
    start: usize,
}

impl Piece {
    #[inline]
    fn push_call<const LINES: bool>(&mut self, block: &mut Block, call: Call) {
        self.blocks.push(call.callee);
        self.blocks.push_costs::<LINES>(call.line, call.costs);
        block.callees += 1;
    }

    fn close<const LINES: bool>(&mut self, block: &mut Block) {
        if let Some(callee) = block.pending_callee.take() {
            self.push_call::<LINES>(block, Call { callee, ..Call::default() });
        }
        match (block.function.take(), block.costs.take()) {
            (Some(function), Some((line, costs))) => {
                self.blocks.push(block.callees);
                self.blocks.push_costs::<LINES>(line, costs);
                self.blocks.push(block.file);
                self.blocks.push(function);
            }
            _ => self.blocks.0.truncate(block.start),
        }
        (block.callees, block.start) = (0, self.blocks.0.len());
    }
}

fn key(value: &[u8], names: &mut HashMap<NameKey, Vec<u8>>) -> NameKey {
    let (number, name) = split_reference(value);
    let key = number.unwrap_or_else(|| FixedState::default().hash_one(name));
    if !name.is_empty() {
        names.entry(key).or_insert_with(|| name.to_vec());
    }
    key
}

/// Reads numbers between fixed pieces of text, which is all that most blocks are.
struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    #[inline(always)]
    fn text<const N: usize>(&mut self, expected: &[u8; N]) -> Option<()> {
        let (start, rest) = self.0.split_first_chunk::<N>()?;
        (start == expected).then(|| self.0 = rest)
    }

    #[inline(always)]
    fn number(&mut self) -> Option<u64> {
        let (mut number, mut length) = (0u64, 0);
        while let digit @ 0..10 = self.0.get(length)?.wrapping_sub(b'0') {
            (number, length) = (number.wrapping_mul(10).wrapping_add(digit.into()), length + 1);
        }
        self.0 = &self.0[length..];
        (1..19).contains(&length).then_some(number)
    }

    // 10 353 -408
    #[inline(always)]
    fn costs(&mut self) -> Option<(u64, [i64; COSTS])> {
        let line = self.number()?;
        self.text(b" ")?;
        let time = self.number()? as i64;
        self.text(b" ")?;
        let sign = if self.text(b"-").is_some() { -1 } else { 1 };
        let memory = sign * self.number()? as i64;
        self.text(b"\n").map(|()| (line, [time, memory]))
    }

    #[inline(always)]
    fn opening(&mut self) -> Option<(NameKey, NameKey, (u64, [i64; COSTS]))> {
        self.text(b"\nfl=(")?;
        let file = self.number()?;
        self.text(b")\nfn=(")?;
        let function = self.number()?;
        self.text(b")\n")?;
        Some((file, function, self.costs()?))
    }

    #[inline(always)]
    fn call(&mut self) -> Option<Call> {
        self.text(b"cfl=(")?;
        self.number()?;
        self.text(b")\ncfn=(")?;
        let callee = self.number()?;
        self.text(b")\ncalls=1 0 0\n")?;
        self.costs().map(|(line, costs)| Call { callee, line, costs })
    }
}

/// Takes whole groups of lines for as long as they define no name and are spelt as Xdebug spells them.
fn parse_usual<const LINES: bool>(lines: &mut Lines, piece: &mut Piece, block: &mut Block) {
    let (mut rest, mut count) = (lines.rest(), 0);
    loop {
        let mut cursor = Cursor(rest);
        if rest.first() == Some(&b'c') {
            let Some(call) = cursor.call() else { break };
            piece.push_call::<LINES>(block, call);
        } else {
            let Some((file, function, costs)) = cursor.opening() else { break };
            piece.close::<LINES>(block);
            (block.file, block.function, block.costs) = (file, Some(function), Some(costs));
        }
        (rest, count) = (cursor.0, count + 4);
    }
    lines.advance(lines.rest().len() - rest.len(), count);
}

/// The pieces of a chunk. Each after the first starts a run that was appended or joined to the file.
pub(super) fn parse<const LINES: bool>(lines: &mut Lines) -> Vec<Piece> {
    let (mut pieces, mut piece, mut block) = (Vec::new(), Piece::default(), Block::default());
    loop {
        if block.pending_callee.is_none() {
            parse_usual::<LINES>(lines, &mut piece, &mut block);
        }
        let Some(line) = lines.next() else { break };
        match line {
            [b's', b'u', b'm', b'm', b'a', b'r', b'y', b':', ..] => piece.has_summary = true,
            // A number that was cut would be a wrong one.
            _ if lines.may_be_cut() && !piece.has_summary => {}
            [b'f', b'l', b'=', value @ ..] => {
                piece.close::<LINES>(&mut block);
                block.file = key(value, &mut piece.files);
            }
            [b'f', b'n', b'=', value @ ..] => {
                piece.close::<LINES>(&mut block);
                block.function = Some(key(value, &mut piece.functions));
            }
            [b'c', b'f', b'l', b'=', value @ ..] => _ = key(value, &mut piece.files),
            [b'c', b'f', b'n', b'=', value @ ..] => {
                if let Some(earlier) = block.pending_callee.replace(key(value, &mut piece.functions)) {
                    piece.push_call::<LINES>(&mut block, Call { callee: earlier, ..Call::default() });
                }
            }
            [b'0'..=b'9', ..] if block.function.is_some() => {
                let (number, mut rest) = first_word(line);
                let number = integer(number).unwrap_or(0);
                let costs = std::array::from_fn(|_| {
                    let word;
                    (word, rest) = first_word(rest);
                    decimal(word).unwrap_or(0.0) as i64
                });
                if let Some(callee) = block.pending_callee.take() {
                    piece.push_call::<LINES>(&mut block, Call { callee, line: number, costs });
                }
                block.costs.get_or_insert((number, costs));
            }
            _ if line.starts_with(b"====") || line.starts_with(b"version:") => {
                piece.close::<LINES>(&mut block);
                pieces.push(std::mem::take(&mut piece));
                block = Block::default();
            }
            [] | [b'#', ..] | [b'c', b'a', b'l', b'l', b's', b'=', ..] => {}
            _ if first_word(line).0.ends_with(b":") => {}
            _ => lines.skip_stray(),
        }
    }
    piece.close::<LINES>(&mut block);
    pieces.push(piece);
    pieces
}
