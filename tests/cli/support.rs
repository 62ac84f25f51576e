//! Running calldot, and reading what it wrote.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Output;

use assert_cmd::Command;
use proptest::prelude::*;
use serde_json::Value;
use tempfile::TempDir;

/// A file or folder under `testdata`.
pub fn data(path: &str) -> String {
    format!("{}/testdata/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn calldot(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_calldot"));
    command.args(args);
    command
}

/// Runs with `input` on standard input.
pub fn run(args: &[&str], input: impl Into<Vec<u8>>) -> Output {
    calldot(args).write_stdin(input).output().unwrap()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

/// The standard output of a run that must succeed.
#[track_caller]
pub fn succeed(args: &[&str], input: impl Into<Vec<u8>>) -> String {
    let output = run(args, input);
    assert!(output.status.success(), "{args:?}: {}", stderr(&output));
    String::from_utf8(output.stdout).unwrap()
}

/// The message of a run that must exit with 2 and print no result.
#[track_caller]
pub fn refuse(args: &[&str], input: impl Into<Vec<u8>>) -> String {
    let output = run(args, input);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{args:?}: {}", stderr(&output));
    stderr(&output)
}

/// The result of a run with `-T json`.
#[track_caller]
pub fn json(args: &[&str], input: impl Into<Vec<u8>>) -> Value {
    serde_json::from_str(&succeed(&[args, &["-T", "json"]].concat(), input)).unwrap()
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A folder that is removed afterwards.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> String {
        self.folder().join(name).to_str().unwrap().into()
    }

    /// Writes a file, and any folders that it needs. Returns its path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = PathBuf::from(self.path(name));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self.path(name)
    }
}

/// Settings for property tests that give the same cases on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2027);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Frames from the root, and a weight.
pub type Stacks = Vec<(Vec<String>, f64)>;

/// Stacks over so few functions that recursion is the rule.
pub fn stacks() -> impl Strategy<Value = Stacks> {
    let stack = prop::collection::vec("[a-g]", 1..7);
    prop::collection::vec((stack, (1..100u32).prop_map(f64::from)), 1..14)
}

pub fn folded(stacks: &Stacks) -> String {
    stacks.iter().map(|(stack, weight)| format!("{} {weight}\n", stack.join(";"))).collect()
}

/// One figure of every function, by name, from a graph with no threshold. Namesakes add up.
#[track_caller]
pub fn figures(key: &str, args: &[&str], input: impl Into<Vec<u8>>) -> BTreeMap<String, f64> {
    let mut figures = BTreeMap::new();
    for node in items(&json(&[args, &["--threshold", "0"]].concat(), input)["nodes"]) {
        *figures.entry(node["name"].as_str().unwrap().into()).or_default() +=
            node[key].as_f64().unwrap_or(0.0);
    }
    figures
}

pub fn expected<const N: usize>(figures: [(&str, u64); N]) -> BTreeMap<String, f64> {
    figures.into_iter().map(|(name, figure)| (name.into(), figure as f64)).collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

/// The content of a file under `testdata`, unpacked.
pub fn content(path: &str) -> Vec<u8> {
    let packed = std::fs::read(data(path)).unwrap();
    let mut plain = Vec::new();
    if flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut plain).is_ok() { plain } else { packed }
}
