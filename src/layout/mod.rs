//! Boxes and links in, geometry out. Nothing here knows of profiles.
//!
//! Lengths are in pixels, and `y` grows downwards.

mod geometry;

pub use geometry::{Point, Rect, Size};

/// A directed graph to be laid out. Cycles, self-links and parallel links are all allowed.
#[derive(Debug, Clone, Default)]
pub struct Diagram {
    pub boxes: Vec<Size>,
    pub links: Vec<Link>,
}

/// An arrow between two boxes, which are named by their index.
#[derive(Debug, Clone)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// How much it matters that this link is short and uncrossed, from 0 to 1.
    pub weight: f64,
    /// The width of its line.
    pub stroke: f64,
    pub label: Option<Size>,
    /// Whether it is part of the one route that should run straight down the picture.
    pub on_spine: bool,
}

impl Link {
    /// The length of the arrowhead, which is about as wide as it is long.
    pub fn arrow_length(&self) -> f64 {
        6.0 + 1.4 * self.stroke
    }
}

/// Where everything goes, in the order of the diagram's boxes and links.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Layout {
    /// Everything lies between the origin and this size.
    pub size: Size,
    pub boxes: Vec<Rect>,
    pub routes: Vec<Route>,
}

/// The course of one link.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Route {
    /// A start point, then three points for each cubic Bézier piece. It ends at the arrowhead's base.
    pub curve: Vec<Point>,
    /// The arrowhead's point, on the outline of the target box.
    pub tip: Point,
    pub label: Option<Rect>,
}

/// A way to lay out a diagram.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Layered,
    LayoutRs,
}

/// Why a diagram has no layout.
#[derive(Debug, thiserror::Error)]
pub enum LayoutError {
    #[error("the graph has {count} {what}, and this engine lays out at most {limit}")]
    TooLarge { what: &'static str, count: usize, limit: usize },
    #[error("layout-rs could not lay out this graph: {0}")]
    Failed(String),
}

impl Engine {
    /// Places every box and routes every link. The same diagram always gives the same layout.
    pub fn lay_out(self, _diagram: &Diagram) -> Result<Layout, LayoutError> {
        Err(LayoutError::Failed("no engine is built in".into()))
    }
}
