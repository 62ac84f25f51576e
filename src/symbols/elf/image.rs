//! Reading a binary's file, and finding its detached debug information.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use object::Object;

use super::{BinaryError, Fault};
use crate::profile::{file_name, text};

pub(super) const LARGEST: u64 = 4 << 30;
const MAGIC: &[u8] = b"\x7fELF";
const DEBUG_FOLDER: &str = "/usr/lib/debug/.build-id";

/// The bytes of a binary.
pub(crate) struct Image {
    pub path: PathBuf,
    pub(super) bytes: Vec<u8>,
    pub(super) detached: Option<Vec<u8>>,
}

impl Image {
    pub fn read(path: &Path) -> Result<Self, BinaryError> {
        let bytes = read_elf(path).map_err(|fault| BinaryError { path: path.into(), fault })?;
        Ok(Self { path: path.into(), detached: detached(path, &bytes), bytes })
    }

    pub(super) fn fail(&self, fault: Fault) -> BinaryError {
        BinaryError { path: self.path.clone(), fault }
    }
}

/// Opening a pipe or a device could block or act, so the kind of file is checked first.
fn read_elf(path: &Path) -> Result<Vec<u8>, Fault> {
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() < MAGIC.len() as u64 {
        return Err(Fault::NotElf);
    }
    let (mut file, mut bytes) = (File::open(path)?.take(metadata.len()), vec![0; MAGIC.len()]);
    file.read_exact(&mut bytes)?;
    if bytes != MAGIC {
        return Err(Fault::NotElf);
    }
    if metadata.len() > LARGEST || bytes.try_reserve_exact(metadata.len() as usize).is_err() {
        return Err(Fault::TooLarge);
    }
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn build_id(elf: &object::File) -> Option<String> {
    let id = elf.build_id().ok()?.filter(|id| !id.is_empty())?;
    Some(id.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// The debug file of the same build: beside the binary, or where distributions install it.
fn detached(path: &Path, bytes: &[u8]) -> Option<Vec<u8>> {
    let elf = object::File::parse(bytes).ok().filter(|elf| !elf.has_debug_symbols())?;
    let id = build_id(&elf)?;
    let beside = elf.gnu_debuglink().ok()?.map(|(name, _)| path.with_file_name(file_name(&text(name))));
    let installed = Path::new(DEBUG_FOLDER).join(&id[..2]).join(format!("{}.debug", &id[2..]));
    let is_same_build = |bytes: &Vec<u8>| {
        object::File::parse(&bytes[..]).is_ok_and(|other| build_id(&other).as_ref() == Some(&id))
    };
    beside.into_iter().chain([installed]).filter_map(|path| read_elf(&path).ok()).find(is_same_build)
}
