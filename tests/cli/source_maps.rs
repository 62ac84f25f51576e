//! Source maps for V8's formats. `testdata/source-map` has recordings with their answers.

use serde_json::{Value, json};

use crate::support::{Scratch, calldot, content, data, expected, figures, items, refuse, run, stderr};

/// `function a(b){}`, whose map says that it is `function price(item)` on line 3 of cart.ts.
const SCRIPT: &str = "function a(b){}";
const CART: &str = "// Prices\n\nfunction price(item) {\n  return item.cents;\n}\n";

fn map() -> Value {
    let (sources, names) = (["../src/cart.ts"], ["price", "item"]);
    json!({ "version": 3, "sources": sources, "sourcesContent": [CART], "names": names, "mappings": "AAEA,SAASA,EAAMC,EACb" })
}

fn call_frame(url: &str) -> Value {
    json!({ "functionName": "a", "url": url, "lineNumber": 0, "columnNumber": 10 })
}

fn profile(url: &str) -> String {
    let node = json!({ "id": 1, "callFrame": call_frame(url), "hitCount": 1 });
    json!({ "nodes": [node], "startTime": 0, "endTime": 7 }).to_string()
}

/// The one function of a profile as `name file:line`, and the warnings.
fn found(args: &[&str], input: &str) -> (String, String) {
    let output = run(&[args, &["-T", "json"]].concat(), input);
    let graph: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", stderr(&output)));
    let [node] = items(&graph["nodes"]) else { panic!("{graph}") };
    (format!("{} {}:{}", node["name"], node["file"], node["line"]).replace('"', ""), stderr(&output))
}

const URL: &str = "https://shop.test/js/app.js?v=2";
const ORIGINAL: &str = "price https://shop.test/src/cart.ts:3";

#[test]
fn a_map_is_found_beside_the_profile_or_where_it_is_named() {
    let scratch = Scratch::new();
    let wanted = (ORIGINAL.to_string(), String::new());
    scratch.write("copy/js/app.js.map", map().to_string());
    assert_eq!(found(&[&scratch.write("copy/run.cpuprofile", profile(URL))], ""), wanted);
    let renamed = scratch.write("upload.json", format!(")]}}'\n{}", map()));
    for named in [scratch.path("copy"), scratch.path("copy/js"), scratch.path("copy/js/app.js.map"), renamed]
    {
        assert_eq!(found(&["--source-map", &named], &profile(URL)), wanted);
    }
}

#[test]
fn a_script_leads_to_its_map() {
    let scratch = Scratch::new();
    scratch.write("my app/maps/1.map", map().to_string());
    let inline = base64_simd::STANDARD.encode_to_string(map().to_string());
    for reference in ["../maps/1.map".into(), format!("data:application/json;charset=utf-8;base64,{inline}")]
    {
        let script =
            scratch.write("my app/dist/app.js", format!("{SCRIPT}\n//# sourceMappingURL={reference}\n"));
        let (function, _) = found(&[], &profile(&format!("file://{}", script.replace(' ', "%20"))));
        assert_eq!(function, format!("price {}:3", scratch.path("my app/src/cart.ts")));
    }
}

#[test]
fn heap_profiles_and_traces_are_mapped_too() {
    let scratch = Scratch::new();
    let named = scratch.write("app.js.map", map().to_string());
    let heap = json!({ "head": { "callFrame": call_frame(URL), "selfSize": 64, "children": [] } });
    let chunk = json!({ "nodes": [{ "id": 1, "callFrame": call_frame(URL) }], "samples": [1, 1] });
    let data = json!({ "cpuProfile": chunk, "timeDeltas": [5, 5], "lines": [1, 1], "columns": [12, 14] });
    let trace = json!([{ "ph": "P", "name": "ProfileChunk", "args": { "data": data } }]).to_string();
    for input in [&heap.to_string(), &trace] {
        assert_eq!(found(&["--source-map", &named], input).0, ORIGINAL);
    }
    // With columns, even a minified script has costs by line.
    let annotated = crate::support::json(&["annotate", "price", "--source-map", &named], trace);
    let lines: Vec<_> = items(&annotated["files"][0]["lines"])
        .iter()
        .map(|line| json!([line["text"], line["self"]]))
        .collect();
    assert_eq!(lines, [json!(["function price(item) {", 5000]), json!(["  return item.cents;", 5000])]);
}

#[test]
fn sections_shift_their_maps() {
    let scratch = Scratch::new();
    let other = json!({ "sources": ["other.ts"], "names": ["other"], "mappings": "AAAAA" });
    let section = |column: u32, map: Value| json!({ "offset": { "line": 0, "column": column }, "map": map });
    let named = scratch
        .write("app.js.map", json!({ "sections": [section(0, other), section(20, map())] }).to_string());
    let shifted = profile(URL).replace("\"columnNumber\":10", "\"columnNumber\":30");
    assert_eq!(found(&["--source-map", &named], &shifted).0, ORIGINAL);
}

#[test]
fn the_code_that_a_bundler_adds_stays_in_the_bundle() {
    let scratch = Scratch::new();
    scratch.write("app.js", format!("{SCRIPT};{SCRIPT}"));
    // The first segment is at column 16.
    scratch.write("app.js.map", map().to_string().replace("AAEA", "gBAEA"));
    let run = scratch.write("run.cpuprofile", profile(URL));
    assert_eq!(found(&[&run], ""), (format!("a {URL}:1"), String::new()));
}

#[test]
fn without_the_script_names_are_found_by_their_width() {
    let scratch = Scratch::new();
    let profile = scratch.write("search.cpuprofile", content("source-map/search.cpuprofile"));
    scratch.write("search.min.js.map", content("source-map/search.min.js.map"));
    assert_eq!(
        figures("self", &[&profile], ""),
        figures("self", &[&data("source-map/search.cpuprofile")], "")
    );
}

#[test]
fn the_map_of_another_build_is_not_used() {
    let scratch = Scratch::new();
    scratch.write("app.js", format!("let x=1;{SCRIPT}"));
    scratch.write("app.js.map", map().to_string());
    let (function, warning) = found(&[&scratch.write("run.cpuprofile", profile(URL))], "");
    assert_eq!(function, format!("a {URL}:1"));
    assert!(warning.contains("app.js.map is not used"), "{warning}");
}

#[test]
fn a_broken_map_is_a_warning_unless_it_was_named() {
    let scratch = Scratch::new();
    let broken = scratch.write("app.js.map", map().to_string().replace("AAEA", "AEEA"));
    let run = scratch.write("run.cpuprofile", profile(URL));
    assert!(found(&[&run], "").1.contains("app.js.map is broken"));
    assert_eq!(figures("self", &[&run], ""), expected([("a", 7000)]));
    assert!(refuse(&[&run, "--source-map", &broken], "").contains("app.js.map: source map: "));
    assert!(refuse(&[&run, "--source-map", &scratch.path("none.map")], "").contains("none.map"));
}

#[test]
fn annotate_shows_the_original_lines_of_a_compiled_script() {
    let (profile, sources) = (data("source-map/tsc/ledger.cpuprofile"), data("source-map/tsc"));
    let annotated = crate::support::json(
        &["annotate", "balanceOf", &profile, "--metric", "samples", "--source-dir", &sources],
        "",
    );
    let lines: Vec<_> = items(&annotated["files"][0]["lines"])
        .iter()
        .map(|line| json!([line["line"], line["text"], line["self"]]))
        .collect();
    // V8 counted 29 ticks on line 7 of report.js, and 55 on line 8.
    let wanted = [
        json!([5, "  for (const entry of ledger.entries) {", 29]),
        json!([6, "    if (entry.account === account) {", 55]),
    ];
    assert_eq!(lines, wanted);
}

#[test]
fn annotate_quotes_a_minified_function_but_gives_no_line_its_cost() {
    let text =
        crate::support::succeed(&["annotate", "editDistance", &data("source-map/search.cpuprofile")], "");
    assert!(
        text.contains("export function editDistance(a: string") && text.contains("On no recorded line"),
        "{text}"
    );
}

#[test]
fn a_profile_cannot_have_the_sources_in_just_any_map_quoted() {
    let (private, here) = (Scratch::new(), Scratch::new());
    private.write("dist/app.js.map", map().to_string());
    here.write("run.cpuprofile", profile(&private.write("dist/app.js", SCRIPT)));
    let quotes = |more: &[&str]| {
        let output =
            calldot(&["annotate", "price", "run.cpuprofile"]).args(more).current_dir(here.folder()).output();
        String::from_utf8_lossy(&output.unwrap().stdout).contains("item.cents")
    };
    assert!(!quotes(&[]) && quotes(&["--source-map", &private.path("dist")]));
}

#[test]
fn recordings_have_their_answers() {
    crate::answers::check_folder("source-map");
}
