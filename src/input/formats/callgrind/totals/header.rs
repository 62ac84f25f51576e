//! What the `key: value` lines of a callgrind file say.

use super::super::sites::Positions;
use crate::input::admit::Parts;
use crate::input::scan::{integer, words};

#[derive(Clone)]
pub(super) struct Header {
    pub is_valgrind: bool,
    /// Whether its writer always ends a file with `totals:`.
    pub promises_totals: bool,
    /// Whether calldot says that every recursive call has a level, even if there is none.
    pub marks_recursion: bool,
    /// Whether calldot wrote it from samples, with a 1 in place of each count of calls.
    pub is_uncounted: bool,
    pub position_columns: usize,
    pub positions: Positions,
    pid: Vec<u8>,
    command: Vec<u8>,
    part: Option<u64>,
    thread: Option<u64>,
}

impl Default for Header {
    fn default() -> Self {
        Self {
            is_valgrind: false,
            promises_totals: false,
            marks_recursion: false,
            is_uncounted: false,
            position_columns: 1,
            positions: Positions::default(),
            pid: Vec::new(),
            command: Vec::new(),
            part: None,
            thread: None,
        }
    }
}

impl Header {
    // pid: 4100
    pub fn set(&mut self, key: &[u8], value: &[u8]) {
        match key {
            b"creator" => {
                self.is_valgrind = value.starts_with(b"callgrind");
                // calldot's first release wrote neither its version nor totals.
                self.promises_totals = self.is_valgrind || value.starts_with(b"calldot-");
            }
            b"positions" => {
                (self.position_columns, self.positions) = (words(value).count(), Positions::new(words(value)))
            }
            b"desc" if value == b"Recursion: marked" => self.marks_recursion = true,
            b"desc" => self.is_uncounted |= value == b"Calls: not counted",
            b"pid" => self.pid = value.into(),
            b"cmd" => self.command = value.into(),
            b"part" => self.part = integer(value),
            b"thread" => self.thread = integer(value),
            _ => {}
        }
    }

    pub fn names_process(&self) -> bool {
        !self.pid.is_empty()
    }

    /// The part that follows this header.
    pub fn part(&self) -> Parts {
        Parts { process: [self.pid.clone(), self.command.clone()], numbers: vec![[self.part, self.thread]] }
    }
}
