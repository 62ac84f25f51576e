//! Black-box tests of the command line. They are one program, so that they link once.

mod agreement;
mod annotate;
mod answers;
mod convert;
mod diff;
mod dimensions;
mod flame;
mod formats;
mod golden;
mod inputs;
mod model;
mod names;
mod perf;
mod pictures;
mod queries;
mod readers;
mod report;
mod support;
mod terminal;
