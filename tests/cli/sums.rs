//! Adding up runs.

use crate::support::*;

#[test]
fn answers() {
    crate::answers::check_folder("sums");
}

fn run_with_peak(url: &str, peak: u32, in_load: u32) -> String {
    let calls = format!(
        r#""main()": {{"ct": 1, "wt": 10, "pmu": {peak}}}, "main()==>load": {{"ct": 1, "wt": 5, "pmu": {in_load}}}"#
    );
    format!("{{\"profile\": {{{calls}}}, \"meta\": {{\"url\": \"{url}\"}}}}\n")
}

#[test]
fn peak_memory_is_that_of_the_largest_chosen_run() {
    let mut runs = [("/a", 200, 150), ("/b", 900, 100), ("/a", 400, 30), ("/a", 100, 80)]
        .map(|(url, peak, load)| run_with_peak(url, peak, load));
    for _ in 0..runs.len() {
        runs.rotate_left(1);
        let peaks =
            |args: &[&str]| figures("inclusive", &[&["--metric", "pmu"], args].concat(), runs.concat());
        assert_eq!(peaks(&[]), expected([("main()", 900), ("load", 100)]));
        assert_eq!(peaks(&["--where", "url=/a"]), expected([("main()", 400), ("load", 30)]));
        assert_eq!(peaks(&["--mean"]), expected([("main()", 400), ("load", 90)]));
    }
    let converted = succeed(&["convert", "-T", "xhprof"], runs.concat());
    assert_eq!(
        figures("inclusive", &["--metric", "pmu"], &*converted),
        expected([("main()", 900), ("load", 100)])
    );
    assert_eq!(figures("inclusive", &[], converted), expected([("main()", 40_000), ("load", 20_000)]));
}

#[test]
fn weights_are_of_one_kind_in_either_order() {
    let scratch = Scratch::new();
    let (light, heavy) = (scratch.write("light", "main;a 3\n"), scratch.write("heavy", "main;a 5000.5\n"));
    assert_eq!(json(&[&light, &heavy], "")["metric"], json(&[&heavy, &light], "")["metric"]);
}

#[test]
fn the_pieces_of_a_real_profile_add_up_to_it() {
    let whole: serde_json::Value =
        serde_json::from_slice(&content("cpuprofile/npm-ls.cpuprofile.gz")).unwrap();
    let (scratch, nodes) = (Scratch::new(), items(&whole["nodes"]));
    let parents: std::collections::BTreeMap<String, String> = nodes
        .iter()
        .flat_map(|node| {
            items(&node["children"]).iter().map(|child| (child.to_string(), node["id"].to_string()))
        })
        .collect();
    let frames: std::collections::BTreeMap<String, &serde_json::Value> =
        nodes.iter().map(|node| (node["id"].to_string(), &node["callFrame"])).collect();
    let line = |sample: &serde_json::Value| {
        let ids = std::iter::successors(Some(sample.to_string()), |id| parents.get(id).cloned());
        let spelt = |id: String| {
            let text = |key: &str| frames[&id][key].as_str().unwrap();
            format!(
                "f{} [at {}:{}]",
                text("functionName"),
                text("url"),
                frames[&id]["lineNumber"].as_i64().unwrap() + 1
            )
        };
        let mut stack: Vec<String> = ids.map(spelt).collect();
        stack.reverse();
        stack.join(";") + " 1\n"
    };
    let lines: Vec<String> = items(&whole["samples"]).iter().map(line).collect();
    for (index, piece) in lines.chunks(lines.len().div_ceil(8)).enumerate() {
        scratch.write(&format!("pieces/{index}"), piece.concat());
    }
    let rows = |path: &str| {
        let top = json(&["top", "-n", "0", path], "");
        let mut rows: Vec<String> = items(&top["functions"])
            .iter()
            .map(|row| {
                ["name", "file", "line", "self", "inclusive"].map(|key| row[key].to_string()).join(" ")
            })
            .collect();
        rows.sort();
        rows
    };
    assert_eq!(rows(&scratch.path("pieces")), rows(&scratch.write("whole", lines.concat())));
}

#[test]
fn hiding_members_of_a_cycle_leaves_the_totals_of_the_others() {
    let call = |caller: usize, callee: usize| {
        format!(
            "cfn=f{callee}\ncalls=1 1\n1 {}\n",
            100 + 10 * usize::from(callee == caller + 1) * (5 - caller)
        )
    };
    let function = |n: usize| format!("fn=f{n}\n1 10\n{}{}", call(n, (n + 1) % 6), call(n, (n + 3) % 6));
    let calls = "events: Ir\nfn=main\ncfn=f0\ncalls=1 1\n1 60\n".to_string()
        + &(0..6).map(function).collect::<String>();
    let (all, left) =
        (figures("inclusive", &[], &*calls), figures("inclusive", &["--hide", "re:f[1245]"], &*calls));
    assert!((all["f3"] - left["f3"]).abs() < 1e-6, "{all:?} {left:?}");
    assert!((figures("self", &["--hide", "re:f[1245]"], calls).values().sum::<f64>() - 60.0).abs() < 1e-6);
}
