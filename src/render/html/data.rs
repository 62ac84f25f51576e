//! The report's data, as `model.js` reads it. Functions are named by their ids, and figures by their cells.

use serde::Serialize;

use super::cells::{Cell, Cells};
use crate::profile::FunctionId;
use crate::render::embed::Table;
use crate::render::flame::{FlameData, spellings};
use crate::render::text::printable;
use crate::view::report::{EdgeRow, HtmlReport};
use crate::view::{Figures, Status};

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
        let mut words = Table::default();

        let function_row = |&(id, cost): &(FunctionId, Figures)| {
            let function = profile.function(id);
            let name = printable(&function.name).into_owned();
            let brief = (name.len() > LONGEST_BRIEF_NAME).then(|| spellings(function).into_iter().nth(1));
            let place = words.index(printable(&function.place().unwrap_or_default()).into());
            let figures = [cells.own(cost.own), cells.inclusive(cost.inclusive), cells.calls(cost.calls)];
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

        let link_row = |&EdgeRow { caller, callee, figures }: &EdgeRow| {
            [caller.index(), callee.index(), cells.inclusive(figures.weight), cells.calls(figures.calls)]
        };
        let links = report.edges.iter().map(link_row).collect();
        let path = graph
            .path
            .steps
            .iter()
            .map(|step| [step.function.index(), cells.own(step.own), cells.inclusive(step.cost)]);
        Self {
            is_comparison: graph.diff().is_some(),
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
fn badges(cost: Figures) -> String {
    let status = (cost.status != Status::Both).then(|| cost.status.name());
    let recursive = cost.recursive.then_some("recursive");
    [status, recursive].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

impl Orders {
    /// A comparison goes by the change, so regressions come first and improvements last.
    fn new(functions: &[(FunctionId, Figures)]) -> Self {
        let falling = |value: fn(&Figures) -> f64| {
            let values: Vec<f64> = functions.iter().map(|(_, cost)| value(cost)).collect();
            let mut order: Vec<usize> = (0..values.len()).collect();
            order.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
            order
        };
        let counts_calls = functions.iter().any(|(_, cost)| cost.calls.iter().any(Option::is_some));
        Self {
            own: falling(|cost| cost.own.change()),
            total: falling(|cost| cost.inclusive.change()),
            calls: if counts_calls {
                falling(|cost| cost.calls.map(|calls| calls.unwrap_or(0.0)).change())
            } else {
                Vec::new()
            },
        }
    }
}
