//! The table of formats. A format is one module and one row.

mod callgrind;
mod dtrace;
mod ebpf;
mod firefox;
mod folded;
mod gprof;
mod jfr;
mod macos;
mod perf;
mod pprof;
mod pstats;
mod pyinstrument;
mod raw_frames;
mod speedscope;
mod stackprof;
mod trace;
mod tracer;
mod v8;
mod xhprof;

pub(super) use macos::xctrace::HOW_TO_EXPORT as HOW_TO_EXPORT_FROM_INSTRUMENTS;
pub(super) use perf::is_part_of_recording;

use super::Fault;
use super::detect::Head;
use super::source::Source;
use crate::profile::Builder;

type Sniff = fn(&Head) -> bool;
type Read = fn(&mut Source) -> Result<Builder, Fault>;

pub(super) struct Format {
    pub name: &'static str,
    /// Whether it is one JSON, XML or PHP document, rather than lines or binary data.
    pub is_document: bool,
    /// Whether an input that starts so is in this format, be it whole or broken.
    pub sniff: Sniff,
    pub read: Read,
    /// What to tell someone who wants costs by line, and finds none in this format.
    pub advice_on_lines: &'static str,
}

const NO_LINES: &str =
    "This format has none. Build with -g, and record with `perf record -g` or `valgrind --tool=callgrind`.";
const NO_DEBUG_LINES: &str = "Build with -g and record again.";
const XHPROF_LINES: &str =
    "XHProf records none. Xdebug records the line of each call: php -d xdebug.mode=profile.";
const V8_LINES: &str =
    "V8 records lines only for a function's own samples, and only in a CPU profile: node --cpu-prof app.js.";
const STACKS_LINES: &str = "py-spy (without --nolineno), rbspy and Austin record lines in this format. \
    For native code, give the output of `perf script` before it is folded.";
const PSTATS_LINES: &str =
    "cProfile records none. py-spy does: py-spy record --format raw -o run.folded -- python app.py.";
const XDEBUG_LINES: &str = "Xdebug records none for built-in functions; annotate a caller.";
const STACKPROF_LINES: &str =
    "stackprof records none for methods written in C, nor with `aggregate: false` alone.";
const JFR_LINES: &str = "Java methods have lines unless they were compiled with `javac -g:none`.";
const PYINSTRUMENT_LINES: &str =
    "pyinstrument keeps lines only in a session: pyinstrument -o run.pyisession app.py.";

impl Format {
    const fn lines(self, advice_on_lines: &'static str) -> Self {
        Self { advice_on_lines, ..self }
    }
}

const fn document(name: &'static str, sniff: Sniff, read: Read) -> Format {
    Format { name, is_document: true, sniff, read, advice_on_lines: NO_LINES }
}

const fn stream(name: &'static str, sniff: Sniff, read: Read) -> Format {
    Format { name, is_document: false, sniff, read, advice_on_lines: NO_LINES }
}

/// For rows that only `--from` selects.
fn never(_: &Head) -> bool {
    false
}

/// The first row that recognises an input reads it, so formats without a signature come last.
pub(super) static FORMATS: &[Format] = &[
    document("xhprof", xhprof::sniff, xhprof::read).lines(XHPROF_LINES),
    document("xhgui", xhprof::sniff_xhgui, xhprof::read_xhgui).lines(XHPROF_LINES),
    document("stackprof", stackprof::sniff, stackprof::read).lines(STACKPROF_LINES),
    document("trace", trace::sniff, trace::read).lines(V8_LINES),
    document("trace-spans", never, trace::read_spans),
    document("cpuprofile", v8::sniff, v8::read).lines(V8_LINES),
    document("heapprofile", v8::sniff_heap, v8::read_heap).lines(V8_LINES),
    document("speedscope", speedscope::sniff, speedscope::read).lines(STACKS_LINES),
    document("firefox", firefox::sniff, firefox::read).lines(NO_DEBUG_LINES),
    document("pyinstrument", pyinstrument::sniff, pyinstrument::read).lines(PYINSTRUMENT_LINES),
    document("xctrace", macos::xctrace::sniff, macos::xctrace::read).lines(NO_DEBUG_LINES),
    stream("jfr", jfr::sniff, jfr::read).lines(JFR_LINES),
    stream("perf-data", perf::sniff_data, perf::read_data).lines(NO_DEBUG_LINES),
    stream("pstats", pstats::sniff, pstats::read).lines(PSTATS_LINES),
    stream("pprof", pprof::sniff, pprof::read).lines(NO_DEBUG_LINES),
    stream("gperftools", pprof::legacy::sniff_cpu, pprof::legacy::read_cpu).lines(NO_DEBUG_LINES),
    stream("pprof-text", pprof::legacy::sniff_text, pprof::legacy::read_text).lines(NO_DEBUG_LINES),
    stream("xdebug", callgrind::sniff_xdebug, callgrind::read_xdebug).lines(XDEBUG_LINES),
    stream("callgrind", callgrind::sniff, callgrind::read).lines(NO_DEBUG_LINES),
    stream("gprof", gprof::sniff, gprof::read),
    stream("sample", macos::sample::sniff, macos::sample::read).lines(NO_DEBUG_LINES),
    stream("bpftrace", ebpf::bpftrace::sniff, ebpf::bpftrace::read),
    stream("bcc", ebpf::bcc::sniff, ebpf::bcc::read),
    stream("perf", perf::sniff, perf::read).lines(NO_DEBUG_LINES),
    stream("dtrace", dtrace::sniff, dtrace::read),
    stream("goroutines", pprof::legacy::sniff_dump, pprof::legacy::read_dump),
    stream("folded-diff", folded::sniff_differential, folded::read_differential).lines(STACKS_LINES),
    stream("folded", folded::sniff, folded::read).lines(STACKS_LINES),
];
