//! Finding a recording's binary, and never taking another for it.

use std::time::{Duration, SystemTime};

use super::writer::Writer;
use super::*;

/// The names of the functions, and the warnings, with these files of the test data beside the recording.
fn names_with(files: &[(&str, &str)]) -> (Vec<String>, String) {
    let scratch = Scratch::new();
    for (name, original) in files {
        scratch.write(name, content(original));
    }
    let profile = scratch.write("perf.data", content("perf-data/dwarf.data.gz"));
    let (stacks, warnings) = stacks_and_warnings(&[&profile]);
    let names: std::collections::BTreeSet<&str> = stacks.keys().flat_map(|stack| stack.split(';')).collect();
    (names.into_iter().map(String::from).collect(), warnings)
}

#[test]
fn a_missing_binary_or_another_build_names_nothing() {
    for (files, reason) in
        [(&[][..], "it was not found"), (&[("shop", "annotate/search")], "its build id is")]
    {
        let (names, warnings) = names_with(files);
        assert_eq!(names, ["[shop]"]);
        assert!(warnings.contains(reason) && warnings.contains("beside the profile"), "{warnings}");
        assert_eq!(warnings.lines().count(), 1, "{warnings}");
    }
}

#[test]
fn a_stripped_binary_is_named_by_its_debug_file() {
    let stripped = ("shop", "perf-data/shop-stripped");
    assert_eq!(names_with(&[stripped]).0, ["[shop]"]);
    assert_eq!(names_with(&[stripped, ("shop.debug", "annotate/search")]).0, ["[shop]"]);
    let (names, warnings) = names_with(&[stripped, ("shop.debug", "perf-data/shop.debug")]);
    assert_eq!((names.join(" "), &*warnings), ("_start child descend mix price run".into(), ""));
}

#[test]
fn a_binary_is_found_in_perfs_cache() {
    let (scratch, binary) = (Scratch::new(), content("perf-data/shop"));
    let note = memchr::memmem::find(&binary, b"\x03\0\0\0GNU\0").unwrap() + 8;
    let id: String = binary[note..note + 20].iter().map(|byte| format!("{byte:02x}")).collect();
    let folder = scratch.folder().join(".build-id").join(&id[..2]).join(&id[2..]);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("elf"), binary).unwrap();
    let mut command = calldot(&["top"]);
    command.env("PERF_BUILDID_DIR", scratch.folder()).write_stdin(content("perf-data/dwarf.data.gz"));
    assert!(String::from_utf8_lossy(&command.output().unwrap().stdout).contains("mix"));
}

#[test]
fn without_a_build_id_a_binary_that_was_built_later_names_nothing() {
    let (scratch, mut writer) = (Scratch::new(), Writer::new(&["cycles"]));
    let binary = scratch.write("search", content("annotate/search-aarch64"));
    writer.map(7, &binary);
    writer.sample(1, 7, 1, &[0x740]);
    let profile = scratch.write("perf.data", &writer.bytes);
    assert_stacks(&[&profile], [("main", 1)]);
    let later = SystemTime::now() + Duration::from_secs(60);
    std::fs::File::options().write(true).open(binary).unwrap().set_modified(later).unwrap();
    assert!(assert_stacks(&[&profile], [("[search]", 1)]).contains("newer than the profile"));
}

#[test]
fn stacks_deeper_than_127_frames_are_whole_and_do_not_depend_on_threads() {
    let profile = data("perf-data/dwarf.data.gz");
    let deep = format!("_start;run;{}price;mix", "descend;".repeat(151));
    for threads in ["-j1", "-j3"] {
        assert_stacks(
            &[&profile, "--metric", "samples", threads],
            [(&deep, 26), ("_start;run;child;price;mix", 14)],
        );
    }
}

#[test]
fn an_inlined_function_in_perfs_text_is_annotated() {
    let (binary, folder) = (data("perf-data/shop"), data("perf-data"));
    // With some versions of addr2line, perf also prints an innermost frame under its container's name.
    for innermost in ["", &format!("\t 1031 price+0x31 ({binary})\n")] {
        let frames = format!("{innermost}\t 1031 mix+0x31 (inlined)\n\t 1031 price+0x31 ({binary})\n");
        let text = format!("shop 7 1.000000: 1 cycles: \n{frames}\n");
        let listing = succeed(&["annotate", "mix", "--source-dir", &folder], text);
        assert!(listing.contains("hash = (hash ^ value)"), "{listing}");
    }
}

#[test]
fn an_inlined_function_is_annotated() {
    let listing = succeed(
        &["annotate", "mix", &data("perf-data/dwarf.data.gz"), "--source-dir", &data("perf-data")],
        "",
    );
    assert!(listing.contains("hash = (hash ^ value)"), "{listing}");
}

#[test]
fn a_pprof_profile_without_symbols_is_named_by_its_binary() {
    use prost::encoding::{bytes, uint64};
    let message = |numbers: &[(u32, u64)]| {
        let mut encoded = Vec::new();
        for (tag, number) in numbers {
            uint64::encode(*tag, number, &mut encoded);
        }
        encoded
    };
    let mut profile = Vec::new();
    for (tag, field) in [
        (1, message(&[(1, 1), (2, 1)])),
        // One sample of 5, at an address in `mix`, in a mapping of the file's second page.
        (2, message(&[(1, 1), (2, 5)])),
        (3, message(&[(1, 1), (2, 0x7000), (4, 0x1000), (5, 2)])),
        (4, message(&[(1, 1), (2, 1), (3, 0x7031)])),
        (6, "".into()),
        (6, "count".into()),
        (6, "/no/such/shop".into()),
    ] {
        bytes::encode(tag, &field, &mut profile);
    }
    let scratch = Scratch::new();
    let path = scratch.write("cpu.pb.gz", gzip(&profile));
    assert!(assert_stacks(&[&path], [("0x1031", 5)]).contains("/no/such/shop: it was not found"));
    scratch.write("shop", content("perf-data/shop"));
    assert_eq!(assert_stacks(&[&path], [("price;mix", 5)]), "");
}
