//! Numbers as the report's tables show them.

use serde::Serialize;

use crate::profile::Unit;
use crate::render::embed::Table;
use crate::render::units::{about, amount, count, pair, percent, signed};
use crate::view::Compared;
use crate::view::diff::Verdict;

/// A change of less than this share of the whole stays grey, whatever the verdict.
const LEAST_COLOURED: f64 = 1e-3;

/// A figure, a note beside it, the length of its bar in percent, and a class.
#[derive(Default, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Cell(String, String, u8, &'static str);

/// Makes cells, and names them by their index. Most functions are cheap, and share a few hundred.
pub(super) struct Cells {
    pub table: Table<Cell>,
    pub unit: Unit,
    /// What 100% stands for.
    pub whole: f64,
    /// The cost or change that has the longest bar.
    pub longest: f64,
}

impl Cells {
    /// `43 ms` and `74%`, or `+92.6 ms` and `1.1 → 93.7 ms`.
    pub fn cost(&mut self, value: Compared<f64>, estimated: bool, verdict: Verdict) -> usize {
        let (figure, note) = match value.before {
            None => (amount(value.now, self.unit), percent(value.now, self.whole)),
            Some(_) => (signed(value.change(), self.unit), pair(value, self.unit)),
        };
        let bar = (100.0 * value.size() / self.longest).round().min(100.0) as u8;
        let verdict = if value.size() < LEAST_COLOURED * self.whole { Verdict::Same } else { verdict };
        let class = if value.before.is_some() { verdict.name() } else { "" };
        self.table.index(Cell([about(estimated), &figure].concat(), note, bar, class))
    }

    /// `480`, or `12 → 480`. It is blank where calls were not counted.
    pub fn calls(&mut self, calls: Compared<Option<f64>>) -> usize {
        let counts = calls.map(|calls| calls.unwrap_or(0.0));
        let figure = match () {
            () if counts.larger() == 0.0 => String::new(),
            () if counts.before == Some(counts.now) => count(counts.now),
            () => pair(counts, Unit::Count),
        };
        self.table.index(Cell(figure, String::new(), 0, ""))
    }
}
