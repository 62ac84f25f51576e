//! The report: one HTML file that needs nothing else. Every word and number is made here, and the scripts only show them.

mod cells;
mod data;
mod header;

use super::embed::data_element;
use super::flame::{SHARED_SCRIPT, SHARED_STYLE};
use super::scene::{Group, Item, Scene};
use super::text::xml;
use super::{FlameOptions, FlamePicture, Picture, PictureOptions, RenderError};
use crate::layout::Engine;
use crate::view::report::HtmlReport;

/// They share one scope, and the last one starts the page.
const SCRIPTS: [&str; 7] = [
    SHARED_SCRIPT,
    include_str!("model.js"),
    include_str!("graph.js"),
    include_str!("flame.js"),
    include_str!("tables.js"),
    include_str!("panel.js"),
    include_str!("page.js"),
];

impl HtmlReport<'_> {
    /// A page that works offline. `options` and `engine` are for its call graph.
    pub fn to_html(&self, options: &PictureOptions, engine: Engine) -> Result<String, RenderError> {
        let picture = Picture::new(self.graph, options);
        let flame_options = FlameOptions::default();
        let flame = FlamePicture::new(&self.flame, &flame_options);
        Ok(format!(
            include_str!("page.html"),
            title = xml(&picture.header.title),
            style = [SHARED_STYLE, include_str!("page.css")].concat(),
            summary = header::top(&picture.header),
            graph = without_header(picture.draw(engine)?),
            graph_caption = header::caption(&picture.header),
            flame_caption = header::caption(&flame.header()),
            functions_caption = header::functions_caption(self),
            path_caption = header::path_caption(self),
            data = data_element(&data::Data::new(self, flame.data())),
            script = SCRIPTS.concat(),
        ))
    }
}

/// The nodes and edges of a graph's scene, as one group. The page shows the header in its own way.
fn without_header(mut scene: Scene) -> Item {
    let is_header = |group: &Group| group.attributes.iter().any(|(_, value)| value == "header");
    scene.items.retain(|item| !matches!(item, Item::Group(group) if is_header(group)));
    Item::Group(Group { attributes: vec![("class", "content".into())], tooltip: None, items: scene.items })
}
