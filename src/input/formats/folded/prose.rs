//! Telling a stack from other text that ends in a number, such as `Done, exit code 137`.

use super::frames;
use crate::input::scan::{is_digits, rsplit_once, split_once};

const ESCAPE: u8 = 0x1b;

/// How much the text before a line's weight looks like a stack.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Look {
    /// It has several frames, or one with its place in the source.
    Stack,
    /// It could be anything: `main` or `build`, `main; parse` or `cd /srv; sleep`.
    Plausible,
    /// Words as a log or a report has them. It is a stack only if another starts with the same frame.
    Prose,
}

#[inline]
pub(super) fn look(stack: &[u8]) -> Look {
    let Some(end) = memchr::memchr(b';', stack) else { return look_of_frame(stack) };
    // A sentence has a space after its semicolon, and a terminal's colours have one of their own.
    let is_spaced = stack.get(end + 1) == Some(&b' ') && !is_code(&stack[..end]);
    let has_prose = || stack.split(|&byte| byte == b';').any(|frame| look_of_frame(frame) == Look::Prose);
    if ends_within_colour(&stack[..end]) || (is_spaced && has_prose()) {
        Look::Prose
    } else if is_spaced {
        Look::Plausible
    } else {
        Look::Stack
    }
}

// ESC[1;32m
#[inline]
fn ends_within_colour(text: &[u8]) -> bool {
    rsplit_once(text, &[ESCAPE, b'[']).is_some_and(|(_, code)| is_digits(code))
}

pub(super) fn first_frame(stack: &[u8]) -> &[u8] {
    split_once(stack, b";").map_or(stack, |(first, _)| first).trim_ascii()
}

fn look_of_frame(frame: &[u8]) -> Look {
    if frames::has_place(frame) {
        Look::Stack
    } else if is_prose(frame) && !is_code(frame) {
        Look::Prose
    } else {
        Look::Plausible
    }
}

/// The words of a text. Whatever is in brackets stays part of one.
fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut depth = 0usize;
    let ends_word = move |byte: &u8| {
        match byte {
            b'(' | b'[' | b'<' | b'{' => depth += 1,
            b')' | b']' | b'>' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && byte.is_ascii_whitespace()
    };
    text.split(ends_word).filter(|word| !word.is_empty())
}

/// A thread, a function with its place, or a signature such as `unsigned long hash(char const*) const`.
fn is_code(frame: &[u8]) -> bool {
    let has_code_marks = |word: &[u8]| {
        word.ends_with(b">") || word.ends_with(b")") || split_once(word, b"::").is_some() || word == b"const"
    };
    let is_signature = words(frame).last().is_some_and(has_code_marks) && !has_log_marks(frame);
    is_signature
        || frame.starts_with(b"operator ")
        || frames::has_place(frame)
        || frames::thread_name(frame, false).is_some()
}

fn is_prose(text: &[u8]) -> bool {
    // Names of threads, such as `VM Periodic Task Thread`, have capitals throughout.
    let is_lowercase = |word: &[u8]| word.iter().all(u8::is_ascii_lowercase);
    has_log_marks(text) || words(text).skip(1).any(is_lowercase)
}

/// `Elapsed:`, `retries =`, or a start such as `[INFO]` or `2024-05-01` with more after it.
fn has_log_marks(text: &[u8]) -> bool {
    let is_punctuated = |word: &[u8]| matches!(word, [.., b':' | b',' | b'=' | b'.' | b'!']);
    let is_stamp = |word: &[u8]| match word {
        [b'[', .., b']'] => true,
        [first, rest @ ..] => first.is_ascii_digit() && rest.iter().any(|byte| b":-/".contains(byte)),
        [] => false,
    };
    words(text).any(is_punctuated)
        || (words(text).next().is_some_and(is_stamp) && words(text).nth(1).is_some())
        || (text.first() == Some(&ESCAPE) && text.contains(&b' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logs_and_reports_are_prose() {
        for text in [
            "[INFO] listening on port",
            "[main] Workers",
            "Done, exit code",
            "exit status",
            "Elapsed:",
            "RETRIES =",
            "Build number",
            "2024-05-01T10:00:00Z PID",
            "Connected; waiting on port",
            "\x1b[1;32mINFO\x1b[0m PID",
            "WARNING: slow call to load()",
            "py-spy> Wrote raw flamegraph data to 'a.txt'. Samples: 100 Errors:",
        ] {
            assert!(look(text.as_bytes()) == Look::Prose, "{text}");
        }
    }

    #[test]
    fn names_of_functions_and_threads_are_not() {
        for text in [
            "idle",
            "worker 7",
            "[unknown]",
            "(garbage collector)",
            "operator new",
            "unsigned long hash(char const*, int) const",
            "non-virtual thunk to Shape::area()",
            "<alloc::vec::Vec<T, A> as core::ops::Drop>::drop",
            "-[NSArray objectAtIndex:]",
            "block in <main>",
            "block in render - app/view.rb:14",
            "thread (7): worker pool",
            "process 7:\"sh -c a; echo b\";run (a.py:3)",
            "VM Periodic Task Thread",
            "kworker/0:1",
            "Thread: main loop;run",
            "main; parse",
        ] {
            assert!(look(text.as_bytes()) != Look::Prose, "{text}");
        }
    }
}
