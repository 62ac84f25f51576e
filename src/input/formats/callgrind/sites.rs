//! The positions that start a cost line, and the costs at each.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::input::scan::{hexadecimal, integer};
use crate::profile::{Address, Role, Site, Space};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Position {
    pub file: usize,
    line: u64,
    address: Option<u64>,
}

impl Position {
    /// `file` is the name of its file, where that is not its function's.
    pub fn site(&self, file: Option<String>) -> Option<Site> {
        let address = self.address.map(|value| Address {
            value,
            space: Space::Linked,
            offset: None,
            role: Role::Within,
        });
        let line = Site::line_number(self.line);
        (line.is_some() || address.is_some()).then(|| Site { file, line, address, ..Site::default() })
    }
}

/// Follows the positions, which may each be relative to the one before.
#[derive(Clone)]
pub(super) struct Positions {
    line_column: Option<usize>,
    address_column: Option<usize>,
    base: Position,
}

impl Default for Positions {
    fn default() -> Self {
        Self::new([&b"line"[..]].into_iter())
    }
}

impl Positions {
    // positions: instr line
    pub fn new<'a>(names: impl Iterator<Item = &'a [u8]> + Clone) -> Self {
        let column = |wanted: &[u8]| names.clone().position(|name| name == wanted);
        Self { line_column: column(b"line"), address_column: column(b"instr"), base: Position::default() }
    }

    // +4 * 70 12
    #[inline]
    pub fn read<'a>(&mut self, words: impl Iterator<Item = &'a [u8]>, file: usize, moves: bool) -> Position {
        let mut position = Position { file, ..self.base };
        for (column, word) in words.enumerate() {
            if Some(column) == self.line_column {
                position.line = step(position.line, word);
            } else if Some(column) == self.address_column {
                position.address = Some(step(position.address.unwrap_or(0), word));
            }
        }
        if moves {
            self.base = position;
        }
        position
    }
}

#[inline]
fn step(base: u64, word: &[u8]) -> u64 {
    let number = |word: &[u8]| word.strip_prefix(b"0x").map_or_else(|| integer(word), hexadecimal);
    match word {
        [b'+', distance @ ..] => base.wrapping_add(number(distance).unwrap_or(0)),
        [b'-', distance @ ..] => base.wrapping_sub(number(distance).unwrap_or(0)),
        _ => number(word).unwrap_or(base),
    }
}

/// A function's or a call's costs, by position.
pub(super) type ByPosition<Costs> = IndexMap<Position, Costs, RandomState>;
