//! `--asm`.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{count, json, number, reference, refusal, text};
use crate::support::{Scratch, data, items};

fn instructions(document: &Value) -> &[Value] {
    items(&document["symbols"][0]["instructions"])
}

fn hexadecimal(digits: &str) -> u64 {
    u64::from_str_radix(digits.trim_start_matches("0x").trim_end_matches(':'), 16).unwrap()
}

fn address(instruction: &Value) -> u64 {
    hexadecimal(instruction["address"].as_str().unwrap())
}

/// The costs under `key` that are not 0, by address.
fn costs(document: &Value, key: &str) -> BTreeMap<u64, f64> {
    let costs =
        instructions(document).iter().map(|instruction| (address(instruction), number(&instruction[key])));
    costs.filter(|&(_, cost)| cost != 0.0).collect()
}

/// One sample of perf's, with these frames.
fn sample(period: u32, frames: &[&str]) -> String {
    format!("search 1 1.0: {period} cycles:\n\t{}\n\n", frames.join("\n\t"))
}

#[test]
fn samples_and_shares_agree_with_perf_annotate() {
    for symbol in ["count_matches", "checksum"] {
        //    63 :   1121:   cmp    %rcx,%rdi
        let row = |row: &str| {
            let words: Vec<&str> = row.split_whitespace().collect();
            (hexadecimal(words[2]), count(words[0]))
        };
        let wanted: BTreeMap<u64, f64> = reference(&format!("{symbol}.perf.txt")).lines().map(row).collect();
        // With call chains perf prints places in the file, and without them the addresses in the process.
        for profile in ["search.perf.gz", "search-flat.perf.gz"] {
            let document = json(&format!("{symbol} {profile} --asm --metric samples"), "");
            assert_eq!(costs(&document, "self"), wanted, "{symbol} in {profile}");
            for (address, share) in costs(&document, "percent") {
                assert!((share - 100.0 * wanted[&address] / wanted.values().sum::<f64>()).abs() < 1e-6);
            }
        }
    }
}

#[test]
fn pprof_addresses_agree_with_pprof() {
    let document = json("count_matches search.pb.gz --asm --metric samples", "");
    let (mut own, mut called) = (BTreeMap::new(), BTreeMap::new());
    //   6  8.57% 65.71%   6  8.57%  000055d25c4fb2b5 count_matches /src/search.c:12
    for row in reference("search.pprof.txt").lines() {
        let words: Vec<&str> = row.split_whitespace().collect();
        let (flat, cumulative, address) =
            (count(words[0]), count(words[3]), 0x1000 + hexadecimal(words[5]) % 0x1000);
        let start =
            instructions(&document).iter().map(self::address).rfind(|&start| start <= address).unwrap();
        own.extend((flat > 0.0).then_some((start, flat)));
        called.extend((cumulative > flat).then_some((start, cumulative - flat)));
    }
    assert_eq!((costs(&document, "self"), costs(&document, "called")), (own, called));
}

#[test]
fn callgrinds_instructions_add_up_to_its_lines() {
    let mut sums = BTreeMap::new();
    for instruction in instructions(&json("count_matches search.callgrind.gz --asm --source", "")) {
        *sums.entry(instruction["line"].as_u64()).or_insert(0.0) += number(&instruction["self"]);
    }
    sums.retain(|_, cost| *cost > 0.0);
    let source = json("count_matches search.callgrind.gz", "");
    let lines =
        items(&source["files"][0]["lines"]).iter().map(|line| (line["line"].as_u64(), number(&line["self"])));
    assert_eq!(sums, lines.collect());
}

#[test]
fn instructions_and_targets_agree_with_objdump() {
    for (binary, frame) in [("search", "1240"), ("search-aarch64", "960")] {
        let document =
            json("count_matches --asm", &sample(1, &[&format!("{frame} count_matches+0x0 ({binary})")]));
        let listing = reference(&format!("{binary}.objdump"));
        assert_eq!(instructions(&document).len(), listing.lines().count());
        for (got, row) in instructions(&document).iter().zip(listing.lines()) {
            let words: Vec<&str> = row.split_whitespace().collect();
            let mnemonic = if row.contains("nop") { "nop" } else { words[1] };
            assert_eq!((address(got), got["mnemonic"].as_str().unwrap()), (hexadecimal(words[0]), mnemonic));
            let goes =
                words.iter().position(|word| word.starts_with("<c")).map(|name| hexadecimal(words[name - 1]));
            assert_eq!(got["target"].as_str().map(hexadecimal), goes, "{row}");
            assert_eq!(got["operands"] == "checksum@plt", row.contains("<checksum@plt>"), "{row}");
            assert_eq!(got["flow"] == "return", mnemonic == "ret");
        }
    }
}

#[test]
fn inlined_code_counts_at_its_instruction_and_calls_and_faults_beside_theirs() {
    let profile = sample(3, &["9e4 fold+0x84 (inlined)", "9e4 count_matches+0x84 (search-aarch64)"])
        + &sample(5, &["5d0 checksum+0x10 (libarm.so)", "a30 count_matches+0xd0 (search-aarch64)"])
        + &sample(
            2,
            &["ffff800010001000 el0_da+0x8 ([kernel.kallsyms])", "9cc count_matches+0x6c (search-aarch64)"],
        );
    let document = json("count_matches --asm", &profile);
    assert_eq!(costs(&document, "self"), [(0x9e4, 3.0)].into());
    assert_eq!(costs(&document, "called"), [(0x9cc, 2.0), (0xa2c, 5.0)].into());
    assert!(
        refusal("fold --asm", &profile).contains("fold ran only inlined, most of all into count_matches")
    );
}

#[test]
fn a_listing_has_shares_labels_marks_and_arrows() {
    let profile =
        sample(3, &["12b5 count_matches+0x75 (search)"]) + &sample(1, &["12bc count_matches+0x7c (search)"]);
    let rows = |options: &str| -> Vec<String> {
        let text = text(&format!("count_matches --asm {options}"), &profile);
        text.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
    };
    let plain = rows("--no-arrows");
    for row in [
        "75.00 │ cmova %esi,%eax",
        "25.00 │ ↑ je 60",
        "│ 60: lea 0x1(%rdx),%rax",
        "│ ↓ jmp a8",
        "│ → call checksum@plt",
        "│ ← ret",
        "│ nop",
        "│ lea 0x2de0(%rip),%rdi # text",
    ] {
        assert!(plain.contains(&row.into()), "{row}: {plain:#?}");
    }
    assert!(rows("--no-arrows --addresses --intel").contains(&"75.00 │ 12b5: cmova eax,esi".into()));
    assert!(rows("--no-arrows --source").contains(&"│ search.c:12 return c >= 'a' ? c - 32 : c;".into()));
    // Only the inner loop is left: from 60 to its jump back, and the six instructions around the samples.
    let folded = rows("--threshold 10");
    assert!(folded.contains(&"│ ⋮ 28 instructions".into()), "{folded:#?}");
    assert_eq!(rows("--threshold 0").iter().filter(|row| row.contains('►')).count(), 10);
}

#[test]
fn another_binary_is_an_error() {
    for profile in ["search.perf.gz", "search-flat.perf.gz", "search.callgrind.gz", "search.pb.gz"] {
        let message = refusal(&format!("count_matches {profile} --asm --binary search-rebuilt"), "");
        assert!(message.contains("not the binary that was profiled"), "{profile}: {message}");
    }
    assert!(refusal("count_matches search.perf.gz --binary search-rebuilt", "").contains("not the binary"));
    assert!(
        refusal("count_matches search.perf.gz --asm --binary libchecksum.so", "")
            .contains("no symbol for count_matches")
    );
    assert!(refusal("count_matches search.perf.gz --asm --binary search.c", "").contains("not an ELF"));
    // The function is in its place here, but has been edited.
    assert!(
        refusal("count_matches --asm", &sample(1, &["12b6 count_matches+0x76 (search)"]))
            .contains("no instruction starts at count_matches+0x76")
    );
    assert!(
        refusal("count_matches --asm", &sample(1, &["1 g (x)", "12b5 count_matches+0x75 (search)"]))
            .contains("there is no call")
    );
    assert!(refusal("f --asm", "f (a.py:1) 1\n").contains("--dump-instr=yes"));
}

#[test]
fn the_binary_is_never_the_output() {
    let scratch = Scratch::new();
    let copy = scratch.write("search", std::fs::read(data("annotate/search")).unwrap());
    let profile = sample(1, &[&format!("1240 count_matches+0x0 ({copy})")]);
    for options in ["--asm", "-C 1"] {
        assert!(
            refusal(&format!("count_matches {options} -o {copy}"), &profile).contains("one of the inputs")
        );
    }
}

#[test]
fn two_runs_of_one_binary_compare() {
    let scratch = Scratch::new();
    let at_cmova = |period| sample(period, &["12b5 count_matches+0x75 (search)"]);
    let listing =
        text(&format!("count_matches --asm --base {}", scratch.write("old", at_cmova(3))), &at_cmova(8));
    let row = listing.lines().find(|row| row.contains("cmova")).unwrap();
    assert_eq!(row.split_whitespace().take(3).collect::<Vec<_>>(), ["3", "8", "+5"]);
}

#[test]
fn the_block_graph_has_every_block_and_the_hottest_stands_out() {
    // In search.objdump, 10 addresses are targets, 5 more follow a conditional jump, and one is the entry.
    let svg = text("count_matches search.perf.gz --asm -T svg", "");
    let document = roxmltree::Document::parse(&svg).unwrap();
    let groups = |class: &'static str| {
        document.descendants().filter(move |node| node.attribute("class") == Some(class))
    };
    assert_eq!(groups("node").count(), 16);
    let hottest: Vec<_> = groups("node")
        .filter(|node| node.children().any(|part| part.attribute("fill") == Some("#ff8e6e")))
        .collect();
    assert!(matches!(hottest[..], [only] if only.descendants().any(|part| part.text() == Some("cmova"))));
    assert_eq!(
        text("count_matches search.perf.gz --asm -T dot", "").matches(" -> ").count(),
        groups("edge").count()
    );
}
