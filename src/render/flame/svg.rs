//! A flame graph as an SVG that is interactive by itself.

use std::fmt::Write;

use serde::Serialize;

use super::data::{FlameData, Row};
use super::draw::{Area, is_sliver};
use super::searched::{Findable, Searchable};
use super::{FlamePicture, SHARED_SCRIPT, SHARED_STYLE};
use crate::render::embed::data_element;
use crate::render::scene::Px;
use crate::render::text::{printable, xml};

/// About what a frame takes beside its tooltip. Growing a text of many megabytes would copy it several times.
const FRAME_BYTES: usize = 160;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Standalone<'a> {
    flame: Searchable<&'a FlameData>,
    area: Area,
    name_type: &'a str,
    #[serde(flatten)]
    findable: Findable,
}

impl FlamePicture<'_> {
    /// An SVG document that zooms and searches when a browser opens it, and is a plain picture elsewhere.
    pub fn to_svg(&self) -> String {
        let data = self.data();
        let (scene, area) = self.backdrop();
        let scripts = || self.scripts(&data, area);
        std::thread::scope(|scope| {
            let helper = std::thread::Builder::new().spawn_scoped(scope, scripts);
            let mut svg = scene.to_open_svg();
            self.write_frames(&data, area, &mut svg);
            svg += &match helper {
                Ok(helper) => helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                Err(_) => scripts(),
            };
            svg + "</svg>\n"
        })
    }

    /// Writes what the scene's frames would. Most are slivers, for which making an item first takes five times as long.
    fn write_frames(&self, data: &FlameData, area: Area, svg: &mut String) {
        let names: Vec<_> = data.names.iter().map(|name| xml(&name.spellings[0])).collect();
        let details: Vec<_> = data.looks.iter().map(|look| xml(&look.detail)).collect();
        let fills: Vec<String> = data.fills.iter().map(ToString::to_string).collect();
        svg.reserve(
            data.rows
                .iter()
                .map(|&Row(.., name, look, _)| FRAME_BYTES + 2 * names[name].len() + details[look].len())
                .sum(),
        );
        svg.push_str("<g");
        for (name, value) in self.frames_attributes() {
            _ = write!(svg, r#" {name}="{}""#, xml(&value));
        }
        svg.push('>');
        for (frame, row @ &Row(.., name, look, fill)) in self.flame.frames.iter().zip(&data.rows) {
            let rect = self.rect(frame, area);
            if !is_sliver(rect) {
                _ = write!(svg, "{}", self.frame(frame, row, data, area));
                continue;
            }
            svg.extend(["<g><title>", &names[name], " (", &details[look], ")</title><rect"]);
            for (attribute, length) in [
                (" x=\"", rect.x),
                ("\" y=\"", rect.y),
                ("\" width=\"", rect.width),
                ("\" height=\"", rect.height),
            ] {
                svg.push_str(attribute);
                _ = Px(length).write_to(svg);
            }
            svg.extend(["\" fill=\"", &fills[fill], "\"/></g>\n"]);
        }
        svg.push_str("</g>\n");
    }

    fn scripts(&self, data: &FlameData, area: Area) -> String {
        let notes = self.options.notes.iter().map(|notes| format!("<desc>{}</desc>\n", xml(notes)));
        let name_type = &printable(&self.options.name_type);
        format!(
            "{}<style><![CDATA[\n{SHARED_STYLE}{}.frames {{ --seam: {}; }}\n]]></style>\n{}<script><![CDATA[\n\"use strict\";\n{{\n{SHARED_SCRIPT}{}}}\n]]></script>\n",
            notes.collect::<String>(),
            include_str!("standalone.css"),
            self.background(),
            data_element(&Standalone {
                flame: self.searchable(data),
                area,
                name_type,
                findable: self.findable()
            }),
            include_str!("standalone.js"),
        )
    }
}

#[cfg(test)]
mod tests {
    use crate::view::Percent;
    use crate::{Flame, FlameOptions, FlameOrder, FlamePicture, Query, ReadOptions};

    #[test]
    fn its_frames_are_those_of_the_scene() {
        let stacks = "main;wide 9000\nmain;<slim>;a&b 3\nmain;narrow 30\n";
        let study =
            ReadOptions::default().read("run", stacks.as_bytes()).unwrap().query(&Query::default()).unwrap();
        let flame = Flame::new(&study, FlameOrder::Merged, Percent(0.0)).unwrap();
        for font_size in [1.0, 12.0] {
            let options = FlameOptions { font_size, font: Some("A \"B\"".into()), ..FlameOptions::default() };
            let picture = FlamePicture::new(&flame, &options);
            assert!(picture.to_svg().starts_with(&picture.draw().to_open_svg()));
        }
    }
}
