//! The text of `perf script`. The small cases with answers files are in `testdata/cases`.

use proptest::prelude::*;

use super::*;

fn sample(frames: &[&str]) -> String {
    let frames: String = frames.iter().map(|frame| format!("\t            {frame}\n")).collect();
    format!("app 7 1.000000: 1 cycles: \n{frames}\n")
}

#[test]
fn without_call_chains_the_padded_address_starts_the_frame() {
    for (before, weight) in [
        ("", 1),
        ("             app  4100 ", 1),
        ("        pool add  4100/4102  [001] ", 1),
        ("             app  4100        700 ", 700),
        (
            "             app  4100     1.000000:        700 page-faults:     7f0000001000 [unknown] (//anon)",
            700,
        ),
        (
            "             app  4100     1.000000:        700 sched:sched_stat_runtime: comm=app runtime=700 [ns]",
            700,
        ),
    ] {
        let text =
            format!("{before} {:>16} scan\n{before} {:>16} add(int, long)\n", "401100", "ffffffff81000010");
        assert_eq!(
            figures("self", &[], text),
            expected([("scan", weight), ("add(int, long)", weight)]),
            "{before}"
        );
    }
}

#[test]
fn text_that_is_cut_at_a_line_end_loses_its_last_sample_and_says_so() {
    let whole = sample(&["10 leaf+0x1 (/app)", "20 middle+0x1 (/app)", "30 top+0x1 (/app)"]).repeat(2);
    let lines: Vec<&str> = whole.split_inclusive('\n').collect();
    for (kept, samples, is_cut) in [(5, 1, false), (6, 1, true), (7, 1, true), (8, 1, true), (9, 2, false)] {
        for text in [lines[..kept].concat(), lines[..kept].concat().replace('\n', "\r\n")] {
            let scratch = Scratch::new();
            let warnings = assert_stacks(&[&scratch.write("perf.txt", text)], [("top;middle;leaf", samples)]);
            assert_eq!(warnings.contains("cut short"), is_cut, "{kept} lines");
        }
    }
}

#[test]
fn a_function_without_a_module_gets_one_only_on_evidence() {
    let main = "1210 main+0x10 (/bin/app)";
    let text = [
        sample(&["1410 peek+0x10 (inlined)", "1410 parse+0x10 (inlined)", main]),
        sample(&["2010 __GI___libc_free+0x10 (inlined)", main]),
        sample(&["96010 _int_free+0x10 (/lib/libc.so.6)", main]),
        sample(&["900010 far+0x10 (inlined)", main]),
        sample(&["1230 overlaps_main+0x28 (inlined)", main]),
    ];
    let graph = json(&["--threshold", "0"], text.concat());
    let module = |name: &str| {
        items(&graph["nodes"]).iter().find(|node| node["name"] == name).unwrap()["module"].as_str()
    };
    assert_eq!(
        ["peek", "parse", "__GI___libc_free", "far", "overlaps_main"].map(module),
        [Some("/bin/app"), Some("/bin/app"), Some("/lib/libc.so.6"), None, None]
    );
    // It is a real function, whatever perf says.
    assert_eq!(figures("self", &["--no-inline"], text[0].clone()), expected([("main", 0), ("parse", 1)]));
}

proptest! {
    #![proptest_config(seeded(40))]

    /// Lines that a stack shares with the one before are skipped, but only where blank lines part the samples.
    #[test]
    fn stacks_are_the_same_however_much_they_share(
        stacks in prop::collection::vec((prop::collection::vec(0..3usize, 1..6), 0..5u8), 1..30),
    ) {
        let (mut text, mut counts) = (String::new(), BTreeMap::new());
        for (stack, shape) in stacks.iter().chain([&(vec![0], 1)]) {
            let names: Vec<&str> = stack.iter().map(|&index| ["a", "aa", "b"][index]).collect();
            let frames: Vec<String> = names.iter().rev().map(|name| format!("10 {name}+0x1 (/app)")).collect();
            text += &sample(&frames.iter().map(String::as_str).collect::<Vec<_>>());
            text.truncate(text.len() - usize::from(*shape == 0));
            *counts.entry(names.join(";")).or_insert(0) += 1;
        }
        let scratch = Scratch::new();
        prop_assert_eq!(stacks_and_warnings(&[&scratch.write("perf.txt", text)]).0, counts);
    }
}

#[test]
fn a_function_of_the_text_is_that_of_the_recording_which_also_knows_its_file() {
    let scratch = Scratch::new();
    let text = scratch.write("perf.txt", sample(&["1031 price+0x31 (/srv/shop/shop)"]));
    let graph = json(&["diff", &text, &data("perf-data/group.data"), "--metric", "samples"], "");
    assert_eq!(items(&graph["nodes"]).iter().filter(|node| node["name"] == "price").count(), 1);
}
