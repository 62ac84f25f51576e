//! Every profile in `testdata` against the answers beside it, which come from reference tools or were worked out.
//!
//! A key that these types do not know fails the test, so that a misspelt one cannot pass unchecked.

use std::path::Path;

use regex::Regex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::support::{calldot, data, items, stderr};

#[derive(Deserialize)]
struct Answers {
    checks: Vec<Check>,
}

/// What `calldot graph ARGS -T json` must give. Patterns are regular expressions.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Check {
    args: Vec<String>,
    #[serde(rename = "why")]
    _why: IgnoredAny,
    unit: Option<String>,
    total: Option<f64>,
    /// A share of the total.
    tolerance: Option<f64>,
    /// Some references go by name alone, and so add up namesakes from several modules.
    namesakes_add: bool,
    functions: Vec<Figures>,
    edges: Vec<Figures>,
    no_edges: Vec<Figures>,
    /// The exact set of names.
    nodes: Option<Vec<String>>,
    node_count: Option<usize>,
    absent: Vec<String>,
    /// Its first names.
    critical_path: Vec<String>,
    on_critical_path: Vec<String>,
    drawn: Vec<String>,
    path_through: Vec<String>,
    hot_spot: Option<String>,
    own_hot_spot: Option<String>,
    culprit: Option<String>,
    top_regression: Option<String>,
    no_regression: bool,
    warns: bool,
    quiet: bool,
    /// A part of the message, with exit status 2.
    error: Option<String>,
    exit: i32,
    /// A clear error is right too.
    or_refused: bool,
}

/// A node or an edge.
#[derive(Deserialize, Default, Debug)]
#[serde(default, deny_unknown_fields)]
struct Figures {
    name: Option<String>,
    like: Option<String>,
    caller: Option<String>,
    callee: Option<String>,
    /// The end of the path.
    file: Option<String>,
    #[serde(rename = "self")]
    own: Option<f64>,
    inclusive: Option<f64>,
    weight: Option<f64>,
    calls: Option<f64>,
    status: Option<String>,
    estimated: Option<bool>,
    library: Option<bool>,
    before: Option<Box<Figures>>,
}

fn is_near(wanted: Option<f64>, got: Option<f64>, slack: f64) -> bool {
    wanted.is_none_or(|wanted| got.is_some_and(|got| (got - wanted).abs() <= slack))
}

fn is_like(pattern: &str, name: &str) -> bool {
    Regex::new(pattern).unwrap().is_match(name)
}

impl Figures {
    /// Whether `got` has every value that this states.
    fn agree(&self, got: &Value, slack: f64) -> bool {
        let costs = [(self.own, "self"), (self.inclusive, "inclusive"), (self.weight, "weight")];
        costs.into_iter().all(|(wanted, key)| is_near(wanted, got[key].as_f64(), slack))
            && is_near(self.calls, got["calls"].as_f64(), 1e-6)
            && self.status.as_ref().is_none_or(|status| got["status"] == *status)
            && self.estimated.is_none_or(|estimated| got["estimated"] == estimated)
            && self.library.is_none_or(|library| got["library"] == library)
            && self
                .file
                .as_ref()
                .is_none_or(|end| got["file"].as_str().is_some_and(|file| file.ends_with(end)))
            && self.before.as_ref().is_none_or(|before| before.agree(&got["before"], slack))
    }
}

struct Graph(Value);

impl Graph {
    fn name(&self, id: &Value) -> &str {
        id.as_u64().and_then(|id| self.0["nodes"][id as usize]["name"].as_str()).unwrap_or_default()
    }

    fn nodes(&self, wanted: &Figures) -> Vec<&Value> {
        let like = wanted.like.as_deref().map(|pattern| Regex::new(pattern).unwrap());
        let fits = |name: &str| {
            like.as_ref().map_or(wanted.name.as_deref() == Some(name), |like| like.is_match(name))
        };
        items(&self.0["nodes"]).iter().filter(|node| fits(self.name(&node["id"]))).collect()
    }

    fn edges(&self, wanted: &Figures) -> Vec<&Value> {
        let ends = (wanted.caller.as_deref().unwrap(), wanted.callee.as_deref().unwrap());
        let joins = |edge: &&Value| (self.name(&edge["from"]), self.name(&edge["to"])) == ends;
        items(&self.0["edges"]).iter().filter(joins).collect()
    }
}

impl Check {
    fn run(&self, folder: &Path) {
        let args: Vec<&str> = self.args.iter().map(String::as_str).collect();
        let output =
            calldot(&["graph"]).args(&args).args(["-T", "json"]).current_dir(folder).output().unwrap();
        let (place, message, status) = (args.join(" "), stderr(&output), output.status.code());
        if let Some(error) = &self.error {
            let names_it = message.to_lowercase().contains(&error.to_lowercase());
            return assert!(status == Some(2) && names_it, "{place}: {message}");
        }
        if self.or_refused && status == Some(2) {
            return assert!(message.contains("error"), "{place}: {message}");
        }
        assert_eq!(status, Some(self.exit), "{place}: {message}");
        assert!(!self.warns || message.contains("warning"), "{place}: {message}");
        assert!(!self.quiet || message.is_empty(), "{place}: {message}");
        let graph = Graph(serde_json::from_slice(&output.stdout).unwrap());
        self.check_figures(&graph, &place);
        self.check_names(&graph, &place);
    }

    fn check_figures(&self, graph: &Graph, place: &str) {
        let total = graph.0["total"].as_f64().unwrap();
        let slack = self.tolerance.unwrap_or(1e-9) * total.abs() + 1e-9;
        assert!(self.unit.as_ref().is_none_or(|unit| graph.0["unit"] == *unit), "{place}: unit");
        assert!(is_near(self.total, Some(total), slack), "{place}: the total is {total}");
        let nodes = self.functions.iter().map(|wanted| (wanted, graph.nodes(wanted), wanted.own, "self"));
        let edges = self.edges.iter().map(|wanted| (wanted, graph.edges(wanted), wanted.weight, "weight"));
        for (wanted, found, cost, key) in nodes.chain(edges) {
            let sum = found.iter().filter_map(|one| one[key].as_f64()).sum();
            let sum_agrees = self.namesakes_add && found.len() > 1 && is_near(cost, Some(sum), slack);
            let agrees = sum_agrees || found.iter().any(|one| wanted.agree(one, slack));
            assert!(agrees, "{place}: wanted {wanted:?}, got {found:?}");
        }
        for unwanted in &self.no_edges {
            assert!(graph.edges(unwanted).is_empty(), "{place}: there is an edge {unwanted:?}");
        }
        if graph.0["unit"] != "bytes" && graph.0["before"].is_null() {
            for node in items(&graph.0["nodes"]) {
                let [own, inclusive] = ["self", "inclusive"].map(|key| node[key].as_f64().unwrap());
                assert!(0.0 <= own && own <= inclusive && inclusive <= total, "{place}: {node}");
            }
        }
    }

    fn check_names(&self, graph: &Graph, place: &str) {
        let names: Vec<String> =
            items(&graph.0["nodes"]).iter().map(|node| graph.name(&node["id"]).into()).collect();
        if let Some(wanted) = &self.nodes {
            let is_same = wanted.iter().all(|name| names.contains(name))
                && names.iter().all(|name| wanted.contains(name));
            assert!(is_same, "{place}: the nodes are {names:?}");
        }
        assert!(self.node_count.is_none_or(|count| count == names.len()), "{place}: {names:?}");
        assert!(self.absent.iter().all(|name| !names.contains(name)), "{place}: {names:?}");

        let path: Vec<String> =
            items(&graph.0["critical_path"]).iter().map(|id| graph.name(id).into()).collect();
        assert!(path.starts_with(&self.critical_path), "{place}: the critical path is {path:?}");
        assert!(self.on_critical_path.iter().all(|name| path.contains(name)), "{place}: {path:?}");
        for (patterns, names) in [(&self.drawn, &names), (&self.path_through, &path)] {
            for pattern in patterns {
                assert!(
                    names.iter().any(|name| is_like(pattern, name)),
                    "{place}: no {pattern} in {names:?}"
                );
            }
        }
        for (key, pattern) in
            [("hot_spot", &self.hot_spot), ("own_hot_spot", &self.own_hot_spot), ("culprit", &self.culprit)]
        {
            let name = graph.name(&graph.0[key]);
            assert!(
                pattern.as_ref().is_none_or(|pattern| is_like(pattern, name)),
                "{place}: {key} is {name}"
            );
        }
        let first = graph.name(&graph.0["regressions"][0]);
        assert!(self.top_regression.as_ref().is_none_or(|name| name == first), "{place}: {first} regressed");
        assert!(
            !self.no_regression || (first.is_empty() && graph.0["culprit"].is_null()),
            "{place}: {first} regressed"
        );
    }
}

/// Runs the checks in a folder of `testdata` and its subfolders.
pub fn check_folder(folder: &str) {
    let files = walkdir::WalkDir::new(data(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = files.filter(|path| path.to_str().unwrap().ends_with(".answers.json")).collect();
    assert!(!files.is_empty());
    for file in files {
        let answers: Answers = serde_json::from_slice(&std::fs::read(&file).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        for check in answers.checks {
            check.run(file.parent().unwrap());
        }
    }
}

#[test]
fn a_misspelt_key_is_refused() {
    assert!(serde_json::from_str::<Check>(r#"{"args": [], "total": 1}"#).is_ok());
    assert!(serde_json::from_str::<Check>(r#"{"args": [], "totl": 1}"#).is_err());
    assert!(serde_json::from_str::<Check>(r#"{"functions": [{"name": "a", "slef": 1}]}"#).is_err());
}

macro_rules! folders {
    ($($folder:ident),*) => {$(
        #[test]
        fn $folder() {
            check_folder(stringify!($folder));
        }
    )*};
}

folders!(
    cases, callgrind, cpuprofile, diff, folded, perf, planted, pprof, pstats, speedscope, stackprof, xhprof
);
