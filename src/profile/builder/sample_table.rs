//! Costs by context and labels, and where asked for by time.

use std::ops::Range;

use foldhash::HashMap;

use super::Amounts;
use crate::profile::{ContextId, LabelsId, LinkId};

/// When a sample was taken, in nanoseconds. The cost of one that lasts is spread evenly over it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::profile) struct Interval {
    pub start: f64,
    pub end: f64,
}

impl Interval {
    pub fn share_within(self, range: &Range<f64>) -> f64 {
        if self.end <= self.start {
            return f64::from(range.contains(&self.start));
        }
        (self.end.min(range.end) - self.start.max(range.start)).max(0.0) / (self.end - self.start)
    }
}

/// A sample's context or link, and its labels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::profile) struct Sample<At> {
    pub at: At,
    pub labels: LabelsId,
}

#[derive(Debug, Clone, Default)]
pub(in crate::profile) struct SampleTable {
    pub at_contexts: Vec<Sample<ContextId>>,
    /// The samples of edge-only profiles have flows too.
    pub at_links: Vec<Sample<LinkId>>,
    /// Goes with `at_contexts`, if every one of those has a time.
    pub times: Vec<Interval>,
    /// Its rows go with `at_contexts` and `at_links`.
    pub amounts: Amounts,
    /// Whether samples stand in the order in which they arose. Otherwise those that are alike are merged.
    pub in_order: bool,
    /// The rows before this one take no more.
    sealed: usize,
    context_rows: HashMap<Sample<ContextId>, u32>,
    link_rows: HashMap<Sample<LinkId>, u32>,
}

impl SampleTable {
    pub fn new(metrics: usize, in_order: bool) -> Self {
        Self { amounts: Amounts::new(metrics), in_order, ..Self::default() }
    }

    pub fn has_times(&self) -> bool {
        !self.times.is_empty() && self.times.len() == self.at_contexts.len() && self.at_links.is_empty()
    }

    /// The row of a sample, which is added unless it is merged with an earlier one.
    #[inline]
    pub fn context_row(&mut self, sample: Sample<ContextId>, time: Option<Interval>) -> usize {
        let next = self.at_contexts.len();
        let repeats_last = next > self.sealed && self.at_contexts[next - 1] == sample;
        if repeats_last && (!self.in_order || self.times.last() == time.as_ref()) {
            return next - 1;
        }
        if self.in_order {
            self.at_contexts.push(sample);
            self.times.extend(time);
            return next;
        }
        let row = *self.context_rows.entry(sample).or_insert(next as u32) as usize;
        if row == next {
            self.at_contexts.push(sample);
        }
        row
    }

    #[inline]
    pub fn link_row(&mut self, sample: Sample<LinkId>) -> usize {
        let next = self.at_links.len();
        let row = *self.link_rows.entry(sample).or_insert(next as u32) as usize;
        if row == next {
            self.at_links.push(sample);
        }
        row
    }

    /// Says that other samples may come between the last one and the next.
    pub fn seal(&mut self) {
        self.sealed = self.at_contexts.len();
    }

    pub fn reverse(&mut self) {
        self.at_contexts.reverse();
        self.times.reverse();
        self.amounts.reverse(self.at_contexts.len());
    }

    /// Frees the tables that find rows. None may be added after this.
    pub fn close(&mut self) {
        (self.context_rows, self.link_rows) = Default::default();
    }
}
