//! Black-box tests of the command line. They are one program, so that they link once.

mod agreement;
mod annotate;
mod answer;
mod answers;
mod convert;
mod diff;
mod dimensions;
mod faults;
mod flame;
mod folders;
mod formats;
mod golden;
mod inputs;
mod json_formats;
mod model;
mod names;
mod output;
mod perf;
mod pictures;
mod pprof_forms;
mod queries;
mod readers;
mod report;
#[cfg(feature = "serve")]
mod serve;
mod source_maps;
mod sums;
mod support;
mod terminal;
