//! What to tell someone whose profile or binary will not do.

use super::{AnnotateError, Subject};
use crate::symbols::elf::{BinaryError, Fault};

pub(super) const NAME_THE_BINARY: &str =
    "Name the executable, library or vmlinux that was profiled with --binary.";

impl Subject<'_> {
    pub(super) fn has_no_lines(&self) -> AnnotateError {
        let advice = match self.study.profile().about.formats.first().copied().unwrap_or_default() {
            "xhprof" | "xhgui" => {
                "XHProf records none. Xdebug records the line of each call: php -d xdebug.mode=profile."
            }
            "pstats" => {
                "cProfile records none. py-spy does: py-spy record --format raw -o run.folded -- python app.py."
            }
            "xdebug" => "Xdebug records none for built-in functions; annotate a caller.",
            "stackprof" => {
                "stackprof records none for methods written in C, nor with `aggregate: false` alone."
            }
            "cpuprofile" | "trace" => {
                "V8 records lines only for a function's own samples, and only in a .cpuprofile: node --cpu-prof app.js."
            }
            "folded" | "folded-diff" | "speedscope" => {
                "py-spy (without --nolineno), rbspy and Austin record lines in this format. For native code, give the output of `perf script` before it is folded."
            }
            "callgrind" | "pprof" | "perf" | "perf-data" if self.sites.is_empty() => {
                "Build with -g and record again."
            }
            "callgrind" | "pprof" | "perf" | "perf-data" => {
                "Its binary has no debug lines for it. Build with -g and record again, or use --asm."
            }
            _ => {
                "This format has none. Build with -g, and record with `perf record -g` or `valgrind --tool=callgrind`."
            }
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
            Fault::Mismatch(_) if self.study.base().is_some() => {
                "Both runs must be of this very binary. To compare two builds, compare their source lines, with each binary where it was recorded."
            }
            Fault::Mismatch(_) => "Name the build that was profiled with --binary, or record this one again.",
            _ => NAME_THE_BINARY,
        };
        AnnotateError::Binary { error, advice }
    }
}
