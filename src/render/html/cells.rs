//! Numbers as the report's tables show them.

use foldhash::HashMap;
use serde::Serialize;

use crate::profile::Unit;
use crate::render::embed::Table;
use crate::render::units::{about, amount, count, pair, percent, signed};
use crate::view::diff::Verdict;
use crate::view::report::HtmlReport;
use crate::view::{Compared, Figure, Figures};

/// A full bar stands for at least this share of the whole, so that trifles do not look large.
const LEAST_FULL_BAR: f64 = 0.05;

/// A figure, a note beside it, the length of its bar in percent, and a class.
#[derive(Default, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Cell(String, String, u8, &'static str);

#[cfg(feature = "serve")]
impl Cell {
    /// A cost that is not compared. `longest` has a full bar.
    pub fn plain(cost: f64, unit: Unit, whole: f64, longest: f64) -> Self {
        Self(amount(cost, unit), percent(cost, whole), bar(cost, longest), "")
    }
}

fn bar(cost: f64, longest: f64) -> u8 {
    (100.0 * cost.abs() / longest).round().min(100.0) as u8
}

/// Makes cells, and names them by their index. Most functions are cheap, and share a few hundred.
pub(super) struct Cells {
    pub table: Table<Cell>,
    unit: Unit,
    /// What 100% stands for.
    whole: f64,
    /// The inclusive cost or change that has a full bar.
    longest: f64,
    /// The same for self cost, which in a flat profile would be too small to see on that scale.
    longest_own: f64,
    /// The cell of each count of calls, now and before, by their bits.
    of_calls: HashMap<(u64, Option<u64>), usize>,
}

impl Cells {
    pub fn new(report: &HtmlReport) -> Self {
        let (whole, unit) = (report.graph.whole, report.graph.study.metric().unit);
        let longest = |part: fn(&Figures) -> Figure| {
            report.functions.iter().map(|(_, cost)| part(cost).size()).fold(LEAST_FULL_BAR * whole, f64::max)
        };
        let (longest, longest_own) = (longest(|figures| figures.inclusive), longest(|figures| figures.own));
        Self { table: Table::default(), unit, whole, longest, longest_own, of_calls: HashMap::default() }
    }

    pub fn own(&mut self, figure: Figure) -> usize {
        self.cost(figure, self.longest_own)
    }

    pub fn inclusive(&mut self, figure: Figure) -> usize {
        self.cost(figure, self.longest)
    }

    /// `43 ms` and `74%`, or `+92.6 ms` and `1.1 → 93.7 ms`.
    fn cost(&mut self, figure: Figure, longest: f64) -> usize {
        let value = figure.values();
        let (words, note) = match value.before {
            None => (amount(value.now, self.unit), percent(value.now, self.whole)),
            Some(_) => (signed(value.change(), self.unit), pair(value, self.unit)),
        };
        let bar = bar(value.size(), longest);
        let class = figure.verdict.map_or("", Verdict::name);
        self.table.index(Cell([about(figure.estimated), &words].concat(), note, bar, class))
    }

    /// Only the note and the bar, for a cost as a share of one function's.
    pub fn share(&mut self, cost: f64, of_function: f64) -> usize {
        self.table.index(Cell(String::new(), percent(cost, of_function), bar(cost, of_function.abs()), ""))
    }

    /// `480`, or `12 → 480`. It is blank where calls were not counted.
    pub fn calls(&mut self, calls: Compared<Option<f64>>) -> usize {
        let counts = calls.map(|calls| calls.unwrap_or(0.0));
        *self.of_calls.entry((counts.now.to_bits(), counts.before.map(f64::to_bits))).or_insert_with(|| {
            let figure = match () {
                () if counts.larger() == 0.0 => String::new(),
                () if counts.before == Some(counts.now) => count(counts.now),
                () => pair(counts, Unit::Count),
            };
            self.table.index(Cell(figure, String::new(), 0, ""))
        })
    }
}
