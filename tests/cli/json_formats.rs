//! Traces, speedscope's files and V8's, beyond the cases in `testdata`.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{content, expected, figures, refuse, run, seeded, stacks, stderr, succeed};

fn span(name: &str, start: u64, length: u64) -> Value {
    json!({ "ph": "X", "name": name, "pid": 1, "tid": 1, "ts": start, "dur": length })
}

fn half(phase: &str, name: &str, time: u64) -> Value {
    json!({ "ph": phase, "name": name, "pid": 1, "tid": 1, "ts": time })
}

/// Folded stacks in order, with their costs in microseconds.
fn folded(document: &Value) -> Vec<String> {
    let text = succeed(&["convert", "-T", "folded"], document.to_string());
    let mut lines: Vec<String> = text
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.trim_end_matches("000").into())
        .collect();
    lines.sort();
    lines
}

#[test]
fn an_end_closes_the_span_of_its_name_and_all_within() {
    let events = [
        half("B", "main", 0),
        half("B", "load", 1),
        half("B", "thrown", 2),
        half("E", "load", 5),
        half("E", "main", 9),
    ];
    assert_eq!(folded(&json!(events)), ["main 5", "main;load 1", "main;load;thrown 3"]);
}

#[test]
fn ends_with_names_of_their_own_close_the_innermost_span() {
    let events = [half("B", "main", 0), half("B", "load", 1), half("E", "loaded", 5), half("E", "done", 9)];
    assert_eq!(folded(&json!(events)), ["main 5", "main;load 4"]);
}

#[test]
fn of_equal_spans_that_were_written_as_they_ended_the_later_is_the_caller() {
    let events = [span("parse", 1, 4), span("load", 1, 4), span("main", 0, 9)];
    assert_eq!(folded(&json!(events)), ["main 5", "main;load;parse 4"]);
}

#[test]
fn callees_that_overlap_do_not_outgrow_their_caller() {
    let events = json!([span("main", 0, 99), span("a", 0, 41), span("b", 30, 45), span("c", 82, 23)]);
    assert_eq!(folded(&events), ["main 7", "main;a 41", "main;b 34", "main;c 17"]);
    assert!(stderr(&run(&[], events.to_string())).contains("overlap"));
}

#[test]
fn spans_made_from_samples_are_no_calls_and_markers_are_no_functions() {
    let mut events = [
        half("B", "Thread (41)", 0),
        half("B", "Shop!Main()", 0),
        half("B", "CPU_TIME", 0),
        half("E", "Thread (41)", 7),
    ];
    for event in &mut events {
        event["cat"] = json!("sampleEvent");
    }
    assert_eq!(folded(&json!(events)), ["Shop!Main() 7"]);
    assert_eq!(figures("calls", &[], json!(events).to_string()), expected([("Shop!Main()", 0)]));
}

#[test]
fn a_trace_of_asynchronous_spans_says_why_it_has_no_graph() {
    let events = json!([half("b", "fetch", 0), half("e", "fetch", 9)]);
    assert!(refuse(&[], events.to_string()).contains("only asynchronous spans"));
}

#[test]
fn a_profile_id_may_be_used_again() {
    let profile = |name: &str, start: u64| {
        let chunk =
            json!({ "nodes": [{ "id": 1, "callFrame": { "functionName": name } }], "samples": [1, 1] });
        let args = json!({ "data": { "cpuProfile": chunk, "timeDeltas": [0, 3] } });
        let part = |name, args| json!({ "ph": "P", "name": name, "pid": 1, "tid": 1, "id": 1, "ts": start, "args": args });
        [part("ProfileChunk", args), part("Profile", json!({}))]
    };
    assert_eq!(folded(&json!([profile("a", 0), profile("b", 50)].concat())), ["a 6", "b 6"]);
}

#[test]
fn cpu_and_wall_time_of_one_thread_are_two_metrics() {
    let file = content("speedscope/speedscope-cpu-and-wall.json");
    assert_eq!(
        figures("self", &["--metric", "cpu"], file),
        expected([("main", 0), ("nap", 0), ("spin", 500_000_000)])
    );
}

#[test]
fn joined_documents_add_up() {
    for file in [
        "trace/trace-stray-end.json",
        "cases/speedscope-evented.json",
        "heapprofile/search.heapprofile",
        "cases/cpuprofile-anonymous.cpuprofile",
    ] {
        let twice: BTreeMap<_, _> =
            figures("self", &[], content(file)).into_iter().map(|(name, cost)| (name, 2.0 * cost)).collect();
        assert_eq!(figures("self", &[], content(file).repeat(2)), twice, "{file}");
    }
}

#[test]
fn a_heap_profile_may_be_of_any_depth() {
    let node = r#"{"callFrame": {"functionName": "walk"}, "selfSize": 8, "children": ["#;
    let text = format!(r#"{{"head": {}{}}}"#, node.repeat(20_000), "]}".repeat(20_000));
    assert_eq!(figures("self", &[], text), expected([("walk", 160_000)]));
}

proptest! {
    #![proptest_config(seeded(12))]

    /// The lists are long enough to be parsed in several pieces.
    #[test]
    fn every_spelling_of_some_stacks_gives_their_costs(stacks in stacks(), is_pretty: bool) {
        const ROUNDS: usize = 300;
        let mut wanted: BTreeMap<String, f64> = BTreeMap::new();
        for (stack, weight) in &stacks {
            for (depth, name) in stack.iter().enumerate() {
                *wanted.entry(name.clone()).or_default() += if depth + 1 == stack.len() { weight * 1e3 * ROUNDS as f64 } else { 0.0 };
            }
        }
        let (mut spans, mut halves, mut samples, mut weights, mut now) = (vec![], vec![], vec![], vec![], 0);
        for (stack, weight) in stacks.iter().cycle().take(ROUNDS * stacks.len()) {
            let length = *weight as u64;
            spans.extend(stack.iter().map(|name| span(name, now, length)));
            halves.extend(stack.iter().map(|name| half("B", name, now)));
            halves.extend(stack.iter().rev().map(|name| half("E", name, now + length)));
            // Indexes of different lengths, some of which start alike.
            samples.push(stack.iter().map(|name| [1, 10, 11, 100, 101, 0, 2][usize::from(name.as_bytes()[0] - b'a')]).collect::<Vec<_>>());
            weights.push(length);
            now += length;
        }
        let mut frames = vec![json!({ "name": "unused" }); 102];
        for (index, name) in [1, 10, 11, 100, 101, 0, 2].into_iter().zip('a'..) {
            frames[index] = json!({ "name": name });
        }
        let sampled = json!({ "type": "sampled", "unit": "microseconds", "samples": samples, "weights": weights });
        for document in [json!(spans), json!({ "traceEvents": halves }), json!({ "profiles": [sampled], "shared": { "frames": frames } })] {
            let text = if is_pretty { format!("{document:#}") } else { document.to_string() };
            prop_assert_eq!(&figures("self", &["-j", "3"], text), &wanted);
        }
    }
}

#[test]
fn files_have_their_answers() {
    crate::answers::check_folder("trace");
    crate::answers::check_folder("heapprofile");
}
