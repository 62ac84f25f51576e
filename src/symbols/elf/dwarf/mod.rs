//! From addresses to inlined functions and source lines, through DWARF.

mod declared;
mod units;
mod walk;

use std::borrow::Cow;
use std::io::Read;
use std::rc::Rc;

use declared::Declarations;
use gimli::{Dwarf, EndianSlice, RunTimeEndian, SectionId, UnitRef};
use object::{CompressionFormat, Object, ObjectSection};
use units::Owners;

use super::Binary;
use crate::profile::Site;

const LARGEST_SECTION: u64 = 2 << 30;

type Reader<'a> = EndianSlice<'a, RunTimeEndian>;
pub(super) type Sections<'a> = gimli::DwarfSections<Cow<'a, [u8]>>;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SourceLine {
    pub file: String,
    pub number: u32,
}

/// A function that an instruction belongs to.
#[derive(Clone, Default)]
pub(super) struct Scope<'d> {
    /// The linker's name, or else the source's.
    pub raw_name: &'d [u8],
    /// The file in which the function was written.
    pub declared_in: Option<Rc<str>>,
    /// Where in that function's source the instruction is, if lines were asked for.
    pub line: Option<SourceLine>,
}

impl Binary<'_> {
    /// For each address, the real function and then those that were inlined there, innermost last.
    /// Without debug information there are none. Ask for many addresses at once, since units are read in one pass.
    pub(super) fn scopes(&self, addresses: &[u64], wants_lines: bool) -> Vec<Vec<Scope<'_>>> {
        let mut sorted = addresses.to_vec();
        sorted.sort_unstable();
        sorted.dedup();
        let dwarf = self.dwarf();
        let mut owners = Owners::from_index(dwarf.debug_aranges, &sorted);
        owners.complete(&dwarf);

        let (mut scopes, mut declarations) = (vec![Vec::new(); sorted.len()], Declarations::new(&dwarf));
        for (start, mut indexes) in owners.by_unit {
            let Ok(unit) = dwarf.unit_header(start).and_then(|header| dwarf.unit(header)) else { continue };
            indexes.sort_unstable();
            let own: Vec<u64> = indexes.iter().map(|&index| sorted[index]).collect();
            let found = scopes_in(unit.unit_ref(&dwarf), &own, wants_lines, &mut declarations);
            for (index, found) in indexes.into_iter().zip(found) {
                scopes[index] = found;
            }
        }
        addresses
            .iter()
            .map(|&address| scopes[sorted.partition_point(|&other| other < address)].clone())
            .collect()
    }

    fn dwarf(&self) -> Dwarf<Reader<'_>> {
        let holder = self.detached.as_ref().unwrap_or(&self.elf);
        let (sections, supplement) = self.debug_sections.get_or_init(|| {
            let supplement =
                self.image.supplement.as_deref().and_then(|bytes| object::File::parse(bytes).ok());
            (sections(holder), supplement.as_ref().map(sections))
        });
        let endian = if holder.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        sections.borrow_with_sup(supplement.as_ref(), |bytes| Reader::new(bytes, endian))
    }
}

fn scopes_in<'d>(
    unit: UnitRef<Reader<'d>>,
    addresses: &[u64],
    wants_lines: bool,
    declarations: &mut Declarations<'_, 'd>,
) -> Vec<Vec<Scope<'d>>> {
    let own_lines = if wants_lines { walk::lines_at(unit, addresses) } else { Vec::new() };
    let mut all = Vec::new();
    for (index, entries) in walk::entries_at(unit, addresses).into_iter().enumerate() {
        let mut scopes: Vec<Scope> =
            entries.iter().map(|entry| declarations.scope(unit, entry.offset)).collect();
        if let Some(&own_line) = own_lines.get(index) {
            // Assembly may have lines and no functions.
            scopes.resize(scopes.len().max(1), Scope::default());
            let places = entries.iter().skip(1).map(|callee| callee.call).chain([own_line]);
            for (scope, (file, line)) in scopes.iter_mut().zip(places) {
                let place = declarations.file(unit, file).zip(Site::line_number(line));
                scope.line = place.map(|(file, number)| SourceLine { file: file.to_string(), number });
            }
        }
        all.push(scopes);
    }
    all
}

fn sections<'a>(file: &object::File<'a>) -> Sections<'a> {
    use SectionId::*;
    let load = |id: SectionId| match id {
        // These are large, and say nothing of functions or lines.
        DebugLoc | DebugLocLists | DebugMacro | DebugMacinfo | DebugNames | DebugTypes => None,
        _ => section(file, id.name()),
    };
    Sections::load(|id| Ok::<_, ()>(load(id).unwrap_or_default())).unwrap_or_default()
}

/// A section's bytes, unpacked.
pub(super) fn section<'a>(file: &object::File<'a>, name: &str) -> Option<Cow<'a, [u8]>> {
    /// Room is made in advance only for what so many packed bytes usually hold, whatever the header claims.
    const USUAL_RATIO: u64 = 16;
    let packed = file.section_by_name(name)?.compressed_data().ok()?;
    let unpacker: Box<dyn Read> = match packed.format {
        CompressionFormat::None => return Some(packed.data.into()),
        // Without zlib's two bytes of header, since its checksum would add a tenth to the time.
        CompressionFormat::Zlib => Box::new(flate2::bufread::DeflateDecoder::new(packed.data.get(2..)?)),
        CompressionFormat::Zstandard => Box::new(zstd::Decoder::with_buffer(packed.data).ok()?),
        _ => return None,
    };
    let size = Some(packed.uncompressed_size).filter(|&size| size <= LARGEST_SECTION)?;
    let mut bytes = Vec::with_capacity(size.min(USUAL_RATIO * packed.data.len() as u64) as usize);
    unpacker.take(size).read_to_end(&mut bytes).ok()?;
    Some(bytes.into())
}
