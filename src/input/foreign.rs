//! Files that people mistake for something calldot reads, and what to do with each.

use std::path::Path;

use memchr::memmem;

use super::detect::Head;
use super::formats::{FORMATS, HOW_TO_EXPORT_FROM_INSTRUMENTS};

/// A text names its kind within this many bytes.
const START: usize = 4096;

/// The first bytes of a kind of file, and the advice for it.
const SIGNATURES: &[(&[u8], &str)] = &[
    (b"gmon\x01\0\0\0", "this is gprof's raw data; run `gprof PROGRAM gmon.out | calldot`"),
    (b"\x7fELF", "this is a program, not a profile; record it first, as with `perf record -g PROGRAM`"),
    (b"MOJ\x01", MOJO),
    (b"MOJ\x02", MOJO),
    (b"MOJ\x03", MOJO),
    (b"MOJ\x04", MOJO),
    (b"Nettrace", "this is a .NET trace; convert it with `dotnet-trace convert FILE --format Speedscope`"),
    (
        b"v8-version,",
        "this is the log of V8's --prof; record with `node --cpu-prof` instead, and name its .cpuprofile",
    ),
    (
        b"JAVA PROFILE 1.0",
        "this is a Java heap dump, which does not say where objects were allocated; record with `java -XX:StartFlightRecording=filename=app.jfr,settings=profile`",
    ),
    (
        b"\xdc\xdfJSLB",
        "this is the Firefox Profiler's binary format; save the profile as JSON, as with `samply record --save-only -o profile.json.gz PROGRAM`",
    ),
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

/// The keys that a kind of JSON has at its top, and the advice for it.
const JSON_KEYS: &[(&[&str], &str)] = &[
    (&["critical_path"], OWN_JSON),
    (&["version", "metric", "unit"], OWN_JSON),
    (
        &["snapshot"],
        "this is a V8 heap snapshot, which has no call stacks; record with `node --heap-prof`, and name its .heapprofile",
    ),
    (&["resourceProfiles"], OTLP),
    (&["resource_profiles"], OTLP),
    (&["rts_arguments"], "this is GHC's JSON profile; run `ghc-prof-aeson-flamegraph < FILE | calldot`"),
    (&["string_table", "data"], "these are the symbols of a samply profile; name the profile beside them"),
];

const MOJO: &str = "this is Austin's binary format; convert it with `mojo2austin`";
const PICTURE: &str = "this is a picture, not a profile; name the profile that it came from";
const OWN_JSON: &str = "this is calldot's own JSON output, not a profile; name the profile that it came from, or save one with `calldot convert`";
const OTLP: &str = "this is an OpenTelemetry (OTLP) profile; get it from your backend as pprof, as with Pyroscope's `profilecli query profile --output pprof=app.pb.gz`";
const VTUNE: &str = "this is from VTune; run `vtune -report top-down -call-stack-mode all -column='CPU Time:Self,Module' -filter 'Function Stack' -format csv -csv-delimiter comma -report-output app.csv -r RESULT`, then `inferno-collapse-vtune app.csv | calldot`";

/// What to tell the user, if a name that is no file is a URL.
pub(super) fn advice_on_name(name: &Path) -> Option<&'static str> {
    let is_url = name.starts_with("http://") || name.starts_with("https://");
    (is_url && !name.exists())
        .then_some("this is a URL, and calldot fetches nothing; run `curl -sS URL | calldot`")
}

/// What to tell the user, if `head` starts a file of a known kind that is not read.
pub(super) fn advice(head: &Head) -> Option<&'static str> {
    let start = &head.bytes[..head.bytes.len().min(START)];
    if let Some((_, advice)) = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature)) {
        Some(advice)
    } else if !head.json_keys.is_empty() {
        json(head, start)
    } else if is_markup(start) {
        let is_read = FORMATS.iter().any(|format| format.is_document && (format.sniff)(head));
        (!is_read).then(|| markup(start))
    } else if is_otlp(start) {
        Some(OTLP)
    } else {
        text(head, start)
    }
}

fn holds(start: &[u8], text: &str) -> bool {
    memmem::find(start, text.as_bytes()).is_some()
}

fn json(head: &Head, start: &[u8]) -> Option<&'static str> {
    let has_all = |keys: &[&str]| keys.iter().all(|key| head.has_key(key));
    if let Some((_, advice)) = JSON_KEYS.iter().find(|(keys, _)| has_all(keys)) {
        Some(advice)
    } else if head.json_keys == ["recording"] && holds(start, "\"events\"") {
        Some("this is what `jfr print` wrote; name the .jfr file itself")
    } else if head.json_keys == ["type", "data"] && holds(start, "\"attached_probes\"") {
        Some("this is bpftrace's JSON; run the script without `-f json`")
    } else {
        None
    }
}

fn is_markup(start: &[u8]) -> bool {
    let tags = ["<?xml", "<svg", "<!DOCTYPE", "<!doctype", "<html", "<trace-toc"];
    tags.iter().any(|tag| start.trim_ascii_start().starts_with(tag.as_bytes()))
}

fn markup(start: &[u8]) -> &'static str {
    if holds(start, "<trace-toc") {
        HOW_TO_EXPORT_FROM_INSTRUMENTS
    } else if holds(start, "<svg") || holds(start, "DOCTYPE svg") {
        "this is a flame graph or another SVG picture, not a profile; name the folded stacks or the profile that it came from"
    } else if holds(&start.to_ascii_lowercase(), "html") {
        "this is an HTML page, such as a flame graph, and not a profile; name the profile that it came from"
    } else if holds(start, "VTune") {
        VTUNE
    } else {
        "this is XML, of which calldot reads only what `xctrace export` writes"
    }
}

/// Its first field is a message that starts with a message that does so too. pprof's first starts with a number.
fn is_otlp(start: &[u8]) -> bool {
    const FIRST_FIELD: u8 = 0x0a;
    let inside = |message: &'_ [u8]| -> Option<usize> {
        let length = message.strip_prefix(&[FIRST_FIELD])?.iter().position(|&byte| byte < 0x80)?;
        Some(length + 2)
    };
    let innermost = (0..4).try_fold(start, |message, _| Some(&message[inside(message)?..]));
    // That is the name of an attribute of the resource.
    let names = ["service.", "host.", "container.", "process.", "telemetry.", "os.", "k8s."];
    innermost.is_some_and(|name| names.iter().any(|known| name.starts_with(known.as_bytes())))
}

fn text(head: &Head, start: &[u8]) -> Option<&'static str> {
    let first_lines: Vec<&[u8]> = head.lines().filter(|line| !line.is_empty()).take(5).collect();
    let has_line = |text: &str| first_lines.iter().any(|line| line.starts_with(text.as_bytes()));
    let is_heaptrack = |line: &&[u8]| matches!(line, [b'v', b' ', rest @ ..] if rest.iter().all(|&byte| byte == b' ' || byte.is_ascii_hexdigit()));
    let has_time_column = |line: &&[u8]| {
        [",CPU Time", ",\"CPU Time", "\tCPU Time", "  CPU Time"].iter().any(|column| holds(line, column))
    };
    if has_line("time_unit: ") && has_line("cmd: ") {
        Some(
            "this is from Valgrind's massif; run it with `--xtree-memory=full`, and name its xtmemory.kcg file",
        )
    } else if first_lines.first().is_some_and(is_heaptrack) && (has_line("X ") || has_line("x ")) {
        Some("this is from heaptrack; run `heaptrack_print -f FILE -F stacks.txt`, and name stacks.txt")
    } else if (has_line("Function") || has_line("\"Function")) && first_lines.iter().any(has_time_column) {
        Some(VTUNE)
    } else if first_lines.first().is_some_and(|line| holds(line, "Time and Allocation Profiling Report")) {
        Some(
            "this is GHC's text profile; run the program with `+RTS -pj`, then `ghc-prof-aeson-flamegraph < FILE | calldot`",
        )
    } else if start.starts_with(b"go 1.") && holds(&start[..start.len().min(16)], " trace\0") {
        Some(
            "this is a Go execution trace; run `go tool trace -pprof=sched FILE | calldot`, or name net, sync or syscall for sched",
        )
    } else if !head.bytes.contains(&b'\n')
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
