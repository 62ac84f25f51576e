//! Laying a picture out, and turning it into a scene.

use super::palette::{FAINT_INK, HEAT_OUTLINE, RULE};
use super::{
    Arrow, BADGE_PADDING, BOX_PADDING, Header, LEADING, Line, NodeBox, Picture, SMALL_TEXT, Swatch, Tone,
    Word, badge_width,
};
use crate::layout::{Diagram, Engine, Link, Point, Rect, Route, Size};
use crate::render::RenderError;
use crate::render::scene::{Anchor, Colour, Group, Item, Scene, Stroke, Text};

const MARGIN: f64 = 20.0;
const TITLE_SIZE: f64 = 19.0;
const WORD_GAP: f64 = 8.0;
const SWATCH: Size = Size::new(13.0, 12.0);
const LINE_SWATCH: f64 = 28.0;
const SWATCH_GAP: f64 = 6.0;

/// The baseline of text whose line starts at `top`.
fn baseline(top: f64, size: f64) -> f64 {
    top + size * (LEADING / 2.0 + 0.35)
}

impl Arrow {
    fn link(&self) -> Link {
        // Viewers' fonts differ a little, so a label is given at least an average font's width.
        let size = |label: &Text| {
            Size::new(
                label.width().max(0.55 * label.size * label.content.chars().count() as f64),
                label.size * LEADING,
            )
        };
        Link {
            from: self.from,
            to: self.to,
            weight: self.weight,
            stroke: self.stroke.width,
            label: self.label.as_ref().map(size),
            on_spine: self.on_spine,
        }
    }

    fn draw(&self, route: &Route, place: impl Fn(Point) -> Point) -> Item {
        let points: Vec<Point> = route.curve.iter().copied().map(&place).collect();
        let (tip, base) = (place(route.tip), points.last().copied().unwrap_or_default());
        let (along_x, along_y) = (tip.x - base.x, tip.y - base.y);
        // The head starts a hair early, so that no seam shows between it and the line.
        let corner = |side: f64| {
            Point::new(base.x - 0.06 * along_x + side * along_y, base.y - 0.06 * along_y - side * along_x)
        };
        let mut items = vec![
            Item::Curve { points, stroke: self.stroke },
            Item::Polygon { points: vec![tip, corner(0.48), corner(-0.48)], fill: self.stroke.colour },
        ];
        if let Some((label, room)) = self.label.as_ref().zip(route.label) {
            items.push(Item::Text {
                at: place(Point::new(room.centre().x, baseline(room.y, label.size))),
                anchor: Anchor::Middle,
                text: label.clone(),
            });
        }
        let attributes = vec![
            ("class", "edge".into()),
            ("data-from", self.from.to_string()),
            ("data-to", self.to.to_string()),
        ];
        Item::Group(Group { attributes, tooltip: Some(self.tooltip.clone()), items })
    }
}

impl NodeBox {
    fn draw(&self, index: usize, rect: Rect) -> Item {
        let mut items =
            vec![Item::Box { rect, radius: 5.0, fill: Some(self.fill), outline: Some(self.outline) }];
        let mut top = rect.y + BOX_PADDING.height + self.outline.width / 2.0;
        let mut left = rect.centre().x - self.badges_size().width / 2.0;
        for badge in &self.badges {
            let pill = Rect::new(left, top, badge_width(badge), badge.size * LEADING + 1.0);
            let text = Text { colour: Colour::WHITE, ..badge.clone() };
            items.push(Item::Box { rect: pill, radius: 3.0, fill: Some(badge.colour), outline: None });
            items.push(Item::Text {
                at: Point::new(pill.centre().x, baseline(top + 0.3, badge.size)),
                anchor: Anchor::Middle,
                text,
            });
            left = pill.right() + BADGE_PADDING;
        }
        top += self.badges_size().height;
        for (line, cells) in self.lines.iter().zip(self.columns()) {
            let (x, anchor) = if self.is_listing {
                (rect.x + BOX_PADDING.width, Anchor::Start)
            } else {
                (rect.centre().x, Anchor::Middle)
            };
            let y = baseline(top, line.size);
            items.extend(cells.into_iter().map(|(start, text)| Item::Text {
                at: Point::new(x + start, y),
                anchor,
                text,
            }));
            top += line.size * LEADING;
        }
        Item::Group(Group {
            attributes: vec![("class", "node".into()), ("id", format!("node{index}"))],
            tooltip: Some(self.tooltip.clone()),
            items,
        })
    }
}

impl Header {
    /// The title, and then the other lines.
    pub(crate) fn all_lines(&self) -> impl Iterator<Item = Line> {
        let title = Line::of([Word::bold(&self.title, Tone::Plain).sized(TITLE_SIZE)]);
        std::iter::once(title).chain(self.lines.iter().cloned())
    }

    /// Its items, and the bottom right corner of the room that they take. What would pass `right` goes on a new line.
    pub(crate) fn draw_between(&self, left: f64, right: f64) -> (Vec<Item>, Point) {
        let (mut items, mut end) = (Vec::new(), Point::new(left, MARGIN - 4.0));
        for line in self.all_lines() {
            let (size, mut x) = (line.texts().map(|text| text.size).fold(0.0, f64::max), left);
            for text in line.texts().flat_map(|text| text.wrapped(right - left)) {
                if x > left && x + text.width() > right {
                    (x, end.y) = (left, end.y + size * LEADING);
                }
                let at = Point::new(x, baseline(end.y, size));
                x += text.width() + WORD_GAP;
                items.push(Item::Text { at, anchor: Anchor::Start, text });
            }
            end = Point::new(end.x.max(x - WORD_GAP), end.y + size * LEADING + 4.0);
        }

        let (mut x, mut top) = (left, end.y + 3.0);
        for (swatch, words) in &self.legend {
            let text = Text::plain(words, SMALL_TEXT + 1.0, FAINT_INK);
            if x > left && x + swatch.width() + SWATCH_GAP + text.width() > right {
                (x, top) = (left, end.y);
            }
            match swatch {
                Swatch::Fills(fills) => {
                    for &fill in fills {
                        let rect = Rect::new(x, top + 1.0, SWATCH.width, SWATCH.height);
                        items.push(Item::Box {
                            rect,
                            radius: 0.0,
                            fill: Some(fill),
                            outline: Some(Stroke::solid(HEAT_OUTLINE[0], 0.6)),
                        });
                        x += SWATCH.width;
                    }
                }
                Swatch::Line(stroke) => {
                    items.push(rule(x, x + LINE_SWATCH, top + 1.0 + SWATCH.height / 2.0, *stroke));
                    x += LINE_SWATCH;
                }
            }
            let at = Point::new(x + SWATCH_GAP, baseline(top, text.size));
            x = at.x + text.width() + 2.5 * WORD_GAP;
            end = Point::new(end.x.max(at.x + text.width()), top + SWATCH.height + 6.0);
            items.push(Item::Text { at, anchor: Anchor::Start, text });
        }
        (items, end)
    }
}

impl Swatch {
    fn width(&self) -> f64 {
        match self {
            Self::Fills(fills) => SWATCH.width * fills.len() as f64,
            Self::Line(_) => LINE_SWATCH,
        }
    }
}

fn rule(left: f64, right: f64, y: f64, stroke: Stroke) -> Item {
    Item::Curve { points: [left, left, right, right].map(|x| Point::new(x, y)).into(), stroke }
}

impl Picture {
    /// Lays the picture out.
    pub fn draw(&self, engine: Engine) -> Result<Scene, RenderError> {
        let diagram = Diagram {
            boxes: self.boxes.iter().map(NodeBox::size).collect(),
            links: self.arrows.iter().map(Arrow::link).collect(),
        };
        let layout = engine.lay_out(&diagram)?;
        let (mut header, header_end) = self.header.draw_between(MARGIN, f64::INFINITY);
        let width = (header_end.x + MARGIN).max(layout.size.width + 2.0 * MARGIN).ceil();
        let mut origin = Point::new(((width - layout.size.width) / 2.0).round(), header_end.y.round());
        if !self.boxes.is_empty() {
            header.push(rule(MARGIN, width - MARGIN, origin.y + 6.5, Stroke::solid(RULE, 1.0)));
            origin.y += MARGIN + 4.0;
        }
        let place = |point: Point| Point::new(point.x + origin.x, point.y + origin.y);

        let mut items = vec![Item::Group(Group {
            attributes: vec![("class", "header".into())],
            tooltip: None,
            items: header,
        })];
        // Heavy arrows lie on top of light ones.
        let mut arrows: Vec<(&Arrow, &Route)> = self.arrows.iter().zip(&layout.routes).collect();
        arrows.sort_by(|(a, _), (b, _)| a.on_spine.cmp(&b.on_spine).then(a.weight.total_cmp(&b.weight)));
        items.extend(arrows.into_iter().map(|(arrow, route)| arrow.draw(route, place)));
        let placed =
            layout.boxes.iter().map(|rect| Rect { x: rect.x + origin.x, y: rect.y + origin.y, ..*rect });
        items.extend(
            self.boxes.iter().zip(placed).enumerate().map(|(index, (node, rect))| node.draw(index, rect)),
        );
        Ok(Scene {
            size: Size::new(width, (origin.y + layout.size.height + MARGIN).ceil()),
            title: self.header.title.clone(),
            items,
        })
    }
}
