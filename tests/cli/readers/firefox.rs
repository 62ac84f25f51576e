//! The Firefox Profiler's formats.

use serde_json::{Value, json};

use super::{metrics, node, total};
use crate::answers::check_folder;
use crate::support::{Scratch, content, expected, figures, refuse, run, stderr, succeed};

#[test]
fn answers() {
    check_folder("firefox");
}

/// `main` calls `price`. The weights are 2, 1 and 3, and the last sample has no stack.
fn processed() -> Value {
    json!({
        "meta": {"interval": 2, "product": "shop", "sampleUnits": {"threadCPUDelta": "µs"}},
        "libs": [],
        "threads": [{
            "name": "worker", "tid": 7,
            "samples": {"stack": [1, 0, null], "time": [0, 4, 6], "weight": [2, 1, 3]},
            "stackTable": {"prefix": [null, 0], "frame": [0, 1]},
            "frameTable": {"func": [0, 1]},
            "funcTable": {"name": [0, 1], "resource": [-1, -1], "fileName": [null, 2], "lineNumber": [null, 12]},
            "stringArray": ["main", "price", "shop.js"],
        }],
    })
}

#[test]
fn tables_are_found_wherever_a_version_keeps_them() {
    let old = processed();
    let mut new = old.clone();
    new["threads"] = json!([{"name": "worker", "tid": "7", "samples": {"stack": [1, 0, null], "timeDeltas": [0, 4, 2], "weight": [2, 1, 3]}}]);
    new["shared"] = json!({
        "stackTable": {"prefixOffset": [0, 1], "frame": [0, 1]},
        "frameTable": {"func": [0, 1], "flags": [0, 0], "lib": [0, 0]},
        "funcTable": {"name": [0, 1], "flags": [0, 0b11001], "source": [0, 0], "lineNumber": [0, 12], "columnNumber": [0, 0]},
        "sources": {"filename": [2]},
        "stringArray": ["main", "price", "shop.js"],
    });
    new["libs"] = json!([{"name": "unused.so"}]);
    for profile in [old, new].map(|profile| profile.to_string()) {
        assert_eq!(
            figures("self", &[], &*profile),
            expected([("main", 2_000_000), ("price", 4_000_000), ("(no stack)", 6_000_000)])
        );
        assert_eq!(node("price", &[], profile.as_bytes())["file"], "shop.js");
        assert!(node("main", &[], profile.as_bytes())["file"].is_null());
        assert_eq!(total(&["--thread", "worker", "--metric", "samples"], profile.as_bytes()), 6.0);
    }
}

#[test]
fn cpu_time_is_the_default_where_every_thread_has_it() {
    let mut profile = processed();
    let unmeasured = profile["threads"][0].clone();
    profile["threads"][0]["samples"]["threadCPUDelta"] = json!([null, 1500, 20]);
    assert_eq!(metrics(profile.to_string().as_bytes()), ["cpu", "wall", "samples"]);
    assert_eq!(total(&[], profile.to_string().as_bytes()), 1_520_000.0);
    profile["threads"].as_array_mut().unwrap().push(unmeasured);
    assert_eq!(metrics(profile.to_string().as_bytes()), ["wall", "samples"]);
}

#[test]
fn verniers_interval_comes_from_its_times() {
    let mut profile = processed();
    profile["meta"] = json!({"interval": 1, "product": "Ruby/Vernier"});
    profile["threads"][0]["samples"]["time"] = json!([10, 11, 11.5]);
    profile["threads"][0]["jsAllocations"] = json!({"stack": [1, 1], "time": [10, 11], "weight": [1, 1]});
    assert_eq!(total(&[], profile.to_string().as_bytes()), 6.0 * 500_000.0);
    assert_eq!(total(&["--metric", "objects"], profile.to_string().as_bytes()), 2.0);
}

#[test]
fn a_page_has_self_cost_although_every_stack_ends_in_an_address() {
    let page = content("firefox/page-gecko.json.gz");
    let primes = node("countPrimes", &["--metric", "samples"], &page);
    assert_eq!((&primes["file"], &primes["line"]), (&json!("/srv/page/page.js"), &json!(1)));
    assert!(primes["self"].as_f64().unwrap() > 70.0);
}

#[test]
fn old_gecko_profiles_quote_their_processes() {
    let thread = |name: &str| {
        json!({
            "samples": {"data": [[0, 1.5], [0]], "schema": {"stack": 0, "time": 1}},
            "stackTable": {"schema": {"frame": 0, "prefix": 1}, "data": [[0]]},
            "frameTable": {"schema": {"location": 0}, "data": [[0]]},
            "stringTable": [name],
        })
    };
    let child = json!({"meta": {}, "libs": "[]", "threads": [thread("paint")]}).to_string();
    let profile = json!({"meta": {"interval": 1}, "threads": [thread("load"), child]}).to_string();
    assert_eq!(figures("self", &["--metric", "samples"], profile), expected([("load", 2), ("paint", 2)]));
}

#[test]
fn native_code_without_names_belongs_to_the_script_that_ran_it() {
    let profile = json!({"meta": {"interval": 1, "stackwalk": 1}, "libs": [{"start": 0, "end": 256, "name": ""}], "threads": [{
        "samples": {"schema": {"stack": 0}, "data": [[1], [3], [4], [4]]},
        "stackTable": {"schema": {"frame": 0, "prefix": 1}, "data": [[0], [0, 0], [1, 1], [0, 2], [2, 3]]},
        "frameTable": {"schema": {"location": 0}, "data": [[0], [1], [2]]},
        "stringTable": ["0x10", "price (https://shop.example/a.js:1:2)", "0x7f00"],
    }]});
    let stacks = succeed(&["convert", "--metric", "samples"], profile.to_string());
    assert_eq!(stacks, "[unknown] 1\n[unknown];price 3\n");
}

#[test]
fn broken_tables_are_named() {
    for (place, value, cause) in [
        ("/threads/0/samples/stack/0", json!(9), "row 9 of a stack table"),
        ("/threads/0/stackTable/prefix/0", json!(1), "its own caller"),
        ("/threads/0/funcTable/name/1", json!(1e18), "row 1 of a frame table"),
        ("/threads/0/stringArray", json!(null), "no tables"),
    ] {
        let mut profile = processed();
        *profile.pointer_mut(place).unwrap() = value;
        let message = refuse(&[], profile.to_string());
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn samplys_addresses_are_named_by_the_binary_beside_the_profile() {
    let scratch = Scratch::new();
    let profile = scratch.write("profile.json", content("firefox/samply-sidecar.json.gz"));
    assert!(stderr(&run(&[&profile], "")).contains("wordcount"));
    scratch.write("wordcount", content("firefox/wordcount.gz"));
    let own = figures("self", &[&profile, "--metric", "samples"], "");
    assert_eq!([own["find_entry"], own["hash_word"], own["make_word"]], [134.0, 27.0, 11.0]);
}
