//! Turns any profiler's output into a call graph that shows where the time goes, what the critical
//! path is, and what changed between two runs.
//!
//! Load a profile, filter it, prune it to a graph, and render that:
//!
//! ```
//! use calldot::{CallGraph, Engine, Filters, GraphOptions, Picture, PictureOptions, ReadOptions, Study};
//!
//! let stacks = "main;parse;next_token 60\nmain;parse 10\nmain;render 30\n";
//! let profile = ReadOptions::default().read("example", stacks.as_bytes())?;
//!
//! let filters = Filters { focus: Some("parse".into()), ..Filters::default() };
//! let study = Study::new(profile, None, &filters)?;
//!
//! let graph = CallGraph::new(&study, &GraphOptions::default());
//! let path: Vec<&str> = graph.critical_path.iter().map(|&node| &*graph.function(node).name).collect();
//! assert_eq!(path, ["main", "parse", "next_token"]);
//! assert_eq!(graph.total.now, 70.0);
//!
//! let svg = Picture::new(&graph, &PictureOptions::default()).draw(Engine::default())?.to_svg();
//! assert!(svg.contains("next_token"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`ReadOptions::load`] reads files and folders. Give [`Study::new`] a second profile to compare two.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod input;
pub mod layout;
mod pprof_schema;
mod profile;
mod render;
mod symbols;
mod transform;
mod view;

pub use input::{Fault, InputError, Progress, ReadOptions, format_names};
pub use layout::Engine;
pub use profile::{
    About, Cost, Detail, Edge, Function, FunctionId, Metric, MetricError, MetricKind, Origin, Profile, Unit,
    Weights,
};
pub use render::{FlameOptions, FlamePicture, Palette, Picture, PictureOptions, RenderError, Scene};
pub use transform::{Condition, Filters, GroupBy, Query, QueryError, Study, TimePoint, TimeRange};
pub use view::diff::{Basis, Cause, Diff, Finding, Verdict};
pub use view::flame::{Flame, FlameError, FlameOrder};
pub use view::graph::{Call, CallGraph, GraphOptions, Node};
pub use view::report::HtmlReport;
pub use view::{Compared, Status};

/// Settings for property tests that give the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2027);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
