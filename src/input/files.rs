//! Finding the files that the given paths stand for, each once.

use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use walkdir::{DirEntry, WalkDir};

use super::formats::is_part_of_recording;

pub(super) struct Found {
    pub path: PathBuf,
    /// Whether it was in a folder, and not named itself.
    pub is_in_folder: bool,
    /// Whether a symbolic link led to it.
    is_linked: bool,
}

/// `path` itself or, for a folder, the files under it that are not hidden, in the order of their names.
pub(super) fn find(path: &Path) -> io::Result<Vec<Found>> {
    if !path.is_dir() || path == Path::new("-") {
        return Ok(vec![Found { path: path.into(), is_in_folder: false, is_linked: path.is_symlink() }]);
    }
    let top = path.canonicalize()?;
    let (mut files, mut walked) = (Vec::new(), HashSet::default());
    let mut folders = vec![path.to_path_buf()];
    while let Some(folder) = folders.pop() {
        let is_shown =
            |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let in_link = folder.is_symlink();
        for entry in WalkDir::new(&folder).sort_by_file_name().into_iter().filter_entry(is_shown).skip(1) {
            let entry = entry?;
            let is_link = entry.path_is_symlink();
            if is_link && entry.path().is_dir() {
                // A link to the folder or above it would bring in the folder's neighbours.
                let target = entry.path().canonicalize()?;
                if !top.starts_with(&target) && walked.insert(target) {
                    folders.push(entry.into_path());
                }
            } else if may_be_profile(entry.path()) {
                files.push(Found {
                    path: entry.into_path(),
                    is_in_folder: true,
                    is_linked: in_link || is_link,
                });
            }
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

/// A link that leads nowhere is listed too, so that it gets a warning.
fn may_be_profile(path: &Path) -> bool {
    if path.is_file() { !is_part_of_recording(path) } else { !path.exists() }
}

/// Drops each file that a link led to and that is there under another name, as the target of `latest` is.
pub(super) fn drop_aliases(files: &mut Vec<Found>) {
    if files.iter().any(|file| file.is_linked) {
        let real = files.iter().filter(|file| !file.is_linked);
        let mut seen: HashSet<PathBuf> = real.filter_map(|file| file.path.canonicalize().ok()).collect();
        files.retain(|file| {
            !file.is_linked || file.path.canonicalize().map_or(true, |real| seen.insert(real))
        });
    }
}
