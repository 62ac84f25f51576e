//! Draws self-links as ears on a box's right side.

use super::room;
use crate::layout::{Link, Point, Rect, Route};

/// The routes of all self-links of one box. They share its side.
pub(super) fn self_loops(rect: Rect, links: &[&Link]) -> Vec<Route> {
    let share = rect.height / links.len() as f64;
    let mut left = rect.right() + links.iter().map(|link| room::loop_reach(link)).fold(0.0, f64::max);
    let are_labels_too_tall = links.iter().filter_map(|link| link.label).any(|size| size.height > share);
    let routes = links.iter().enumerate().map(|(nth, link)| {
        let side = Rect::new(rect.right(), rect.y + nth as f64 * share, 0.0, share);
        let right = left + room::label_reach(link);
        if are_labels_too_tall {
            left = right;
        }
        let label = link.label.map(|size| {
            let y = (side.centre().y - size.height / 2.0).min(rect.bottom() - size.height).max(rect.y);
            Rect::new(right - size.width, y, size.width, size.height)
        });
        Route { label, ..ear(link, side) }
    });
    routes.collect()
}

/// An ear on a stretch of a box's right side.
fn ear(link: &Link, side: Rect) -> Route {
    let (middle, half) = (side.centre().y, (side.height / 4.0).min(8.0 + link.stroke));
    let (base, far) = (side.x + link.arrow_length(), side.x + room::loop_reach(link));
    let (top, bottom) = (middle - half, middle + half);
    let turn = base + (far - base) * 4.0 / 3.0;
    let points =
        [(side.x, top), (side.x, top), (base, top), (base, top), (turn, top), (turn, bottom), (base, bottom)];
    let curve = points.into_iter().map(|(x, y)| Point::new(x, y)).collect();
    Route { curve, tip: Point::new(side.x, bottom), label: None }
}
