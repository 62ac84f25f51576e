//! The report's data, as `model.js` reads it. Functions are named by their ids, and figures by their cells.

use serde::Serialize;

use super::cells::{Cell, Cells};
use crate::profile::{Cost, FunctionId};
use crate::render::embed::Table;
use crate::render::flame::{FlameData, spellings};
use crate::render::text::printable;
use crate::view::diff::{Diff, Verdict};
use crate::view::report::{HtmlReport, Link};
use crate::view::{Compared, Status};

/// A longer name has a short form for narrow lists.
const LONGEST_BRIEF_NAME: usize = 32;

/// An id, the name, a short name if it needs one, indexes of its place and badges, and cells for self, total and calls.
#[derive(Serialize)]
struct FunctionRow(usize, String, String, usize, usize, [usize; 3]);

/// For each column of figures, the functions from the largest down, as indexes of their rows.
#[derive(Serialize)]
struct Orders {
    #[serde(rename = "self")]
    own: Vec<usize>,
    total: Vec<usize>,
    /// Empty if calls were not counted.
    calls: Vec<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Data {
    is_comparison: bool,
    cells: Table<Cell>,
    /// Places and badges.
    words: Table<String>,
    functions: Vec<FunctionRow>,
    orders: Orders,
    /// A caller, a callee, and cells for cost and calls.
    links: Vec<[usize; 4]>,
    /// A function, and cells for self and total.
    path: Vec<[usize; 3]>,
    /// The function of each node of the graph.
    nodes: Vec<usize>,
    flame: FlameData,
}

impl Data {
    pub fn new(report: &HtmlReport, flame: FlameData) -> Self {
        let (graph, profile) = (report.graph, report.graph.study.side());
        let mut cells = Cells::new(report);
        let verdicts = Verdicts(graph.diff.as_ref());
        let mut words = Table::default();

        let function_row = |&(id, cost): &(FunctionId, Compared<Cost>)| {
            let function = profile.function(id);
            let name = printable(&function.name).into_owned();
            let brief = (name.len() > LONGEST_BRIEF_NAME).then(|| spellings(function).into_iter().nth(1));
            let place = words.index(printable(&function.place().unwrap_or_default()).into());
            // Only a focus shares self cost out in proportion.
            let is_own_estimated = cost.is_estimated() && !graph.study.focus.is_empty();
            let figures = [
                cells.own(cost.own(), is_own_estimated, verdicts.own(id)),
                cells.inclusive(cost.inclusive(), cost.is_estimated(), verdicts.inclusive(id)),
                cells.calls(cost.map(|cost| cost.calls)),
            ];
            FunctionRow(
                id.index(),
                name,
                brief.flatten().unwrap_or_default(),
                place,
                words.index(badges(cost)),
                figures,
            )
        };
        let functions = report.functions.iter().map(function_row).collect();

        let link_row = |&Link { caller, callee, edge }: &Link| {
            let (weight, estimated) = (edge.weight(), edge.iter().any(|edge| edge.estimated));
            let cost = cells.inclusive(weight, estimated, verdicts.part(callee, weight));
            [caller.index(), callee.index(), cost, cells.calls(edge.map(|edge| edge.calls))]
        };
        let links = report.links.iter().map(link_row).collect();

        let path = report.path.iter().map(|step| {
            let own = cells.own(step.own, step.own_estimated, verdicts.part(step.function, step.own));
            let total = cells.inclusive(step.cost, step.estimated, verdicts.part(step.function, step.cost));
            [step.function.index(), own, total]
        });
        Self {
            is_comparison: graph.diff.is_some(),
            path: path.collect(),
            cells: cells.table,
            words,
            functions,
            orders: Orders::new(&report.functions),
            links,
            nodes: graph.graph.node_weights().map(|node| node.function.index()).collect(),
            flame,
        }
    }
}

/// Words with spaces between them.
fn badges(cost: Compared<Cost>) -> String {
    let status = (cost.status() != Status::Both).then(|| cost.status().name());
    let recursive = cost.iter().any(|cost| cost.recursive).then_some("recursive");
    [status, recursive].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

impl Orders {
    /// A comparison goes by the change, so regressions come first and improvements last.
    fn new(functions: &[(FunctionId, Compared<Cost>)]) -> Self {
        let falling = |value: fn(&Cost) -> f64| {
            let values: Vec<f64> = functions.iter().map(|(_, cost)| cost.map(value).change()).collect();
            let mut order: Vec<usize> = (0..values.len()).collect();
            order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
            order
        };
        let counts_calls = functions.iter().any(|(_, cost)| cost.iter().any(|cost| cost.calls.is_some()));
        Self {
            own: falling(|cost| cost.own),
            total: falling(|cost| cost.inclusive),
            calls: if counts_calls { falling(|cost| cost.calls.unwrap_or(0.0)) } else { Vec::new() },
        }
    }
}

/// The verdicts of a comparison, if there is one.
#[derive(Clone, Copy)]
struct Verdicts<'a>(Option<&'a Diff>);

impl Verdicts<'_> {
    fn own(self, function: FunctionId) -> Verdict {
        self.0.map(|diff| diff.own_verdict(function)).unwrap_or_default()
    }

    fn inclusive(self, function: FunctionId) -> Verdict {
        self.0.map(|diff| diff.inclusive_verdict(function)).unwrap_or_default()
    }

    /// Parts of a function's cost are not tested themselves. One counts if it moved as the function really did.
    fn part(self, function: FunctionId, value: Compared<f64>) -> Verdict {
        let direction = if value.change() > 0.0 { Verdict::Grew } else { Verdict::Shrank };
        let agrees = [self.own(function), self.inclusive(function)].contains(&direction);
        if agrees && value.size() > 0.0 { direction } else { Verdict::Same }
    }
}
