//! A flame graph as a scene, and as an SVG that is interactive by itself.

use serde::Serialize;

use super::data::{FlameData, Row};
use super::label::Ruler;
use super::searched::Findable;
use super::{FlamePicture, MARGIN, SHARED_SCRIPT, SHARED_STYLE, status};
use crate::layout::{Point, Rect, Size};
use crate::render::embed::data_element;
use crate::render::font;
use crate::render::picture::palette::INK;
use crate::render::scene::{Anchor, Colour, Group, Item, Scene, Stroke, Text};
use crate::render::text::{printable, xml};
use crate::view::Status;
use crate::view::flame::Frame;

/// The room under the frames, for the bar that `standalone.js` adds.
const FOOTER: f64 = 40.0;
const LABEL_INSET: f64 = 3.0;
/// An outline would be all that shows of a narrower frame.
const NARROWEST_OUTLINED: f64 = 3.0;

/// Where the frames are. `frames.js` has the same fields.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
struct Area {
    left: f64,
    top: f64,
    width: f64,
    rows: usize,
    row_height: f64,
    font_size: f64,
    inverted: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Standalone<'a> {
    flame: &'a FlameData,
    area: Area,
    name_type: &'a str,
    #[serde(flatten)]
    findable: Findable,
}

fn group(attributes: Vec<(&'static str, String)>, items: Vec<Item>) -> Item {
    Item::Group(Group { attributes, tooltip: None, items })
}

impl FlamePicture<'_> {
    /// The picture, without its scripts.
    pub fn draw(&self) -> Scene {
        self.scene(&self.data()).0
    }

    /// An SVG document that zooms and searches when a browser opens it, and is a plain picture elsewhere.
    pub fn to_svg(&self) -> String {
        let data = self.data();
        let (scene, area) = self.scene(&data);
        let notes = self.options.notes.iter().map(|notes| format!("<desc>{}</desc>\n", xml(notes)));
        let name_type = &printable(&self.options.name_type);
        scene.to_svg_with(&format!(
            "{}<style><![CDATA[\n{SHARED_STYLE}{}.frames {{ --seam: {}; }}\n]]></style>\n{}<script><![CDATA[\n\"use strict\";\n{{\n{SHARED_SCRIPT}{}}}\n]]></script>\n",
            notes.collect::<String>(),
            include_str!("standalone.css"),
            self.background(),
            data_element(&Standalone { flame: &data, area, name_type, findable: self.findable() }),
            include_str!("standalone.js"),
        ))
    }

    fn background(&self) -> Colour {
        Colour(self.options.background & Colour::WHITE.0)
    }

    fn scene(&self, data: &FlameData) -> (Scene, Area) {
        let (options, header) = (self.options, self.header());
        let (mut heading, heading_end) = header.draw_between(MARGIN, options.width - MARGIN);
        let background = self.background();
        lighten_if_dark(&mut heading, background);
        let area = Area {
            left: MARGIN,
            top: heading_end.y.round() + 6.0,
            width: options.frames_width(),
            rows: self.flame.frames.iter().map(|frame| frame.depth + 1).max().unwrap_or(0),
            row_height: options.frame_height,
            font_size: options.font_size,
            inverted: options.inverted,
        };
        let size = Size::new(options.width, (area.top + area.rows as f64 * area.row_height + FOOTER).ceil());
        let page = Rect::new(0.0, 0.0, size.width, size.height);
        let frames =
            self.flame.frames.iter().zip(&data.rows).map(|(frame, row)| self.frame(frame, row, data, area));
        let family = options.font.as_ref().map(|font| ("font-family", format!("{font}, {}", font::FAMILIES)));
        let items = vec![
            Item::Box { rect: page, radius: 0.0, fill: Some(background), outline: None },
            group(vec![("class", "header".into())], heading),
            group([("class", "frames".into())].into_iter().chain(family).collect(), frames.collect()),
        ];
        (Scene { size, title: header.title, items }, area)
    }

    fn frame(&self, frame: &Frame, &Row(.., name, look, fill): &Row, data: &FlameData, area: Area) -> Item {
        let (spellings, look) = (&data.names[name].spellings, &data.looks[look]);
        let row = if area.inverted { frame.depth } else { area.rows - 1 - frame.depth };
        let rect = Rect::new(
            area.left + area.width * self.share(frame.start),
            area.top + row as f64 * area.row_height,
            area.width * if frame.function.is_some() { self.share(frame.width) } else { 1.0 },
            area.row_height - 1.0,
        );
        let outline = (rect.width >= NARROWEST_OUTLINED).then(|| match look.outline {
            Some(colour) => Stroke { colour, width: 0.8, dashed: status(frame.cost) == Status::Gone },
            None => Stroke::solid(self.background(), 0.5),
        });
        let radius = if outline.is_some() { 2.0 } else { 0.0 };
        let mut items = vec![Item::Box { rect, radius, fill: Some(*data.fills.get(fill)), outline }];
        let ruler = Ruler { font_size: area.font_size, is_foreign: self.options.font.is_some() };
        items.extend(ruler.fit(spellings, rect.width - 2.0 * LABEL_INSET).map(|label| Item::Text {
            at: Point::new(rect.x + LABEL_INSET, rect.centre().y + 0.35 * area.font_size),
            anchor: Anchor::Start,
            text: Text::plain(label, area.font_size, INK),
        }));
        let tooltip = Some([&spellings[0], " (", &look.detail, ")"].concat());
        Item::Group(Group { attributes: Vec::new(), tooltip, items })
    }
}

/// Keeps the header readable on a background of the user's choice.
fn lighten_if_dark(heading: &mut [Item], background: Colour) {
    let [red, green, blue] = background.channels().map(f64::from);
    for item in heading.iter_mut().filter(|_| 0.3 * red + 0.6 * green + 0.1 * blue < 128.0) {
        if let Item::Text { text, .. } = item {
            text.colour = Colour::WHITE;
        }
    }
}
