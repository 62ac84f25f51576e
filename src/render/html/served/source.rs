//! Annotated source, as `source.js` reads it: the terminal's text, with classes for its colours.

use serde::Serialize;

use crate::profile::FunctionId;
use crate::render::annotate::AnnotationStyle;
use crate::render::terminal::Terminal;
use crate::render::text::xml;
use crate::view::annotate::source::SourceView;

/// A page has room for more than a terminal's three lines on each side of a cost.
const CONTEXT: u32 = 8;
/// By the number in a terminal's escape sequence.
const CLASSES: [(&str, &str); 7] = [
    ("1", "bold"),
    ("2", "faint"),
    ("31", "red"),
    ("32", "green"),
    ("33", "yellow"),
    ("34", "blue"),
    ("36", "cyan"),
];

#[derive(Serialize)]
pub(crate) struct SourcePart {
    id: FunctionId,
    markup: String,
}

impl SourcePart {
    pub fn new(id: FunctionId, view: &SourceView) -> Self {
        let style = AnnotationStyle { context: CONTEXT, ..AnnotationStyle::default() };
        let text = view.to_text(&style, Terminal { colour: true, ..Terminal::default() });
        // Names and source lines are printable by now, so every escape is one of calldot's.
        let (mut markup, mut classes) = (String::new(), Vec::new());
        for piece in format!("0m{text}").split("\x1b[") {
            let (code, words) = piece.split_once('m').unwrap_or_default();
            match CLASSES.iter().find(|&&(known, _)| known == code) {
                Some(&(_, class)) => classes.push(class),
                None => classes.clear(),
            }
            if !words.is_empty() {
                let lines: Vec<_> = words.split('\n').map(xml).collect();
                markup += &format!("<span class=\"{}\">{}</span>", classes.join(" "), lines.join("\n"));
            }
        }
        Self { id, markup }
    }
}
