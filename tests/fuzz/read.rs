//! The fuzz target. `scripts/fuzz` gives it to libFuzzer, and `cargo test` runs it on damaged sample files.

use calldot::{
    CallGraph, Detail, Engine, Filters, Flame, FlameOrder, GraphOptions, Percent, Picture, PictureOptions,
    Query, ReadOptions, Study,
};

/// Reads any bytes as `format`, or as what they look like, and shows what comes of them.
pub fn exercise(format: Option<String>, bytes: &[u8]) {
    // The length picks the options, so that every sample file is a valid seed.
    let choice = |bit: u32| bytes.len() >> bit & 1 == 1;
    let detail = if choice(1) { Detail::default() } else { Query::default().detail() };
    let threads = 1.try_into().ok();
    let options =
        ReadOptions { format, keep_recursion: choice(0), detail, threads, ..ReadOptions::default() };
    let Ok(profile) = options.read("fuzz", bytes) else { return };

    let mut filters = Filters::default();
    if let Ok(study) = Study::new(&profile, None, &filters) {
        let graph = CallGraph::new(&study, &GraphOptions::default());
        let picture = Picture::new(&graph, &PictureOptions::default());
        std::hint::black_box((
            picture.to_dot(),
            picture.draw(Engine::default()).expect("40 boxes always fit"),
        ));
        let order = if choice(5) { FlameOrder::Reversed } else { FlameOrder::Merged };
        std::hint::black_box(Flame::new(&study, order, Percent(0.1)).is_ok());
        let name = graph
            .graph
            .node_indices()
            .nth(graph.graph.node_count() / 2)
            .map(|node| graph.function(node).name.clone());
        match (choice(2), choice(3)) {
            (false, false) => filters.focus = name,
            (false, true) => filters.root = name,
            (true, false) => filters.hide.extend(name),
            (true, true) => filters.ignore.extend(name),
        }
    }
    let base = choice(4)
        .then(|| options.read("base", &bytes[..bytes.len() / 2]).unwrap_or_else(|_| profile.clone()));
    if let Ok(study) = Study::new(profile, base.as_ref(), &filters) {
        std::hint::black_box(
            CallGraph::new(&study, &GraphOptions { max_nodes: Some(3), ..GraphOptions::default() }).to_json(),
        );
    }
}
