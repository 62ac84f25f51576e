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
    fn estimated_stacks_keep_every_edge_outside_cycles(stacks in stacks(), scales in prop::collection::vec(0..6u32, 14)) {
        // Calls in the order of the alphabet make no cycle.
        let acyclic = |((mut stack, weight), scale): ((Vec<String>, f64), u32)| {
            stack.sort();
            stack.dedup();
            stack.insert(0, "main".into());
            (stack, weight * 1e3 * f64::from(10u32.pow(scale)))
        };
        let stacks = folded(&stacks.into_iter().zip(scales).map(acyclic).collect());
        let estimated = succeed(&["convert"], succeed(&["convert", "-T", "callgrind"], &*stacks));
        let edges = |input: &str| {
            let graph = json(&["--threshold", "0"], input);
            let name = |id: &serde_json::Value| graph["nodes"][id.as_u64().unwrap() as usize]["name"].to_string();
            let edge = |edge: &serde_json::Value| (name(&edge["from"]) + &name(&edge["to"]), edge["weight"].as_f64().unwrap());
            items(&graph["edges"]).iter().map(edge).collect::<std::collections::BTreeMap<_, _>>()
        };
        let (got, truth) = (edges(&estimated), edges(&stacks));
        // Each stack's cost is rounded to a whole number.
        prop_assert!(got.keys().eq(truth.keys()) && got.values().zip(truth.values()).all(|(a, b)| (a - b).abs() < 50.0), "{got:?} {truth:?}");
    }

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

#[test]
fn light_routes_stay_under_their_own_caller() {
    let call = |caller: &str, callee: &str, cost: u32| {
        format!(r#""{caller}==>{callee}": {{"ct": 1, "wt": {cost}}}"#)
    };
    let mut calls = vec![r#""main()": {"ct": 1, "wt": 100000}"#.into()];
    calls.extend([call("main()", "small", 1000), call("small", "lib", 900), call("main()", "big", 99_000)]);
    calls.extend(
        (0..6600).flat_map(|n| [call("big", &format!("f{n}"), 15), call(&format!("f{n}"), "lib", 14)]),
    );
    let stacks = succeed(&["convert"], format!("{{{}}}", calls.join(",")));
    let inclusive = figures("inclusive", &[], stacks);
    assert_eq!([inclusive["small"], inclusive["big"], inclusive["f77"]], [1e6, 99e6, 15e3]);
}

#[test]
fn namesakes_stay_apart_in_every_format() {
    for file in ["pstats/2to3.pstats", "cpuprofile/npm-ls.cpuprofile.gz"].map(data) {
        let own = |args: &[&str], input: Vec<u8>| {
            let rows = json(&[&["top", "-n", "0"], args].concat(), input);
            let costs =
                items(&rows["functions"]).iter().map(|row| row["self"].as_f64().unwrap().round() as u64);
            let mut costs: Vec<u64> = costs.filter(|&cost| cost > 0).collect();
            costs.sort_unstable();
            costs
        };
        for format in FORMATS {
            assert_eq!(own(&[], convert(format, &[&file])), own(&[&file], Vec::new()), "{file} as {format}");
        }
    }
}

#[test]
fn batches_of_light_and_heavy_stacks_can_be_merged() {
    let scratch = Scratch::new();
    let runs = [scratch.write("light", "main;a 3\n"), scratch.write("heavy", "main;a 5000\n")];
    for format in FORMATS {
        let batches =
            runs.each_ref().map(|run| scratch.write(&format!("{run}.out"), convert(format, &[run])));
        assert_eq!(json(&[&batches[0], &batches[1]], "")["total"], 5003, "{format}");
        assert_eq!(json(&[&batches[1], &batches[0]], "")["total"], 5003, "{format}");
    }
}

#[test]
fn no_cost_is_put_on_a_line_that_was_not_recorded() {
    for format in ["pprof", "callgrind"] {
        let converted = convert(format, &[&data("pstats/2to3.pstats")]);
        assert!(refuse(&["annotate", "addtoken"], converted).contains("line"), "{format}");
    }
}

#[test]
fn estimated_stacks_put_memory_under_the_caller_that_took_it() {
    let profile = r#"{"main()": {"wt": 1000, "mu": 900}, "main()==>free": {"wt": 1, "mu": -100},
        "main()==>load": {"wt": 100, "mu": 1000}, "load==>alloc": {"wt": 90, "mu": 1000},
        "main()==>compute": {"wt": 890, "mu": 0}, "compute==>alloc": {"wt": 810, "mu": 0}}"#;
    assert_eq!(
        succeed(&["convert", "--metric", "mu"], profile),
        "main();free -100\nmain();load;alloc 1000\n"
    );
}

#[test]
fn a_profile_adds_to_its_own_conversion() {
    let scratch = Scratch::new();
    for file in ["pstats/2to3.pstats", "cpuprofile/npm-ls.cpuprofile.gz"].map(data) {
        for format in ["pprof", "callgrind"] {
            let copy = scratch.write("copy", convert(format, &[&file]));
            assert_eq!(
                json(&["info", &file, &copy], "")["functions"],
                json(&["info", &file], "")["functions"]
            );
        }
    }
}

#[test]
fn files_that_the_first_release_wrote_open_whole() {
    for name in ["run.folded", "run.pb.gz", "run.callgrind", "run.xhprof"] {
        let file = data(&format!("converted-0.1/{name}"));
        assert_eq!(stderr(&run(&["top", &file], "")), "", "{name}");
        let costs = [("main".into(), 5.0), ("run".into(), 25.0), ("walk".into(), 70.0)];
        assert_eq!(own_costs(&[&file], ""), costs, "{name}");
        let graph = json(&[&file], "");
        let runs = items(&graph["nodes"]).iter().filter(|node| node["name"] == "run");
        let mut runs: Vec<_> = runs.map(|node| (node["file"].as_str(), node["inclusive"].as_f64())).collect();
        runs.sort_by_key(|run| run.0);
        assert_eq!(runs, [(Some("job.py"), Some(70.0)), (Some("task.py"), Some(25.0))], "{name}");
    }
}

#[test]
fn names_and_places_survive_every_format() {
    use calldot::{ExportFormat::*, Function, Metric, ProfileBuilder, Query, ReadOptions, Sample};
    let names = [
        "# setup",
        "Foo@1",
        "Foo@2",
        "f'2",
        "f",
        "a===>b",
        "a==",
        "a;b",
        "a:b",
        "two\nlines",
        " padded ",
        "worker 7",
        "load (x.py:3)",
        "tag_[k]",
        "thread (1): main",
        "[pool tid=4]",
        "x [at y]",
        "x [escaped]",
        "100%3B;",
        "(7) x",
        "<method 'read' of 'file'>",
        "???",
        "app.py:main:12",
        "größe;",
    ];
    let placed =
        ["/my files in here/a.py", "b;c.py", "host:80"].map(|file| Function::named("run").in_file(file));
    let functions: Vec<Function> = names.into_iter().map(Function::named).chain(placed).collect();
    let mut builder = ProfileBuilder::new("names", [Metric::samples()]);
    for (function, cost) in functions.iter().zip(1..) {
        let frame = builder.frame(function.clone());
        builder.add(Sample { stack: &[frame, frame], values: &[f64::from(cost)], ..Sample::default() });
    }
    let study = builder.finish().unwrap().query(&Query::default()).unwrap();
    for format in [Folded, Pprof, Callgrind, Xhprof, XhprofJson] {
        let mut file = Vec::new();
        study.export(format).unwrap().write_to(&mut file).unwrap();
        assert!(ReadOptions::default().read("copy", &file[..]).unwrap().about().warnings.is_empty());
        let top = json(&["top", "-n", "0"], file);
        for (function, cost) in functions.iter().zip(1..) {
            let row = items(&top["functions"]).iter().find(|row| row["self"] == cost);
            let found = row
                .map(|row| (row["name"].as_str().unwrap(), row["file"].as_str(), row["inclusive"].as_i64()));
            assert_eq!(found, Some((&*function.name, function.file.as_deref(), Some(cost))), "{format:?}");
        }
    }
}

#[test]
fn xhprof_is_serialized_unless_it_is_to_be_json() {
    let (scratch, calls) =
        (Scratch::new(), r#"{"main()": {"ct": 1, "wt": 50}, "main()==>é": {"ct": 2, "wt": 30.5}}"#);
    let written = |args: &[&str], name: &str| {
        succeed(&[&["convert", "-o", &scratch.path(name)], args].concat(), calls);
        std::fs::read_to_string(scratch.path(name)).unwrap()
    };
    assert_eq!(
        written(&[], "a.xhprof"),
        r#"a:2:{s:6:"main()";a:2:{s:2:"ct";i:1;s:2:"wt";i:50;}s:11:"main()==>é";a:2:{s:2:"ct";i:2;s:2:"wt";d:30.5;}}"#
    );
    let value = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    for (args, name) in [(&[][..], "a.json"), (&["-T", "xhprof"], "b.json"), (&["-T", "json"], "c.xhprof")] {
        assert_eq!(value(&written(args, name)), value(calls));
    }
}

#[test]
fn callgrind_states_its_totals_and_keeps_recursive_ones() {
    let file = succeed(&["convert", "-T", "callgrind"], "main;a;b;a 2.5\nmain;b 3.5\nmain 4\n");
    assert!(file.contains("\nsummary: 10\n") && file.ends_with("\ntotals: 10\n"), "{file}");
    let cut = &file[..file.rfind("\nob=").unwrap()];
    assert!(stderr(&run(&["top"], cut)).contains("cut short"));
    let file = succeed(&["convert", "-T", "callgrind"], "main;a;b;a 2\nmain;b 3\nmain 5\n");
    assert_eq!(figures("inclusive", &[], file), expected([("main", 10), ("a", 2), ("b", 5)]));
}

#[test]
fn huge_costs_are_kept_or_refused() {
    let stacks = "main;a 40000000000000000000\nmain;b 10000000000000000000\n";
    for format in ["folded", "callgrind", "xhprof", "json"] {
        assert_eq!(json(&[], succeed(&["convert", "-T", format], stacks))["total"], 5e19, "{format}");
    }
    assert!(refuse(&["convert", "-T", "pprof"], stacks).contains("9.2e18"));
}
