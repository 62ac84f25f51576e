//! The page's tables and panel, as `model.js` reads it. Functions are named by their ids, and figures by their cells.

use std::borrow::Cow;

use serde::Serialize;

use super::cells::{Cell, Cells};
use super::header;
use crate::profile::FunctionId;
use crate::render::embed::Table;
use crate::render::flame::spellings;
use crate::render::text::printable;
use crate::transform::Picks;
use crate::view::report::{EdgeRow, HtmlReport};
use crate::view::{Figures, Status};

/// A longer name has a short form for narrow lists.
const LONGEST_BRIEF_NAME: usize = 32;

/// An id, the name, a short name if it needs one, indexes of its place and badges, and cells for self, total and calls.
/// Last comes the text that picks it, unless that is the name.
#[derive(Serialize)]
struct FunctionRow<'a>(
    usize,
    Cow<'a, str>,
    String,
    usize,
    usize,
    [usize; 3],
    #[serde(skip_serializing_if = "Option::is_none")] Option<Cow<'a, str>>,
);

/// A caller, a callee, and cells for cost and calls. Outside a comparison, cells for its share of each of them follow.
#[derive(Serialize)]
#[serde(untagged)]
enum LinkRow {
    Compared([usize; 4]),
    Plain([usize; 6]),
}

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
pub(crate) struct Tables<'a> {
    is_comparison: bool,
    cells: Table<Cell>,
    /// Places and badges.
    words: Table<String>,
    functions: Vec<FunctionRow<'a>>,
    orders: Orders,
    links: Vec<LinkRow>,
    /// A function, and cells for self and total.
    path: Vec<[usize; 3]>,
    functions_caption: &'static str,
    path_caption: String,
}

impl<'a> Tables<'a> {
    pub fn new(report: &HtmlReport<'a>) -> Self {
        let (graph, profile) = (report.graph, report.graph.study.side());
        let mut cells = Cells::new(report);
        let (mut words, picks) = (Table::default(), Picks::new(graph.study));

        let function_row = |&(id, cost): &(FunctionId, Figures)| {
            let function = profile.function(id);
            let name = printable(&function.name);
            let pick = Some(picks.of(id)).filter(|pick| *pick != name);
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
                pick,
            )
        };
        let functions = report.functions.iter().map(function_row).collect();

        let mut totals = vec![0.0; graph.study.function_count()];
        for &(id, figures) in &report.functions {
            totals[id] = figures.inclusive.now;
        }
        let link_row = |&EdgeRow { caller, callee, figures }: &EdgeRow| {
            let (cost, calls) = (cells.inclusive(figures.weight), cells.calls(figures.calls));
            if figures.weight.before.is_some() {
                return LinkRow::Compared([caller.index(), callee.index(), cost, calls]);
            }
            let [of_caller, of_callee] =
                [caller, callee].map(|end| cells.share(figures.weight.now, totals[end]));
            LinkRow::Plain([caller.index(), callee.index(), cost, calls, of_caller, of_callee])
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
            functions_caption: header::functions_caption(report),
            path_caption: header::path_caption(report),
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
