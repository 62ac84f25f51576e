//! Keeping names from a profile harmless, and short enough.

use std::borrow::Cow;

/// Whether a character could steer a terminal, reorder a line or break XML.
pub(crate) fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` with unsafe characters written out as escapes.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect::<String>()
        .into()
}

/// At most `limit` characters of `text`. The middle goes, since both ends of a name tell.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return text.into();
    }
    let head = limit.saturating_sub(1) * 2 / 5;
    let tail = limit.saturating_sub(1 + head);
    text.chars().take(head).chain(['…']).chain(text.chars().skip(length - tail)).collect()
}
