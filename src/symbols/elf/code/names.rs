//! Names for the addresses that instructions mention.

use std::cell::OnceCell;

use foldhash::HashMap;
use object::{Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, Relocation, RelocationTarget};

use super::Syntax;
use crate::symbols::elf::Binary;

/// A stub in the procedure linkage table names its slot within this many bytes.
const STUB_START: u64 = 12;
const STUB_SIZE: u64 = 16;

pub(crate) struct Names<'b, 'a> {
    binary: &'b Binary<'a>,
    /// What the loader will write at each address.
    slots: OnceCell<HashMap<u64, Relocation>>,
}

impl<'b, 'a> Names<'b, 'a> {
    pub fn new(binary: &'b Binary<'a>) -> Self {
        Self { binary, slots: OnceCell::new() }
    }

    /// `parse`, `table+0x10` or `malloc@plt`.
    pub fn of(&self, address: u64) -> Option<String> {
        self.symbol(address).or_else(|| self.slot(address)).or_else(|| self.stub(address))
    }

    /// The stub in the procedure linkage table that holds `address`, such as `malloc@plt`.
    pub fn stub_around(&self, address: u64) -> Option<String> {
        self.stub(address - address % STUB_SIZE)
    }

    fn symbol(&self, address: u64) -> Option<String> {
        let symbol = self.binary.symbols_at(address).next()?;
        Some(match address - symbol.range.start {
            0 => symbol.name(),
            offset => format!("{}+{offset:#x}", symbol.name()),
        })
    }

    fn slot(&self, address: u64) -> Option<String> {
        let relocations = || self.binary.elf.dynamic_relocations().into_iter().flatten().collect();
        let relocation = self.slots.get_or_init(relocations).get(&address)?;
        let RelocationTarget::Symbol(index) = relocation.target() else {
            return self.symbol(relocation.addend() as u64);
        };
        let symbol = self.binary.elf.dynamic_symbol_table()?.symbol_by_index(index).ok()?;
        Some(crate::symbols::demangled(crate::profile::text(symbol.name_bytes().ok()?)))
    }

    fn stub(&self, address: u64) -> Option<String> {
        let tables = self
            .binary
            .elf
            .sections()
            .filter(|section| section.name().is_ok_and(|name| name.contains("plt")));
        let mut ranges = tables.map(|table| table.address()..table.address().saturating_add(table.size()));
        let end = ranges.find(|range| range.contains(&address))?.end.min(address.saturating_add(STUB_START));
        let code = self.binary.disassemble(address..end, Syntax::Att).ok()?;
        Some(self.slot(code.iter().find_map(|instruction| instruction.reference)?)? + "@plt")
    }
}
