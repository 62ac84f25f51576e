//! The page, as one file that needs nothing else or as a server gives it. Every word and number is made here,
//! and the scripts only show them.

mod cells;
mod file;
mod flame;
mod focused;
mod graph;
mod header;
#[cfg(feature = "serve")]
pub(crate) mod served;
mod tables;

pub(crate) use flame::FlamePart;
pub(crate) use graph::GraphPart;
use serde::Serialize;
pub(crate) use tables::Tables;

use super::embed::data_element;
use super::flame::{SHARED_SCRIPT, SHARED_STYLE};
use super::text::xml;
use graph::GraphMarkup;

/// They share one scope.
const SCRIPTS: [&str; 14] = [
    SHARED_SCRIPT,
    include_str!("model.js"),
    include_str!("state.js"),
    include_str!("parts.js"),
    include_str!("theme.js"),
    include_str!("viewport.js"),
    include_str!("graph.js"),
    include_str!("flame.js"),
    include_str!("rows.js"),
    include_str!("tables.js"),
    include_str!("panel.js"),
    include_str!("actions.js"),
    include_str!("chips.js"),
    include_str!("page.js"),
];

/// What one kind of page adds to those of all.
struct Kind {
    /// It starts the page.
    script: &'static str,
    style: &'static str,
    /// Further directives of its content security policy.
    policy: &'static str,
}

fn page(kind: &Kind, title: &str, graph: &GraphMarkup, data: &impl Serialize) -> String {
    format!(
        include_str!("page.html"),
        may_connect = kind.policy,
        title = xml(title),
        style = [SHARED_STYLE, include_str!("page.css"), kind.style].concat(),
        summary = graph.summary,
        graph = graph.drawing,
        graph_caption = graph.caption,
        data = data_element(data),
        script = SCRIPTS.concat() + kind.script,
    )
}
