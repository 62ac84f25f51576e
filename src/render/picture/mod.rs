//! What a graph looks like before it is laid out. DOT and the scene take every label, size and colour from here.

mod arrows;
mod boxes;
mod columns;
mod draw;
mod findings;
mod header;
mod line;
pub(crate) mod palette;

pub(crate) use line::{Line, Tone, Word};

use super::names::ShortName;
use super::scene::{Colour, Stroke, Text};
use crate::layout::Size;
use crate::view::graph::CallGraph;

/// No text is smaller.
pub(crate) const SMALL_TEXT: f64 = 11.0;
/// The height of a line, in font sizes.
pub(crate) const LEADING: f64 = 1.2;
pub(crate) const BOX_PADDING: Size = Size::new(8.0, 5.0);
const BADGE_PADDING: f64 = 4.0;

/// How to word a picture.
#[derive(Debug, Clone, Default)]
pub struct PictureOptions {
    /// The default is the names of the inputs.
    pub title: Option<String>,
    pub full_names: bool,
    pub no_critical_path: bool,
}

/// A graph's boxes, arrows and header, with their words, sizes and colours.
#[derive(Debug, Clone)]
pub struct Picture {
    pub(crate) header: Header,
    pub(crate) boxes: Vec<NodeBox>,
    pub(crate) arrows: Vec<Arrow>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Header {
    pub title: String,
    pub lines: Vec<Line>,
    pub legend: Vec<(Swatch, String)>,
}

#[derive(Debug, Clone)]
pub(crate) enum Swatch {
    Fills(Vec<Colour>),
    Line(Stroke),
}

#[derive(Debug, Clone)]
pub(crate) struct NodeBox {
    /// Words in white on their colour, above the lines.
    pub badges: Vec<Text>,
    pub lines: Vec<Text>,
    /// Whether the lines start at the left, as code does, and are not centred. Tabs then part them into columns.
    pub is_listing: bool,
    pub fill: Colour,
    pub outline: Stroke,
    pub tooltip: String,
}

#[derive(Debug, Clone)]
pub(crate) struct Arrow {
    pub from: usize,
    pub to: usize,
    pub stroke: Stroke,
    pub label: Option<Text>,
    pub tooltip: String,
    /// Its share of the total, from 0 to 1.
    pub weight: f64,
    pub on_spine: bool,
}

impl Picture {
    /// Words and colours a call graph.
    pub fn new(graph: &CallGraph, options: &PictureOptions) -> Self {
        let functions: Vec<_> = graph.graph.node_weights().map(|node| node.function).collect();
        let names = match options.full_names {
            true => functions.iter().map(|&id| ShortName::in_full(graph.study.function(id))).collect(),
            false => graph.study.short_names(&functions),
        };
        let arrows = arrows::arrows(graph, !options.no_critical_path);
        let boxes = boxes::boxes(graph, &names, &arrows);
        Self { header: header::header(graph, options, &names, &arrows), boxes, arrows }
    }
}

fn badge_width(badge: &Text) -> f64 {
    badge.width() + 2.0 * BADGE_PADDING
}

impl NodeBox {
    fn badges_size(&self) -> Size {
        let width =
            self.badges.iter().map(|badge| badge_width(badge) + BADGE_PADDING).sum::<f64>() - BADGE_PADDING;
        if self.badges.is_empty() { Size::default() } else { Size::new(width, SMALL_TEXT * LEADING + 3.0) }
    }

    pub fn size(&self) -> Size {
        let width = self
            .columns()
            .flatten()
            .map(|(start, cell)| start + cell.width())
            .fold(self.badges_size().width, f64::max);
        let height =
            self.lines.iter().map(|line| line.size * LEADING).sum::<f64>() + self.badges_size().height;
        let inset = self.outline.width / 2.0;
        Size::new(
            (width + 2.0 * (BOX_PADDING.width + inset)).ceil(),
            (height + 2.0 * (BOX_PADDING.height + inset)).ceil(),
        )
    }
}
