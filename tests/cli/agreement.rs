//! Every output shows the same figures, marks and verdicts.

use serde_json::Value;

use crate::support::{Scratch, data, items, json, succeed};

fn named<'a>(rows: &'a Value, name: &str) -> &'a Value {
    items(rows).iter().find(|row| row["name"] == name).unwrap()
}

/// The data that a report's scripts show.
fn page_data(args: &[&str]) -> Value {
    let page = succeed(&[args, &["-T", "html"]].concat(), "");
    let start = page.find(r#"{"isComparison""#).unwrap();
    serde_json::Deserializer::from_str(&page[start..]).into_iter().next().unwrap().unwrap()
}

fn page_function<'a>(page: &'a Value, name: &str) -> &'a Value {
    items(&page["functions"]).iter().find(|row| row[1] == name).unwrap()
}

fn page_cell<'a>(page: &'a Value, index: &Value) -> &'a Value {
    &page["cells"][index.as_u64().unwrap() as usize]
}

#[test]
fn every_output_marks_the_same_cost_as_an_estimate() {
    // run_job's self cost is shared out between its callers. Their totals were measured.
    let args = [&*data("cases/xhprof-shared-callee.json"), "--hide", "run_job"];
    let with = |more: &[&'static str]| [more, &args].concat();
    for (command, list) in [("graph", "nodes"), ("top", "functions")] {
        let document = json(&with(&[command]), "");
        let row = named(&document[list], "heavy_task");
        assert_eq!(
            [&row["estimated"], &row["self_estimated"], &row["inclusive_estimated"]],
            [true, true, false]
        );
    }
    for args in [
        with(&["top"]),
        with(&["path"]),
        with(&["peek", "heavy_task"]),
        with(&["graph", "-T", "dot"]),
        with(&["graph", "-T", "svg"]),
    ] {
        let text = succeed(&args, "");
        assert!(text.contains("≈818 µs") && text.contains("8.8 ms") && !text.contains("≈8.8 ms"), "{args:?}");
    }
    let page = page_data(&args);
    let cells = &page_function(&page, "heavy_task")[5];
    assert_eq!([&page_cell(&page, &cells[0])[0], &page_cell(&page, &cells[1])[0]], ["≈818 µs", "8.8 ms"]);

    let steps = &json(&with(&["path"]), "")["steps"];
    assert_eq!(
        [&named(steps, "main()")["estimated"], &named(steps, "heavy_task")["estimated"]],
        [false, true]
    );
    let csv = succeed(&with(&["path", "-T", "csv"]), "");
    let column = csv.lines().next().unwrap().split(',').position(|heading| heading == "estimated").unwrap();
    assert_eq!(
        csv.lines().find(|line| line.starts_with("heavy_task")).unwrap().split(',').nth(column),
        Some("true")
    );
    assert!(items(&json(&with(&["tree"]), "")["branches"]).iter().all(|branch| branch["estimated"] == true));
}

#[test]
fn every_output_gives_an_edge_the_same_verdict() {
    let scratch = Scratch::new();
    let before = scratch.write("before", "m;a;x 10000\nm;b;x 10000\n");
    let after = scratch.write("after", "m;a;x 30000\nm;b;x 11000\n");
    let args = [&*after, "--base", &before, "--weights", "samples"];
    let (graph, page) = (json(&args, ""), page_data(&args));
    let peek = json(&[&["peek", "x"], &args[..]].concat(), "");
    // b brings a twentieth of the growth of x, which is too little to share its verdict.
    for (caller, verdict) in [("a", "grew"), ("b", "same")] {
        let from = &named(&graph["nodes"], caller)["id"];
        assert_eq!(
            items(&graph["edges"]).iter().find(|edge| edge["from"] == *from).unwrap()["verdict"],
            verdict
        );
        assert_eq!(named(&peek["callers"], caller)["verdict"], verdict);
        let link =
            items(&page["links"]).iter().find(|link| link[0] == page_function(&page, caller)[0]).unwrap();
        assert_eq!(page_cell(&page, &link[2])[3], verdict);
    }
}
