//! Inputs that could give a wrong number without a word, and sound ones that look like them.

use crate::answers::check_folder;
use crate::support::*;

#[test]
fn answers() {
    for format in ["folded", "callgrind", "xhprof", "stackprof", "gprof", "pstats"] {
        check_folder(&format!("faults/{format}"));
    }
}

#[test]
fn prose_is_a_stack_only_if_another_starts_with_it() {
    let text = "event loop 3\nexit status 1\nevent loop;poll 4\nConnected; waiting on port 8080\n";
    assert_eq!(figures("self", &[], text), expected([("event loop", 3), ("poll", 4)]));
    assert!(
        stderr(&run(&[], text))
            .contains(r#"2 lines that end in a number but are no stacks, first "exit status""#)
    );
    assert_eq!(figures("self", &["--from", "folded"], "event loop 3\n"), expected([("event loop", 3)]));
}

#[test]
fn a_log_line_does_not_hide_two_columns() {
    let diff = json(&[], "[INFO] listening on port 8080\nmain;a 1 10\nmain;b 2 30\n");
    assert_eq!((&diff["before"]["total"], &diff["total"]), (&3.into(), &40.into()));
}

#[test]
fn folded_frames_of_java_and_javascript_are_one_function_each() {
    let java = "Shop.main;Shop$$Lambda$4.0x00007f01.apply;Shop.lambda$load$0 2\n\
                Shop.main;Shop$$Lambda$4.0x00007f01.apply 1\nShop.main;Shop$$Lambda$9.0x00007f02.apply 4\n";
    assert_eq!(
        figures("inclusive", &[], java),
        expected([("Shop.main", 7), ("Shop.lambda$load$0", 2), ("Shop$$Lambda.apply", 5)])
    );
    let node =
        "node;JS:~price /srv/app.js:3:15 2\nnode;JS:*price /srv/app.js:3:15_[j] 5\nnode;db.local:5432 1\n";
    assert_eq!(figures("self", &[], node), expected([("node", 0), ("price", 7), ("db.local:5432", 1)]));
}

#[test]
fn fractions_add_up_alike_on_any_number_of_threads() {
    let fractions: String =
        (0..80_000).map(|line| format!("main;f{} 0.{}\n", line % 7, line % 997)).collect();
    for text in [fractions.clone(), "main;whole 1\n".repeat(10_000) + &fractions] {
        let with = |jobs| succeed(&["--jobs", jobs, "-T", "json"], &*text);
        assert_eq!(with("1"), with("3"));
    }
}

#[test]
fn joined_files_are_runs() {
    for file in [
        "stackprof/erb-cpu.dump",
        "stackprof/rdoc-wall.json",
        "pstats/2to3.pstats",
        "cases/gprof-cycle.txt",
        "faults/callgrind/xdebug-fiber.xdebug",
    ] {
        let once = content(file);
        assert_eq!(figures("self", &["--mean"], once.repeat(2)), figures("self", &[], &*once), "{file}");
        assert_eq!(
            json(&[], once.repeat(2))["total"].as_f64(),
            json(&[], once)["total"].as_f64().map(|total| 2.0 * total)
        );
    }
    let xdebug = |name: &str| {
        format!(
            "version: 1\ncreator: xdebug 3.2.0\nevents: Time_(10ns)\n\nfl=(1) a.php\nfn=(1) {name}\n1 4\n\nsummary: 4\n"
        )
    };
    assert_eq!(figures("self", &[], xdebug("a") + &xdebug("b")), expected([("a", 40), ("b", 40)]));
}

#[test]
fn a_cut_last_run_is_left_out() {
    for run_text in [r#"{"main()":{"wt":9}}"#, r#"a:1:{s:6:"main()";a:1:{s:2:"wt";i:9;}}"#] {
        for length in 2..run_text.len() {
            let text = format!("{run_text}\n{}\n", &run_text[..length]);
            assert_eq!(json(&[], &*text)["total"], 9000, "{text}");
            assert!(stderr(&run(&[], text)).contains("last run is cut short"));
        }
    }
}

#[test]
fn zeros_after_gzip_are_padding() {
    for zeros in [1, 9, 100_000] {
        let padded = [gzip(b"main;a 3\n"), vec![0; zeros]].concat().repeat(2);
        assert_eq!(json(&[], &*padded)["total"], 6);
        assert_eq!(stderr(&run(&[], padded)), "");
    }
    assert!(refuse(&[], [&gzip(b"main;a 3\n"), &b"and some more text"[..]].concat()).contains("is broken"));
}

#[test]
fn callgrind_takes_64_events_however_often_they_are_listed() {
    let part = |number: usize, events: usize| {
        let names: Vec<String> = (0..events).map(|event| format!("E{event}")).collect();
        format!("part: {number}\nevents: {}\nfn=main\n1 5\n", names.join(" "))
    };
    assert_eq!(json(&[], part(1, 64) + &part(2, 64) + &part(3, 64))["total"], 15);
    assert!(refuse(&[], part(1, 65)).contains("more than 64 events"));
}

/// `spin`, a long call of `sort!`, perhaps a collection, and `spin` again.
fn stackprof(missed: u32, samples: &str) -> String {
    let frames = r#"{"1": {"name": "(garbage collection)"}, "7": {"name": "spin", "samples": 2}, "9": {"name": "sort!"}}"#;
    format!(
        r#"{{"mode": "wall", "interval": 1000, "missed_samples": {missed}, "frames": {frames}, {samples}}}"#
    )
}

#[test]
fn stackprof_gives_a_long_call_the_ticks_that_it_missed() {
    let millis =
        |text: String| figures("self", &[], text).into_values().map(|time| time / 1e6).collect::<Vec<_>>();
    // Ruby 3 samples the call as it starts, so only the timestamps hold its length.
    let early = r#""raw": [1,7,1, 1,9,1, 1,7,1], "raw_timestamp_deltas": [1000, 1000, 1000],
        "raw_sample_timestamps": [1000, 2000, 53000]"#;
    assert_eq!(millis(stackprof(50, early)), [51.0, 2.0]);
    // With no tick missed, the profiler was stopped in between.
    assert_eq!(millis(stackprof(0, early)), [1.0, 2.0]);
    let collected = r#""raw": [1,7,1, 1,1,2, 1,9,1], "raw_timestamp_deltas": [1000, 50000, 1000, 0]"#;
    assert_eq!(millis(stackprof(49, collected)), [2.0, 49.0, 1.0]);
    assert!(stderr(&run(&[], stackprof(50, r#""raw": [1,7,2]"#))).contains("took 2 samples and missed 50"));
}

#[test]
fn gprof_by_lines_has_the_callers_of_its_functions() {
    let report = data("faults/gprof/gprof-line-mode.txt");
    assert_eq!(
        figures("inclusive", &[&report], ""),
        expected([("main", 1_000_000_000), ("price", 700_000_000), ("render", 300_000_000)])
    );
}
