//! What functions are called and where their code is: demangling, the structure of names, and ELF files.

mod demangle;
pub(crate) mod elf;
pub(crate) mod java;
mod kernel;
pub(crate) mod name;
mod symbolizer;

pub(crate) use demangle::demangled;
pub(crate) use kernel::{KERNEL, KernelSymbols, RecordedKernel};
pub(crate) use symbolizer::{ModuleId, Position, Symbolizer};
