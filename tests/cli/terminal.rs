//! top, path, peek, tree, find, info, and the help.

use proptest::prelude::*;
use serde_json::Value;

use crate::support::*;

const STACKS: &str =
    "main;build;parse;lex 40\nmain;build;parse 20\nmain;build;emit;lex 25\nmain;=cmd 14\nmain;rare 1\n";

/// The lines after the heading.
fn body(args: &[&str]) -> String {
    succeed(args, STACKS).split_once("\n\n").unwrap().1.into()
}

#[test]
fn top_and_peek_agree_with_xhprof() {
    let profile = data("xhprof/composer.xhprof.gz");
    let answers: Value = serde_json::from_slice(&content("xhprof/composer.answers.json")).unwrap();
    let top = json(&["top", &profile, "--keep-recursion", "-n", "0"], "");
    for wanted in items(&answers["checks"][0]["functions"]) {
        let row = items(&top["functions"]).iter().find(|row| row["name"] == wanted["name"]).unwrap();
        assert!(["self", "inclusive", "calls"].iter().all(|key| row[key] == wanted[key]), "{row}");
    }
    let peek = json(&["peek", "Composer\\Pcre\\Preg::match", &profile, "--keep-recursion"], "");
    for wanted in items(&answers["checks"][3]["edges"]) {
        let is_it = |side: &str, end: &str| {
            items(&peek[side]).iter().any(|row| {
                row["name"] == wanted[end]
                    && row["weight"] == wanted["weight"]
                    && row["calls"] == wanted["calls"]
            })
        };
        assert!(is_it("callers", "caller") || is_it("callees", "callee"), "{wanted}");
    }
}

#[test]
fn tables_align_and_sort() {
    assert_eq!(
        body(&["top", "-n", "2", "--sort", "total"]),
        "self   %  total     %  function\n   0  0%    100  100%  main\n   0  0%     85   85%  build\n\nShowing 2 of 7 functions; -n 0 shows all.\n"
    );
    assert!(
        body(&["path"]).ends_with("   60   60%    20  20%  parse\n   40   40%    40  40%  lex  ◀ hot spot\n")
    );
    let found = json(&["find", "E"], STACKS);
    assert_eq!(
        items(&found["functions"]).iter().map(|row| row["name"].as_str().unwrap()).collect::<Vec<_>>(),
        ["emit", "lex", "parse", "rare"]
    );
}

#[test]
fn csv_keeps_formulas_as_text() {
    assert!(
        succeed(&["find", "cmd", "-T", "csv"], STACKS)
            .ends_with("inclusive_estimated\n'=cmd,,,,14,14,14,14,,,false,false,false\n")
    );
}

#[test]
fn a_branch_line_ends_at_the_last_child_shown() {
    let expected = "  100.00%  main
           |
           |--85.00%--build
           |          |
           |          |--60.00%--parse
           |          |          lex  (40.00%)
           |          |
           |           --25.00%--emit
           |                     lex
           |
            --14.00%--=cmd
";
    assert_eq!(body(&["tree", "--percent-limit", "2"]), expected);
    assert!(body(&["tree", "--mode", "fractal"]).contains("|--70.59%--parse"));
    assert_eq!(
        body(&["tree", "--mode", "folded", "--threshold", "21"]),
        "40.00% main;build;parse;lex\n25.00% main;build;emit;lex\n"
    );
    assert_eq!(
        body(&["tree", "--mode", "folded", "--threshold", "21", "--callers"]),
        "40.00% lex;parse;build;main\n25.00% lex;emit;build;main\n"
    );
}

#[test]
fn every_report_compares() {
    let scratch = Scratch::new();
    let base = scratch.write("base", "main;build;parse;lex 10\nmain;build;emit;lex 25\n");
    let peek = json(&["peek", "lex", "--base", &base], STACKS);
    let caller = &peek["callers"][0];
    assert_eq!(
        [
            &caller["before"]["weight"],
            &caller["weight"],
            &caller["change"]["weight"],
            &caller["change"]["weight_percent"]
        ],
        [10, 40, 30, 300]
    );
    for (command, change) in
        [("top", "+30"), ("path", "+50"), ("tree", "10 → 40 (+30)"), ("info", "35 → 100 (+65)")]
    {
        assert!(body(&[command, "--base", &base]).contains(change), "{command}");
    }
}

#[test]
fn info_lists_metrics_threads_and_warnings() {
    let info = json(&["info", &data("cases/perf-two-events.perf")], "");
    let metrics: Vec<String> = items(&info["metrics"])
        .iter()
        .map(|metric| format!("{} {}", metric["name"].as_str().unwrap(), metric["total"]))
        .collect();
    assert_eq!(metrics, ["cycles 3000", "samples 3", "cache-misses 100", "cache-misses-samples 2"]);
    assert_eq!(
        (&info["threads"][0]["name"], &info["functions"], items(&info["warnings"]).len()),
        (&"demo (4100)".into(), &3.into(), 1)
    );
}

#[test]
fn every_command_has_examples_a_man_page_and_completions() {
    let (help, completions) = (succeed(&["--help"], ""), succeed(&["completions", "bash"], ""));
    let listed = help
        .split_once("Commands:\n")
        .unwrap()
        .1
        .lines()
        .take_while(|line| !line.is_empty())
        .filter(|line| !line.starts_with("   "));
    for command in
        listed.filter_map(|line| line.split_whitespace().next()).filter(|&command| command != "help")
    {
        assert!(succeed(&[command, "--help"], "").contains("Examples:"), "{command}");
        assert!(
            succeed(&["man", command], "").contains(".SH SYNOPSIS") && completions.contains(command),
            "{command}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn the_tree_of_callers_is_the_tree_of_the_reversed_stacks(before in stacks(), now in stacks(), threshold in "0|7|20") {
        let reversed = |stacks: &Stacks| -> Stacks {
            stacks.iter().map(|(stack, weight)| (stack.iter().rev().cloned().collect(), *weight)).collect()
        };
        let scratch = Scratch::new();
        let chains = |way: &[&str], before: &Stacks, now: &Stacks| {
            let base = scratch.write("before", folded(before));
            let options = ["--mode", "folded", "--threshold", &threshold, "--base", &base];
            let text = succeed(&[way, &options].concat(), folded(now));
            // Equal costs may come in either order.
            let mut lines: Vec<String> = text.lines().map(String::from).collect();
            lines.sort();
            lines
        };
        let upwards = chains(&["tree", "--callers"], &before, &now);
        prop_assert_eq!(upwards, chains(&["tree"], &reversed(&before), &reversed(&now)));
    }
}

#[test]
fn depth_and_rows_limit_every_report() {
    let near = ["--focus", "parse", "--depth", "1"];
    let stacks =
        "main;build;parse;lex;peek 40\nmain;build;parse 20\ninit;build;parse;lex 15\nmain;check;parse 25\n";
    let names = |args: &[&str], key: &str| -> Vec<String> {
        items(&json(args, stacks)[key]).iter().map(|row| row["name"].as_str().unwrap().into()).collect()
    };
    assert_eq!(
        names(&[&["path", "--path", "greedy"], &near[..]].concat(), "steps"),
        ["build", "parse", "lex"]
    );
    assert_eq!(names(&[&["find", "e"], &near[..]].concat(), "functions"), ["check", "lex", "parse"]);
    assert_eq!(names(&["find", "e", "--max-nodes", "2"], "functions"), ["check", "lex"]);
    assert_eq!(names(&["peek", "parse", "-n", "1"], "callers"), ["build"]);
    let chains = succeed(&[&["tree", "--mode", "folded"], &near[..]].concat(), stacks);
    assert!(chains.ends_with("55.00% build;parse;lex\n25.00% check;parse\n20.00% build;parse\n"), "{chains}");
    let callers = succeed(&[&["tree", "--callers", "--mode", "folded"], &near[..]].concat(), stacks);
    assert!(
        callers.ends_with("25.00% parse;check\n20.00% parse;build\n15.00% lex;parse;build\n"),
        "{callers}"
    );
    let flame = succeed(&[&["flame"], &near[..]].concat(), stacks);
    assert!(flame.contains(">lex<") && !flame.contains(">peek<") && !flame.contains(">main<"));
}
