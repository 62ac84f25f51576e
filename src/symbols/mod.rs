//! What functions are called and where their code is: demangling, the structure of names, and ELF files.

mod demangle;
pub(crate) mod elf;
pub(crate) mod name;
mod symbolizer;

pub(crate) use demangle::demangled;
pub(crate) use symbolizer::{Position, Symbolizer};
