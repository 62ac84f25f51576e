//! The page as a server gives it, and the parts that only that page has.

mod samples;
mod source;
mod time;

pub(crate) use samples::SamplesPart;
use serde::Serialize;
pub(crate) use source::SourcePart;
pub(crate) use time::TimePart;

use super::Kind;
use super::graph::GraphMarkup;
use crate::profile::{FrameKind, Metric, Profile};

const SERVED: Kind = Kind {
    script: concat!(
        include_str!("server.js"),
        include_str!("controls.js"),
        include_str!("strip.js"),
        include_str!("source.js"),
        include_str!("samples.js"),
        include_str!("start.js"),
    ),
    style: include_str!("served.css"),
    policy: "; connect-src 'self'",
};

/// What does not change while the server runs.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Offer {
    options: Vec<(String, String)>,
    /// The default first.
    metrics: Vec<String>,
    has_inlining: bool,
    has_times: bool,
}

/// It starts empty, and asks for its parts. `options` are those that the server was started with.
pub(crate) fn page(profile: &Profile, options: Vec<(String, String)>) -> String {
    let calls = profile.flows.calls.is_some().then(Metric::calls);
    let metrics = [profile.metric()].into_iter().chain(profile.metrics()).chain(&calls);
    let metrics: indexmap::IndexSet<String> = metrics.map(|metric| metric.name.clone()).collect();
    let offer = Offer {
        options,
        metrics: metrics.into_iter().collect(),
        has_inlining: profile.flows.contexts.iter().any(|context| context.kind == FrameKind::Inlined),
        has_times: profile.samples.have_times() && profile.duration().is_some_and(|duration| duration > 0.0),
    };
    let empty = GraphMarkup {
        summary: String::new(),
        drawing: "<g class=\"content\"></g>".into(),
        caption: String::new(),
    };
    super::page(&SERVED, "calldot", &empty, &offer)
}
