//! Which one function a comparison names.

use serde_json::Value;

use super::{compare, xhprof};
use crate::support::*;

/// The culprit, then the other suspects.
fn suspects(before: &[String], after: &[String]) -> Vec<String> {
    let graph: Value = serde_json::from_str(&compare(before, after, &["-T", "json"]).1).unwrap();
    assert_eq!(graph["culprit"], graph["suspects"][0]);
    let name = |id: &Value| graph["nodes"][id.as_u64().unwrap() as usize]["name"].as_str().unwrap().into();
    items(&graph["suspects"]).iter().map(name).collect()
}

#[test]
fn growth_that_is_spread_over_a_library_is_charged_to_its_caller() {
    let before = "main.main;main.serve;main.matches 300\nmain.main;main.serve;main.render 700\n";
    let compile: String = (0..150)
        .map(|step| format!("main.main;main.serve;main.matches;regexp.Compile;regexp.step{step} 1\n"))
        .collect();
    assert_eq!(suspects(&[before.into()], &[format!("{before}{compile}")]), ["main.matches"]);
}

#[test]
fn more_calls_start_in_the_caller_that_makes_them() {
    let run = |rows: u32| {
        xhprof(&[
            ("main()", 1, 6000 + 110 * rows),
            ("main()==>App::list", 1, 1000 + 110 * rows),
            ("App::list==>Repo::count", rows, 110 * rows),
            ("Repo::count==>Db::query", rows, 100 * rows),
        ])
    };
    assert_eq!(suspects(&[run(2)], &[run(300)]), ["App::list"]);
    let (_, text) = compare(&[run(2)], &[run(300)], &["-T", "text"]);
    assert!(
        text.contains("calls Repo::count more often: 2 → 300×; below that, Db::query 2 → 300 calls"),
        "{text}"
    );
}

#[test]
fn calls_show_a_regression_that_the_noise_in_time_hides() {
    let side = |calls: u32| {
        let run = |each: u32| {
            xhprof(&[
                ("main()", 1, 9000 + calls * each),
                ("main()==>App::load", 1, calls * each),
                ("App::load==>Db::query", calls, calls * each),
            ])
        };
        [60, 140, 100].map(run)
    };
    assert_eq!(suspects(&side(100), &side(130)), ["App::load"]);
    // The same times with the same calls are within noise.
    let same_calls = side(130).map(|run| run.replace("\"ct\": 130", "\"ct\": 100"));
    assert!(suspects(&side(100), &same_calls).is_empty());
}

#[test]
fn samples_lead_to_the_function_under_which_everything_grew() {
    let run = |times: u32| {
        let parts: String =
            ["head", "body", "foot"].map(|part| format!("main;render;{part} {}\n", 150 * times)).concat();
        format!("{parts}main;load 900\nmain;save 800\n")
    };
    assert_eq!(suspects(&[run(1)], &[run(3)]), ["render"]);
}

#[test]
fn unrelated_regressions_stay_apart_with_the_larger_first() {
    let run = |parse: u32, save: u32| {
        format!("main;parse {parse}\nmain;save {save}\nmain;load 900\nmain;draw 800\nmain;send 700\n")
    };
    assert_eq!(suspects(&[run(100, 100)], &[run(500, 600)]), ["save", "parse"]);
}

#[test]
fn totals_that_grew_ninefold_are_not_within_noise() {
    let (before, after) = (data("diff/django/dj-req-fixed.pstats.gz"), data("diff/django/dj-req.pstats.gz"));
    let path = succeed(&["path", &after, "--base", &before], "");
    assert!(path.contains("book_list") && !path.contains("within noise"), "{path}");
}

#[test]
fn the_comment_on_an_n_plus_one_leads_with_its_cause() {
    let (before, after) = (data("diff/django/dj-req-fixed.pstats.gz"), data("diff/django/dj-req.pstats.gz"));
    let text = succeed(&["diff", &before, &after, "-T", "markdown"], "");
    let heading = text.lines().next().unwrap();
    for part in ["### `byline", "+1.02 s", "`execute_sql", "10 → 2,010 calls"] {
        assert!(heading.contains(part), "{heading}");
    }
    assert!(text.contains("shop/models.py:8") && text.contains("2.58 ms → 1.02 s"), "{text}");
}
