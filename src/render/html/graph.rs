//! The page's call graph and header, as `model.js` reads them. Functions are named by their ids.

use petgraph::visit::EdgeRef;
use serde::Serialize;

use super::header;
use crate::layout::Engine;
use crate::profile::FunctionId;
use crate::render::scene::{Group, Item, Scene};
use crate::render::text::printable;
use crate::render::{Picture, PictureOptions, RenderError};
use crate::view::graph::CallGraph;

#[derive(Serialize)]
pub(crate) struct GraphPart {
    #[serde(flatten)]
    pub(super) facts: GraphFacts,
    #[serde(flatten)]
    pub(super) markup: GraphMarkup,
}

#[derive(Serialize)]
pub(super) struct GraphFacts {
    pub title: String,
    /// The function of each box.
    nodes: Vec<FunctionId>,
    answer: Option<FunctionId>,
    focus: Option<FunctionId>,
    /// The callers and callees of arrows that pass through functions with no box.
    vias: Vec<[FunctionId; 2]>,
    /// In percent.
    threshold: f64,
    warnings: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct GraphMarkup {
    pub summary: String,
    pub drawing: String,
    pub caption: String,
}

impl GraphPart {
    pub fn new(graph: &CallGraph, options: &PictureOptions, engine: Engine) -> Result<Self, RenderError> {
        let picture = Picture::new(graph, options);
        let markup = GraphMarkup {
            summary: header::top(&picture.header),
            drawing: without_header(picture.draw(engine)?).to_string(),
            caption: header::caption(&picture.header),
        };
        let bridges = graph.graph.edge_references().filter(|edge| edge.weight().is_bridge);
        let facts = GraphFacts {
            title: picture.header.title,
            nodes: graph.graph.node_weights().map(|node| node.function).collect(),
            answer: graph.answer(),
            focus: graph.only_focus(),
            vias: bridges
                .map(|edge| [edge.source(), edge.target()].map(|end| graph.graph[end].function))
                .collect(),
            threshold: graph.equivalent_threshold().0,
            warnings: graph.study.warnings().map(|warning| printable(warning).into()).collect(),
        };
        Ok(Self { facts, markup })
    }
}

/// The nodes and edges of a graph's scene, as one group. The page shows the header in its own way.
fn without_header(mut scene: Scene) -> Item {
    let is_header = |group: &Group| group.attributes.iter().any(|(_, value)| value == "header");
    scene.items.retain(|item| !matches!(item, Item::Group(group) if is_header(group)));
    Item::Group(Group { attributes: vec![("class", "content".into())], tooltip: None, items: scene.items })
}
