//! Every profile in `testdata` against the answers beside it, which come from reference tools or were worked out.

use std::path::Path;

use serde_json::Value;

use crate::support::{calldot, data, items, stderr};

/// Whether `got` has every number that `wanted` states.
fn agrees(wanted: &Value, got: &Value, slack: f64) -> bool {
    wanted.as_object().unwrap().iter().all(|(key, value)| match key.as_str() {
        "before" => agrees(value, &got[key], slack),
        "status" => got[key] == *value,
        "self" | "inclusive" | "weight" | "total" | "calls" => {
            let slack = if key == "calls" { 1e-6 } else { slack };
            got[key].as_f64().is_some_and(|got| (got - value.as_f64().unwrap()).abs() <= slack)
        }
        _ => true,
    })
}

/// Some references go by name alone, and so add up namesakes from several modules.
fn any_agrees(wanted: &Value, found: &[&Value], summed: Option<&str>, slack: f64) -> bool {
    let sum_agrees = |key: &str| {
        let sum: f64 = found.iter().map(|one| one[key].as_f64().unwrap()).sum();
        found.len() > 1 && (sum - wanted[key].as_f64().unwrap()).abs() <= slack
    };
    found.iter().any(|one| agrees(wanted, one, slack)) || summed.is_some_and(sum_agrees)
}

fn check_graph(check: &Value, graph: &Value, place: &str) {
    let (nodes, total) = (items(&graph["nodes"]), graph["total"].as_f64().unwrap());
    let slack = check["tolerance"].as_f64().unwrap_or(1e-9) * total.abs() + 1e-9;
    let node = |id: &Value| &nodes[id.as_u64().unwrap() as usize];
    let summed = |key| (check["namesakes_add"] == true).then_some(key);
    assert!(check["unit"].is_null() || check["unit"] == graph["unit"], "{place}: unit");
    assert!(agrees(check, graph, slack), "{place}: the total is {total}");

    for wanted in items(&check["functions"]) {
        let found: Vec<&Value> = nodes.iter().filter(|node| node["name"] == wanted["name"]).collect();
        assert!(any_agrees(wanted, &found, summed("self"), slack), "{place}: wanted {wanted}, got {found:?}");
    }
    for wanted in items(&check["edges"]) {
        let joins = |edge: &&Value| {
            node(&edge["from"])["name"] == wanted["caller"] && node(&edge["to"])["name"] == wanted["callee"]
        };
        let found: Vec<&Value> = items(&graph["edges"]).iter().filter(joins).collect();
        assert!(
            any_agrees(wanted, &found, summed("weight"), slack),
            "{place}: wanted {wanted}, got {found:?}"
        );
    }
    let names: Vec<&Value> = nodes.iter().map(|node| &node["name"]).collect();
    if let Some(wanted) = check["nodes"].as_array() {
        assert!(
            wanted.len() == names.len() && wanted.iter().all(|name| names.contains(&name)),
            "{place}: nodes"
        );
    }
    let path: Vec<Value> = items(&graph["critical_path"]).iter().map(|id| node(id)["name"].clone()).collect();
    assert!(path.starts_with(items(&check["critical_path"])), "{place}: the critical path is {path:?}");
    assert!(items(&check["on_critical_path"]).iter().all(|name| path.contains(name)), "{place}: {path:?}");
    if !check["top_regression"].is_null() {
        assert_eq!(node(&graph["regressions"][0])["name"], check["top_regression"], "{place}");
    }
    if graph["unit"] != "bytes" && graph["before"].is_null() {
        for node in nodes {
            let [own, inclusive] = ["self", "inclusive"].map(|key| node[key].as_f64().unwrap());
            assert!(0.0 <= own && own <= inclusive && inclusive <= total, "{place}: {node}");
        }
    }
}

fn check_folder(folder: &str) {
    let files = std::fs::read_dir(data(folder)).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.to_str().unwrap().ends_with(".answers.json")).collect();
    assert!(!files.is_empty());
    for file in files {
        let answers: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        for check in items(&answers["checks"]) {
            let args: Vec<&str> = items(&check["args"]).iter().map(|arg| arg.as_str().unwrap()).collect();
            let output =
                calldot(&args).args(["-T", "json"]).current_dir(Path::new(&data(folder))).output().unwrap();
            let (place, message) = (args.join(" "), stderr(&output));
            if let Some(error) = check["error"].as_str() {
                assert!(output.status.code() == Some(2) && message.contains(error), "{place}: {message}");
                continue;
            }
            assert!(output.status.success(), "{place}: {message}");
            assert_eq!(message.contains("warning"), check["warns"] == true, "{place}: {message}");
            check_graph(check, &serde_json::from_slice(&output.stdout).unwrap(), &place);
        }
    }
}

macro_rules! folders {
    ($($folder:ident),*) => {$(
        #[test]
        fn $folder() {
            check_folder(stringify!($folder));
        }
    )*};
}

folders!(cases, callgrind, cpuprofile, diff, folded, perf, pprof, pstats, speedscope, stackprof, xhprof);
