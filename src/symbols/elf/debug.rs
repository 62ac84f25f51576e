//! From addresses to inlined functions and source lines, through DWARF.

use std::borrow::Cow;
use std::io::Read;
use std::rc::Rc;

use addr2line::Context;
use addr2line::gimli::{self, EndianSlice, RunTimeEndian, SectionId};
use object::{CompressionFormat, Object, ObjectSection};

use super::Binary;
use super::declared::Declarations;
use crate::profile::Site;

const LARGEST_SECTION: u64 = 2 << 30;

pub(super) type Reader<'a> = EndianSlice<'a, RunTimeEndian>;
pub(super) type Sections<'a> = gimli::DwarfSections<Cow<'a, [u8]>>;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SourceLine {
    pub file: String,
    pub number: u32,
}

/// A function that an instruction belongs to, and where in that function's source it is.
pub(super) struct Scope<'d> {
    pub raw_name: &'d [u8],
    /// The file in which the function was written.
    pub declared_in: Option<Rc<str>>,
    line: Option<(&'d str, u32)>,
}

impl Scope<'_> {
    pub fn line(&self) -> Option<SourceLine> {
        self.line.map(|(file, number)| SourceLine { file: file.into(), number })
    }
}

/// A binary's debug information, ready to be asked.
pub(super) struct Scopes<'d> {
    context: Option<&'d Context<Reader<'d>>>,
    declarations: Declarations<'d>,
}

impl<'d> Scopes<'d> {
    /// The functions that were inlined at an address, innermost first, and last the real one.
    /// Without debug information there are none.
    pub fn at(&mut self, address: u64) -> Vec<Scope<'d>> {
        let mut scopes = Vec::new();
        let Some(context) = self.context.filter(|_| address < u64::MAX) else { return scopes };
        let Ok(mut frames) = context.find_frames(address).skip_all_loads() else { return scopes };
        let unit = context.find_dwarf_and_unit(address).skip_all_loads();
        while let Ok(Some(frame)) = frames.next() {
            let entry = unit.zip(frame.dw_die_offset);
            scopes.push(Scope {
                raw_name: frame.function.map_or(&[], |function| function.name.slice()),
                declared_in: entry.and_then(|(unit, offset)| self.declarations.file_of(unit, offset)),
                line: frame.location.and_then(|at| Some((at.file?, Site::line_number(at.line?)?))),
            });
        }
        scopes
    }
}

impl Binary<'_> {
    /// Lends the debug information to `ask`. Each call indexes it anew, so ask for many addresses at once.
    pub(super) fn with_scopes<T>(&self, ask: impl FnOnce(&mut Scopes) -> T) -> T {
        let holder = self.detached.as_ref().unwrap_or(&self.elf);
        let (sections, supplement) = self.debug_sections.get_or_init(|| {
            let supplement =
                self.image.supplement.as_deref().and_then(|bytes| object::File::parse(bytes).ok());
            (sections(holder), supplement.as_ref().map(sections))
        });
        let endian = if holder.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let dwarf = || sections.borrow_with_sup(supplement.as_ref(), |bytes| Reader::new(bytes, endian));
        let (context, dwarf) = (Context::from_dwarf(dwarf()).ok(), dwarf());
        ask(&mut Scopes { context: context.as_ref(), declarations: Declarations::new(&dwarf) })
    }
}

fn sections<'a>(file: &object::File<'a>) -> Sections<'a> {
    let load = |id: SectionId| match id {
        // These are large, and say nothing of functions or lines.
        SectionId::DebugLoc | SectionId::DebugLocLists | SectionId::DebugMacro => None,
        _ => section(file, id.name()),
    };
    Sections::load(|id| Ok::<_, ()>(load(id).unwrap_or_default())).unwrap_or_default()
}

/// A section's bytes, unpacked.
pub(super) fn section<'a>(file: &object::File<'a>, name: &str) -> Option<Cow<'a, [u8]>> {
    let packed = file.section_by_name(name)?.compressed_data().ok()?;
    let unpacker: Box<dyn Read> = match packed.format {
        CompressionFormat::None => return Some(packed.data.into()),
        CompressionFormat::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(packed.data)),
        CompressionFormat::Zstandard => Box::new(zstd::Decoder::with_buffer(packed.data).ok()?),
        _ => return None,
    };
    let mut bytes = Vec::new();
    unpacker.take(packed.uncompressed_size.min(LARGEST_SECTION)).read_to_end(&mut bytes).ok()?;
    Some(bytes.into())
}
