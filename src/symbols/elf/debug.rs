//! From addresses to source lines, through DWARF.

use std::borrow::Cow;
use std::io::Read;

use addr2line::gimli::{self, EndianSlice, RunTimeEndian, SectionId};
use object::{CompressionFormat, Object, ObjectSection};

use super::Binary;
use crate::profile::Site;

const LARGEST_SECTION: u64 = 2 << 30;

pub(super) type Sections<'a> = gimli::DwarfSections<Cow<'a, [u8]>>;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SourceLine {
    pub file: String,
    pub number: u32,
}

/// A function that an instruction belongs to, and where in that function's source it is.
pub(super) struct Scope {
    pub raw_name: Vec<u8>,
    pub line: Option<SourceLine>,
}

impl<'a> Binary<'a> {
    /// For each address, the functions that were inlined there, innermost first, and last the real one.
    /// Without debug information there are none.
    pub(super) fn scopes(&self, addresses: impl Iterator<Item = u64>) -> Vec<Vec<Scope>> {
        let holder = self.detached.as_ref().unwrap_or(&self.elf);
        let sections = self.debug_sections.get_or_init(|| {
            Sections::load(|id| Ok::<_, ()>(section(holder, id).unwrap_or_default())).unwrap_or_default()
        });
        let endian = if holder.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let context =
            addr2line::Context::from_dwarf(sections.borrow(|bytes| EndianSlice::new(bytes, endian)));
        let scopes_at = |address: u64| {
            let mut frames = context.as_ref().ok()?.find_frames(address).skip_all_loads().ok()?;
            let scopes = std::iter::from_fn(|| frames.next().ok()?).map(|frame| Scope {
                raw_name: frame.function.map(|function| function.name.to_vec()).unwrap_or_default(),
                line: frame.location.and_then(|at| {
                    Some(SourceLine { file: at.file?.into(), number: Site::line_number(at.line?)? })
                }),
            });
            Some(scopes.collect())
        };
        addresses.map(|address| scopes_at(address).unwrap_or_default()).collect()
    }
}

fn section<'a>(file: &object::File<'a>, id: SectionId) -> Option<Cow<'a, [u8]>> {
    // These are large, and say nothing of lines.
    if matches!(id, SectionId::DebugLoc | SectionId::DebugLocLists | SectionId::DebugMacro) {
        return None;
    }
    let packed = file.section_by_name(id.name())?.compressed_data().ok()?;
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
