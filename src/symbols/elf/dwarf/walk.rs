//! One pass over a unit's entries, which finds the functions and inlined calls at all addresses that it holds.
//!
//! An index of the unit, as a symbolizer for single addresses builds, costs several times as much as this.

use std::ops::Range;

use gimli::{Abbreviation, AttributeValue, EntriesRaw, UnitOffset, UnitRef};

use super::Reader;

/// Compilers inline a few dozen deep.
const DEEPEST_INLINING: usize = 256;

/// A function or an inlined call that holds an address.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub offset: UnitOffset,
    /// The number of the file and the line from which it was called, if it was inlined.
    pub call: (u64, u64),
}

/// The indexes of the sorted `addresses` that are in a range. A linker leaves the code that it discards at 0.
pub(super) fn within(addresses: &[u64], range: gimli::Range) -> Range<usize> {
    let first = addresses.partition_point(|&address| address < range.begin);
    let count =
        if range.begin == 0 { 0 } else { addresses[first..].partition_point(|&address| address < range.end) };
    first..first + count
}

/// The entries at each of the sorted `addresses`, outermost first. Damage ends the pass with what it has found.
pub(super) fn entries_at(unit: UnitRef<Reader>, addresses: &[u64]) -> Vec<Vec<Entry>> {
    // Sound entries do not overlap, so they take far fewer steps than this.
    let steps_left =
        unit.header.unit_length().saturating_add(addresses.len() * DEEPEST_INLINING).saturating_mul(16);
    let mut walk = Walk { unit, addresses, found: vec![Vec::new(); addresses.len()], placed: 0, steps_left };
    _ = walk.run();
    walk.found
}

struct Walk<'w, 'd> {
    unit: UnitRef<'w, Reader<'d>>,
    addresses: &'w [u64],
    found: Vec<Vec<Entry>>,
    /// How many addresses have their function.
    placed: usize,
    steps_left: usize,
}

impl<'d> Walk<'_, 'd> {
    fn run(&mut self) -> Option<()> {
        let unit = self.unit.unit;
        let mut entries = unit.entries_raw(None).ok()?;
        // The depth of the function whose inlined calls matter.
        let mut inside: Option<isize> = None;
        while !entries.is_empty() {
            let (offset, depth) = (entries.next_offset(), entries.next_depth());
            inside = inside.filter(|&function| depth > function);
            if inside.is_none() && self.placed == self.addresses.len() {
                break;
            }
            let Some(abbreviation) = entries.read_abbreviation().ok()? else { continue };
            let has_code = || {
                let mut names = abbreviation.attributes().iter().map(|attribute| attribute.name());
                names.any(|name| name == gimli::DW_AT_low_pc || name == gimli::DW_AT_ranges)
            };
            match abbreviation.tag() {
                gimli::DW_TAG_subprogram if has_code() => {
                    if self.visit(&mut entries, abbreviation, offset)? {
                        inside.get_or_insert(depth);
                    }
                }
                gimli::DW_TAG_inlined_subroutine if inside.is_some() => {
                    _ = self.visit(&mut entries, abbreviation, offset)?
                }
                _ => entries.skip_attributes(abbreviation.attributes()).ok()?,
            }
        }
        Some(())
    }

    /// Reads an entry, and says whether it holds any of the addresses.
    fn visit(
        &mut self,
        entries: &mut EntriesRaw<Reader<'d>>,
        abbreviation: &Abbreviation,
        offset: UnitOffset,
    ) -> Option<bool> {
        let (mut entry, mut start, mut end, mut size, mut list) =
            (Entry { offset, call: (0, 0) }, None, None, None, None);
        for &specification in abbreviation.attributes() {
            let attribute = entries.read_attribute(specification).ok()?;
            match attribute.name() {
                gimli::DW_AT_low_pc => start = self.unit.attr_address(attribute.value()).ok()?,
                gimli::DW_AT_high_pc => match attribute.value() {
                    AttributeValue::Udata(bytes) => size = Some(bytes),
                    address => end = self.unit.attr_address(address).ok()?,
                },
                gimli::DW_AT_ranges => list = self.unit.attr_ranges(attribute.value()).ok()?,
                gimli::DW_AT_call_file => entry.call.0 = attribute.udata_value().unwrap_or(0),
                gimli::DW_AT_call_line => entry.call.1 = attribute.udata_value().unwrap_or(0),
                _ => {}
            }
        }
        let is_function = abbreviation.tag() == gimli::DW_TAG_subprogram;
        let mut holds_any = false;
        if let Some((begin, end)) = start.zip(end.or_else(|| start?.checked_add(size?))) {
            holds_any |= self.note(entry, is_function, gimli::Range { begin, end })?;
        }
        while let Some(range) = list.as_mut().and_then(|list| list.next().ok()?) {
            holds_any |= self.note(entry, is_function, range)?;
        }
        Some(holds_any)
    }

    fn note(&mut self, entry: Entry, is_function: bool, range: gimli::Range) -> Option<bool> {
        let held = &mut self.found[within(self.addresses, range)];
        self.steps_left = self.steps_left.checked_sub(held.len() + 1)?;
        for entries in held.iter_mut() {
            if is_function {
                self.placed += usize::from(entries.is_empty());
                entries.clear();
            }
            if is_function || (1..DEEPEST_INLINING).contains(&entries.len()) {
                entries.push(entry);
            }
        }
        Some(!held.is_empty())
    }
}

/// The number of the file and the line of each of the sorted `addresses`, from the unit's line table.
pub(super) fn lines_at(unit: UnitRef<Reader>, addresses: &[u64]) -> Vec<(u64, u64)> {
    let mut lines = vec![(0, 0); addresses.len()];
    let Some(mut rows) = unit.line_program.clone().map(|program| program.rows()) else { return lines };
    let (mut previous, mut is_discarded) = (None, false);
    while let Ok(Some((_, row))) = rows.next_row() {
        match previous {
            Some((begin, place)) if !is_discarded => {
                lines[within(addresses, gimli::Range { begin, end: row.address() })].fill(place);
            }
            Some(_) => {}
            None => is_discarded = row.address() == 0,
        }
        let place = (row.file_index(), row.line().map_or(0, u64::from));
        previous = (!row.end_sequence()).then_some((row.address(), place));
    }
    lines
}
