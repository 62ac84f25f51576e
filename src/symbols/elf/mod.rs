//! ELF executables and libraries: their symbols, debug lines and instructions.
//!
//! A profile names the binary, and may come from a stranger. Nothing here runs it, and every size is bounded.

#[cfg(feature = "disassembly")]
pub(crate) mod code;
mod dwarf;
mod frames;
mod image;
mod locate;
mod name;
mod search;
mod table;
#[cfg(test)]
mod tests;
mod unwind;

use std::path::PathBuf;
use std::sync::OnceLock;

use object::{Object, ObjectSegment};

pub(crate) use dwarf::SourceLine;
pub(crate) use frames::Frame;
pub(crate) use image::{Image, to_hexadecimal};
pub(crate) use locate::Located;
pub(crate) use search::Search;
pub(crate) use table::Symbol;
pub(crate) use unwind::{CallFrames, End, Machine, Registers, Rule, Walk};

/// Why a binary cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub(crate) struct BinaryError {
    pub path: PathBuf,
    pub fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("it is not an ELF executable or library")]
    NotElf,
    #[error("it was not found")]
    Missing,
    #[error("it is broken ({0})")]
    Broken(#[from] object::Error),
    #[error("it is not the binary that was profiled: {0}")]
    Mismatch(String),
    #[error("{0}")]
    Lacking(String),
}

pub(crate) struct Binary<'a> {
    image: &'a Image,
    elf: object::File<'a>,
    /// The file to which its symbols and debug information were moved, if there is one.
    detached: Option<object::File<'a>>,
    /// Functions and variables, by address.
    symbols: Vec<Symbol<'a>>,
    /// Its own, and those of the supplement.
    debug_sections: OnceLock<(dwarf::Sections<'a>, Option<dwarf::Sections<'a>>)>,
}

impl<'a> Binary<'a> {
    pub fn new(image: &'a Image) -> Result<Self, BinaryError> {
        let elf = image.parse()?;
        let detached = image.detached.as_deref().and_then(|bytes| object::File::parse(bytes).ok());
        let symbols = table::symbols(std::iter::once(&elf).chain(&detached));
        Ok(Self { image, elf, detached, symbols, debug_sections: OnceLock::new() })
    }

    pub fn fail(&self, fault: Fault) -> BinaryError {
        self.image.fail(fault)
    }

    pub fn check_build_id(&self, recorded: &str) -> Result<(), BinaryError> {
        self.image.check_build_id(recorded)
    }

    /// The symbols that hold `address`. Several are names of one thing.
    fn symbols_at(&self, address: u64) -> impl Iterator<Item = &Symbol<'a>> {
        let before = &self.symbols[..self.symbols.partition_point(|symbol| symbol.range.start <= address)];
        let start = before.last().map(|symbol| symbol.range.start);
        let aliases = before.iter().rev().take_while(move |symbol| Some(symbol.range.start) == start);
        aliases.filter(move |symbol| symbol.range.contains(&address))
    }

    /// The linker's address for the start of the file.
    pub fn base(&self) -> Option<u64> {
        self.elf.segments().next().and_then(|first| first.address().checked_sub(first.file_range().0))
    }

    /// The linker's address for a place in the file.
    pub fn address_of(&self, offset: u64) -> Option<u64> {
        address_of(&self.elf, offset)
    }
}

fn address_of(elf: &object::File, offset: u64) -> Option<u64> {
    elf.segments().find_map(|segment| {
        let (start, length) = segment.file_range();
        segment.address().checked_add(offset.checked_sub(start).filter(|&inside| inside < length)?)
    })
}
