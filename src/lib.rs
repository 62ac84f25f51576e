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
//! A [`Profile`] never changes, so it can answer any number of queries:
//!
//! ```
//! use calldot::{Percent, Query, ReadOptions, TableOptions};
//!
//! let before = ReadOptions::default().read("before", "main;parse 60\nmain;render 40\n".as_bytes())?;
//! let after = ReadOptions::default().read("after", "main;parse 60\nmain;render 400\n".as_bytes())?;
//!
//! let study = after.query(&Query::default())?;
//! let heaviest = study.stacks(Percent(1.0)).iter().next().unwrap();
//! assert_eq!((heaviest.frames.len(), heaviest.cost.now), (2, 400.0));
//!
//! let comparison = after.compare_with(&before, &Query::default())?;
//! let table = comparison.functions(&TableOptions::default())?;
//! assert_eq!(table.rows[0].function.name, "render");
//! assert_eq!(table.rows[0].figures[0].own.change(), 360.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Get a profile | [`ReadOptions::load`] for files and folders, or [`ProfileBuilder`] for samples of your own |
//! | Ask something of it | [`Profile::query`] or [`Profile::compare_with`], with a [`Query`] |
//! | Get rows of [`Figure`]s | [`Study::functions`], [`Study::peek`], [`Study::stacks`], [`Study::critical_path`], [`Study::overview`] |
//! | Draw | [`CallGraph`] and [`Picture`], [`Flame`] and [`FlamePicture`], [`HtmlReport`] |
//!
//! The default features build the command line. `default-features = false` leaves that out, and PNG and PDF with it.

// Some code, such as the text reports, is reached only from the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod input;
pub mod layout;
mod parallel;
mod plain_file;
mod pprof_schema;
mod profile;
mod render;
mod symbols;
mod transform;
mod view;

pub use input::{Fault, InputError, ProfileBuilder, Progress, ReadOptions, Sample, format_names};
pub use layout::Engine;
pub use profile::{
    About, Detail, FrameId, Function, FunctionId, Metric, MetricError, MetricKind, Origin, Profile, Unit,
    Weights,
};
pub use render::export::{Export, ExportError, ExportFormat};
pub use render::{FlameOptions, FlamePicture, Palette, Picture, PictureOptions, RenderError, Scene};
pub use transform::{Condition, Filters, GroupBy, PathKind, Query, QueryError, Study, TimePoint, TimeRange};
pub use view::budget::{Budget, BudgetError, Spending};
pub use view::callers::TooManyCallers;
pub use view::diff::{Basis, Cause, Diff, Finding, Gate, Outcome, Precision, Reason, Suspect, Verdict};
pub use view::flame::{Flame, FlameError, FlameOrder};
pub use view::graph::{CallGraph, Edge, GraphOptions, Node};
pub use view::hot_spots::{HotSpots, Spot};
pub use view::overview::{KeyValues, MetricTotal, Overview, ValueCost};
pub use view::path::{CriticalPath, Step};
pub use view::peek::{Neighbour, Peek};
pub use view::report::HtmlReport;
pub use view::stacks::{Stack, Stacks};
pub use view::table::{FunctionRow, FunctionTable, Order, TableMetric, TableOptions};
pub use view::{Compared, EdgeFigures, Figure, Figures, Percent, Status};

/// Settings for property tests that give the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2027);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
