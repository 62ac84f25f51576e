//! Stacks of bare addresses, which are named from the binaries once the memory map has been read.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::header::Values;
use super::maps::{Mapping, MemoryMap};
use crate::input::source::Source;
use crate::profile::{
    Address, Builder, ContextId, FrameId, FrameKind, Function, LabelsId, Role, Site, Space, file_name,
};
use crate::symbols::elf::Frame;
use crate::symbols::{ModuleId, Position, Symbolizer};

/// What the first address of a stack is. The others are always where calls return to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leaf {
    Sampled,
    Returning,
}

#[derive(Default)]
pub(super) struct AddressStacks {
    /// A byte of each instruction, and whether a sample was taken there.
    addresses: IndexSet<(u64, bool), RandomState>,
    /// Indexes of addresses, leaf first, one stack after another.
    entries: Vec<u32>,
    /// Where each stack ends in `entries`.
    stacks: Vec<(usize, Values, LabelsId)>,
}

/// The frames at an address, outermost first, with those of their sites.
struct Location {
    frames: Vec<FrameId>,
    is_allocator: bool,
    is_signal_handler: bool,
    /// Whether it has only the name of its binary.
    is_stand_in: bool,
}

impl AddressStacks {
    pub fn push(&mut self, stack: impl Iterator<Item = u64>, leaf: Leaf, costs: Values, labels: LabelsId) {
        let mut sampled = None;
        for (depth, address) in stack.filter(|&address| address != 0).enumerate() {
            let is_sampled = depth == 0 && leaf == Leaf::Sampled;
            if is_sampled {
                sampled = Some(address);
            } else if depth == 1 && sampled == Some(address) {
                // Some unwinders report the interrupted instruction again.
                continue;
            }
            self.entries
                .push(self.addresses.insert_full((address - u64::from(!is_sampled), is_sampled)).0 as u32);
        }
        self.stacks.push((self.entries.len(), costs, labels));
    }

    /// Makes every stack empty.
    pub fn forget_addresses(&mut self) {
        self.addresses.clear();
        for (end, ..) in &mut self.stacks {
            *end = 0;
        }
    }

    /// In a heap profile, what the allocator does for a function is that function's own cost.
    pub fn add_to(self, builder: &mut Builder, map: MemoryMap, is_heap: bool, source: &Source) {
        let locations = self.locations(builder, &map, source);
        let mut start = 0;
        for (end, costs, labels) in self.stacks {
            let stack = self.entries[std::mem::replace(&mut start, end)..end]
                .iter()
                .map(|&at| &locations[at as usize]);
            let inside_allocator =
                stack.clone().take_while(|location| is_heap && location.is_allocator).count();
            let (mut context, mut caller) = (ContextId::OUTSIDE, &[][..]);
            for location in stack.skip(inside_allocator).rev().filter(|location| !location.is_signal_handler)
            {
                // Unnamed functions of one binary that call each other are no recursion.
                if !location.is_stand_in || location.frames != caller {
                    context =
                        location.frames.iter().fold(context, |parent, &frame| builder.child(parent, frame));
                }
                caller = &location.frames;
            }
            let context = builder.or_no_stack(context);
            builder.set_labels(labels);
            for (metric, &cost) in costs.iter().enumerate().take(builder.metrics.len()) {
                builder.add(context, metric, cost);
            }
        }
    }

    fn locations(&self, builder: &mut Builder, map: &MemoryMap, source: &Source) -> Vec<Location> {
        let mut symbolizer = Symbolizer::new(source.file);
        symbolizer.wants_lines = builder.collects_sites();
        let (mut modules, mut indexes, mut positions) = (HashMap::default(), Vec::new(), Vec::new());
        for (index, &(address, _)) in self.addresses.iter().enumerate() {
            let Some((mapping, offset)) = map.find(address) else { continue };
            if let Some(module) =
                *modules.entry(mapping.start).or_insert_with(|| module(mapping, &mut symbolizer, builder))
            {
                indexes.push(index);
                positions.push((module, Position::InFile(offset)));
            }
        }
        let mut named = vec![Vec::new(); self.addresses.len()];
        for (index, frames) in indexes.into_iter().zip(symbolizer.frames(&positions, source.threads)) {
            named[index] = frames;
        }
        if let Some(warning) = symbolizer.warning() {
            builder.warn(warning);
        } else if modules.is_empty() && !self.addresses.is_empty() {
            builder.warn("some functions have no names, since the file has neither those nor a memory map");
        }
        let location = |(&(address, is_sampled), named): (&(u64, bool), &Vec<Frame>)| match map.find(address)
        {
            Some((mapping, offset)) => {
                let role = if is_sampled { Role::Sampled } else { Role::Within };
                let address = Address { value: offset, space: Space::File, offset: None, role };
                Location::new(named, &mapping.path, address, builder)
            }
            None => Location::unnamed(Function::named(format!("{address:#x}")), builder),
        };
        self.addresses.iter().zip(&named).map(location).collect()
    }
}

/// The module to name a mapping's addresses by, unless its file is plainly another build.
fn module(mapping: &Mapping, symbolizer: &mut Symbolizer, builder: &mut Builder) -> Option<ModuleId> {
    let module = symbolizer.module(&mapping.path, &mapping.build_id);
    if let Some(image) = symbolizer.image(module).filter(|image| !mapping.fits(image)) {
        builder.warn(format!(
            "{} is not the build that ran, so its functions have no names",
            image.path.display()
        ));
        return None;
    }
    Some(module)
}

impl Location {
    fn unnamed(function: Function, builder: &mut Builder) -> Self {
        Self {
            frames: vec![builder.frame(function)],
            is_allocator: false,
            is_signal_handler: false,
            is_stand_in: false,
        }
    }

    fn new(named: &[Frame], module: &str, address: Address, builder: &mut Builder) -> Self {
        let in_tcmalloc = file_name(module).starts_with("libtcmalloc");
        let Some(outermost) = named.first() else {
            let function = Function::for_module(module);
            return Self { is_allocator: in_tcmalloc, is_stand_in: true, ..Self::unnamed(function, builder) };
        };
        let mut frames = Vec::new();
        for Frame { function, is_inlined, line } in named {
            let kind = if *is_inlined { FrameKind::Inlined } else { FrameKind::Plain };
            let frame = builder.frame_of_kind(Function::clone(function), kind);
            frames.push(frame);
            if builder.wants_sites(frame) {
                let file = line
                    .as_ref()
                    .map(|line| line.file.clone())
                    .filter(|file| Some(file) != function.file.as_ref());
                let site = Site {
                    file,
                    line: line.as_ref().map(|line| line.number),
                    address: Some(address),
                    ..Site::default()
                };
                frames.push(builder.site(frame, site));
            }
        }
        let name = outermost.function.name.split('(').next().unwrap_or_default();
        let is_signal_handler = matches!(name, "__restore_rt" | "__restore" | "CpuProfiler::prof_handler");
        Self {
            frames,
            is_allocator: in_tcmalloc || is_allocator(name),
            is_signal_handler,
            is_stand_in: false,
        }
    }
}

/// For programs that tcmalloc is linked into.
fn is_allocator(name: &str) -> bool {
    const C: [&str; 7] =
        ["malloc", "calloc", "realloc", "memalign", "posix_memalign", "aligned_alloc", "valloc"];
    let bare = name.strip_prefix("tc_").or(name.strip_prefix("__libc_")).unwrap_or(name);
    C.contains(&bare) || ["operator new", "tc_new", "tcmalloc::"].iter().any(|start| name.starts_with(start))
}
