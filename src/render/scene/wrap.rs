//! Breaking text into lines.

use super::Text;
use crate::render::font;

impl Text {
    /// As lines no wider than `room`. They break at spaces, or inside a word that is too long for a line.
    pub fn wrapped(&self, room: f64) -> Vec<Text> {
        let (mut lines, mut rest) = (Vec::new(), self.content.as_str());
        while let Some(overflow) = self.overflow(rest, room) {
            let end =
                rest.as_bytes()[..=overflow].iter().rposition(|&byte| byte == b' ').filter(|&at| at > 0);
            let (line, next) = rest.split_at(end.unwrap_or(overflow));
            lines.push(line);
            rest = next.trim_start_matches(' ');
        }
        lines.push(rest);
        lines.into_iter().map(|line| Text { content: line.into(), ..*self }).collect()
    }

    /// The offset of the first character that passes `room`. A line has at least one.
    fn overflow(&self, text: &str, mut room: f64) -> Option<usize> {
        let passes = |&(at, c): &(usize, char)| {
            room -= self.size * font::advance(c, self.bold);
            room < 0.0 && at > 0
        };
        text.char_indices().find(passes).map(|(at, _)| at)
    }
}
