//! What the rows of a frame table stand for, in either format.

use super::document::{Library, Meta, Process, Thread};
use super::location::{located_function, script};
use super::names::Naming;
use super::table::Table;
use crate::input::json::Text;
use crate::input::scan::{prefixed_hexadecimal, symbol};
use crate::profile::{FrameKind, Function, Origin, Site};

/// The URLs of the browser's own scripts.
const BUILT_IN_SCRIPTS: [&str; 4] = ["resource:", "chrome:", "self-hosted", "moz-src:"];

/// Since version 71, bits of `flags` say which cells of a row mean something.
mod flag {
    pub const FRAME_IS_INLINED: usize = 1 << 0;
    pub const FRAME_HAS_ADDRESS: usize = 1 << 1;
    pub const FRAME_HAS_CATEGORY: usize = 1 << 2;
    pub const FUNCTION_HAS_RESOURCE: usize = 1 << 2;
    pub const FUNCTION_HAS_SOURCE: usize = 1 << 3;
    pub const HAS_LINE: usize = 1 << 4;
    pub const HAS_COLUMN: usize = 1 << 5;
}

pub(super) enum Frame<'a> {
    /// It adds nothing to its stack.
    Nothing,
    /// Code in no library, such as that of a JIT compiler.
    Unnamed,
    Named {
        function: Function,
        kind: FrameKind,
        line: Option<u32>,
        naming: Naming,
    },
    /// Native code that has no name yet, by its distance from its library's base.
    Address {
        library: &'a Library,
        address: u64,
        kind: FrameKind,
    },
}

/// The tables that a thread's samples refer to.
pub(super) struct Tables<'a> {
    meta: &'a Meta,
    libraries: &'a [Library],
    strings: &'a [Text],
    pub stacks: &'a Table,
    pub frames: &'a Table,
    functions: Option<&'a Table>,
    resources: Option<&'a Table>,
    sources: Option<&'a Table>,
}

/// A cell, unless the row's flags say that it is unset.
fn cell(table: &Table, column: &str, row: usize, flag: usize) -> Option<usize> {
    let is_set = table.column("flags").index(row).is_none_or(|flags| flags & flag != 0);
    if is_set { table.column(column).index(row) } else { None }
}

fn address(name: &str) -> Option<u64> {
    prefixed_hexadecimal(name.as_bytes())
}

impl<'a> Tables<'a> {
    pub fn of(process: &'a Process, thread: &'a Thread) -> Option<Self> {
        let shared = &process.shared;
        Some(Self {
            meta: &process.meta,
            libraries: thread.libs.as_ref().unwrap_or(process.libs.get()),
            strings: thread.string_array.as_ref().or(shared.string_array.as_ref())?,
            stacks: thread.stack_table.as_ref().or(shared.stack_table.as_ref())?,
            frames: thread.frame_table.as_ref().or(shared.frame_table.as_ref())?,
            functions: thread.func_table.as_ref().or(shared.func_table.as_ref()),
            resources: thread.resource_table.as_ref().or(shared.resource_table.as_ref()),
            sources: shared.sources.as_ref(),
        })
    }

    fn string(&self, index: Option<usize>) -> Option<&'a str> {
        Some(&self.strings.get(index?)?.0)
    }

    /// `None` if the row is missing, or refers to one that is. A caller's address is that after its call.
    pub fn frame(&self, row: usize, is_caller: bool) -> Option<Frame<'a>> {
        let name = match self.functions {
            Some(functions) => functions.column("name").index(self.frames.column("func").index(row)?),
            None => self.frames.column("location").index(row),
        };
        let name = self.string(name)?;
        // Without stack walking, Firefox still ends each stack in an address, which would take all self cost.
        let walks_stacks = self.meta.stackwalk.as_ref().is_none_or(|flag| *flag != 0 && *flag != false);
        if name == "(root)" || (!walks_stacks && address(name).is_some()) {
            return Some(Frame::Nothing);
        }
        let category = self.meta.category(cell(self.frames, "category", row, flag::FRAME_HAS_CATEGORY));
        let is_inlined = self.frames.column("inlineDepth").index(row).is_some_and(|depth| depth > 0)
            || self
                .frames
                .column("flags")
                .index(row)
                .is_some_and(|flags| flags & flag::FRAME_IS_INLINED != 0);
        let kind = match category {
            // vernier means Ruby's module of that name.
            "Kernel" if !self.meta.is_vernier() => FrameKind::Kernel,
            _ if is_inlined => FrameKind::Inlined,
            _ => FrameKind::Plain,
        };
        let function = match (self.functions, address(name)) {
            (Some(functions), _) => {
                let function = self.frames.column("func").index(row)?;
                let library = self.library(functions, function, row);
                let offset =
                    cell(self.frames, "address", row, flag::FRAME_HAS_ADDRESS).map(|offset| offset as u64);
                match (library, address(name)) {
                    (Some(library), Some(named)) => {
                        return Some(Frame::Address { library, address: offset.unwrap_or(named), kind });
                    }
                    (None, Some(_)) => return Some(Frame::Unnamed),
                    (_, None) => self
                        .listed_function(functions, function, name)
                        .in_module(library.map_or("", Library::module)),
                }
            }
            (None, Some(address)) => {
                match self.libraries.iter().find(|library| (library.start..library.end).contains(&address)) {
                    Some(library) => {
                        let address = (address - library.start)
                            .wrapping_add(library.offset)
                            .saturating_sub(is_caller.into());
                        return Some(Frame::Address { library, address, kind });
                    }
                    None => return Some(Frame::Unnamed),
                }
            }
            (None, None) => located_function(name),
        };
        let line = cell(self.frames, "line", row, flag::HAS_LINE).and_then(Site::line_number);
        let naming =
            if self.is_runtime() && function.module.is_none() { Naming::Label } else { Naming::Symbol };
        Some(Frame::Named { function: self.with_origin(function, category), kind, line, naming })
    }

    /// Version 70 moved the library from a function's resource to the frame.
    fn library(&self, functions: &Table, function: usize, frame: usize) -> Option<&'a Library> {
        let of_resource = || {
            let resource = cell(functions, "resource", function, flag::FUNCTION_HAS_RESOURCE)?;
            self.resources?.column("lib").index(resource)
        };
        self.libraries.get(cell(self.frames, "lib", frame, flag::FRAME_HAS_ADDRESS).or_else(of_resource)?)
    }

    fn listed_function(&self, functions: &Table, row: usize, name: &str) -> Function {
        let source = || {
            self.sources?.column("filename").index(cell(functions, "source", row, flag::FUNCTION_HAS_SOURCE)?)
        };
        let file = self.string(functions.column("fileName").index(row).or_else(source));
        if self.meta.product == "Python" {
            // Its line is merely the first that was sampled, and only some functions have their file elsewhere.
            let resource = || {
                self.string(self.resources?.column("name").index(functions.column("resource").index(row)?))
            };
            return Function::named(name)
                .in_file(file.or_else(resource).filter(|&file| file != "~").unwrap_or_default());
        }
        let number = |column, flag| cell(functions, column, row, flag).and_then(Site::line_number);
        Function {
            line: number("lineNumber", flag::HAS_LINE),
            column: number("columnNumber", flag::HAS_COLUMN),
            ..symbol(name.as_bytes()).in_file(file.map(script).unwrap_or_default())
        }
    }

    fn with_origin(&self, function: Function, category: &str) -> Function {
        // The labels of Firefox, and Python's `<GC>` and `<native>`, have no place.
        let is_label = function.file.is_none() && function.module.is_none();
        let origin = match function.file.as_deref() {
            Some("<cfunc>") => return Function::named(function.name).with_origin(Origin::Runtime),
            Some(file) if BUILT_IN_SCRIPTS.iter().any(|start| file.starts_with(start)) => Origin::Runtime,
            Some(file) if file.starts_with("moz-extension:") => Origin::Library,
            Some(file) if file.starts_with("<internal:") => Origin::Runtime,
            None if is_label && category == "Idle" => Origin::Idle,
            None if is_label && self.is_runtime() => Origin::Runtime,
            _ => Origin::Unknown,
        };
        function.with_origin(origin)
    }

    /// Whether the profiler is part of a runtime, whose own work is what has no source file. Gecko's format names no product.
    fn is_runtime(&self) -> bool {
        ["Firefox", "Python", ""].contains(&self.meta.product.as_str())
    }
}

impl Library {
    pub fn module(&self) -> &str {
        [&self.path, &self.name, &self.debug_name]
            .into_iter()
            .flatten()
            .find(|name| !name.is_empty())
            .map_or("", |name| name)
    }
}
