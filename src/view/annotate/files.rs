//! Finding source files. A profile may come from a stranger, so it cannot name just any file.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::plain_file::plain_file_size;
use crate::profile::text;

const LARGEST: u64 = 64 << 20;
/// How many of a path's last parts are tried below each folder.
const DEEPEST: usize = 32;

/// The folders whose files may be quoted: those that the user named, and then the current one.
pub(crate) struct SourceFolders {
    named: Vec<PathBuf>,
    current: Option<PathBuf>,
}

pub(crate) struct SourceFile {
    /// Where it was found: relative to the current folder, if it is under that.
    pub path: PathBuf,
    lines: Vec<String>,
}

/// Why a file is not quoted.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Missing {
    NotFound,
    /// It exists, but under none of the folders.
    Outside,
    /// The file at this path ends before a line that has a cost.
    TooShort(PathBuf),
}

impl SourceFile {
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        Self {
            path: path.into(),
            lines: text.trim_start_matches('\u{feff}').lines().map(String::from).collect(),
        }
    }

    /// Lines count from 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        self.lines.get((number as usize).checked_sub(1)?).map(String::as_str)
    }

    pub fn last_line(&self) -> u32 {
        self.lines.len() as u32
    }
}

impl SourceFolders {
    /// Fails with the first of `named` that is no folder.
    pub fn new(named: &[PathBuf]) -> Result<Self, (&Path, io::Error)> {
        let resolve = |folder: &Path| {
            let real = folder.canonicalize()?;
            if real.is_dir() { Ok(real) } else { Err(io::ErrorKind::NotADirectory.into()) }
        };
        let named = named.iter().map(|folder| resolve(folder).map_err(|error| (folder.as_path(), error)));
        Ok(Self { named: named.collect::<Result<_, _>>()?, current: resolve(Path::new(".")).ok() })
    }

    /// The file that a profile calls `recorded`, which must reach to `last_line`.
    pub fn read(&self, recorded: &str, last_line: u32) -> Result<SourceFile, Missing> {
        let parts: Vec<&str> = recorded.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
        let tails =
            || (parts.len().saturating_sub(DEEPEST)..parts.len()).map(|start| parts[start..].join("/"));
        let below = |folders| {
            tails().flat_map(move |tail| <[PathBuf]>::iter(folders).map(move |folder| folder.join(&tail)))
        };
        // A file that is still in its place has not moved, so a namesake in the current folder is another file.
        let is_in_place = Path::new(recorded).is_file();
        let current = if is_in_place { &[] } else { self.current.as_slice() };
        let in_place = Some(PathBuf::from(recorded)).filter(|path| path.is_absolute());
        let candidates =
            in_place.into_iter().chain(below(&self.named)).chain([recorded.into()]).chain(below(current));

        let mut missing = if is_in_place { Missing::Outside } else { Missing::NotFound };
        for file in candidates.filter_map(|candidate| self.read_if_allowed(&candidate)) {
            if file.last_line() >= last_line {
                return Ok(file);
            }
            missing = Missing::TooShort(file.path);
        }
        Err(missing)
    }

    fn read_if_allowed(&self, candidate: &Path) -> Option<SourceFile> {
        let real = candidate.canonicalize().ok()?;
        self.named.iter().chain(&self.current).find(|folder| real.starts_with(folder))?;
        let size = plain_file_size(&real).filter(|&size| size <= LARGEST)?;
        let mut bytes = Vec::new();
        File::open(&real).ok()?.take(size).read_to_end(&mut bytes).ok()?;
        let path = self.current.as_ref().and_then(|current| real.strip_prefix(current).ok()).unwrap_or(&real);
        Some(SourceFile::new(path, &text(&bytes)))
    }
}
