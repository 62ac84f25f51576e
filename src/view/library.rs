//! Telling a program's own code from its runtime's and its libraries'.

use crate::profile::{Function, Profile, file_name};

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
/// These formats give every function a file, except those of the interpreter itself.
const BUILTINS_HAVE_NO_FILE: &[&str] = &["xdebug", "stackprof", "pstats", "cpuprofile"];

/// Whether `function` looks like part of a runtime or library. It only steers what is shown first, never a number.
pub(crate) fn is_library(profile: &Profile, function: &Function) -> bool {
    let starts = |text: &str, starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    let read_as = |formats: &[&str]| profile.about.formats.iter().any(|format| formats.contains(format));
    let in_library =
        |file: &str| starts(file, FILE_STARTS) || PATH_PARTS.iter().any(|part| file.contains(part));
    // PHP's builtins are lowercase words outside any class or namespace.
    let is_php_builtin = read_as(&["xhprof", "xhgui"])
        && function.name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    starts(&function.name, NAME_STARTS)
        || function.file.as_deref().map_or(read_as(BUILTINS_HAVE_NO_FILE), in_library)
        || function.module.as_deref().is_some_and(|module| starts(file_name(module), MODULE_STARTS))
        || is_php_builtin
}
