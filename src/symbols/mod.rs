//! What functions are called and where their code is: demangling, the structure of names, and ELF files.

mod demangle;
pub(crate) mod elf;
pub(crate) mod name;

pub(crate) use demangle::demangled;
