//! Costs by line, from each format that has them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{count, json, number, reference, refusal, text};
use crate::support::{self, Scratch, data, items};

fn lines(document: &Value) -> impl Iterator<Item = &Value> {
    items(&document["files"]).iter().flat_map(|file| items(&file["lines"]))
}

/// Each line with its self and inclusive cost.
fn costs(document: &Value) -> Vec<[f64; 3]> {
    lines(document).map(|line| ["line", "self", "inclusive"].map(|key| number(&line[key]))).collect()
}

/// `line callee weight` for each call, with line 0 for those on no known line.
fn calls(document: &Value) -> Vec<String> {
    let of = |line: &Value| -> Vec<String> {
        let number = line["line"].as_u64().unwrap_or(0);
        let call =
            |callee: &Value| format!("{number} {} {}", callee["name"].as_str().unwrap(), callee["weight"]);
        items(&line["callees"]).iter().map(call).collect()
    };
    lines(document).chain([&document["unplaced"]]).flat_map(of).collect()
}

#[test]
fn pprof_lines_agree_with_pprof() {
    let got: Vec<[f64; 3]> = ["spin", "walk"]
        .iter()
        .flat_map(|name| costs(&json(&format!("main.{name} words.pb.gz --metric samples"), "")))
        .collect();
    //    6    8    22:  for i := 0; i < 2000; i++ {
    let listed = |line: &str| match line.split_once(':')?.0.split_whitespace().collect::<Vec<_>>()[..] {
        [flat, cumulative, number] if cumulative != "." => Some([number, flat, cumulative].map(count)),
        _ => None,
    };
    assert_eq!(got, reference("words.pprof.txt").lines().filter_map(listed).collect::<Vec<_>>());

    //    6  8.96% 86.57%    8 11.94%  main.walk words.go:22
    for line in reference("words.lines.txt").lines() {
        let words: Vec<&str> = line.split([' ', ':']).filter(|word| !word.is_empty()).collect();
        assert!(got.contains(&[words[7], words[0], words[3]].map(count)), "{line}");
    }
}

#[test]
fn callgrind_lines_and_calls_agree_with_callgrind_annotate() {
    let (mut own, mut called, mut line) = (BTreeMap::new(), Vec::new(), 0);
    for row in reference("search.callgrind.txt").lines().skip(4).take_while(|row| !row.is_empty()) {
        let cost = count(row.split_whitespace().next().unwrap());
        match row.split_once("=> ").and_then(|(_, call)| call.split_once(':')?.1.split_once(' ')) {
            Some((callee, _)) => called.push(format!("{line} {callee} {cost}")),
            None => {
                line += 1;
                own.extend((cost > 0.0).then_some((line, cost)));
            }
        }
    }
    let documents =
        ["count_matches", "halve", "main"].map(|name| json(&format!("{name} search.callgrind.gz"), ""));
    let got =
        documents.iter().flat_map(costs).filter(|line| line[1] > 0.0).map(|line| (line[0] as u32, line[1]));
    assert_eq!(got.collect::<BTreeMap<_, _>>(), own);

    // callgrind_annotate gives only the outermost level of a recursive call.
    let is_plain =
        |call: &String| !call.starts_with("40 ") && !call.starts_with("41 ") && !call.ends_with(" 0");
    called.retain(is_plain);
    assert_eq!(documents.iter().flat_map(calls).filter(is_plain).collect::<Vec<_>>(), called);
    let whole = number(&documents[1]["function"]["inclusive"]);
    for line in lines(&documents[1]) {
        assert!(number(&line["inclusive"]) <= whole);
        assert_eq!(line["estimated"], line["line"] == 40 || line["line"] == 41, "{line}");
    }
}

#[test]
fn perf_lines_from_debug_information_agree_with_perfs_own() {
    let from_dwarf = json("checksum search.perf.gz --binary libchecksum.so", "");
    let from_perf = json("checksum search-flat.perf.gz", "");
    assert_eq!(costs(&from_dwarf), costs(&from_perf));
    assert_eq!(
        (&from_dwarf["files"][0]["file"], &from_perf["files"][0]["file"]),
        (&json!("/src/checksum.c"), &json!("checksum.c"))
    );
}

#[test]
fn a_callers_cost_is_on_the_line_of_the_call_and_inlined_code_on_its_own() {
    // 12fa follows the call on line 28, and is itself of line 29. 12b5 is of fold, which line 23 calls.
    let samples = "search 1 1.0: 5 cycles:\n\t1121 checksum+0x21 (libchecksum.so)\n\t12fa count_matches+0xba (search)\n\n\
        search 1 2.0: 3 cycles:\n\t12b5 fold+0x75 (inlined)\n\t12b5 count_matches+0x75 (search)\n";
    assert_eq!(calls(&json("count_matches", samples)), ["23 fold 3", "28 checksum 5"]);
    assert_eq!(costs(&json("fold", samples)), [[12.0, 3.0, 3.0]]);
}

const PY_SPY: &str = "main (a.py:2);walk (a.py:11);walk (a.py:11);walk (a.py:12) 5\n\
    main (a.py:2);walk (a.py:11);walk (a.py:13);log (b.py:1) 3\n\
    main (a.py:3);walk (a.py:13);log (b.py:2) 2\n";

#[test]
fn recursion_counts_once_in_every_spelling_of_folded_stacks() {
    let respell = |frame: &dyn Fn(&[&str]) -> String, start: &str| -> String {
        let line = |line: &str| {
            let (stack, weight) = line.rsplit_once(' ').unwrap();
            let frames =
                stack.split(';').map(|old| frame(&old.split([' ', '(', ':', ')']).collect::<Vec<_>>()));
            format!("{start}{} {weight}\n", frames.collect::<Vec<_>>().join(";"))
        };
        PY_SPY.lines().map(line).collect()
    };
    let rbspy = respell(&|parts| format!("{} - {}:{}", parts[0], parts[2], parts[3]), "");
    let austin = respell(&|parts| format!("{}:{}:{}", parts[2], parts[0], parts[3]), "P1;T1;");
    let old_austin = respell(&|parts| format!("{} ({});L{}", parts[0], parts[2], parts[3]), "P1;T1;");
    for stacks in [PY_SPY, &rbspy, &austin, &old_austin] {
        let document = json("walk", stacks);
        assert_eq!(costs(&document), [[11.0, 0.0, 8.0], [12.0, 5.0, 5.0], [13.0, 0.0, 5.0]], "{stacks}");
        assert_eq!(calls(&document), ["11 walk 8", "13 log 5"]);
    }
}

#[test]
fn filters_apply_to_lines_and_never_pick_them() {
    assert_eq!(costs(&json("walk --hide b.py", PY_SPY))[2], [13.0, 5.0, 5.0]);
    assert_eq!(costs(&json("walk --focus log", PY_SPY)), [[11.0, 0.0, 3.0], [13.0, 0.0, 5.0]]);
    assert_eq!(costs(&json("walk --ignore log", PY_SPY)), [[11.0, 0.0, 5.0], [12.0, 5.0, 5.0]]);
    // The hidden function was a candidate too, so it has lines that must go with it.
    assert_eq!(calls(&json("re:main|walk --hide walk", PY_SPY)), ["2 log 3", "3 log 2"]);
    let threads = "thread (1): a;f (a.py:1) 4\nthread (2): b;f (a.py:2) 6\n";
    assert_eq!(costs(&json("f --thread re:b$", threads)), [[2.0, 6.0, 6.0]]);
}

#[test]
fn runs_from_different_folders_add_up_and_compare() {
    let scratch = Scratch::new();
    let old = scratch.write("old", "f (/releases/41/a.py:1) 4\nf (/releases/41/a.py:2) 1\n");
    let new = "f (/releases/42/a.py:2) 6\n";
    assert_eq!(costs(&json(&format!("f - {old}"), new)), [[1.0, 4.0, 4.0], [2.0, 7.0, 7.0]]);
    let compared = json(&format!("f --base {old}"), new);
    let sides: Vec<_> =
        lines(&compared).map(|line| [&line["before"]["self"], &line["self"]].map(number)).collect();
    assert_eq!(sides, [[4.0, 0.0], [1.0, 6.0]]);
    assert!(text(&format!("f --base {old}"), new).contains("1 → 6 (+5)"));
}

fn stackprof(start: u32, rest: &str) -> String {
    let (first, second) = (start + 1, start + 2);
    format!(
        r#"{{"mode": "cpu", "frames": {{
        "1": {{"name": "run", "file": "a.rb", "line": {start}, "samples": 2, "total_samples": 9,
              "edges": {{"2": 4, "3": 3}}, "lines": {{"{first}": [6, 2], "{second}": [3, 0]}}}},
        "2": {{"name": "load", "samples": 4, "total_samples": 4}},
        "3": {{"name": "save", "samples": 3, "total_samples": 3}}}}{rest}}}"#
    )
}

#[test]
fn stackprof_names_a_lines_callees_only_where_it_kept_raw_lines() {
    let raw = r#", "raw": [1,1,2, 2,1,2,4, 2,1,3,3]"#;
    let raw_lines = format!(r#"{raw}, "raw_lines": [1,11,2, 2,11,0,4, 2,12,0,3]"#);
    let (unplaced, placed) = (["0 load 4", "0 save 3"], ["11 load 4", "12 save 3"]);
    for (rest, wanted) in [("", unplaced), (raw, unplaced), (&raw_lines, placed)] {
        let document = json("run", &stackprof(10, rest));
        assert_eq!(costs(&document), [[11.0, 2.0, 6.0], [12.0, 0.0, 3.0]]);
        assert_eq!(calls(&document), wanted);
    }
}

#[test]
fn lines_move_with_their_function_between_runs() {
    let scratch = Scratch::new();
    let compared =
        json(&format!("run --base {}", scratch.write("old", stackprof(10, ""))), &stackprof(50, ""));
    let before: Vec<_> =
        lines(&compared).map(|line| [&line["line"], &line["before"]["inclusive"]].map(number)).collect();
    assert_eq!(before, [[51.0, 6.0], [52.0, 3.0]]);
}

#[test]
fn v8_ticks_share_out_self_time_and_speedscope_frames_are_lines_only_from_line_profilers() {
    let v8 = r#"{"startTime": 0, "endTime": 50, "samples": [1,1,1,1,2], "timeDeltas": [0,10,10,10,10], "nodes": [
        {"id": 1, "callFrame": {"functionName": "f", "url": "a.js", "lineNumber": 0}, "children": [2],
         "positionTicks": [{"line": 2, "ticks": 3}, {"line": 5, "ticks": 1}]},
        {"id": 2, "callFrame": {"functionName": "g"}}]}"#;
    assert_eq!(costs(&json("f", v8)), [[2.0, 30e3, 30e3], [5.0, 10e3, 10e3]]);
    assert_eq!(calls(&json("f", v8)), ["0 g 10000"]);

    let speedscope = r#"{"exporter": "py-spy@0.4", "profiles": [{"unit": "none", "samples": [[0], [0, 1]], "weights": [1, 2]}],
        "shared": {"frames": [{"name": "f", "file": "a.py", "line": 7}, {"name": "g"}]}}"#;
    assert_eq!(costs(&json("f", speedscope)), [[7.0, 1.0, 3.0]]);
    assert!(refusal("f", &speedscope.replace("py-spy", "dotnet-trace")).contains("no line numbers for f"));
}

#[test]
fn xdebug_has_the_line_of_each_call() {
    let leaf = "\nfl=(1)\nfn=(1)\n4 7 0\n";
    let call = |line: u32| format!("cfl=(1)\ncfn=(1)\ncalls=1 0 0\n{line} 7 0\n");
    let profile = format!(
        "creator: xdebug 3.2.0\ncmd: a.php\nevents: Time_(10ns) Memory_(bytes)\n\nfl=(1) php:internal\nfn=(1) php::sort\n4 7 0\n\
        {leaf}{leaf}\nfl=(2) a.php\nfn=(2) main\n1 5 0\n{}{}{}\nsummary: 26 0\n",
        call(4),
        call(9),
        call(4)
    );
    assert_eq!(costs(&json("main", &profile)), [[1.0, 50.0, 50.0], [4.0, 0.0, 140.0], [9.0, 0.0, 70.0]]);
    assert!(refusal("php::sort", &profile).contains("annotate a caller"));
}

#[test]
fn collecting_lines_changes_no_functions_cost() {
    for profile in [
        "callgrind/python-json.callgrind.gz",
        "callgrind/twig-xdebug.cachegrind.gz",
        "cpuprofile/npm-ls.cpuprofile.gz",
        "folded/2to3-pyspy.folded",
        "pprof/fmt-heap.pb.gz",
        "stackprof/rdoc-wall.json",
        "stackprof/rdoc-wall-raw.dump",
    ] {
        let top = support::json(&["top", &data(profile)], "");
        let wanted = items(&top["functions"]).iter().find(|function| function["file"].is_string()).unwrap();
        let document = support::json(&["annotate", wanted["name"].as_str().unwrap(), &data(profile)], "");
        let own: f64 = lines(&document).map(|line| number(&line["self"])).sum();
        for (got, key) in [(own, "self"), (number(&document["function"]["inclusive"]), "inclusive")] {
            assert!((got / number(&wanted[key]) - 1.0).abs() < 1e-9, "{profile}: {key} {got}");
        }
    }
}

#[test]
fn formats_without_lines_say_how_to_record_some() {
    assert!(refusal("main() ../xhprof/twig-small.xhprof", "").contains("xdebug.mode=profile"));
    assert!(refusal("addtoken ../pstats/2to3.pstats", "").contains("py-spy record"));
    assert!(refusal("b", "a;b 1\n").contains("there are no line numbers for b"));
    assert!(refusal("b -T svg", "a;b 1\n").contains("add --asm"));
}
