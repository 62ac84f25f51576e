//! The report as a file of its own, with its data as `file.js` reads it.

use serde::Serialize;

use super::graph::GraphFacts;
use super::{FlamePart, GraphPart, Kind, Tables, focused, page};
use crate::layout::Engine;
use crate::render::{PictureOptions, RenderError};
use crate::view::report::HtmlReport;

const FILE: Kind = Kind { script: include_str!("file.js"), style: "", policy: "" };

#[derive(Serialize)]
struct FileData<'a> {
    graph: &'a GraphFacts,
    tables: Tables<'a>,
    flame: FlamePart,
    focused: Vec<(String, String)>,
    command: &'a str,
}

impl HtmlReport<'_> {
    /// A page that works offline. `options` and `engine` are for its call graphs.
    pub fn to_html(&self, options: &PictureOptions, engine: Engine) -> Result<String, RenderError> {
        let GraphPart { facts, markup } = GraphPart::new(self.graph, options, engine)?;
        let (focused, (tables, flame)) = focused::graphs_beside(self, options, engine, || {
            (Tables::new(self), FlamePart::new(self.graph.study))
        });
        let data = FileData { graph: &facts, tables, flame, focused, command: &self.command };
        Ok(page(&FILE, &facts.title, &markup, &data))
    }
}
