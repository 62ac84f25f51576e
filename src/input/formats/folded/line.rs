//! One line of folded stacks: its stack, and its weights.

use crate::input::chunks::Lines;
use crate::input::scan::{decimal, last_word};

/// What follows the stack on a line.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weights {
    One,
    BeforeAndAfter,
    /// Austin says in a `# mode:` comment what its one weight is.
    Scaled(f64),
    /// Austin's `time,idle,memory`.
    Triple,
}

pub(super) fn is_comment(line: &[u8]) -> bool {
    matches!(line, [] | [b'#'] | [b'#', b' ', ..])
}

#[inline]
pub(super) fn split_line(line: &[u8], weights: Weights) -> Option<(&[u8], [f64; 3])> {
    let (stack, word) = last_word(line);
    // py-spy writes a sample with no stack as " 62", but a number on its own is no sample.
    if word.len() == line.len() {
        return None;
    }
    Some(match weights {
        Weights::One => (stack, [decimal(word)?, 0.0, 0.0]),
        Weights::Scaled(scale) => (stack, [decimal(word)? * scale, 0.0, 0.0]),
        Weights::BeforeAndAfter => {
            let (stack, [before, ..]) = split_line(stack, Weights::One)?;
            (stack, [decimal(word)?, before, 0.0])
        }
        Weights::Triple => {
            let mut parts = word.split(|&byte| byte == b',').map(decimal);
            let (time, idle, memory) = (parts.next()?? * 1e3, parts.next()??, parts.next()??);
            (stack, [time, if idle == 0.0 { time } else { 0.0 }, memory])
        }
    })
}

/// Whether a first line such as `Load Test 2024` is a title: it has words, and stands apart from the stacks.
pub(super) fn is_title(line: &[u8], later: &Lines) -> bool {
    let mut later = Lines::new(later.rest());
    let stands_apart = later.next().is_some_and(<[u8]>::is_empty)
        && later.filter(|line| !line.is_empty()).take(3).any(|line| line.contains(&b';'));
    stands_apart && !line.contains(&b';') && last_word(line).0.contains(&b' ')
}
