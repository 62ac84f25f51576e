//! The call graph as JSON. `docs/json.md` describes it.

use petgraph::visit::EdgeRef;
use serde::Serialize;
use serde_json::Number;

use super::units::exact;
use crate::profile::FunctionId;
use crate::view::diff::{Basis, Finding, Outcome, Verdict};
use crate::view::graph::CallGraph;
use crate::view::{self, EdgeFigures, Status};

/// Raised only by a change that would break a reader.
pub(crate) const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    metric: &'a str,
    unit: &'static str,
    total: Number,
    nodes: Vec<Node<'a>>,
    edges: Vec<Edge>,
    critical_path: Vec<usize>,
    hot_spot: Option<usize>,
    own_hot_spot: Option<usize>,
    #[serde(flatten)]
    comparison: Option<Comparison>,
}

#[derive(Serialize)]
struct Comparison {
    before: Total,
    noise: &'static str,
    verdict: &'static str,
    regressions: Vec<usize>,
    improvements: Vec<usize>,
    culprit: Option<usize>,
    suspects: Vec<usize>,
    detectable: Option<Number>,
    interval: Option<[Number; 2]>,
    gate: Option<&'static str>,
}

#[derive(Serialize)]
struct Total {
    total: Number,
}

#[derive(Serialize)]
struct Node<'a> {
    id: usize,
    name: &'a str,
    file: Option<&'a str>,
    line: Option<u32>,
    module: Option<&'a str>,
    #[serde(flatten)]
    cost: Figures,
    estimated: bool,
    self_estimated: bool,
    inclusive_estimated: bool,
    recursive: bool,
    library: bool,
    charged: Number,
    idle: bool,
    #[serde(flatten)]
    change: Option<Change>,
}

#[derive(Serialize)]
struct Figures {
    #[serde(rename = "self")]
    own: Number,
    inclusive: Number,
    calls: Option<Number>,
}

#[derive(Serialize)]
struct Change {
    before: Figures,
    status: &'static str,
    verdict: &'static str,
    cause: Option<Why>,
}

#[derive(Serialize)]
struct Why {
    kind: &'static str,
    caller: Option<usize>,
    starts_in: Option<usize>,
}

#[derive(Serialize)]
struct Edge {
    from: usize,
    to: usize,
    #[serde(flatten)]
    flow: Flow,
    via: u32,
    estimated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Flow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<&'static str>,
}

#[derive(Serialize)]
struct Flow {
    weight: Number,
    calls: Option<Number>,
}

impl CallGraph<'_> {
    /// The graph as it would be drawn.
    pub fn to_json(&self) -> String {
        let id = |function: FunctionId| self.node_of(function).map(|node| node.index());
        let ids = |findings: &[Finding]| findings.iter().filter_map(|finding| id(finding.function)).collect();
        let findings =
            self.diff().into_iter().flat_map(|diff| diff.regressions.iter().chain(&diff.improvements));
        let findings: foldhash::HashMap<FunctionId, &Finding> =
            findings.map(|finding| (finding.function, finding)).collect();
        let counts_calls = self.study.compared(|side| side.calls.is_some());
        // A run that counts calls called a function that it lacks 0 times.
        let figures = |own: f64, inclusive: f64, calls: Option<f64>, is_absent_and_counted: bool| Figures {
            own: exact(own),
            inclusive: exact(inclusive),
            calls: calls.or(is_absent_and_counted.then_some(0.0)).map(exact),
        };

        let nodes = self.graph.node_indices().map(|index| {
            let (node, function) = (&self.graph[index], self.function(index));
            let view::Figures { own, inclusive, calls, status, .. } = node.figures;
            let why = |finding: &&Finding| Why {
                kind: finding.cause.name(),
                caller: finding.cause.caller().and_then(id),
                starts_in: finding.starts_in.and_then(id),
            };
            Node {
                id: index.index(),
                name: &function.name,
                file: function.file.as_deref(),
                line: function.line,
                module: function.module.as_deref(),
                cost: figures(own.now, inclusive.now, calls.now, counts_calls.now && status == Status::Gone),
                estimated: node.figures.has_estimate(),
                self_estimated: own.estimated,
                inclusive_estimated: inclusive.estimated,
                recursive: node.figures.recursive,
                library: node.is_library,
                charged: exact(node.charged.now),
                idle: node.is_idle,
                change: own.before.zip(inclusive.before).map(|(own_before, inclusive_before)| Change {
                    before: figures(
                        own_before,
                        inclusive_before,
                        calls.before.flatten(),
                        counts_calls.before == Some(true) && status == Status::New,
                    ),
                    status: status.name(),
                    verdict: own.verdict.unwrap_or_default().name(),
                    cause: findings.get(&node.function).map(why),
                }),
            }
        });
        let edges = self.graph.edge_references().map(|edge| {
            let EdgeFigures { weight, calls, via } = edge.weight().figures;
            let flow =
                |weight: f64, calls: Option<f64>| Flow { weight: exact(weight), calls: calls.map(exact) };
            Edge {
                from: edge.source().index(),
                to: edge.target().index(),
                flow: flow(weight.now, calls.now),
                via,
                estimated: weight.estimated,
                before: weight.before.map(|before| flow(before, calls.before.flatten())),
                verdict: weight.verdict.map(Verdict::name),
            }
        });
        let metric = self.study.metric();
        super::json(&Document {
            version: VERSION,
            metric: &metric.name,
            unit: metric.unit.name(),
            total: exact(self.total.now),
            nodes: nodes.collect(),
            edges: edges.collect(),
            critical_path: self.critical_path.iter().map(|node| node.index()).collect(),
            hot_spot: self.hot_spots().any.and_then(|spot| id(spot.function)),
            own_hot_spot: self.hot_spots().own.and_then(|spot| id(spot.function)),
            comparison: self.diff().map(|diff| Comparison {
                before: Total { total: exact(diff.total.before.unwrap_or(0.0)) },
                noise: match diff.basis {
                    Basis::Runs => "runs",
                    Basis::Samples => "samples",
                    Basis::Unknown => "unknown",
                },
                verdict: diff.total_verdict.name(),
                regressions: ids(&diff.regressions),
                improvements: ids(&diff.improvements),
                culprit: diff.culprit().and_then(|culprit| id(culprit.function)),
                suspects: diff.suspects.iter().filter_map(|suspect| id(suspect.function)).collect(),
                detectable: diff.precision.map(|precision| exact(precision.detectable)),
                interval: diff
                    .precision
                    .and_then(|precision| precision.interval)
                    .map(|ends| <[f64; 2]>::from(ends).map(exact)),
                gate: diff.outcome().map(Outcome::name),
            }),
        })
    }
}
