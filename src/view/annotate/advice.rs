//! What to tell someone whose profile or binary will not do.

use super::{AnnotateError, Subject};
use crate::symbols::elf::{BinaryError, Fault};

pub(super) const NAME_THE_BINARY: &str =
    "Name the executable, library or vmlinux that was profiled with --binary.";

impl Subject<'_> {
    pub(super) fn has_no_lines(&self) -> AnnotateError {
        let advice = match self.sites.iter().any(|at| at.site.address.is_some()) {
            true => "Its binary has no debug lines for it. Build with -g and record again, or use --asm.",
            false => self.study.about().advice_on_lines,
        };
        AnnotateError::Unrecorded {
            problem: format!("there are no line numbers for {}", self.function.name),
            advice,
        }
    }

    #[cfg(feature = "disassembly")]
    pub(super) fn has_no_addresses(&self) -> AnnotateError {
        AnnotateError::Unrecorded {
            problem: format!("there are no instruction addresses for {}", self.function.name),
            advice: "They are recorded by `perf record`, by `valgrind --tool=callgrind --dump-instr=yes`, and in the pprof profiles of native code.",
        }
    }

    pub(super) fn cannot_use(&self, error: BinaryError) -> AnnotateError {
        let advice = match error.fault {
            Fault::Mismatch(_) if self.study.is_comparison() => {
                "Both runs must be of this very binary. To compare two builds, compare their source lines, with each binary where it was recorded."
            }
            Fault::Mismatch(_) => "Name the build that was profiled with --binary, or record this one again.",
            _ => NAME_THE_BINARY,
        };
        AnnotateError::Binary { error, advice }
    }
}
