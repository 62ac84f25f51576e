//! Shapes and text at their final places. Every picture is a scene first, and then SVG, PNG or PDF.

#[cfg(any(feature = "png", feature = "pdf"))]
mod paint;
#[cfg(feature = "pdf")]
mod pdf;
#[cfg(feature = "png")]
mod png;
mod svg;
#[cfg(any(feature = "png", feature = "pdf"))]
mod typeset;
mod wrap;

use std::fmt;

pub(crate) use svg::Px;

use super::font;
use crate::layout::{Point, Rect, Size};

/// A drawing on a white page.
#[derive(Debug, Clone)]
pub struct Scene {
    pub(crate) size: Size,
    pub(crate) title: String,
    /// Later items cover earlier ones.
    pub(crate) items: Vec<Item>,
}

#[derive(Debug, Clone)]
pub(crate) enum Item {
    Group(Group),
    Box {
        rect: Rect,
        radius: f64,
        fill: Option<Colour>,
        outline: Option<Stroke>,
    },
    /// A start point, then three points for each cubic piece.
    Curve {
        points: Vec<Point>,
        stroke: Stroke,
    },
    Polygon {
        points: Vec<Point>,
        fill: Colour,
    },
    /// `at` is on the baseline.
    Text {
        at: Point,
        anchor: Anchor,
        text: Text,
    },
}

/// Items that belong together. Only SVG keeps the grouping.
#[derive(Debug, Clone, Default)]
pub(crate) struct Group {
    pub attributes: Vec<(&'static str, String)>,
    pub tooltip: Option<String>,
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Stroke {
    pub colour: Colour,
    pub width: f64,
    pub dashed: bool,
}

impl Stroke {
    pub const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashed: false }
    }

    /// The lengths of a dash and of a gap.
    pub fn dashes(&self) -> Option<[f64; 2]> {
        self.dashed.then_some([5.0 + 1.2 * self.width, 3.0 + 0.4 * self.width])
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Anchor {
    Start,
    Middle,
}

/// One line of text in one style.
#[derive(Debug, Clone)]
pub(crate) struct Text {
    pub content: String,
    pub size: f64,
    pub bold: bool,
    pub colour: Colour,
}

impl Text {
    pub fn plain(content: impl Into<String>, size: f64, colour: Colour) -> Self {
        Self { content: content.into(), size, bold: false, colour }
    }

    pub fn bold(content: impl Into<String>, size: f64, colour: Colour) -> Self {
        Self { bold: true, ..Self::plain(content, size, colour) }
    }

    pub fn width(&self) -> f64 {
        font::width(&self.content, self.size, self.bold)
    }
}

/// Red, green and blue, as `0xrrggbb`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Colour(pub u32);

impl Colour {
    pub const WHITE: Self = Self(0xffffff);

    pub fn channels(self) -> [u8; 3] {
        let [_, channels @ ..] = self.0.to_be_bytes();
        channels
    }

    /// The colour at `position`, from 0 to 1, along evenly spaced `stops`.
    pub fn along(stops: &[Colour], position: f64) -> Self {
        let scaled = position.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
        let (from, to) =
            (stops[scaled.floor() as usize].channels(), stops[scaled.ceil() as usize].channels());
        let mix = |channel: usize| {
            (f64::from(from[channel]) + (f64::from(to[channel]) - f64::from(from[channel])) * scaled.fract())
                .round() as u8
        };
        Self(u32::from_be_bytes([0, mix(0), mix(1), mix(2)]))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "#{:06x}", self.0)
    }
}
