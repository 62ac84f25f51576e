//! Files in, one profile out: finding, unpacking, recognising and adding up inputs.

mod binary;
mod chunks;
mod detect;
mod document;
mod error;
mod foreign;
mod formats;
mod id_map;
mod json;
mod own_samples;
mod scan;
mod source;
mod source_map;
mod sum;

use std::io::Read;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use error::{Fault, InputError};
use formats::FORMATS;
pub use own_samples::{ProfileBuilder, Sample};
use sum::{Input, Origin};

use crate::profile::{Detail, Profile, Weights};

/// How to read profiles.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// One of [`format_names`], to override detection.
    pub format: Option<String>,
    /// The profile's default metric, which every run must have. Without it, that is wall time or else the profiler's own default.
    pub metric: Option<String>,
    /// Keep recursion levels, such as `foo@1` and `foo'2`, as functions of their own.
    pub keep_recursion: bool,
    /// What the numbers in folded stacks are. Without it, they are taken for samples if they look like counts.
    pub weights: Option<Weights>,
    /// Source maps for V8's formats, or folders that hold them. Those beside a profile or its scripts are found anyway.
    pub source_maps: Vec<PathBuf>,
    pub detail: Detail,
    /// The default is one a core.
    pub threads: Option<NonZero<usize>>,
    pub progress: Arc<Progress>,
}

/// How far reading has come, for another thread to watch.
#[derive(Debug, Default)]
pub struct Progress {
    pub bytes_read: AtomicU64,
    /// The size of the files found so far. Pipes add nothing.
    pub bytes_known: AtomicU64,
}

/// The names of the formats that are read.
pub fn format_names() -> Vec<&'static str> {
    FORMATS.iter().map(|format| format.name).collect()
}

impl ReadOptions {
    /// Reads and adds up files, the profiles in folders, and standard input for `-`.
    pub fn load(&self, paths: &[impl AsRef<Path>]) -> Result<Profile, InputError> {
        let mut inputs = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let fail = |fault| InputError { input: path.display().to_string(), format: None, fault };
            if path == Path::new("-") {
                inputs.push(Input::new(STDIN.into(), Origin::Stream(Box::new(std::io::stdin()))));
            } else if let Some(advice) = foreign::advice_on_name(path) {
                return Err(fail(Fault::Unsupported(advice)));
            } else if path.is_dir() {
                let files = files_in(path).map_err(|error| fail(Fault::Io(error.into())))?;
                if files.is_empty() {
                    return Err(fail(Fault::Empty));
                }
                inputs.extend(
                    files
                        .into_iter()
                        .map(|file| Input::new(file.display().to_string(), Origin::InFolder(file))),
                );
            } else {
                inputs.push(Input::new(path.display().to_string(), Origin::File(path.into())));
            }
        }
        self.progress.bytes_known.fetch_add(inputs.iter().map(Input::size).sum(), Ordering::Relaxed);
        let name =
            |path: &Path| if path == Path::new("-") { STDIN.into() } else { path.display().to_string() };
        sum::read_all(inputs, paths.iter().map(|path| name(path.as_ref())).collect(), self)
    }

    /// Loads `paths` and, unless it is empty, `base`. Formats that are read on one thread are then read side by side.
    pub(crate) fn load_pair(
        &self,
        paths: &[PathBuf],
        base: &[PathBuf],
    ) -> Result<(Profile, Option<Profile>), InputError> {
        let load_base = || (!base.is_empty()).then(|| self.load(base)).transpose();
        if base.is_empty() || self.threads.is_some_and(|threads| threads.get() == 1) {
            return Ok((self.load(paths)?, load_base()?));
        }
        std::thread::scope(|scope| {
            let (base, profile) = (scope.spawn(load_base), self.load(paths));
            let base = base.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            Ok((profile?, base))
        })
    }

    /// Reads one profile from a stream. `name` stands for it in titles and messages.
    pub fn read(&self, name: &str, stream: impl Read + Send) -> Result<Profile, InputError> {
        sum::read_all(
            vec![Input::new(name.into(), Origin::Stream(Box::new(stream)))],
            vec![name.into()],
            self,
        )
    }
}

const STDIN: &str = "standard input";

/// The files under a folder that are not hidden, in the order of their names.
pub(crate) fn files_in(folder: &Path) -> walkdir::Result<Vec<PathBuf>> {
    let shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(shown);
    entries
        .map(|entry| entry.map(|entry| entry.into_path()))
        .filter(|path| {
            path.as_ref().map_or(true, |path| path.is_file() && !formats::is_part_of_recording(path))
        })
        .collect()
}

/// Runs `work` on this thread and `threads - 1` others, and returns the results by thread number.
pub(crate) fn in_parallel<T: Send>(threads: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let work = &work;
        // Where the system refuses more threads, those that started do all the work.
        let spawn = |number| std::thread::Builder::new().spawn_scoped(scope, move || work(number)).ok();
        let others: Vec<_> = (1..threads).map_while(spawn).collect();
        let first = work(0);
        let joined = others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        std::iter::once(first).chain(joined).collect()
    })
}
