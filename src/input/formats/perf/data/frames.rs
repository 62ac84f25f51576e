//! The frames at each location that was sampled. A location is named once, however many stacks hold it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::history::KernelCode;
use super::recording::{Code, Recording};
use super::stacks::Location;
use crate::input::formats::perf::naming::{self, JIT};
use crate::parallel::in_parallel;
use crate::profile::{Address, Builder, FrameId, FrameKind, Function, Role, Site, Space, text};
use crate::symbols::elf::{Frame, SourceLine};
use crate::symbols::{KERNEL, KernelSymbols, ModuleId, Position};

/// The kernel's functions in which every sleep ends. They say nothing of why the thread left the CPU.
const SCHEDULER: [&str; 6] = [
    "schedule",
    "__schedule",
    "perf_trace_sched_switch",
    "__traceiter_sched_switch",
    "__perf_sw_event_sched",
    "__bpf_trace_sched_switch",
];

/// A frame, and the site in it if that is wanted.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub frame: FrameId,
    pub site: Option<FrameId>,
    pub is_unknown: bool,
}

#[derive(Default)]
pub(super) struct Frames {
    steps: Vec<Step>,
    by_location: Vec<Range<usize>>,
    /// By a function's place in memory, which the symbolizer shares among its addresses.
    interned: HashMap<(*const Function, bool), FrameId>,
    scheduler: HashSet<FrameId>,
    pub lacks_kernel_names: bool,
}

impl Frames {
    pub fn new(locations: &[Location], recording: &Recording, builder: &mut Builder, threads: usize) -> Self {
        let in_files = locations.iter().filter_map(|location| match location.code {
            Code::File { module, offset } => Some((module, Position::InFile(offset))),
            _ => None,
        });
        let in_files: Vec<_> = in_files.collect();
        let has_kernel = locations.iter().any(|location| matches!(location.code, Code::Kernel { .. }));
        let find_kernel = || KernelSymbols::find(&recording.history.kernel, &recording.symbolizer.search);
        let kernel = OnceLock::new();
        // The kernel takes a while to list its symbols, so a second thread waits for that.
        let mut found = in_parallel(if has_kernel { threads.min(2) } else { 1 }, |number| {
            let found = (number == 0).then(|| recording.symbolizer.frames(&in_files, threads));
            kernel.get_or_init(|| has_kernel.then(find_kernel).flatten());
            found
        });
        let (found, kernel) = (found.swap_remove(0).unwrap_or_default(), kernel.into_inner().flatten());

        let mut frames = Self { lacks_kernel_names: has_kernel && kernel.is_none(), ..Self::default() };
        let mut found = found.iter();
        for &Location { code, role } in locations {
            let start = frames.steps.len();
            match code {
                Code::File { module, offset } => {
                    let found = found.next().map_or(&[][..], Vec::as_slice);
                    frames.add_in_file(builder, recording, module, address(offset, Space::File, role), found);
                }
                Code::Kernel { address } => {
                    frames.add_in_kernel(builder, recording, kernel.as_ref(), address, role)
                }
                Code::Generated { pid, name } => {
                    let generated =
                        recording.history.processes.get(&pid).and_then(|process| process.generated.get());
                    let name =
                        generated.zip(name).map(|(generated, name)| text(&generated.names[name as usize]));
                    frames.add_named(builder, &name.unwrap_or_default(), JIT);
                }
                Code::Unknown => frames.add_named(builder, Function::UNKNOWN, ""),
            }
            frames.by_location.push(start..frames.steps.len());
        }
        frames
    }

    /// Outermost first.
    #[inline]
    pub fn at(&self, location: u32) -> &[Step] {
        &self.steps[self.by_location[location as usize].clone()]
    }

    pub fn is_in_scheduler(&self, location: u32) -> bool {
        self.at(location).iter().all(|step| self.scheduler.contains(&step.frame))
    }

    fn add_named(&mut self, builder: &mut Builder, symbol: &str, module: &str) {
        for (function, kind) in naming::functions(symbol, module) {
            let is_unknown = function.name == Function::UNKNOWN;
            self.steps.push(Step { frame: builder.frame_of_kind(function, kind), site: None, is_unknown });
        }
    }

    fn add_in_file(
        &mut self,
        builder: &mut Builder,
        recording: &Recording,
        module: ModuleId,
        address: Address,
        found: &[Frame],
    ) {
        let (path, build_id) = recording.symbolizer.recorded(module);
        if let Some(function) = recording.symbolizer.stand_in(module)
            && !naming::is_generated(path)
        {
            let frame = builder.frame(function);
            return self.steps.push(Step { frame, site: None, is_unknown: true });
        }
        if found.is_empty() || naming::is_generated(path) {
            return self.add_named(
                builder,
                found.first().map_or(Function::UNKNOWN, |frame| &frame.function.name),
                path,
            );
        }
        for Frame { function, is_inlined, line } in found {
            let kind = if *is_inlined { FrameKind::Inlined } else { FrameKind::Plain };
            let intern = || builder.frame_of_kind(Function::clone(function), kind);
            let frame = *self.interned.entry((Arc::as_ptr(function), *is_inlined)).or_insert_with(intern);
            let site = builder.wants_sites(frame).then(|| {
                let (file, line) = line.clone().map(|SourceLine { file, number }| (file, number)).unzip();
                let build_id = build_id.map(String::from);
                builder.site(frame, Site { file, line, address: Some(address), build_id, ..Site::default() })
            });
            self.steps.push(Step { frame, site, is_unknown: false });
        }
    }

    fn add_in_kernel(
        &mut self,
        builder: &mut Builder,
        recording: &Recording,
        symbols: Option<&KernelSymbols>,
        at: u64,
        role: Role,
    ) {
        let listed = symbols.and_then(|symbols| symbols.at(at));
        let no_name = if symbols.is_some() { Function::UNKNOWN } else { KERNEL };
        let listed_name = listed.as_ref().map_or(no_name, |(name, _)| name);
        let (name, module) = match recording.history.kernel_code.get(at, 0) {
            Some(KernelCode::Function(name)) => (&name[..], KERNEL),
            Some(KernelCode::Module(path)) => (listed_name, &path[..]),
            None => (listed_name, KERNEL),
        };
        let frame = builder.frame_of_kind(
            Function::named(crate::symbols::demangled(name)).in_module(module),
            FrameKind::Kernel,
        );
        let site = builder.wants_sites(frame).then(|| {
            let address = address(at, Space::Unknown, role);
            let offset = listed.as_ref().map(|&(_, offset)| offset + address.value.wrapping_sub(at));
            let build_id = recording.history.kernel.build_id.clone().filter(|_| module == KERNEL);
            builder.site(
                frame,
                Site { address: Some(Address { offset, ..address }), build_id, ..Site::default() },
            )
        });
        if SCHEDULER.contains(&name) {
            self.scheduler.insert(frame);
        }
        self.steps.push(Step { frame, site, is_unknown: name == no_name });
    }
}

/// A location is within a call, but a site has the address that the call returns to.
fn address(within: u64, space: Space, role: Role) -> Address {
    Address { value: within.wrapping_add((role == Role::Return).into()), space, offset: None, role }
}
