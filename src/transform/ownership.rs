//! Telling a program's own code from its runtime's and its libraries'.

use crate::profile::{Function, FunctionId, Origin, Side, file_name};

const NAME_STARTS: &[&str] = &[
    "runtime.",
    "runtime/",
    "internal/",
    "syscall.",
    "sync.",
    "reflect.",
    "fmt.",
    "bytes.",
    "strings.",
    "strconv.",
    "sort.",
    "slices.",
    "std::",
    "core::",
    "alloc::",
    "<std::",
    "<core::",
    "<alloc::",
    "hashbrown::",
    "__gnu_cxx::",
    "operator new",
    "operator delete",
    "java.",
    "java/",
    "Ljava/",
    "jdk.",
    "jdk/",
    "sun.",
    "sun/",
    "v8::internal::",
    "Builtins_",
    "php::",
    "load::",
    "<built-in ",
    "<method ",
    "__libc_",
    "_start",
    "start_thread",
    "(garbage collect",
    "(marking)",
    "(sweeping)",
    "(program)",
    "(below main)",
    "[unknown]",
];
const PATH_PARTS: &[&str] = &[
    "/vendor/",
    "/node_modules/",
    "-packages/",
    "/lib/python",
    "/lib/ruby/",
    "/gems/",
    "/.cargo/",
    "/rustc/",
    "/usr/include/",
];
const FILE_STARTS: &[&str] = &["node:", "<frozen ", "<internal:"];
const MODULE_STARTS: &[&str] = &[
    "[kernel",
    "[vdso",
    "vmlinux",
    "libc.",
    "libc-",
    "libm.",
    "libm-",
    "ld-",
    "libpthread",
    "libstdc++",
    "libgcc",
    "libjvm",
];

/// Whose code each function is. It steers what is shown first, and changes a number only where a query hides libraries.
#[derive(Debug, Clone)]
pub(super) struct Ownership {
    /// By function. Those that a query adds later are neither.
    library: Vec<bool>,
    idle: Vec<bool>,
}

impl Ownership {
    /// `whole` is the whole of the later profile. Its table also has the functions of the earlier one.
    pub fn guess(whole: &Side) -> Self {
        Self {
            library: whole.functions.iter().map(looks_like_library).collect(),
            idle: whole.functions.iter().map(|function| function.origin == Origin::Idle).collect(),
        }
    }

    pub fn corrected(mut self, own: &[FunctionId], library: &[FunctionId]) -> Self {
        for (functions, is_library) in [(library, true), (own, false)] {
            for &function in functions {
                self.library[function] = is_library;
            }
        }
        self
    }

    /// For a table of `count` functions, in which `groups` gives each of the present ones its group.
    /// A group is a library, or idle, if all its members are.
    pub fn grouped(&self, groups: &[FunctionId], count: usize) -> Self {
        let mut grouped = Self { library: vec![true; count], idle: vec![true; count] };
        for (member, &group) in FunctionId::all(groups.len()).zip(groups) {
            grouped.library[group] &= self.is_library(member);
            grouped.idle[group] &= self.is_idle(member);
        }
        grouped
    }

    pub fn is_library(&self, function: FunctionId) -> bool {
        self.library.get(function.index()) == Some(&true)
    }

    pub fn is_idle(&self, function: FunctionId) -> bool {
        self.idle.get(function.index()) == Some(&true)
    }
}

fn looks_like_library(function: &Function) -> bool {
    let starts = |text: &str, starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    let in_library =
        |file: &str| starts(file, FILE_STARTS) || PATH_PARTS.iter().any(|part| file.contains(part));
    match function.origin {
        Origin::Own | Origin::Pseudo => false,
        Origin::Library | Origin::Runtime | Origin::Kernel | Origin::Idle => true,
        Origin::Unknown => {
            starts(&function.name, NAME_STARTS)
                || function.file.as_deref().is_some_and(in_library)
                || function.module.as_deref().is_some_and(|module| starts(file_name(module), MODULE_STARTS))
        }
    }
}
