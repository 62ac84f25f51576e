//! The readers of Java's, Firefox's, eBPF's, macOS's and pyinstrument's profiles, and what is named but not read.

mod ebpf;
mod firefox;
mod foreign;
mod fuzz;
mod jfr;
mod macos;
mod pyinstrument;

use serde_json::Value;

use crate::support::{content, gzip, items, json};

/// The names of a profile's metrics, the default first.
fn metrics(input: &[u8]) -> Vec<String> {
    let info = json(&["info"], input);
    items(&info["metrics"]).iter().map(|metric| metric["name"].as_str().unwrap().into()).collect()
}

fn total(args: &[&str], input: &[u8]) -> f64 {
    json(args, input)["total"].as_f64().unwrap()
}

/// The one node of a whole graph that has this name.
fn node(name: &str, args: &[&str], input: &[u8]) -> Value {
    let graph = json(&[args, &["--threshold", "0"]].concat(), input);
    let found: Vec<&Value> = items(&graph["nodes"]).iter().filter(|node| node["name"] == name).collect();
    assert_eq!(found.len(), 1, "{name} in {graph}");
    found[0].clone()
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    for file in [
        "ebpf/bcc-memleak.txt",
        "ebpf/bcc-offcputime.txt",
        "ebpf/bpftrace-kstack-ustack-comm.txt",
        "dtrace/dtrace-execname-key.txt",
        "macos/sample-threads.txt",
        "macos/xctrace-tagged.xml",
        "firefox/firefox-devtools-wrapper.json",
        "pyinstrument/report.json",
    ] {
        let text = String::from_utf8(content(file)).unwrap();
        let variants: [Vec<u8>; 5] = [
            text.replace('\n', "\r\n").into(),
            format!("\n\n{}\n\n", text.replace('\n', " \n\n")).into(),
            format!("Profile of the checkout page\n{text}").into(),
            text.trim_end().into(),
            gzip(&format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()),
        ];
        let clean = json(&[], &*text);
        for (number, variant) in variants.into_iter().enumerate() {
            assert_eq!(json(&[], variant), clean, "{file}, variant {number}");
        }
    }
}
