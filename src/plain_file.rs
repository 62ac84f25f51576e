//! The check on a file that a profile names. A profile may come from a stranger.

use std::path::Path;

/// The size of a regular file that is not empty. Opening a pipe or a device could block or act, and so could
/// reading the files of /proc, which claim to be empty.
pub(crate) fn plain_file_size(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(|file| file.is_file() && file.len() > 0).map(|file| file.len())
}
