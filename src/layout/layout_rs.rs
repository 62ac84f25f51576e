//! The layout-rs crate as an engine. It suits small graphs, and ignores weights and the spine.

use std::panic::{self, AssertUnwindSafe};

use ::layout::core::base::Orientation;
use ::layout::core::format::{ClipHandle, RenderBackend};
use ::layout::core::geometry::{Point as Vector, Position};
use ::layout::core::style::StyleAttr;
use ::layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use ::layout::topo::layout::VisualGraph;

use super::{Diagram, Layout, LayoutError, Link, Point, Rect, Route, Size, layered};

/// The most times that links may pass a row, in total. A few thousand take layout-rs over 20 seconds.
const MAX_PASSES: usize = 600;

/// The space that each box keeps around itself, both sides together.
const HALO: f64 = 30.0;

pub(super) fn lay_out(diagram: &Diagram) -> Result<Layout, LayoutError> {
    // layout-rs tests each new edge for a cycle by a search without memory. When edges come from the top
    // down, nothing leaves the lower box yet, and that search ends at once.
    let mut links = layered::links_top_down(diagram, MAX_PASSES)?;
    // It draws self-links last.
    links.extend(
        (0..diagram.links.len())
            .filter(|&i| diagram.links[i].from == diagram.links[i].to)
            .map(|i| (i, false)),
    );
    let drawing = without_panics(|| draw(diagram, &links)).map_err(LayoutError::Failed)?;

    let mut labels = drawing.labels;
    labels.resize(diagram.links.len(), None);
    let mut routes = vec![Route::default(); diagram.links.len()];
    for (&(index, points_up), mut curve) in links.iter().zip(drawing.curves) {
        if points_up {
            curve.reverse();
        }
        routes[index] = route(&diagram.links[index], curve, labels[index]);
    }
    let is_drawn =
        |route: &Route| route.curve.len() >= 4 && route.curve.iter().all(|p| (p.x + p.y).is_finite());
    if drawing.boxes.len() != diagram.boxes.len() || !routes.iter().all(is_drawn) {
        return Err(LayoutError::Failed("it left part of the graph undrawn".into()));
    }
    Ok(Layout::cropped(drawing.boxes, routes, &diagram.links))
}

fn draw(diagram: &Diagram, links: &[(usize, bool)]) -> Drawing {
    let mut graph = VisualGraph::new(Orientation::TopToBottom);
    graph.dag.set_validate(false);
    let handles: Vec<_> = diagram.boxes.iter().map(|&size| graph.add_node(element(size))).collect();
    for &(index, points_up) in links {
        let link = &diagram.links[index];
        let (upper, lower) = if points_up { (link.to, link.from) } else { (link.from, link.to) };
        let mut arrow = Arrow::simple(&link.label.map_or(String::new(), |size| stand_in(index, size)));
        arrow.look.font_size = STAND_IN_FONT;
        graph.add_edge(arrow, handles[upper], handles[lower]);
    }
    let mut drawing = Drawing::default();
    graph.do_it(false, false, false, &mut drawing);
    drawing
}

fn element(size: Size) -> Element {
    let size = Vector::new(size.width, size.height);
    let mut element =
        Element::create(ShapeKind::new_box(""), StyleAttr::simple(), Orientation::LeftToRight, size);
    element.pos = Position::new(Vector::zero(), size, Vector::zero(), Vector::splat(HALO));
    element
}

/// layout-rs takes every character for a square of this size.
const STAND_IN_FONT: usize = 8;

/// Text that layout-rs measures at about a label's size, and that names its link.
fn stand_in(link: usize, size: Size) -> String {
    let characters = |length: f64| (length / STAND_IN_FONT as f64).ceil() as usize;
    format!(
        "{link:<0$}{1}",
        characters(size.width).min(1000),
        "\n ".repeat(characters(size.height).saturating_sub(1))
    )
}

fn route(link: &Link, curve: Vec<Point>, label_centre: Option<Point>) -> Route {
    let label = link.label.zip(label_centre).map(|(size, centre)| {
        Rect::new(centre.x - size.width / 2.0, centre.y - size.height / 2.0, size.width, size.height)
    });
    Route::with_arrow(link, curve, label)
}

/// The geometry that layout-rs draws, in the order that it was given.
#[derive(Default)]
struct Drawing {
    boxes: Vec<Rect>,
    curves: Vec<Vec<Point>>,
    /// The centre of each link's label.
    labels: Vec<Option<Point>>,
}

fn point(vector: Vector) -> Point {
    Point::new(vector.x, vector.y)
}

impl RenderBackend for Drawing {
    fn draw_rect(
        &mut self,
        at: Vector,
        size: Vector,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
        self.boxes.push(Rect::new(at.x, at.y, size.x, size.y));
    }

    fn draw_text(&mut self, centre: Vector, text: &str, _: &StyleAttr) {
        if let Ok(link) = text.trim().parse::<usize>() {
            self.labels.resize(self.labels.len().max(link + 1), None);
            self.labels[link] = Some(point(centre));
        }
    }

    /// `path` is the start and its control point, then a control point and an end for each piece.
    fn draw_arrow(
        &mut self,
        path: &[(Vector, Vector)],
        _: bool,
        _: (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
        let mut curve = Vec::new();
        for (index, &(first, second)) in path.iter().enumerate() {
            curve.extend([point(first), point(second)]);
            if index > 0 && index + 1 < path.len() {
                curve.push(Point::new(2.0 * second.x - first.x, 2.0 * second.y - first.y));
            }
        }
        self.curves.push(curve);
    }

    fn draw_line(&mut self, _: Vector, _: Vector, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Vector, _: Vector, _: &StyleAttr, _: Option<String>) {}

    fn create_clip(&mut self, _: Vector, _: Vector, _: usize) -> ClipHandle {
        0
    }
}

/// Runs `work`, and returns the message of its panic. The program's panic hook still sees that.
fn without_panics<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    result.map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().unwrap_or(&"it panicked").to_string(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_its_message() {
        assert_eq!(super::without_panics(|| panic!("no room")), Err::<(), _>("no room".into()));
        assert_eq!(super::without_panics(|| 7), Ok(7));
    }
}
