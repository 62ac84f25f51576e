//! Handing a result to a browser, and signals while it is written.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use crate::support::*;

fn wait_until(is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn browser_is_a_list_of_commands() {
    let scratch = Scratch::new();
    let (log, picture) = (scratch.path("log"), scratch.path("a $b.svg"));
    let browser = scratch
        .write("my browser", format!("#!/bin/sh\nprintf '<%s>' \"$@\" > {log}.new; mv {log}.new {log}\n"));
    fs::set_permissions(&browser, fs::Permissions::from_mode(0o755)).unwrap();
    let open = |list: &str| {
        calldot(&["--open", "-o", &picture]).env("BROWSER", list).write_stdin("a;b 1\n").output().unwrap()
    };
    for (list, arguments) in [
        (browser.clone(), format!("<{picture}>")),
        (format!("'{browser}' --new-tab"), format!("<--new-tab><{picture}>")),
        (format!("'{browser}' --app=%s -k"), format!("<--app={picture}><-k>")),
        (format!("no-such-browser -x::{browser}"), format!("<{picture}>")),
    ] {
        assert!(open(&list).status.success(), "{list}");
        wait_until(|| fs::exists(&log).unwrap());
        assert_eq!(fs::read_to_string(&log).unwrap(), arguments);
        fs::remove_file(&log).unwrap();
    }
    assert!(stderr(&open("no-such-browser")).contains("no browser would open it: no-such-browser: "));
}

/// Sends SIGHUP while a large file is being written. Returns the status, and the files that are left.
fn hang_up(before: &str) -> (ExitStatus, Vec<String>) {
    let scratch = Scratch::new();
    // A chain of calls with a cost at each is far longer as stacks than as edges.
    let calls: String = (0..3000)
        .map(|depth| format!("fn=f{depth}\n1 1\ncfn=f{}\ncalls=1 1\n1 {}\n", depth + 1, 3000 - depth))
        .collect();
    let input = scratch.write("input", format!("events: Ir\n{calls}fn=f3000\n1 1\n"));
    let folder = scratch.path("out");
    fs::create_dir(&folder).unwrap();
    let files =
        || fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let script = format!(r#"{before} exec "$0" convert "$1" -o "$2/stacks.folded""#);
    let mut child = Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_calldot"), &input, &folder])
        .spawn()
        .unwrap();
    wait_until(|| files().next().is_some());
    Command::new("sh").args(["-c", &format!("kill -HUP {}", child.id())]).status().unwrap();
    (child.wait().unwrap(), files().collect())
}

#[test]
fn a_hangup_leaves_no_temporary_file_and_nohup_still_works() {
    // On a busy machine the signal may come when the file is whole.
    let (status, files) = hang_up("");
    assert!(
        files == ["stacks.folded"] || (files.is_empty() && status.signal() == Some(1)),
        "{status}: {files:?}"
    );
    let (status, files) = hang_up("trap '' HUP;");
    assert!(status.success() && files == ["stacks.folded"], "{status}: {files:?}");
}
