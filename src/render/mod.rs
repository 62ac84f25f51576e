//! Views in, bytes out: words, pictures and data.

pub(crate) mod annotate;
mod dot;
mod embed;
pub(crate) mod export;
mod flame;
pub(crate) mod font;
mod graph_json;
mod graphviz;
pub(crate) mod html;
mod names;
mod picture;
pub(crate) mod report;
pub(crate) mod scene;
mod spots;
pub(crate) mod summary;
pub(crate) mod terminal;
pub(crate) mod text;
pub(crate) mod units;
pub(crate) mod verdict;

use crate::layout::LayoutError;
pub use flame::{FlameOptions, FlamePicture, Palette};
pub use graphviz::run_dot;
pub use picture::{Picture, PictureOptions};
pub use scene::Scene;

use crate::profile::MAX_FRAMES;

/// Why something could not be drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    #[error(transparent)]
    Layout(#[from] LayoutError),
    #[error("spelt out, its stacks have more than the limit of {MAX_FRAMES} frames")]
    TooManyFrames,
    #[error("{0}")]
    Failed(String),
}

/// A line of JSON. The control characters that JSON allows are escaped too, since it may reach a terminal.
pub(crate) fn json(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_string(value).unwrap_or_default();
    // serde has escaped what is below a space, so this quick test is enough for ASCII.
    if (json.is_ascii() && !json.contains('\x7f')) || !json.contains(text::is_unsafe) {
        return json + "\n";
    }
    json.chars()
        .map(|c| if text::is_unsafe(c) { format!("\\u{:04x}", c as u32) } else { c.into() })
        .chain(["\n".into()])
        .collect()
}
