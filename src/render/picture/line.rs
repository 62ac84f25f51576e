//! The lines of a header. Their words say what they mean, so that a page can style them in its own way.

use super::palette::{FAINT_INK, FASTER, HEAT_OUTLINE, INK, SLOWER, SOFT_INK};
use crate::render::scene::Text;

const TEXT: f64 = 13.0;
const FAINT_TEXT: f64 = 12.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Soft,
    Faint,
    Hot,
    Grew,
    Shrank,
}

/// A stretch of words in one style.
#[derive(Debug, Clone)]
pub(crate) struct Word {
    pub text: Text,
    pub tone: Tone,
}

#[derive(Debug, Clone)]
pub(crate) struct Line {
    /// They stand side by side.
    pub words: Vec<Word>,
    /// Whether it is about this one picture, and not about the study.
    pub is_remark: bool,
}

impl Word {
    pub fn plain(content: impl Into<String>, tone: Tone) -> Self {
        let (colour, size) = match tone {
            Tone::Plain => (INK, TEXT),
            Tone::Soft => (SOFT_INK, TEXT),
            Tone::Faint => (FAINT_INK, FAINT_TEXT),
            Tone::Hot => (HEAT_OUTLINE[2], TEXT),
            Tone::Grew => (SLOWER, TEXT),
            Tone::Shrank => (FASTER, TEXT),
        };
        Self { text: Text::plain(content, size, colour), tone }
    }

    pub fn bold(content: impl Into<String>, tone: Tone) -> Self {
        let Self { text, tone } = Self::plain(content, tone);
        Self { text: Text { bold: true, ..text }, tone }
    }

    pub fn sized(self, size: f64) -> Self {
        Self { text: Text { size, ..self.text }, ..self }
    }
}

impl Line {
    pub fn of(words: impl IntoIterator<Item = Word>) -> Self {
        Self { words: words.into_iter().collect(), is_remark: false }
    }

    /// A lesser line about the study, such as its filters.
    pub fn note(content: impl Into<String>) -> Self {
        Self::of([Word::plain(content, Tone::Faint)])
    }

    /// A lesser line about this one picture.
    pub fn remark(content: impl Into<String>) -> Self {
        Self { is_remark: true, ..Self::note(content) }
    }

    pub fn texts(&self) -> impl Iterator<Item = &Text> + Clone {
        self.words.iter().map(|word| &word.text)
    }
}
