//! What counts as a run: stray files, links, and the parts of one process.

use crate::support::*;

fn runs(args: &[&str]) -> f64 {
    let total = |args: &[&str]| json(args, "")["total"].as_f64().unwrap();
    total(args) / total(&[args, &["--mean"]].concat())
}

#[test]
fn answers() {
    crate::answers::check_folder("faults/folders");
}

#[test]
fn a_note_beside_the_runs_does_not_hide_a_regression() {
    for note in [
        "build 4711\n",
        "Build number 4711\n",
        "version 3 4\n",
        "elapsed 12.5\nworkers 8\n",
        "  62\n",
        "gcc (GCC) 13.2\n",
        "cd /srv; ./bench --runs 10\n",
        "#!/bin/sh\nmake;sleep 5\n",
    ] {
        let scratch = Scratch::new();
        for (side, weight) in [("before", 500), ("after", 995)] {
            scratch.write(&format!("{side}/run.folded"), format!("main;work {weight}\n"));
            scratch.write(&format!("{side}/build.txt"), note);
        }
        let args = ["diff", &scratch.path("before"), &scratch.path("after")];
        let diff = json(&args, "");
        assert_eq!((&diff["before"]["total"], &diff["total"]), (&500.into(), &995.into()), "{note}");
        assert!(stderr(&run(&args, "")).contains("build.txt: skipped"), "{note}");
    }
}

#[test]
fn runs_of_single_frames_vouch_for_each_other() {
    let scratch = Scratch::new();
    scratch.write("runs/1", "main 5\n");
    assert_eq!(figures("self", &[&scratch.path("runs")], ""), expected([("main", 5)]));
    scratch.write("runs/2", "main 7\nidle 1\n");
    scratch.write("runs/build.txt", "build 4711\n");
    assert_eq!(figures("self", &[&scratch.path("runs")], ""), expected([("main", 12), ("idle", 1)]));
}

#[test]
fn a_run_among_log_lines_still_counts() {
    let scratch = Scratch::new();
    scratch.write("runs/1", "Starting\nListening on port 8080\nmain;a 5\n");
    assert_eq!(figures("self", &[&scratch.path("runs")], "")["a"], 5.0);
    scratch.write("runs/2", "main;a 7\n");
    assert_eq!(figures("self", &[&scratch.path("runs")], "")["a"], 12.0);
}

#[test]
fn a_broken_profile_in_a_folder_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("runs/1.json", r#"{"main()": {"ct": 1, "wt": 9}}"#);
    scratch.write("runs/2.json", r#"{"main()": {"ct": 1, "w"#);
    assert!(refuse(&[&scratch.path("runs")], "").contains("2.json: xhprof: the JSON is cut short"));
    scratch.write("nothing/empty", "");
    assert!(refuse(&[&scratch.path("nothing")], "").contains("empty: it is empty"));
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_each_file_counts_once() {
    let scratch = Scratch::new();
    let link = |name: &str, target: &str| std::os::unix::fs::symlink(target, scratch.path(name)).unwrap();
    let first = scratch.write("runs/monday/1", "main;a 1\n");
    scratch.write("archive/2", "main;a 10\n");
    scratch.write("neighbour/3", "main;a 100\n");
    for (name, target) in [
        ("runs/latest", "monday/1"),
        ("runs/current", "monday"),
        ("runs/old", "../archive"),
        ("runs/older", "../archive"),
        ("runs/up", ".."),
        ("archive/back", "../runs"),
        ("archive/here", "."),
        ("runs/gone", "tuesday"),
    ] {
        link(name, target);
    }
    let folder = scratch.path("runs");
    assert_eq!(figures("self", &[&folder], "")["a"], 11.0);
    assert!(stderr(&run(&[&folder], "")).contains("gone: skipped, as it leads nowhere"));
    // As the shell spells out `runs/*`.
    let named = [&scratch.path("runs/current"), &scratch.path("runs/latest"), &first];
    assert_eq!(figures("self", &named.map(String::as_str), "")["a"], 1.0);
    assert_eq!(figures("self", &[&scratch.path("runs/latest")], "")["a"], 1.0);
}

#[test]
fn the_parts_and_threads_of_a_process_are_one_run() {
    let part = |pid: u32, part: u32, thread: u32| {
        format!(
            "version: 1\ncreator: callgrind-3.19.0\npid: {pid}\ncmd: ./shop\npart: {part}\nthread: {thread}\n\
             events: Ir\nfn=(1) main\n1 10\ncfn=(2) work\ncalls=1 1\n1 90\nfn=(2)\n1 90\ntotals: 100\n"
        )
    };
    for (files, expected_runs) in [
        (&[(7, 1, 1), (7, 2, 1), (7, 2, 2)][..], 1.0),
        (&[(7, 1, 1), (7, 2, 1), (8, 1, 1), (8, 2, 1)], 2.0),
        // In a container, every run has the same process id.
        (&[(7, 1, 1), (7, 2, 1), (7, 1, 1), (7, 2, 1)], 2.0),
    ] {
        let scratch = Scratch::new();
        let texts: Vec<String> =
            files.iter().map(|&(pid, number, thread)| part(pid, number, thread)).collect();
        for (index, text) in texts.iter().enumerate() {
            scratch.write(&format!("parts/{index}"), text);
        }
        for input in [scratch.path("parts"), scratch.write("joined", texts.concat())] {
            assert_eq!(runs(&[&input]), expected_runs, "{input}: {files:?}");
            assert_eq!(figures("inclusive", &[&input], "")["work"], 90.0 * files.len() as f64);
        }
    }
}
