//! Linux's perf: its recordings, and the text that `perf script` makes of them.

mod data;
mod metrics;
mod naming;
mod text;

pub(in crate::input) use data::is_part_of_recording;
pub(super) use data::{read_data, sniff_data};
pub(super) use naming::of_v8;
pub(super) use text::{read, sniff};
