//! A binary's file, and the files to which its debug information was moved.

use std::fs::File;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use object::{Object, ObjectSegment};

use super::{BinaryError, Fault, Search};
use crate::profile::{file_name, text};

const MAGIC: &[u8] = b"\x7fELF";

/// The bytes of a binary.
pub(crate) struct Image {
    pub path: PathBuf,
    pub(super) bytes: Mmap,
    /// The file to which its symbols and debug information were moved.
    pub(super) detached: Option<Mmap>,
    /// The debug information that `dwz` found it to share with other binaries.
    pub(super) supplement: Option<Mmap>,
}

impl Image {
    pub fn read(path: &Path, search: &Search) -> Result<Self, BinaryError> {
        let bytes = map_elf(path).map_err(|fault| BinaryError { path: path.into(), fault })?;
        let detached = detached(path, &bytes, search);
        let (holder_path, holder) = detached.as_ref().map_or((path, &bytes), |(path, bytes)| (path, bytes));
        let supplement = supplement(holder_path, holder, search);
        Ok(Self { path: path.into(), bytes, detached: detached.map(|(_, bytes)| bytes), supplement })
    }

    /// Whether one of its segments, in whole pages, is `length` bytes long and starts at `offset` in the file.
    pub fn has_segment(&self, offset: u64, length: u64) -> bool {
        const PAGE_SIZES: [u64; 3] = [4 << 10, 16 << 10, 64 << 10];
        let fits = |(start, size): (u64, u64), page: u64| {
            let end = start.saturating_add(size).checked_next_multiple_of(page);
            start - start % page == offset && end == offset.checked_add(length)
        };
        let Ok(elf) = self.parse() else { return false };
        elf.segments().any(|segment| PAGE_SIZES.into_iter().any(|page| fits(segment.file_range(), page)))
    }

    pub fn has_debug_file(&self) -> bool {
        self.detached.is_some()
    }

    pub(super) fn fail(&self, fault: Fault) -> BinaryError {
        BinaryError { path: self.path.clone(), fault }
    }

    pub(super) fn parse(&self) -> Result<object::File<'_>, BinaryError> {
        object::File::parse(&self.bytes[..]).map_err(|error| self.fail(error.into()))
    }

    /// Fails unless the binary has this build id. One that is not hexadecimal, as Go's own, says nothing.
    pub fn check_build_id(&self, recorded: &str) -> Result<(), BinaryError> {
        if !is_build_id(recorded) {
            return Ok(());
        }
        // perf pads a short id with zeros, and cuts a long one.
        let agrees = |own: &str| own.bytes().zip(recorded.bytes()).all(|(a, b)| a.eq_ignore_ascii_case(&b));
        match build_id(&self.parse()?) {
            Some(own) if agrees(&own) => Ok(()),
            own => Err(self.fail(Fault::Mismatch(format!(
                "its build id is {}, not {recorded}",
                own.as_deref().unwrap_or("missing")
            )))),
        }
    }
}

/// Opening a pipe or a device could block or act, so the kind of file is checked first.
fn map_elf(path: &Path) -> Result<Mmap, Fault> {
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() < MAGIC.len() as u64 {
        return Err(Fault::NotElf);
    }
    // SAFETY: the bytes change only if the file is overwritten in place during the moment in which it is
    // read. Linkers and package managers replace a file instead. Mapping it spares reading the hundreds of
    // megabytes of which a profile needs a few.
    let bytes = unsafe { Mmap::map(&File::open(path)?) }?;
    if bytes.starts_with(MAGIC) { Ok(bytes) } else { Err(Fault::NotElf) }
}

pub(super) fn is_build_id(id: &str) -> bool {
    id.len() > 2 && id.bytes().all(|digit| digit.is_ascii_hexdigit())
}

pub(crate) fn to_hexadecimal(id: &[u8]) -> String {
    id.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn build_id(elf: &object::File) -> Option<String> {
    elf.build_id().ok()?.filter(|id| !id.is_empty()).map(to_hexadecimal)
}

/// The debug file of the same build, or else a copy that still has the symbols that this one lacks.
fn detached(path: &Path, bytes: &[u8], search: &Search) -> Option<(PathBuf, Mmap)> {
    let elf = object::File::parse(bytes).ok().filter(|elf| !elf.has_debug_symbols())?;
    let (id, link) = (build_id(&elf), elf.gnu_debuglink().ok().flatten());
    let link_name = link.map(|(name, _)| text(name));
    let mut with_symbols = None;
    for candidate in search.debug_files(path, link_name.as_deref().map(file_name), id.as_deref()) {
        let Ok(bytes) = map_elf(&candidate) else { continue };
        let Ok(other) = object::File::parse(&bytes[..]) else { continue };
        let is_same_build = match (&id, link) {
            (Some(_), _) => build_id(&other) == id,
            (None, Some((_, expected))) => checksum(&bytes) == expected,
            (None, None) => false,
        };
        if is_same_build && other.has_debug_symbols() {
            return Some((candidate, bytes));
        } else if is_same_build && other.symbol_table().is_some() && elf.symbol_table().is_none() {
            with_symbols.get_or_insert((candidate, bytes));
        }
    }
    with_symbols
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

fn supplement(path: &Path, bytes: &[u8], search: &Search) -> Option<Mmap> {
    let (name, id) = object::File::parse(bytes).ok()?.gnu_debugaltlink().ok()??;
    let id = Some(to_hexadecimal(id));
    let linked = path.canonicalize().ok()?.parent()?.join(text(name));
    let mut candidates = vec![linked];
    candidates.extend(search.debug_files(path, None, id.as_deref()));
    let is_it = |bytes: &Mmap| object::File::parse(&bytes[..]).is_ok_and(|other| build_id(&other) == id);
    candidates.iter().filter_map(|path| map_elf(path).ok()).find(is_it)
}
