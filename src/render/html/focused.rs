//! The focused graphs that a report carries: laid out when it is written, and packed.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use flate2::Compression;
use flate2::write::ZlibEncoder;

use super::GraphPart;
use crate::layout::Engine;
use crate::render::PictureOptions;
use crate::transform::{Picks, Study};
use crate::view::graph::{CallGraph, GraphOptions};
use crate::view::report::HtmlReport;

/// Each function's pick with its packed graph, made on all cores. This one does its `other` work first.
pub(super) fn graphs_beside<T>(
    report: &HtmlReport,
    options: &PictureOptions,
    engine: Engine,
    other: impl FnOnce() -> T,
) -> (Vec<(String, String)>, T) {
    let study = report.graph.study;
    let (picks, functions) = (Picks::new(study), report.functions_that_matter());
    // A report that has a focus already gets graphs with another in its place.
    let unfocused = study.ask(study.query().without_focus());
    let unfocused = unfocused.as_ref().unwrap_or(study);
    let next = AtomicUsize::new(0);
    let work = || {
        let mut graphs = Vec::new();
        while let Some(&function) = functions.get(next.fetch_add(1, Ordering::Relaxed)) {
            let pick = picks.of(function).into_owned();
            if let Some(packed) = packed_graph(unfocused, &pick, options, engine) {
                graphs.push((pick, packed));
            }
        }
        graphs
    };
    std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (1..cores.min(functions.len())).map_while(spawn).collect();
        let (other, mut graphs) = (other(), work());
        for helper in helpers {
            graphs.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        graphs.sort_unstable();
        (graphs, other)
    })
}

/// It is pruned as by default, so that a report with a huge graph does not carry a hundred more.
fn packed_graph(unfocused: &Study, pick: &str, options: &PictureOptions, engine: Engine) -> Option<String> {
    let mut query = unfocused.query().clone();
    query.filters.focus = Some(pick.into());
    let study = unfocused.ask(query).ok()?;
    let part = GraphPart::new(&CallGraph::new(&study, &GraphOptions::default()), options, engine).ok()?;
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::default());
    packer.write_all(&serde_json::to_vec(&part).ok()?).ok()?;
    Some(base64_simd::STANDARD.encode_to_string(packer.finish().ok()?))
}
