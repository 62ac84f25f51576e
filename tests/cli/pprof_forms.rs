//! pprof's files, old and new, beyond the recordings in `testdata`.

use std::collections::BTreeMap;

use crate::support::{Scratch, content, data, expected, figures, items, json, refuse, run, stderr};

fn words(words: &[u32], to_bytes: fn(u32) -> [u8; 4]) -> Vec<u8> {
    words.iter().flat_map(|&word| to_bytes(word)).collect()
}

fn warnings(input: impl Into<Vec<u8>>) -> String {
    let output = run(&[], input);
    assert!(output.status.success(), "{}", stderr(&output));
    stderr(&output)
}

#[test]
fn gperftools_words_may_be_short_and_in_either_order() {
    for to_bytes in [u32::to_le_bytes, u32::to_be_bytes] {
        // The leaf is repeated, and a caller is named by the last byte of its call.
        let mut file = words(&[0, 3, 0, 1000, 0, 2, 3, 0x1010, 0x1010, 0x1021, 0, 1, 0], to_bytes);
        assert_eq!(figures("self", &[], file.clone()), expected([("0x1010", 2_000_000), ("0x1020", 0)]));
        file.extend(b"build=/srv/gone\n00001000-00002000 r-xp 00000100 00:00 0 $build\n");
        assert_eq!(figures("self", &[], file.clone()), expected([("[gone]", 2_000_000)]));
        assert!(warnings(file).contains("/srv/gone"));
    }
}

#[test]
fn a_library_of_another_size_gives_no_names() {
    let scratch = Scratch::new();
    scratch.write("libwords.so", content("pprof-legacy/wordcount"));
    // Its code is the second page of the file.
    for (end, name) in [(0x2000, "add_entry"), (0x3000, "[libwords.so]")] {
        let map = format!("MAPPED_LIBRARIES:\n1000-{end:x} r-xp 00001000 00:00 7 /srv/libwords.so\n");
        let file = scratch.write(
            "run.heap",
            format!("heap profile: 1: 8 [1: 8] @ heapprofile\n1: 8 [1: 8] @ 0x1232\n{map}"),
        );
        assert_eq!(figures("self", &[&file], ""), expected([(name, 8)]));
    }
}

#[test]
fn a_stack_that_is_longer_than_the_file_is_refused() {
    let file = words(&[0, 3, 0, 1000, 0, 2, u32::MAX, 0x1010], u32::to_le_bytes);
    assert!(refuse(&[], file).contains("cut short at byte 20"));
}

#[test]
fn sampled_heaps_are_scaled_as_their_writer_sampled() {
    // An object as large as the rate is seen with probability 1 - 1/e.
    for (sampling, bytes) in
        [("heap_v2/1000", 1581), ("heap/2000", 1581), ("heapprofile", 1000), ("growthz", 1000)]
    {
        let text = format!("heap profile: 1: 1000 [1: 1000] @ {sampling}\n1: 1000 [1: 1000] @ 0x11\n");
        assert_eq!(figures("self", &[], text), expected([("0x10", bytes)]), "{sampling}");
    }
}

#[test]
fn a_heap_in_which_all_was_freed_shows_what_was_allocated() {
    let text = "heap profile: 0: 0 [2: 64] @ heapprofile\n0: 0 [2: 64] @ 0x11\n";
    assert_eq!(figures("self", &[], text), expected([("0x10", 64)]));
}

#[test]
fn only_waits_that_are_not_yet_scaled_are_multiplied_by_the_period() {
    for (title, delay) in [("--- mutex:", 500), ("--- contentionz 1 ---", 2500)] {
        let text = format!("{title}\ncycles/second=2000000000\nsampling period=5\n1000 1 @ 0x11\n");
        assert_eq!(figures("self", &[], text), expected([("0x10", delay)]));
    }
}

#[test]
fn cut_text_gives_what_it_holds_and_a_warning() {
    for file in [
        "shop-goroutine.debug1.txt",
        "shop-goroutine.debug2.txt.gz",
        "shop-heap.debug1.txt.gz",
        "shop-block.debug1.txt",
    ] {
        let text = content(&format!("pprof-legacy/{file}"));
        assert_eq!(warnings(text.clone()), "");
        let within_a_name = memchr::memmem::find_iter(&text, b"net/http.").nth(3).unwrap() + 10;
        assert!(warnings(&text[..within_a_name]).contains("cut short"), "{file}");
    }
}

const CRASH: &str = "2027/01/04 12:00:00 listening on port 8080
panic: out of stock

goroutine 1 gp=0xc0 m=2 mp=0xc8 [running]:
main.(*Cart[...]).Add({0x4e?, 0x51?})
\t/srv/my shop/cart.go:7 +0x16f fp=0x40 sp=0x90 pc=0x6f
...51 frames elided...
main.main()
\t/srv/my shop/main.go:69 +0x2f2

goroutine 9 [chan receive, 5 minutes labels:{\"route\": \"/a\"}]:
main.leak(...)
\t/srv/my shop/main.go:89
created by main.main in goroutine 1
\t/srv/my shop/main.go:101 +0x217
exit status 2
";

#[test]
fn a_crash_log_is_a_goroutine_dump() {
    let wanted = [("main.(*Cart[...]).Add", 1), ("(frames elided)", 0), ("main.main", 0), ("main.leak", 1)];
    assert_eq!(figures("self", &[], CRASH), expected(wanted));
    assert_eq!(warnings(CRASH), "");
}

#[test]
fn goroutines_can_be_chosen_by_state_and_label() {
    for condition in ["state=chan receive", "route=/a"] {
        assert_eq!(figures("self", &["--where", condition], CRASH), expected([("main.leak", 1)]));
    }
    let record = |count: u32, route: &str| {
        format!("{count} @ 0x11\n# labels: {{\"route\":\"{route}\"}}\n#\t0x10\tmain.wait+0x1\ta.go:3\n\n")
    };
    let text = format!("goroutine profile: total 5\n{}{}", record(2, "/a"), record(3, "/b"));
    assert_eq!(figures("self", &["--where", "route=/b"], text), expected([("main.wait", 3)]));
}

#[test]
fn joined_profiles_add_up() {
    for pair in [
        ["pprof/fmt-cpu-before.pb.gz", "pprof/fmt-cpu-after.pb.gz"],
        ["pprof/fmt-heap.pb.gz"; 2],
        ["pprof-legacy/shop-heap.debug1.txt.gz", "pprof-legacy/shop-allocs.debug1.txt.gz"],
        ["pprof-legacy/gperftools-cpu.prof"; 2],
    ] {
        let apart: BTreeMap<_, _> = figures("self", &[&data(pair[0]), &data(pair[1])], "");
        assert_eq!(figures("self", &[], pair.map(content).concat()), apart, "{pair:?}");
    }
}

/// A profile of two samples, whose two functions have one name and these files.
fn namesakes(name: &str, files: [&str; 2]) -> Vec<u8> {
    let field = |number: u8, bytes: &[u8]| [&[number << 3 | 2, bytes.len() as u8], bytes].concat();
    let mut parts = vec![field(1, &[8, 1, 16, 2])];
    for id in [1, 2] {
        parts.push(field(5, &[8, id, 16, 3, 32, 3 + id]));
        parts.push(field(4, &[&[8, id][..], &field(4, &[8, id, 16, 9])].concat()));
        parts.push(field(2, &[8, id, 16, 5]));
    }
    parts.extend(["", "space", "bytes", name, files[0], files[1]].map(|text| field(6, text.as_bytes())));
    parts.concat()
}

#[test]
fn a_go_name_is_one_function_in_the_file_of_its_package() {
    let go = namesakes("shop/cart.Add", ["/srv/shop/stock/stock.go", "/srv/shop/cart/cart.go"]);
    let graph = json(&[], go.clone());
    let [function] = items(&graph["nodes"]) else { panic!("{graph}") };
    assert_eq!((&function["file"], &function["self"]), (&"/srv/shop/cart/cart.go".into(), &10.into()));
    assert_eq!(items(&json(&["annotate", "Add"], go)["files"]).len(), 2);
    assert_eq!(items(&json(&[], namesakes("init", ["cart.c", "stock.c"]))["nodes"]).len(), 2);
}

#[test]
fn older_forms_have_their_answers() {
    crate::answers::check_folder("pprof-legacy");
}
