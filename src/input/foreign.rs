//! Files that people mistake for something calldot reads, and what to do with each.

use super::detect::Head;

/// The first bytes of a kind of file, and the advice for it.
const SIGNATURES: &[(&[u8], &str)] = &[
    (
        b"FLR\0",
        "this is a Java Flight Recorder file; convert it with async-profiler's `jfrconv -o collapsed`",
    ),
    (b"gmon\x01\0\0\0", "this is gprof's raw data; run `gprof PROGRAM gmon.out | calldot`"),
    (b"\x7fELF", "this is a program, not a profile; record it first, as with `perf record -g PROGRAM`"),
    (b"MOJ\x01", MOJO),
    (b"MOJ\x02", MOJO),
    (b"MOJ\x03", MOJO),
    (b"MOJ\x04", MOJO),
    (b"\xfd7zXZ\0", "this is compressed with xz; run `xz -dc FILE | calldot`"),
    (b"BZh9", "this is compressed with bzip2; run `bzip2 -dc FILE | calldot`"),
    (b"PK\x03\x04", "this is a zip archive; unpack it and name the folder"),
    (b"\x89PNG", PICTURE),
    (b"%PDF-", PICTURE),
    (
        b"digraph ",
        "this is a DOT graph, not a profile; draw it with Graphviz, or name the profile that it came from",
    ),
];
const MOJO: &str = "this is Austin's binary format; convert it with `mojo2austin`";
const PICTURE: &str = "this is a picture, not a profile; name the profile that it came from";

/// What to tell the user, if `head` starts a file of a known kind that is not read.
pub(super) fn advice(head: &Head) -> Option<&'static str> {
    let start = &head.bytes[..head.bytes.len().min(4096)];
    let holds = |text: &str| memchr::memmem::find(start, text.as_bytes()).is_some();
    let is_markup = ["<?xml", "<svg", "<!DOCTYPE", "<!doctype", "<html"]
        .iter()
        .any(|tag| start.trim_ascii_start().starts_with(tag.as_bytes()));
    if let Some((_, advice)) = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature)) {
        Some(advice)
    } else if is_markup {
        Some(
            "this is a flame graph or another SVG or HTML page, not a profile; name the folded stacks or the profile that it came from",
        )
    } else if head.has_key("meta")
        && (holds("\"preprocessedProfileVersion\"") || head.has_key("threads") || head.has_key("libs"))
    {
        Some(
            "this is a Firefox Profiler or samply file; record with `perf record -g` instead, and name its perf.data",
        )
    } else if head.has_key("critical_path")
        || (head.has_key("version") && head.has_key("metric") && head.has_key("unit"))
    {
        Some(
            "this is calldot's own JSON output, not a profile; name the profile that it came from, or save one with `calldot convert`",
        )
    } else if head.has_key("snapshot") {
        Some("this is a V8 heap snapshot, which has no call stacks; record with `node --cpu-prof`")
    } else if head.json_keys.is_empty()
        && !head.bytes.contains(&b'\n')
        && start.trim_ascii_end().contains(&b'\r')
        && start.trim_ascii_start().first().is_some_and(u8::is_ascii_graphic)
        && !start.starts_with(b"a:")
        && !start.contains(&0)
    {
        Some("its lines end in a bare carriage return; run `tr '\\r' '\\n' < FILE | calldot`")
    } else {
        None
    }
}
