//! Names for the addresses in a profile: the binaries are found and checked, and each is read once.

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::elf::{Binary, BinaryError, Frame, Image, Search};
use crate::parallel::in_parallel;
use crate::profile::Function;

/// Threads that share a binary may both read some of its units, which pays only for this many addresses.
const LEAST_SHARE: usize = 500;
/// No symbol holds this address.
const NOWHERE: u64 = u64::MAX;
/// How many missing binaries the warning names.
const MOST_NAMED: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ModuleId(u32);

impl ModuleId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A byte of an instruction. For a return address, give the byte before it, which is in the call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Position {
    /// From the start of the file: the address, less its mapping's start, plus its mapping's offset.
    InFile(u64),
    /// As the linker numbered it.
    Linked(u64),
    /// From the linker's address for the start of the file, as in the Firefox Profiler's format.
    FromBase(u64),
}

/// A path as it was recorded, and its build id.
type Module = (String, Option<String>);

pub(crate) struct Symbolizer {
    pub search: Search,
    /// Whether frames get their lines, which only annotation needs.
    pub wants_lines: bool,
    /// A binary is looked for when it is first needed.
    modules: IndexMap<Module, OnceLock<Result<Image, BinaryError>>, RandomState>,
}

impl Symbolizer {
    /// For the profile at this path, beside which binaries are looked for too.
    pub fn new(profile: Option<&Path>) -> Self {
        Self { search: Search::new(profile), wants_lines: false, modules: IndexMap::default() }
    }

    /// Interns a binary, by the path at which it ran and its build id in hexadecimal, which may be empty.
    pub fn module(&mut self, path: &str, build_id: &str) -> ModuleId {
        let entry = self.modules.entry((path.into(), (!build_id.is_empty()).then(|| build_id.into())));
        let id = ModuleId(entry.index() as u32);
        entry.or_default();
        id
    }

    pub fn module_count(&self) -> usize {
        self.modules.len()
    }

    /// The path and build id that a module was interned with.
    pub fn recorded(&self, module: ModuleId) -> (&str, Option<&str>) {
        let ((path, build_id), _) = self.modules.get_index(module.index()).expect("an id of this symbolizer");
        (path, build_id.as_deref())
    }

    /// A module's binary, unless it is missing or of another build.
    pub fn image(&self, module: ModuleId) -> Option<&Image> {
        let (path, build_id) = self.recorded(module);
        self.modules[module.index()].get_or_init(|| self.search.find(path, build_id)).as_ref().ok()
    }

    /// What stands for all of a module's functions, if its binary is missing: `[libz.so.1]`.
    pub fn stand_in(&self, module: ModuleId) -> Option<Function> {
        let (path, _) = self.recorded(module);
        self.image(module).is_none().then(|| Function::for_module(path))
    }

    /// The frames at each address, outermost first. There are none where the binary is missing or has no
    /// name for the address. Give all of a profile's distinct addresses in one call.
    pub fn frames(&self, addresses: &[(ModuleId, Position)], threads: usize) -> Vec<Vec<Frame>> {
        let mut order: Vec<usize> = (0..addresses.len()).collect();
        order.sort_unstable_by_key(|&index| addresses[index]);
        let mut shares: Vec<&[usize]> = Vec::new();
        for of_module in order.chunk_by(|&a, &b| addresses[a].0 == addresses[b].0) {
            let count = (of_module.len() / LEAST_SHARE).clamp(1, threads.max(1));
            shares.extend(of_module.chunks(of_module.len().div_ceil(count)));
        }
        // Unpacking a distribution's debug file takes longest, and only one thread can do it.
        let is_detached =
            |share: &[usize]| self.image(addresses[share[0]].0).is_some_and(Image::has_debug_file);
        shares.sort_by_key(|share| std::cmp::Reverse((is_detached(share), share.len())));

        let binaries: Vec<OnceLock<Option<Binary>>> = self.modules.iter().map(|_| OnceLock::new()).collect();
        let frames_of = |share: &[usize]| {
            let module = addresses[share[0]].0;
            let parse = || Binary::new(self.image(module)?).ok();
            let Some(binary) = binaries[module.index()].get_or_init(parse) else { return Vec::new() };
            let linked: Vec<_> =
                share.iter().map(|&index| linked(binary, addresses[index].1).unwrap_or(NOWHERE)).collect();
            binary.frames(self.recorded(module).0, &linked, self.wants_lines)
        };
        let next = AtomicUsize::new(0);
        let done = in_parallel(threads.min(shares.len()), |_| {
            let mut done = Vec::new();
            while let Some(&share) = shares.get(next.fetch_add(1, Ordering::Relaxed)) {
                done.extend(share.iter().copied().zip(frames_of(share)));
            }
            done
        });
        let mut frames = vec![Vec::new(); addresses.len()];
        for (index, found) in done.into_iter().flatten() {
            frames[index] = found;
        }
        frames
    }

    /// One warning for all the binaries that were needed and could not be used.
    pub fn warning(&self) -> Option<String> {
        // `[vdso]` and its kin are no files that anyone could supply.
        let files = self.modules.iter().filter(|((path, _), _)| !path.starts_with('['));
        let errors: Vec<_> = files.filter_map(|(_, image)| image.get()?.as_ref().err()).collect();
        let mut named: Vec<String> = errors.iter().take(MOST_NAMED).map(ToString::to_string).collect();
        if errors.len() > MOST_NAMED {
            named.push(format!("and {} more", errors.len() - MOST_NAMED));
        }
        let binaries = match errors.len() {
            0 => return None,
            1 => "1 binary".into(),
            count => format!("{count} binaries"),
        };
        Some(format!(
            "the functions of {binaries} have no names ({}); put the very builds that ran beside the profile",
            named.join("; ")
        ))
    }
}

fn linked(binary: &Binary, position: Position) -> Option<u64> {
    match position {
        Position::InFile(offset) => binary.address_of(offset),
        Position::Linked(address) => Some(address),
        Position::FromBase(distance) => binary.base()?.checked_add(distance),
    }
}
