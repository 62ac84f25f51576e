//! Text that is safe in every output.

use std::borrow::Cow;

pub(crate) use crate::symbols::name::{clip, is_unsafe, printable};

/// `text` for XML content or a quoted attribute. Line breaks stay.
pub(crate) fn xml(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n') && !b"&<>\"".contains(&byte)) {
        return text.into();
    }
    let lines: Vec<Cow<str>> = text.split('\n').map(printable).collect();
    lines
        .join("\n")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .into()
}

/// `1 run`, `1,200 runs`.
pub(crate) fn counted(count: f64, noun: &str) -> String {
    format!("{} {noun}{}", super::units::count(count), if count == 1.0 { "" } else { "s" })
}
