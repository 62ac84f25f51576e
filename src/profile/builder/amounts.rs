//! Costs and calls while they are being added up.

use crate::profile::Column;

/// Costs beyond this could not be summed and squared.
const MAX_COST: f64 = 1e30;

/// Its rows are contexts and links, or else samples at those. Each list is only as long as its last amount needs.
#[derive(Debug, Clone, Default)]
pub(in crate::profile) struct Amounts {
    /// One for each metric.
    pub columns: Vec<Column>,
    /// Calls into the contexts of stacks.
    pub calls: Vec<f64>,
    pub link_calls: Vec<f64>,
}

#[inline]
pub(super) fn add_at(list: &mut Vec<f64>, index: usize, amount: f64) {
    if index >= list.len() {
        list.resize(index + 1, 0.0);
    }
    list[index] += amount;
}

#[inline]
fn add_from(sums: &mut Vec<f64>, row: usize, amounts: &[f64], from_row: usize, share: f64) {
    if let Some(&amount) = amounts.get(from_row) {
        add_at(sums, row, share * amount);
    }
}

impl Amounts {
    pub fn new(metrics: usize) -> Self {
        Self { columns: vec![Column::default(); metrics], ..Self::default() }
    }

    /// Adds a share of a context's row in `other`. Each of `columns` is one there and one here.
    #[inline]
    pub fn add_context(
        &mut self,
        row: usize,
        other: &Self,
        from_row: usize,
        columns: &[(usize, usize)],
        share: f64,
    ) {
        for &(from, to) in columns {
            let (costs, sums) = (&other.columns[from], &mut self.columns[to]);
            add_from(&mut sums.own, row, &costs.own, from_row, share);
            add_from(&mut sums.outermost, row, &costs.outermost, from_row, share);
        }
        add_from(&mut self.calls, row, &other.calls, from_row, share);
    }

    /// The same for a link's row.
    #[inline]
    pub fn add_link(&mut self, row: usize, other: &Self, from_row: usize, columns: &[(usize, usize)]) {
        for &(from, to) in columns {
            add_from(&mut self.columns[to].flow, row, &other.columns[from].flow, from_row, 1.0);
        }
        add_from(&mut self.link_calls, row, &other.link_calls, from_row, 1.0);
    }

    /// Adds all of `other`. `contexts` and `links` give the row here of each of its rows.
    pub fn add_all(&mut self, other: &Self, contexts: &[u32], links: &[u32], columns: &[(usize, usize)]) {
        let add = |sums: &mut Vec<f64>, amounts: &[f64], rows: &[u32]| {
            let rows = &rows[..amounts.len().min(rows.len())];
            let needed = rows.iter().max().map_or(0, |&last| last as usize + 1);
            sums.resize(sums.len().max(needed), 0.0);
            for (&amount, &row) in amounts.iter().zip(rows) {
                sums[row as usize] += amount;
            }
        };
        add(&mut self.calls, &other.calls, contexts);
        add(&mut self.link_calls, &other.link_calls, links);
        for &(from, to) in columns {
            let (costs, sums) = (&other.columns[from], &mut self.columns[to]);
            add(&mut sums.own, &costs.own, contexts);
            add(&mut sums.outermost, &costs.outermost, contexts);
            add(&mut sums.flow, &costs.flow, links);
        }
    }

    /// Whether a context's row holds anything.
    pub fn has_any(&self, row: usize) -> bool {
        let is_set = |list: &Vec<f64>| list.get(row).is_some_and(|&amount| amount != 0.0);
        is_set(&self.calls)
            || self.columns.iter().any(|column| is_set(&column.own) || is_set(&column.outermost))
    }

    /// Keeps only the columns at `indexes`, in that order.
    pub fn keep_columns(&mut self, indexes: &[usize]) {
        self.columns = indexes.iter().map(|&index| std::mem::take(&mut self.columns[index])).collect();
    }

    /// Turns the order of its first `rows` rows of contexts round.
    pub fn reverse(&mut self, rows: usize) {
        let costs = self.columns.iter_mut().flat_map(|column| [&mut column.own, &mut column.outermost]);
        for list in costs.chain([&mut self.calls]).filter(|list| !list.is_empty()) {
            list.resize(rows, 0.0);
            list.reverse();
        }
    }

    /// Whether every amount is a number, and not too large.
    pub fn are_sane(&self) -> bool {
        let costs = self.columns.iter().flat_map(|column| [&column.own, &column.flow, &column.outermost]);
        costs.chain([&self.calls, &self.link_calls]).flatten().all(|amount| amount.abs() <= MAX_COST)
    }
}
