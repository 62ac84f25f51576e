//! perf's recordings and its text.

mod binaries;
mod damage;
mod records;
mod text;
mod writer;

use std::collections::BTreeMap;

use crate::support::*;

#[test]
fn real_recordings_agree_with_perf() {
    crate::answers::check_folder("perf-data");
}

/// The folded stacks of a profile with their costs, and its warnings. No perf can be found, nor its cache.
fn stacks_and_warnings(args: &[&str]) -> (BTreeMap<String, u64>, String) {
    let mut command = calldot(&[&["convert", "-T", "folded"], args].concat());
    let output = command.env("PATH", "").env("PERF_BUILDID_DIR", data("no-such-cache")).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let text = String::from_utf8_lossy(&output.stdout);
    let lines = text.lines().filter(|line| !line.starts_with('#')).map(|line| line.rsplit_once(' ').unwrap());
    (
        lines
            .map(|(stack, cost)| {
                (stack.replace("_[i]", "").replace("_[j]", "").replace("_[k]", ""), cost.parse().unwrap())
            })
            .collect(),
        stderr(&output),
    )
}

fn assert_stacks<const N: usize>(args: &[&str], stacks: [(&str, u64); N]) -> String {
    let (found, warnings) = stacks_and_warnings(args);
    assert_eq!(found, stacks.map(|(stack, cost)| (stack.to_string(), cost)).into(), "{args:?}");
    warnings
}
