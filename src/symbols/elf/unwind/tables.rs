//! A binary's call frame information: `.eh_frame`, and `.debug_frame` for code that has no exceptions.

use std::borrow::Cow;
use std::sync::OnceLock;

use gimli::{
    self, BaseAddresses, CieOrFde, DebugFrame, EhFrame, EndianSlice, LittleEndian, UnwindContext,
    UnwindSection,
};
use object::{Architecture, Object, ObjectSection};

use super::{REGISTERS, Rule};
use crate::symbols::elf::{Image, address_of, dwarf};

type Reader<'a> = EndianSlice<'a, LittleEndian>;

pub(crate) struct CallFrames<'a> {
    image: &'a Image,
    elf: object::File<'a>,
    bases: BaseAddresses,
    eh_frame: OnceLock<Table<'a>>,
    debug_frame: OnceLock<Table<'a>>,
}

struct Table<'a> {
    section: Cow<'a, [u8]>,
    /// Each function's first address and the offset of its entry, in rising order.
    index: Vec<(u64, usize)>,
}

impl<'a> CallFrames<'a> {
    pub fn new(image: &'a Image) -> Option<Self> {
        let elf = image.parse().ok()?;
        let start = |name| elf.section_by_name(name).map_or(0, |section| section.address());
        let bases = BaseAddresses::default().set_eh_frame(start(".eh_frame")).set_text(start(".text"));
        Some(Self { image, elf, bases, eh_frame: OnceLock::new(), debug_frame: OnceLock::new() })
    }

    /// The rule for the instruction at an offset in the file.
    pub fn rule(&self, offset: u64, scratch: &mut UnwindContext<usize>) -> Option<Rule<'_>> {
        let address = address_of(&self.elf, offset)?;
        let table = self.eh_frame.get_or_init(|| {
            let section = dwarf::section(&self.elf, ".eh_frame").unwrap_or_default();
            Table { index: self.index(&self.as_eh_frame(&section)), section }
        });
        if let Some(rule) = self.look_up(table, &self.as_eh_frame(&table.section), address, scratch) {
            return Some(rule);
        }
        let table = self.debug_frame.get_or_init(|| {
            let detached = || object::File::parse(self.image.detached.as_deref()?).ok();
            let section = dwarf::section(&self.elf, ".debug_frame")
                .or_else(|| dwarf::section(&detached()?, ".debug_frame"))
                .unwrap_or_default();
            Table { index: self.index(&self.as_debug_frame(&section)), section }
        });
        self.look_up(table, &self.as_debug_frame(&table.section), address, scratch)
    }

    /// ARM has an instruction of its own, for signed return addresses.
    fn vendor(&self) -> gimli::Vendor {
        if self.elf.architecture() == Architecture::Aarch64 {
            gimli::Vendor::AArch64
        } else {
            gimli::Vendor::Default
        }
    }

    fn as_eh_frame<'s>(&self, bytes: &'s [u8]) -> EhFrame<Reader<'s>> {
        let mut section = EhFrame::new(bytes, LittleEndian);
        section.set_address_size(8);
        section.set_vendor(self.vendor());
        section
    }

    fn as_debug_frame<'s>(&self, bytes: &'s [u8]) -> DebugFrame<Reader<'s>> {
        let mut section = DebugFrame::new(bytes, LittleEndian);
        section.set_address_size(8);
        section.set_vendor(self.vendor());
        section
    }

    fn index<'s, S: UnwindSection<Reader<'s>>>(&self, section: &S) -> Vec<(u64, usize)> {
        let (mut entries, mut index) = (section.entries(&self.bases), Vec::new());
        while let Ok(Some(entry)) = entries.next() {
            if let CieOrFde::Fde(partial) = entry
                && let Ok(function) = partial.parse(S::cie_from_offset)
                && function.len() > 0
            {
                index.push((function.initial_address(), function.offset()));
            }
        }
        index.sort_unstable();
        index
    }

    fn look_up<'s, S: UnwindSection<Reader<'s>>>(
        &self,
        table: &'s Table,
        section: &S,
        address: u64,
        scratch: &mut UnwindContext<usize>,
    ) -> Option<Rule<'s>> {
        let (_, offset) =
            table.index[table.index.partition_point(|&(start, _)| start <= address).checked_sub(1)?];
        let function = section.fde_from_offset(&self.bases, offset.into(), S::cie_from_offset).ok()?;
        let row = function.unwind_info_for_address(section, &self.bases, scratch, address).ok()?;
        let numbered = row.registers().map(|(register, rule)| (usize::from(register.0), rule.clone()));
        Some(Rule {
            frame_address: row.cfa().clone(),
            registers: numbered.filter(|&(number, _)| number < REGISTERS).collect(),
            section: &table.section,
            is_signal: function.is_signal_trampoline(),
        })
    }
}
