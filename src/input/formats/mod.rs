//! The table of formats. A format is one module and one row.

mod callgrind;
mod dtrace;
mod folded;
mod gprof;
mod perf;
mod pprof;
mod pstats;
mod speedscope;
mod stackprof;
mod trace;
mod tracer;
mod v8;
mod xhprof;

use super::Fault;
use super::detect::Head;
use super::source::Source;
use crate::profile::Builder;

type Sniff = fn(&Head) -> bool;
type Read = fn(&mut Source) -> Result<Builder, Fault>;

pub(super) struct Format {
    pub name: &'static str,
    /// Whether it is one JSON or PHP value, rather than lines or binary data.
    pub is_document: bool,
    /// Whether an input that starts so is in this format, be it whole or broken.
    pub sniff: Sniff,
    pub read: Read,
}

const fn document(name: &'static str, sniff: Sniff, read: Read) -> Format {
    Format { name, is_document: true, sniff, read }
}

const fn stream(name: &'static str, sniff: Sniff, read: Read) -> Format {
    Format { name, is_document: false, sniff, read }
}

/// For rows that only `--from` selects.
fn never(_: &Head) -> bool {
    false
}

/// The first row that recognises an input reads it, so formats without a signature come last.
pub(super) static FORMATS: &[Format] = &[
    document("xhprof", xhprof::sniff, xhprof::read),
    document("xhgui", xhprof::sniff_xhgui, xhprof::read_xhgui),
    document("stackprof", stackprof::sniff, stackprof::read),
    document("trace", trace::sniff, trace::read),
    document("trace-spans", never, trace::read_spans),
    document("cpuprofile", v8::sniff, v8::read),
    document("speedscope", speedscope::sniff, speedscope::read),
    stream("perf-data", perf::sniff_data, perf::read_data),
    stream("pstats", pstats::sniff, pstats::read),
    stream("pprof", pprof::sniff, pprof::read),
    stream("xdebug", callgrind::sniff_xdebug, callgrind::read_xdebug),
    stream("callgrind", callgrind::sniff, callgrind::read),
    stream("gprof", gprof::sniff, gprof::read),
    stream("perf", perf::sniff, perf::read),
    stream("dtrace", dtrace::sniff, dtrace::read),
    stream("folded-diff", folded::sniff_differential, folded::read_differential),
    stream("folded", folded::sniff, folded::read),
];
