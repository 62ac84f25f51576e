//! The text of a script that has a map, addressed as V8 addresses it.

use super::Position;

pub(super) struct Bundle {
    units: Vec<u16>,
    line_starts: Vec<usize>,
}

/// Enough text to hold a long name, with the words that can stand between it and the parameters.
const NEARBY: usize = 120;

pub(super) fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$' | '#')
}

/// The address in a script's last `//# sourceMappingURL=` comment.
pub(super) fn map_reference(script: &str) -> Option<&str> {
    const MARK: &str = "sourceMappingURL=";
    let start = memchr::memmem::rfind(script.as_bytes(), MARK.as_bytes())?;
    let is_comment = ["//# ", "//@ ", "/*# "].iter().any(|opening| script[..start].ends_with(opening));
    let reference = script[start + MARK.len()..].split(char::is_whitespace).next()?;
    // Quotes mean that this is a string in a program that writes such comments.
    (is_comment && !reference.is_empty() && !reference.contains(['"', '\'', '`'])).then_some(reference)
}

impl Bundle {
    pub fn new(text: &str) -> Self {
        let units: Vec<u16> = text.encode_utf16().collect();
        let ends_line = |&at: &usize| match units[at] {
            0x0a | 0x2028 | 0x2029 => true,
            0x0d => units.get(at + 1) != Some(&0x0a),
            _ => false,
        };
        let line_starts =
            std::iter::once(0).chain((0..units.len()).filter(ends_line).map(|end| end + 1)).collect();
        Self { units, line_starts }
    }

    /// Some text before `position`, and some from there on. Both are empty if there is no such place.
    pub fn around(&self, position: Position) -> (String, String) {
        let line = position.line as usize;
        let end = self.line_starts.get(line + 1).copied().unwrap_or(self.units.len());
        let at = self.line_starts.get(line).map(|start| start + position.column as usize);
        let Some(at) = at.filter(|&at| at < end) else { return Default::default() };
        let (before, after) = self.units.split_at(at);
        let before = &before[at.saturating_sub(NEARBY)..];
        (String::from_utf16_lossy(before), String::from_utf16_lossy(&after[..after.len().min(NEARBY)]))
    }

    /// Whether V8 could have given a function this position: that of its parameters, or of its class.
    pub fn opens_function(&self, position: Position) -> bool {
        let (before, after) = self.around(position);
        let after_word = after.trim_start_matches(is_in_name);
        match &after[..after.len() - after_word.len()] {
            "" => after.starts_with('('),
            _ if before.ends_with(is_in_name) => false,
            "async" | "class" => true,
            _ => after_word.trim_start().starts_with("=>"),
        }
    }
}
