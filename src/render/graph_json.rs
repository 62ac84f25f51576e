//! The call graph as JSON. `docs/json.md` describes it.

use petgraph::visit::EdgeRef;
use serde::Serialize;
use serde_json::Number;

use super::units::exact;
use crate::profile::{Cost, Edge, FunctionId};
use crate::view::diff::{Basis, Finding};
use crate::view::graph::CallGraph;

/// Raised only by a change that would break a reader.
pub(crate) const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    metric: &'a str,
    unit: &'static str,
    total: Number,
    nodes: Vec<Node<'a>>,
    edges: Vec<Call>,
    critical_path: Vec<usize>,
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
    recursive: bool,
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
struct Call {
    from: usize,
    to: usize,
    #[serde(flatten)]
    flow: Flow,
    via: u32,
    estimated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Flow>,
}

#[derive(Serialize)]
struct Flow {
    weight: Number,
    calls: Option<Number>,
}

fn flow(edge: &Edge) -> Flow {
    Flow { weight: exact(edge.weight), calls: edge.calls.map(exact) }
}

impl CallGraph<'_> {
    /// The graph as it would be drawn.
    pub fn to_json(&self) -> String {
        let id = |function: FunctionId| self.node_of(function).map(|node| node.index());
        let ids = |findings: &[Finding]| findings.iter().filter_map(|finding| id(finding.function)).collect();
        let findings = self.diff.iter().flat_map(|diff| diff.regressions.iter().chain(&diff.improvements));
        let findings: foldhash::HashMap<FunctionId, &Finding> =
            findings.map(|finding| (finding.function, finding)).collect();
        let counts_calls = self.study.compared(|side| side.calls.is_some());
        let figures = |cost: Cost, counts_calls: bool| {
            let calls = cost.calls.or((counts_calls && !cost.present).then_some(0.0));
            Figures { own: exact(cost.own), inclusive: exact(cost.inclusive), calls: calls.map(exact) }
        };

        let nodes = self.graph.node_indices().map(|index| {
            let (node, function) = (&self.graph[index], self.function(index));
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
                cost: figures(node.cost.now, counts_calls.now),
                estimated: node.cost.is_estimated(),
                recursive: node.cost.now.recursive,
                change: self.diff.as_ref().zip(node.cost.before).map(|(diff, before)| Change {
                    before: figures(before, counts_calls.before == Some(true)),
                    status: node.cost.status().name(),
                    verdict: diff.own_verdict(node.function).name(),
                    cause: findings.get(&node.function).map(why),
                }),
            }
        });
        let edges = self.graph.edge_references().map(|call| {
            let edge = call.weight().edge;
            let estimated = edge.iter().any(|edge| edge.estimated);
            Call {
                from: call.source().index(),
                to: call.target().index(),
                flow: flow(&edge.now),
                via: edge.now.via,
                estimated,
                before: edge.before.as_ref().map(flow),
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
            comparison: self.diff.as_ref().map(|diff| Comparison {
                before: Total { total: exact(diff.total.before.unwrap_or(0.0)) },
                noise: match diff.basis {
                    Basis::Runs => "runs",
                    Basis::Samples => "samples",
                    Basis::Unknown => "unknown",
                },
                verdict: diff.total_verdict.name(),
                regressions: ids(&diff.regressions),
                improvements: ids(&diff.improvements),
            }),
        })
    }
}
