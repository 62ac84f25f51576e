//! The fuzz target, on damaged sample files. `scripts/fuzz` runs it for longer, guided by coverage.

#[path = "../../fuzz/read.rs"]
mod target;

use proptest::prelude::*;

use crate::support::{content, seeded};

const FILES: &[&str] = &[
    "jfr/shop-async-alloc.jfr.gz",
    "firefox/firefox-devtools-wrapper.json",
    "firefox/report-python315.json",
    "ebpf/bcc-memleak.txt",
    "ebpf/bcc-offcputime.txt",
    "ebpf/bpftrace-kstack-ustack-comm.txt",
    "macos/sample-threads.txt",
    "macos/xctrace-tagged.xml",
    "pyinstrument/report.json",
];

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn damage_never_causes_a_panic(file in prop::sample::select(FILES), at: prop::sample::Index, byte: Option<u8>) {
        let mut bytes = content(file);
        let at = at.index(bytes.len());
        match byte {
            Some(byte) => bytes[at] = byte,
            None => bytes.truncate(at),
        }
        target::exercise(None, &bytes);
    }
}
