//! The line that starts a sample.

use super::frame::Frame;
use crate::input::scan::{first_word, integer, is_digits, last_word, split_once};
use crate::profile::text;

/// perf pads a period to this width, and a thread id to less.
const PERIOD_WIDTH: usize = 10;

#[derive(Clone, Copy, Default)]
pub(super) struct Header<'a> {
    /// The command and its ids.
    pub thread: &'a [u8],
    /// In seconds. It is empty if times were not printed.
    pub time: &'a [u8],
    pub period: Option<f64>,
    pub event: &'a [u8],
    /// A tracepoint's payload or, without call chains, the only frame.
    pub rest: &'a [u8],
}

fn is_time(word: &[u8]) -> bool {
    split_once(word, b".").is_some_and(|(seconds, fraction)| is_digits(seconds) && is_digits(fraction))
}

fn is_cpu(word: &[u8]) -> bool {
    matches!(word, [b'[', number @ .., b']'] if is_digits(number))
}

fn is_id(word: &[u8]) -> bool {
    word.split(|&byte| byte == b'/').all(|id| is_digits(id.strip_prefix(b"-").unwrap_or(id)))
}

fn without_cpu(text: &[u8]) -> &[u8] {
    let (before, word) = last_word(text);
    if is_cpu(word) { before } else { text }.trim_ascii_start()
}

impl<'a> Header<'a> {
    // Net Pool 2  4100/4102 [001] 50.100000:       1000 cycles:u:
    //
    // Commands hold spaces and digits, so this anchors on a word that ends in a colon.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let ends_word = |&colon: &usize| line.get(colon + 1).is_none_or(u8::is_ascii_whitespace);
        let anchors = || {
            memchr::memchr_iter(b':', line)
                .filter(ends_word)
                .take(4)
                .map(|colon| (last_word(&line[..colon]), &line[colon + 1..]))
        };
        if let Some(((before, time), after)) = anchors().find(|((_, word), _)| is_time(word)) {
            return Some(Self::after_time(without_cpu(before), time, after));
        }
        anchors().find_map(|((before, event), rest)| {
            let (command, id) = last_word(before);
            if command.trim_ascii().is_empty() || !(is_id(id) || is_cpu(id)) || line[0] == b'\t' {
                return None;
            }
            // In `java 19983 cycles:` the number is the thread.
            let (_, previous) = last_word(command);
            let is_period =
                (is_id(previous) || is_cpu(previous)) && before.len() - command.len() > PERIOD_WIDTH;
            let period = integer(id).filter(|_| is_period).map(|period| period as f64);
            let thread = without_cpu(if period.is_some() { command } else { before });
            Some(Self { thread, time: b"", period, event, rest: rest.trim_ascii_start() })
        })
    }

    fn after_time(thread: &'a [u8], time: &'a [u8], after: &'a [u8]) -> Self {
        let (word, later) = first_word(after);
        let (next, _) = first_word(later);
        // Without an event, the number may be the address of the only frame.
        let period =
            integer(word).filter(|_| next.is_empty() || next.ends_with(b":") || Frame::is_one(later));
        let after = if period.is_some() { later } else { after.trim_ascii_start() };
        let (word, later) = first_word(after);
        let (event, rest) = word.strip_suffix(b":").map_or((&b""[..], after), |event| (event, later));
        Self { thread, time, period: period.map(|period| period as f64), event, rest }
    }

    /// A header with neither time nor event.
    pub fn parse_bare(line: &'a [u8]) -> Option<Self> {
        let is_header = line.first().is_some_and(|&first| !first.is_ascii_whitespace() && first != b'#')
            && !Frame::is_whole(line);
        is_header.then(|| Self { thread: without_cpu(line), ..Self::default() })
    }

    /// `--show-mmap-events` and its kin print records that look like samples.
    pub fn is_sample(&self) -> bool {
        !self.event.starts_with(b"PERF_RECORD_") && !self.rest.starts_with(b"PERF_RECORD_")
    }

    pub fn nanoseconds(&self) -> Option<f64> {
        let (seconds, fraction) = split_once(self.time, b".")?;
        Some(
            integer(seconds)? as f64 * 1e9
                + integer(fraction)? as f64 * 10f64.powi(9 - fraction.len() as i32),
        )
    }

    /// The process id, where it was printed beside the thread's.
    pub fn process(&self) -> &'a [u8] {
        let (_, ids) = last_word(self.thread);
        split_once(ids, b"/").filter(|_| is_id(ids)).map_or(b"", |(process, _)| process)
    }

    pub fn thread_name(&self) -> String {
        match last_word(self.thread) {
            (command, id) if is_id(id) && !command.is_empty() => format!("{} ({})", text(command), text(id)),
            _ => text(self.thread),
        }
    }
}
