//! What each process had mapped, and what each thread was called, at any time of a recording.

use std::sync::OnceLock;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::generated::Generated;
use super::header::Header;
use super::overlay::Overlay;
use super::survey::{Change, Mapping};
use crate::input::formats::perf::naming::without_deleted;
use crate::profile::file_name;
use crate::symbols::{KERNEL, ModuleId, RecordedKernel, Symbolizer};

/// How the paths of memory without a file start.
const ANONYMOUS: [&str; 8] =
    ["//anon", "[anon", "[heap]", "[stack", "/dev/zero", "/anon_hugepage", "/memfd:", "/SYSV"];
/// How far a lookup follows processes that forked and never ran another program.
const MOST_ANCESTORS: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Mapped {
    /// An address plus the bias is an offset in the file.
    File {
        module: ModuleId,
        bias: u64,
    },
    Anonymous,
}

#[derive(Debug, PartialEq)]
pub(super) enum KernelCode {
    /// A loadable module's path.
    Module(String),
    Function(String),
}

/// A process's memory, from a fork or an exec to the next exec.
#[derive(Default)]
pub(super) struct AddressSpace {
    mappings: Overlay<Mapped>,
    /// The space that it began as a copy of, and when.
    parent: Option<(usize, u64)>,
}

/// Values that each hold from their time on.
struct Succession<T>(Vec<(u64, T)>);

impl<T> Default for Succession<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> Succession<T> {
    /// The first also stands for earlier times.
    fn at(&self, time: u64) -> Option<T> {
        let after = self.0.partition_point(|&(since, _)| since <= time);
        self.0.get(after.saturating_sub(1)).map(|&(_, value)| value)
    }
}

#[derive(Default)]
pub(super) struct Process {
    spaces: Succession<usize>,
    pub jitdump: Option<String>,
    pub generated: OnceLock<Generated>,
}

/// A thread, while it has one name and its process has one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Thread {
    pub pid: u32,
    pub tid: u32,
    name: Option<u32>,
    process_name: Option<u32>,
}

#[derive(Default)]
pub(super) struct History {
    pub processes: HashMap<u32, Process>,
    pub kernel: RecordedKernel,
    pub kernel_code: Overlay<KernelCode>,
    spaces: Vec<AddressSpace>,
    names: IndexSet<String, RandomState>,
    thread_names: HashMap<u32, Succession<u32>>,
}

impl History {
    pub fn new(mut changes: Vec<(u64, Change)>, header: &Header, symbolizer: &mut Symbolizer) -> Self {
        let mut history = Self::default();
        history.kernel.build_id = header.build_ids.get(KERNEL).cloned();
        history.kernel.release = header.kernel_release.clone();
        history.rename(0, 0, "swapper".into());
        changes.sort_by_key(|&(time, _)| time);
        for (time, change) in changes {
            match change {
                Change::Map { pid, mapping } => history.map(pid, time, mapping, header, symbolizer),
                Change::MapKernel(mapping) => history.map_kernel(mapping),
                Change::KernelFunction { range, name } => {
                    history.kernel_code.cover(range, 0, KernelCode::Function(name));
                }
                Change::Name { pid, tid, name, is_exec } => {
                    history.rename(tid, time, name);
                    if is_exec {
                        history.start_space(pid, time, None);
                    }
                }
                Change::Fork { pid, tid, parent_pid, parent_tid, shares_mappings } => {
                    if let Some(name) = history.name_at(parent_tid, time) {
                        history.thread_names.entry(tid).or_default().0.push((time, name));
                    }
                    if pid != parent_pid {
                        let parent = history.space_at(parent_pid, time).filter(|_| shares_mappings);
                        history.start_space(pid, time, parent.map(|parent| (parent, time)));
                    }
                }
            }
        }
        history
    }

    fn rename(&mut self, tid: u32, time: u64, name: String) {
        let (name, _) = self.names.insert_full(name);
        self.thread_names.entry(tid).or_default().0.push((time, name as u32));
    }

    fn start_space(&mut self, pid: u32, time: u64, parent: Option<(usize, u64)>) -> usize {
        let spaces = &mut self.processes.entry(pid).or_default().spaces.0;
        spaces.push((time, self.spaces.len()));
        self.spaces.push(AddressSpace { mappings: Overlay::default(), parent });
        self.spaces.len() - 1
    }

    fn map(&mut self, pid: u32, time: u64, mapping: Mapping, header: &Header, symbolizer: &mut Symbolizer) {
        let Mapping { range, offset, path, build_id } = mapping;
        let space = self.space_at(pid, time).unwrap_or_else(|| self.start_space(pid, time, None));
        // A runtime maps its jitdump only so that perf records where it is.
        if file_name(&path).starts_with("jit-") && path.ends_with(".dump") {
            self.processes.entry(pid).or_default().jitdump = Some(path);
            return;
        }
        let mapped = if path.is_empty() || ANONYMOUS.iter().any(|start| path.starts_with(start)) {
            Mapped::Anonymous
        } else {
            let build_id = build_id.as_ref().or(header.build_ids.get(&path)).map_or("", String::as_str);
            let module = symbolizer.module(without_deleted(&path), build_id);
            Mapped::File { module, bias: offset.wrapping_sub(range.start) }
        };
        self.spaces[space].mappings.cover(range, time, mapped);
    }

    /// The kernel's own mapping is named after a symbol, as `[kernel.kallsyms]_text`, and its offset is that
    /// symbol's address.
    fn map_kernel(&mut self, mapping: Mapping) {
        match mapping.path.strip_prefix(KERNEL) {
            Some(symbol) => {
                self.kernel.anchor = (mapping.offset != 0).then(|| (symbol.into(), mapping.offset));
                self.kernel.build_id = mapping.build_id.or(self.kernel.build_id.take());
            }
            None => self.kernel_code.cover(mapping.range, 0, KernelCode::Module(mapping.path)),
        }
    }

    pub fn space_at(&self, pid: u32, time: u64) -> Option<usize> {
        self.processes.get(&pid)?.spaces.at(time)
    }

    #[inline]
    pub fn mapped(&self, mut space: usize, address: u64, mut time: u64) -> Option<Mapped> {
        for _ in 0..MOST_ANCESTORS {
            if let Some(&mapped) = self.spaces[space].mappings.get(address, time) {
                return Some(mapped);
            }
            (space, time) = self.spaces[space].parent?;
        }
        None
    }

    fn name_at(&self, tid: u32, time: u64) -> Option<u32> {
        self.thread_names.get(&tid)?.at(time)
    }

    pub fn thread(&self, pid: u32, tid: u32, time: u64) -> Thread {
        Thread { pid, tid, name: self.name_at(tid, time), process_name: self.name_at(pid, time) }
    }

    /// The names of a thread and of its process. They are empty where the recording has none.
    pub fn names_of(&self, thread: &Thread) -> [&str; 2] {
        [thread.name, thread.process_name].map(|name| name.map_or("", |name| &self.names[name as usize]))
    }
}
