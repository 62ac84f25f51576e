//! The HTML report, as far as it shows without a browser. `tests/browser` has the rest.

use flate2::read::ZlibDecoder;
use serde_json::Value;

use crate::support::{Scratch, data, items, succeed};

fn report(args: &[&str], input: &str) -> String {
    succeed(&[args, &["-T", "html"]].concat(), input)
}

/// The tables that a report holds for its scripts, and all of its data.
struct Data(Value, Value);

impl Data {
    fn of(report: &str) -> Self {
        let json = report.split_once(r#"class="data">"#).unwrap().1.split_once("</script>").unwrap().0;
        let all: Value = serde_json::from_str(json).unwrap();
        Self(all["tables"].clone(), all)
    }

    /// The focused graph that it carries for a function.
    fn focused(&self, pick: &str) -> Option<Value> {
        let packed = items(&self.1["focused"]).iter().find(|entry| entry[0] == pick)?[1].as_str()?;
        serde_json::from_reader(ZlibDecoder::new(&base64_simd::STANDARD.decode_to_vec(packed).unwrap()[..]))
            .ok()
    }

    fn name(&self, id: &Value) -> &str {
        items(&self.0["functions"]).iter().find(|row| row[0] == *id).unwrap()[1].as_str().unwrap()
    }

    /// The figure of each cell, with bars between them.
    fn figures(&self, cells: &[Value]) -> String {
        let figure = |cell: &Value| self.0["cells"][cell.as_u64().unwrap() as usize][0].as_str().unwrap();
        cells.iter().map(figure).collect::<Vec<_>>().join("|")
    }

    fn functions(&self) -> Vec<String> {
        let describe = |row: &Value| format!("{} {}", self.name(&row[0]), self.figures(items(&row[5])));
        items(&self.0["functions"]).iter().map(describe).collect()
    }

    /// The rows of a list that has `ids` functions, and then cells.
    fn list(&self, key: &str, ids: usize) -> Vec<String> {
        let describe = |row: &Value| {
            let (functions, cells) = items(row).split_at(ids);
            let names: Vec<&str> = functions.iter().map(|id| self.name(id)).collect();
            format!("{} {}", names.join(">"), self.figures(&cells[..2]))
        };
        items(&self.0[key]).iter().map(describe).collect()
    }
}

#[test]
fn it_holds_every_function_and_edge_however_the_graph_is_pruned() {
    let data = Data::of(&report(&[&data("cases/xhprof-shared-callee.json"), "--threshold", "50"], ""));
    assert_eq!(items(&data.1["graph"]["nodes"]).len(), 4);
    assert_eq!(
        data.functions(),
        [
            "main() 100 µs|10 ms|1",
            "run_job 800 µs|9.7 ms|92",
            "heavy_task 100 µs|8.8 ms|1",
            "crunch 8 ms|8 ms|90",
            "light_task 100 µs|1.1 ms|1",
            "read_disk 900 µs|900 µs|2",
        ]
    );
    assert_eq!(
        data.list("links", 2),
        [
            "main()>heavy_task 8.8 ms|1",
            "heavy_task>run_job 8.7 ms|90",
            "run_job>crunch 8 ms|90",
            "main()>light_task 1.1 ms|1",
            "light_task>run_job 1 ms|2",
            "run_job>read_disk 900 µs|2",
        ]
    );
}

#[test]
fn it_carries_the_graphs_that_focusing_gives() {
    let stacks = "main;parse;lex 600\nmain;render;lex 399\nmain;rare 1\n";
    for options in [&[][..], &["--focus", "lex"], &["--hide", "lex"]] {
        let data = Data::of(&report(options, stacks));
        let others = if options.contains(&"--focus") { &[] } else { options };
        let picture = succeed(&[others, &["--focus", "render", "-T", "svg"]].concat(), stacks);
        let focused = data.focused("render").unwrap();
        let shapes = focused["drawing"].as_str().unwrap().strip_prefix(r#"<g class="content">"#).unwrap();
        assert!(picture.contains(shapes.strip_suffix("</g>\n").unwrap()), "{options:?}");
        assert_eq!(data.focused("rare"), None);
    }
}

#[test]
fn the_command_for_other_graphs_has_the_filters_but_not_the_author_s_folders() {
    let options = ["--hide", "run_job", "--focus", "crunch", "--depth", "1"];
    let data = Data::of(&report(&[&[&*data("cases/xhprof-shared-callee.json")][..], &options].concat(), ""));
    assert_eq!(
        data.1["command"],
        "calldot graph xhprof-shared-callee.json --hide run_job --output focus.svg"
    );
}

#[test]
fn recursion_is_counted_once() {
    let data = Data::of(&report(&[&data("cases/folded-recursion.folded")], ""));
    assert!(data.functions().contains(&"eval_expr 30|80|".into()));
    assert!(data.list("links", 2).contains(&"eval_expr>eval_call 50|".into()));
    assert_eq!(data.list("path", 1)[..3], ["top 0|100", "eval_expr 30|80", "eval_call 0|50"]);
}

#[test]
fn a_comparison_shows_changes() {
    let data = Data::of(&report(&[], "m;gone 6 0\nm;kept 2 4\nm;new 0 10\n"));
    assert_eq!(data.functions(), ["m 0|+6|", "new +10|+10|", "gone -6|-6|", "kept +2|+2|"]);
    assert_eq!(data.0["orders"]["self"], serde_json::json!([1, 3, 0, 2]));
}

#[test]
fn filters_are_named_above_every_view() {
    let report = report(&["--focus", "parse"], "main;parse 3\nmain;render 1\n");
    assert!(report.split_once("<nav>").unwrap().0.contains("Focus on parse: 75% of 4"));
}

#[test]
fn names_and_titles_stay_text_and_nothing_is_fetched() {
    let hostile = r#"</script><!--<script>]]>"'<img src=x>{script}"#;
    let report = report(&["--title", hostile], &format!("main;{hostile} 1\n"));
    let count = |text| report.matches(text).count();
    assert_eq!([count("<script"), count("</script"), count("<img"), count("<!--")], [2, 2, 0, 0]);
    assert!(Data::of(&report).functions().contains(&format!("{hostile} 1|1|")));
    assert!(report.contains("default-src 'none'"));
}

#[test]
fn odd_profiles_have_a_report() {
    assert_eq!(Data::of(&report(&[], "main;idle 0\n")).functions().len(), 2);
    let deep = Data::of(&report(&[], &format!("{}leaf 1\n", "f;".repeat(10_000))));
    assert_eq!(items(&deep.0["path"]).len(), 2);
}

#[test]
fn a_large_report_is_small() {
    assert!(report(&[&data("xhprof/mediawiki-large.xhprof.gz")], "").len() < 4_000_000);
}

#[test]
fn a_report_is_the_same_on_every_run() {
    let (scratch, profile) = (Scratch::new(), data("cases/xhprof-shared-callee.json"));
    succeed(&[&profile, "-o", &scratch.path("report.html")], "");
    let written = std::fs::read_to_string(scratch.path("report.html")).unwrap();
    assert!(written == report(&[&profile], ""));
}
