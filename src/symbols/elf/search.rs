//! Where the binaries that a profile names are looked for.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::image::is_build_id;
use super::{BinaryError, Fault, Image};
use crate::profile::file_name;

/// Where distributions install debug files.
const SYSTEM_DEBUG: &str = "/usr/lib/debug";

/// The places to look in, besides the path that was recorded.
#[derive(Debug, Clone)]
pub(crate) struct Search {
    /// The profile's folder, and then the current one.
    folders: Vec<PathBuf>,
    /// Where `perf record` keeps a copy of each binary.
    cache: Option<PathBuf>,
    /// When the profile was last written.
    written: Option<SystemTime>,
}

impl Search {
    /// For the profile at this path, or for one that is in no file.
    pub fn new(profile: Option<&Path>) -> Self {
        let beside = profile.and_then(Path::parent).filter(|folder| !folder.as_os_str().is_empty());
        let named_cache = std::env::var_os("PERF_BUILDID_DIR").map(PathBuf::from);
        Self {
            folders: beside.into_iter().chain([Path::new(".")]).map(PathBuf::from).collect(),
            cache: named_cache.or_else(|| Some(std::env::home_dir()?.join(".debug"))),
            written: profile.and_then(modified),
        }
    }

    /// For a caller that has better means than a binary's age to tell whether it is the one that ran.
    pub fn of_any_age(self) -> Self {
        Self { written: None, ..self }
    }

    /// The binary that ran as `module`. The error is about the likeliest file.
    pub fn find(&self, module: &str, build_id: Option<&str>) -> Result<Image, BinaryError> {
        let build_id = build_id.filter(|id| is_build_id(id));
        // `[vdso]` is no file, though the cache may have it.
        let mut candidates = if module.starts_with('[') { Vec::new() } else { self.places_of(module) };
        if let Some(id) = build_id {
            candidates.extend(["elf", "vdso"].iter().filter_map(|name| self.cached(id, name)));
        }
        let mut refusal = None;
        for candidate in candidates.iter().filter(|candidate| candidate.exists()) {
            let checked = Image::read(candidate, self).and_then(|image| {
                match build_id {
                    Some(id) => image.check_build_id(id)?,
                    None => self.check_age(&image, Path::new(module))?,
                }
                Ok(image)
            });
            match checked {
                Ok(image) => return Ok(image),
                Err(error) => _ = refusal.get_or_insert(error),
            }
        }
        Err(refusal.unwrap_or_else(|| BinaryError { path: module.into(), fault: Fault::Missing }))
    }

    /// A file where it was recorded, beside the profile, and in the current folder.
    pub fn places_of(&self, recorded: &str) -> Vec<PathBuf> {
        let moved = self.folders.iter().map(|folder| folder.join(file_name(recorded)));
        std::iter::once(recorded.into()).chain(moved).collect()
    }

    /// A file that `perf record` saved for this build id.
    pub fn cached(&self, build_id: &str, name: &str) -> Option<PathBuf> {
        Some(self.cache.as_ref()?.join(in_build_id_tree(build_id)?).join(name))
    }

    /// Without a build id, only its age can show that the binary in the recorded place was built again.
    fn check_age(&self, image: &Image, recorded: &Path) -> Result<(), BinaryError> {
        let is_in_place =
            recorded.is_absolute() && same_file::is_same_file(&image.path, recorded).unwrap_or(false);
        match (self.written, modified(recorded)) {
            (Some(written), Some(built)) if is_in_place && built > written => Err(image
                .fail(Fault::Mismatch("it is newer than the profile, which has no build id for it".into()))),
            _ => Ok(()),
        }
    }

    /// The files that may hold the debug information of `binary`, whose debug link names `link`.
    pub(super) fn debug_files(&self, binary: &Path, link: Option<&str>, id: Option<&str>) -> Vec<PathBuf> {
        let mut files = Vec::new();
        if let (Some(link), Some(folder)) = (link, binary.parent()) {
            let installed = Path::new(SYSTEM_DEBUG).join(folder.strip_prefix("/").unwrap_or(folder));
            files.extend([folder.join(link), folder.join(".debug").join(link), installed.join(link)]);
            files.extend(self.folders.iter().map(|folder| folder.join(link)));
        }
        if let Some(id) = id {
            let installed = in_build_id_tree(id).map(|path| Path::new(SYSTEM_DEBUG).join(path));
            files.extend(installed.map(|path| path.with_extension("debug")));
            files.extend(["debug", "elf"].iter().filter_map(|name| self.cached(id, name)));
        }
        if let Some(name) = binary.file_name() {
            let beside = self.folders.iter().map(|folder| folder.join(name));
            files.extend(beside.flat_map(|path| [path.with_added_extension("debug"), path]));
        }
        files
    }
}

/// `.build-id/ab/cdef`. An id comes from the profile, so it must not be able to name another path.
fn in_build_id_tree(id: &str) -> Option<PathBuf> {
    let id = is_build_id(id).then(|| id.to_ascii_lowercase())?;
    Some(Path::new(".build-id").join(&id[..2]).join(&id[2..]))
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}
