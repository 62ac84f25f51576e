//! Whole outputs against the files that were read and approved. `UPDATE_GOLDEN=1 cargo test golden` writes them anew.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{calldot, stderr};

const TWIG: &str = "testdata/xhprof/twig-after.xhprof.gz";
const TWIG_BEFORE: &str = "testdata/xhprof/twig-before.xhprof.gz";
const GO: &str = "testdata/pprof/fmt-cpu-after.pb.gz";
const SHARED_CALLEE: &str = "testdata/cases/xhprof-shared-callee.json";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What calldot writes, and what `golden` holds.
fn actual_and_approved(golden: &str, args: &[&str]) -> (Vec<u8>, Vec<u8>) {
    let output = calldot(args).current_dir(in_repository("")).output().unwrap();
    assert!(output.status.success(), "{args:?}: {}", stderr(&output));
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        fs::write(in_repository(golden), &output.stdout).unwrap();
    }
    (output.stdout, fs::read(in_repository(golden)).unwrap())
}

#[track_caller]
fn check(golden: &str, args: &[&str]) {
    let (actual, approved) = actual_and_approved(golden, args);
    let (actual, approved) = (String::from_utf8(actual).unwrap(), String::from_utf8(approved).unwrap());
    for (number, (actual, approved)) in (1..).zip(actual.lines().zip(approved.lines())) {
        assert_eq!(actual, approved, "{golden}, line {number}");
    }
    assert_eq!(actual.len(), approved.len(), "the length of {golden}");
}

#[test]
fn the_readmes_pictures_are_what_its_commands_draw() {
    let readme = fs::read_to_string(in_repository("README.md")).unwrap();
    let commands = readme.lines().filter_map(|line| {
        line.strip_prefix("calldot ").or(line.strip_prefix("cargo run -- "))?.split_once(" -o ")
    });
    let mut checked = 0;
    for (args, output) in commands {
        let picture = format!("docs/pictures/{output}");
        if readme.contains(&format!("]({picture})")) {
            let args: Vec<&str> = args.split(' ').map(|arg| arg.trim_matches('\'')).collect();
            check(&picture, &[&args[..], &["-T", "svg"]].concat());
            checked += 1;
        }
    }
    assert_eq!(checked, readme.matches(".svg)").count());
}

#[test]
fn dot_and_flame_graph() {
    check("testdata/golden/graph.dot", &[TWIG, "--max-nodes", "12"]);
    check("testdata/golden/flame.svg", &["flame", GO, "--minwidth", "5%"]);
}

#[test]
fn text_reports() {
    let reports: [(&str, &[&str]); 10] = [
        ("top", &["top", TWIG, "-n", "8", "--metrics", "cpu,memory"]),
        ("top-compared", &["top", TWIG, "--base", TWIG_BEFORE, "-n", "8"]),
        ("top-estimated", &["top", SHARED_CALLEE, "--hide", "run_job"]),
        ("find", &["find", "slug", TWIG]),
        ("path", &["path", TWIG]),
        ("peek", &["peek", "formatPrice", TWIG]),
        ("tree", &["tree", GO, "--threshold", "15"]),
        ("info", &["info", "testdata/cases/perf-thread-names.perf"]),
        ("diff", &["diff", TWIG_BEFORE, TWIG, "-T", "text"]),
        ("diff-markdown", &["diff", TWIG_BEFORE, TWIG, "-T", "markdown"]),
    ];
    for (name, args) in reports {
        check(&format!("testdata/golden/{name}.txt"), args);
    }
    let annotate = ["annotate", "count_matches", "testdata/annotate/search.callgrind.gz"];
    check("testdata/golden/annotate.txt", &[&annotate[..], &["--source-dir", "testdata/annotate"]].concat());
}

#[cfg(feature = "png")]
#[test]
fn a_png_has_the_approved_pixels() {
    /// Processors may round the edges of shapes differently.
    const CHANNEL_TOLERANCE: u8 = 8;
    let pixels = |file: Vec<u8>| {
        let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut pixels).unwrap();
        ((frame.width, frame.height), pixels)
    };
    let args = [SHARED_CALLEE, "-T", "png", "--scale", "1"];
    let (actual, approved) = actual_and_approved("testdata/golden/graph.png", &args);
    let ((size, actual), (approved_size, approved)) = (pixels(actual), pixels(approved));
    assert_eq!(size, approved_size);
    assert!(approved.iter().any(|&channel| channel < 128), "the approved picture is blank");
    let differing = actual.iter().zip(approved).filter(|(a, b)| a.abs_diff(*b) > CHANNEL_TOLERANCE);
    assert_eq!(differing.count(), 0);
}
