//! Running calldot, and reading what it wrote.

use std::path::{Path, PathBuf};
use std::process::Output;

use assert_cmd::Command;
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
