//! Which source is quoted, and how.

use super::{annotate_in, refusal, stdout};
use crate::support::Scratch;

fn numbered_source() -> String {
    (1..=40).map(|number| format!("code{number}\n")).collect()
}

/// The rows under the file's name, with single spaces.
fn rows(text: &str) -> Vec<String> {
    let rows = text.lines().filter(|row| row.contains('│')).skip(1);
    rows.map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn cold_stretches_fold_and_keep_their_cost() {
    let scratch = Scratch::new();
    scratch.write("a.py", numbered_source());
    let stacks = "f (a.py:5) 60\nf (a.py:20) 1\nf (a.py:30);g (a.py:1) 39\n";
    let text = stdout(annotate_in(scratch.folder(), "f -C 1 --threshold 5", stacks));
    let wanted = [
        "│ 4 code4",
        "60 60 60% │ 5 code5",
        "│ 6 code6",
        "1 │ ⋮ 22 lines",
        "│ 29 code29",
        "39 39% │ 30 code30",
        "39 39% │ → g",
        "│ 31 code31",
    ];
    assert_eq!(rows(&text), wanted);
}

#[test]
fn only_files_under_the_current_folder_or_a_source_dir_are_quoted() {
    let scratch = Scratch::new();
    let secret = scratch.write("private/key.py", "secret\n");
    scratch.write("project/lib/moved.py", "moved\n");
    let mut outside = vec![secret.clone(), "../private/key.py".into(), "lib/../../private/key.py".into()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, scratch.path("project/link.py")).unwrap();
        std::os::unix::fs::symlink(scratch.path("private"), scratch.path("project/door")).unwrap();
        outside.extend(["link.py".into(), "door/key.py".into()]);
    }
    let annotate = |file: &str, command: &str| {
        stdout(annotate_in(scratch.path("project"), command, &format!("f ({file}:1) 3\n")))
    };
    for file in &outside {
        assert_eq!(rows(&annotate(file, "f")), ["3 3 100% │ 1"], "{file}");
        assert!(!annotate(file, "f -T json").contains("secret"), "{file}");
        assert!(annotate(file, "f --source-dir ../private").contains("secret"), "{file}");
    }
    assert!(annotate("/srv/release-7/lib/moved.py", "f").contains("1  moved"));
    assert!(annotate("/build/key.py", "f --source-dir ../private").contains("1  secret"));
    assert!(annotate("lib", "f").contains("(not found)"));
    assert!(refusal("f --source-dir search.c", "f (a.py:1) 3\n").contains("--source-dir search.c"));
}

#[cfg(unix)]
#[test]
fn a_pipe_is_opened_neither_as_source_nor_as_a_binary() {
    let scratch = Scratch::new();
    assert!(std::process::Command::new("mkfifo").arg(scratch.path("pipe")).status().unwrap().success());
    assert!(stdout(annotate_in(scratch.folder(), "f", "f (pipe:1) 3\n")).contains("(not found)"));
    let sample = format!("a 1 1.0: 1 cycles:\n\t1121 f+0x21 ({})\n", scratch.path("pipe"));
    assert!(refusal("f", &sample).contains("not an ELF"));
}

#[test]
fn a_file_that_is_too_short_is_another_file() {
    let scratch = Scratch::new();
    scratch.write("a.py", numbered_source());
    let text = stdout(annotate_in(scratch.folder(), "f", "f (/srv/a.py:2) 1\nf (/srv/a.py:4294967295) 1\n"));
    assert!(text.contains("a.py is too short") && !text.contains("code2"), "{text}");
}

#[test]
fn escapes_in_source_and_names_are_written_out() {
    let scratch = Scratch::new();
    scratch.write("a.py", b"print('\x1b]0;title\x07 \xe9 \xc2\x9b')\n");
    for command in ["wipe", "wipe -T json"] {
        let text = stdout(annotate_in(scratch.folder(), command, "wipe\x1b[2J (a.py:1);g\x1b[H 3\n"));
        assert!(text.contains("title") && !text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
}
