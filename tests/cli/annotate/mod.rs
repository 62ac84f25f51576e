//! `calldot annotate`. `testdata/annotate/record` made the fixtures and the reference tools' answers.

#[cfg(feature = "disassembly")]
mod instructions;
mod lines;
mod quoting;

use std::process::Output;

use serde_json::Value;

use crate::support::{calldot, data, stderr};

/// Runs in `folder`, with `input` on standard input. `command` is split at its spaces.
fn annotate_in(folder: impl AsRef<std::path::Path>, command: &str, input: &str) -> Output {
    calldot(&["annotate"]).args(command.split(' ')).current_dir(folder).write_stdin(input).output().unwrap()
}

#[track_caller]
fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{}", stderr(&output));
    String::from_utf8(output.stdout).unwrap()
}

/// The result of a run among the fixtures.
#[track_caller]
fn text(command: &str, input: &str) -> String {
    stdout(annotate_in(data("annotate"), command, input))
}

#[track_caller]
fn json(command: &str, input: &str) -> Value {
    serde_json::from_str(&text(&format!("{command} -T json"), input)).unwrap()
}

/// The message of a run that must fail and list nothing.
#[track_caller]
fn refusal(command: &str, input: &str) -> String {
    let output = annotate_in(data("annotate"), command, input);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{command}: {}", stderr(&output));
    stderr(&output)
}

fn reference(name: &str) -> String {
    std::fs::read_to_string(data(&format!("annotate/{name}"))).unwrap()
}

/// A count in a reference tool's output, where `.` is 0.
fn count(word: &str) -> f64 {
    if word == "." { 0.0 } else { word.replace(',', "").parse().unwrap() }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
