//! Black-box tests of the command line. They are one program, so that they link once.

mod annotate;
mod answers;
mod flame;
mod report;
mod support;
