//! Finding the ends of generics and argument lists.

/// The length of the bracketed group that `text` starts with. `None` if it is never closed.
///
/// Angle brackets count only outside the other kinds, where they cannot be comparisons, as in `Grid<(a>b)>`.
pub(super) fn group_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let (mut angles, mut others) = (0usize, 0usize);
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => others += 1,
            b')' | b']' | b'}' => others = others.checked_sub(1)?,
            b'<' if others == 0 && !follows_operator(&bytes[..at]) => angles += 1,
            b'>' if others == 0 && !bytes[..at].ends_with(b"-") && !bytes[..at].ends_with(b"operator") => {
                angles = angles.checked_sub(1)?;
            }
            _ => continue,
        }
        if angles + others == 0 {
            return Some(at + 1);
        }
    }
    None
}

fn follows_operator(before: &[u8]) -> bool {
    before.ends_with(b":operator") || before.ends_with(b":operator<")
}

pub(super) fn opens_group(text: &str) -> bool {
    matches!(text.as_bytes().first(), Some(b'<' | b'(' | b'[' | b'{'))
}

/// Where `wanted` first occurs outside brackets.
pub(super) fn find_outside(text: &str, wanted: &str) -> Option<usize> {
    let (bytes, first) = (text.as_bytes(), *wanted.as_bytes().first()?);
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        if byte == first && bytes[at..].starts_with(wanted.as_bytes()) {
            return Some(at);
        }
        at += if matches!(byte, b'<' | b'(' | b'[' | b'{') { group_length(&text[at..])? } else { 1 };
    }
    None
}

/// `text` before and after the first `separator` outside brackets.
pub(super) fn split_once_outside<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    find_outside(text, separator).map(|at| (&text[..at], &text[at + separator.len()..]))
}

/// The pieces of `text` between the separators that are outside brackets.
pub(super) fn split_outside<'a>(text: &'a str, separator: &'static str) -> impl Iterator<Item = &'a str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let halves = split_once_outside(text, separator);
        rest = halves.map(|(_, after)| after);
        Some(halves.map_or(text, |(piece, _)| piece))
    })
}

/// `text` without the generics and arguments that end it. `None` if anything else follows them.
pub(super) fn before_groups(text: &str) -> Option<&str> {
    let start = text.find(['<', '(', '[']).unwrap_or(text.len());
    let mut rest = &text[start..];
    while opens_group(rest) {
        rest = &rest[group_length(rest)?..];
    }
    rest.is_empty().then(|| &text[..start])
}
