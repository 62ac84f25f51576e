//! Which unit of the debug information holds each address.

use std::collections::{BTreeMap, BTreeSet};

use gimli::{DebugInfoOffset, Dwarf};

use super::Reader;
use super::walk::within;

/// The unit of each of the sorted addresses, as far as it is known.
pub(super) struct Owners<'w> {
    addresses: &'w [u64],
    /// The indexes of the addresses that have no unit yet.
    unowned: BTreeSet<usize>,
    /// By unit, the indexes of its addresses.
    pub by_unit: BTreeMap<DebugInfoOffset, Vec<usize>>,
    /// The units that `.debug_aranges` lists.
    listed: BTreeSet<DebugInfoOffset>,
}

impl<'w> Owners<'w> {
    /// From `.debug_aranges`, which spares opening every unit. Clang and Go do not write it.
    pub fn from_index(index: gimli::DebugAranges<Reader>, addresses: &'w [u64]) -> Self {
        let unowned = (0..addresses.len()).collect();
        let mut owners = Self { addresses, unowned, by_unit: BTreeMap::new(), listed: BTreeSet::new() };
        let mut headers = index.headers();
        while let Ok(Some(header)) = headers.next() {
            owners.listed.insert(header.debug_info_offset());
            let mut entries = header.entries();
            while let Ok(Some(entry)) = entries.next() {
                owners.claim(header.debug_info_offset(), entry.range());
            }
        }
        owners
    }

    /// Asks the units that are not listed for the addresses that are left.
    pub fn complete(&mut self, dwarf: &Dwarf<Reader>) {
        let mut headers = dwarf.units();
        while !self.unowned.is_empty()
            && let Ok(Some(header)) = headers.next()
        {
            let Some(offset) = header.debug_info_offset().filter(|offset| !self.listed.contains(offset))
            else {
                continue;
            };
            let Ok(mut ranges) = dwarf.unit(header).and_then(|unit| dwarf.unit_ranges(&unit)) else {
                continue;
            };
            while let Ok(Some(range)) = ranges.next() {
                self.claim(offset, range);
            }
        }
    }

    fn claim(&mut self, unit: DebugInfoOffset, range: gimli::Range) {
        let held = within(self.addresses, range);
        if !held.is_empty() {
            for index in self.unowned.extract_if(held, |_| true) {
                self.by_unit.entry(unit).or_default().push(index);
            }
        }
    }
}
