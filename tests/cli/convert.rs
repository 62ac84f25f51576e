//! Converting, and reading back.

use proptest::prelude::*;

use crate::support::*;

const FORMATS: [&str; 4] = ["pprof", "folded", "callgrind", "xhprof"];

fn convert(format: &str, inputs: &[&str]) -> Vec<u8> {
    let output = run(&[&["convert", "-T", format], inputs].concat(), "");
    assert!(output.status.success(), "{}", stderr(&output));
    output.stdout
}

fn own_costs(args: &[&str], input: impl Into<Vec<u8>>) -> Vec<(String, f64)> {
    let rows = json(&[&["top", "-n", "0"], args].concat(), input);
    let mut costs = std::collections::BTreeMap::<String, f64>::new();
    for row in items(&rows["functions"]).iter().filter(|row| row["self"] != 0) {
        *costs.entry(row["name"].as_str().unwrap().into()).or_default() += row["self"].as_f64().unwrap();
    }
    costs.into_iter().map(|(name, cost)| (name, cost.round())).collect()
}

#[test]
fn self_costs_survive_every_format() {
    for file in [
        "xhprof/twig-small.xhprof",
        "pprof/fmt-heap.pb.gz",
        "pstats/2to3.pstats",
        "callgrind/sort-instr.callgrind.gz",
        "stackprof/erb-cpu.dump",
    ]
    .map(data)
    {
        let original = own_costs(&[&file], "");
        for format in FORMATS {
            assert_eq!(own_costs(&[], convert(format, &[&file])), original, "{file} as {format}");
        }
    }
}

#[test]
fn xhprof_comes_back_with_its_inclusive_costs_and_calls() {
    let file = data("xhprof/twig-small.xhprof");
    for key in ["inclusive", "calls"] {
        assert_eq!(figures(key, &[], convert("xhprof", &[&file])), figures(key, &[&file], ""));
    }
}

#[test]
fn estimated_stacks_are_announced() {
    let output = run(&["convert", &data("cases/xhprof-shared-callee.json")], "");
    assert!(stderr(&output).contains("estimated"));
    // heavy_task makes 8,700 of run_job's 9,700 microseconds, so it gets that share of crunch's 8,000.
    assert!(String::from_utf8(output.stdout).unwrap().contains("main();heavy_task;run_job;crunch 7175258\n"));
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn merging_is_associative(runs in prop::collection::vec(stacks(), 3)) {
        let scratch = Scratch::new();
        let files: Vec<String> = runs.iter().enumerate().map(|(index, run)| scratch.write(&index.to_string(), folded(run))).collect();
        let files: Vec<&str> = files.iter().map(String::as_str).collect();
        for format in FORMATS {
            let batches = [scratch.write("left", convert(format, &files[..2])), scratch.write("right", convert(format, &files[2..]))];
            for key in ["self", "inclusive"] {
                let (merged, at_once) = (figures(key, &[&batches[0], &batches[1]], ""), figures(key, &[], convert(format, &files)));
                prop_assert!(merged.keys().eq(at_once.keys()) && merged.values().zip(at_once.values()).all(|(a, b)| (a - b).abs() < 1e-4), "{format} {key}");
            }
        }
    }
}

#[test]
fn stacks_that_would_be_quadratic_are_refused() {
    // A chain of 15,000 calls with a cost at every level has 112 million frames.
    let link =
        |depth: u32| format!("fn=f{depth}\n1 1\ncfn=f{}\ncalls=1 1\n1 {}\n", depth + 1, 14_999 - depth);
    let chain: String = std::iter::once("events: Ir\n".into()).chain((0..15_000).map(link)).collect();
    for args in
        [&["convert"][..], &["convert", "-T", "pprof"], &["tree", "--mode", "flat", "--threshold", "0"]]
    {
        assert!(refuse(args, &*chain).contains("100000000 frames"));
    }
}
