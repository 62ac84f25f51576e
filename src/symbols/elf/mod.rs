//! ELF executables and libraries: their symbols, debug lines and instructions.
//!
//! A profile names the binary, and may come from a stranger. Nothing here runs it, and every size is bounded.

#[cfg(feature = "disassembly")]
pub(crate) mod code;
mod debug;
mod image;
mod locate;
mod name;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::ops::Range;
use std::path::PathBuf;

use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol, SymbolKind};

pub(crate) use debug::SourceLine;
pub(crate) use image::Image;
pub(crate) use locate::Located;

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
    #[error("it is larger than the limit of {} GiB", image::LARGEST >> 30)]
    TooLarge,
    #[error("it is broken ({0})")]
    Broken(#[from] object::Error),
    #[error("it is not the binary that was profiled: {0}")]
    Mismatch(String),
    #[error("{0}")]
    Lacking(String),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Symbol<'a> {
    pub range: Range<u64>,
    pub raw_name: &'a [u8],
}

impl Symbol<'_> {
    pub fn name(&self) -> String {
        super::demangled(crate::profile::text(self.raw_name))
    }
}

pub(crate) struct Binary<'a> {
    image: &'a Image,
    elf: object::File<'a>,
    /// The file to which its symbols and debug information were moved, if there is one.
    detached: Option<object::File<'a>>,
    /// Functions and variables, by address.
    symbols: Vec<Symbol<'a>>,
    debug_sections: OnceCell<debug::Sections<'a>>,
}

impl<'a> Binary<'a> {
    pub fn new(image: &'a Image) -> Result<Self, BinaryError> {
        let elf = object::File::parse(&image.bytes[..]).map_err(|error| image.fail(error.into()))?;
        let detached = image.detached.as_deref().and_then(|bytes| object::File::parse(bytes).ok());
        let symbols = symbols(std::iter::once(&elf).chain(&detached));
        Ok(Self { image, elf, detached, symbols, debug_sections: OnceCell::new() })
    }

    pub fn fail(&self, fault: Fault) -> BinaryError {
        self.image.fail(fault)
    }

    /// The symbols that hold `address`. Several are names of one thing.
    fn symbols_at(&self, address: u64) -> impl Iterator<Item = &Symbol<'a>> {
        let before = &self.symbols[..self.symbols.partition_point(|symbol| symbol.range.start <= address)];
        let start = before.last().map(|symbol| symbol.range.start);
        let aliases = before.iter().rev().take_while(move |symbol| Some(symbol.range.start) == start);
        aliases.filter(move |symbol| symbol.range.contains(&address))
    }

    /// The linker's address for a place in the file.
    fn address_of(&self, offset: u64) -> Option<u64> {
        self.elf.segments().find_map(|segment| {
            let (start, length) = segment.file_range();
            segment.address().checked_add(offset.checked_sub(start).filter(|&inside| inside < length)?)
        })
    }
}

fn symbols<'a: 'f, 'f>(files: impl Iterator<Item = &'f object::File<'a>>) -> Vec<Symbol<'a>> {
    let mut found = Vec::new();
    for file in files {
        for symbol in file.symbols().chain(file.dynamic_symbols()) {
            let section = symbol.section_index().and_then(|index| file.section_by_index(index).ok());
            let (Some(section), Ok(raw_name @ [_, ..])) = (section, symbol.name_bytes()) else { continue };
            let end = match (symbol.kind(), symbol.size()) {
                (SymbolKind::Text, 0) => section.address().saturating_add(section.size()),
                (SymbolKind::Text | SymbolKind::Data, size @ 1..) => symbol.address().saturating_add(size),
                _ => continue,
            };
            found.push((Symbol { range: symbol.address()..end, raw_name }, symbol.size() > 0));
        }
    }
    // Of several names, lookups meet the last first, so that is the plainest one that has a size.
    found.sort_unstable_by_key(|(symbol, is_sized)| {
        (symbol.range.start, *is_sized, std::cmp::Reverse(symbol.raw_name.len()), symbol.raw_name)
    });
    // Assembly often gives no size. Such a function lasts until the next symbol.
    let (mut start, mut next_start) = (u64::MAX, u64::MAX);
    for (symbol, is_sized) in found.iter_mut().rev() {
        if symbol.range.start < start {
            next_start = std::mem::replace(&mut start, symbol.range.start);
        }
        if !*is_sized {
            symbol.range.end = symbol.range.end.min(next_start);
        }
    }
    found.into_iter().map(|(symbol, _)| symbol).collect()
}
