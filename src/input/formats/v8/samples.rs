//! The samples of a CPU profile, each of which lasts until the next.

use foldhash::HashMap;

use super::tree::{Contexts, LineTicks};
use super::{Functions, Tree};
use crate::input::Fault;
use crate::profile::{Builder, ContextId, Metric};

/// Times are in microseconds.
#[derive(Default)]
pub(in crate::input::formats) struct CpuProfile {
    pub tree: Tree,
    /// The id of each sample's leaf.
    pub samples: Vec<f64>,
    /// The gap before each sample.
    pub time_deltas: Vec<f64>,
    /// Where each sample was in its script, as far as a trace says. They count from 1, and 0 is unknown.
    pub lines: Vec<u32>,
    pub columns: Vec<u32>,
    pub start: f64,
    pub end: Option<f64>,
}

pub(in crate::input::formats) struct Added {
    /// When its last sample ended.
    pub end: f64,
    /// A node that is used but not listed. Such a node's samples were left out.
    pub unlisted: Option<i64>,
}

pub(in crate::input::formats) fn metrics() -> [Metric; 2] {
    [Metric::wall(), Metric::samples()]
}

/// Each sample's index, start and end, in the order of time, which `times` need not be in. The last sample
/// lasts until `end`, or else as long as the others do on average.
pub(in crate::input::formats) fn intervals(
    times: &[f64],
    end: Option<f64>,
) -> impl Iterator<Item = (usize, f64, f64)> {
    let mut order: Vec<u32> = (0..times.len() as u32).collect();
    order.sort_by(|&a, &b| times[a as usize].total_cmp(&times[b as usize]));
    let time = |sample: Option<&u32>| sample.map(|&sample| times[sample as usize]);
    let (first, last) = time(order.first()).zip(time(order.last())).unwrap_or_default();
    let mean_gap = (last - first) / (times.len() as f64 - 1.0).max(1.0);
    let end = end.unwrap_or(last + mean_gap).max(last);
    (0..times.len()).map(move |rank| {
        let sample = order[rank] as usize;
        (sample, times[sample], time(order.get(rank + 1)).unwrap_or(end))
    })
}

/// For each node whose lines are wanted, by index: their contexts, and their shares of its own cost.
type LineShares = HashMap<usize, Vec<(ContextId, f64)>>;

impl CpuProfile {
    /// Adds the samples that were taken at `from` or later to a builder that has [`metrics`].
    pub fn add_to(mut self, builder: &mut Builder, functions: &Functions, from: f64) -> Result<Added, Fault> {
        let contexts = self.tree.contexts(builder, &functions.frames)?;
        let line_shares = self.line_shares(builder, functions, &contexts);
        let add = |builder: &mut Builder, node: usize, context: ContextId, micros: f64, samples: f64| {
            let whole = [(builder.or_no_stack(context), 1.0)];
            for &(context, share) in line_shares.get(&node).map_or(&whole[..], Vec::as_slice) {
                builder.add(context, 0, (micros * 1e3).round() * share);
                builder.add(context, 1, samples * share);
            }
        };
        let mut unlisted = contexts.unlisted;
        if self.samples.is_empty() || self.time_deltas.is_empty() {
            let end = self.end.unwrap_or(self.start).max(self.start);
            let interval = (end - self.start) / self.tree.nodes.iter().map(|node| node.own).sum::<f64>();
            for (index, node) in self.tree.nodes.iter().enumerate().filter(|(_, node)| node.own > 0.0) {
                add(builder, index, contexts.by_index[index], node.own * interval, node.own);
            }
            builder.forget_timeline();
            return Ok(Added { end, unlisted });
        }

        // Times count from the profile's start, which keeps their fractions exact.
        let times = self.take_times()?;
        let mut last_end = 0.0;
        for (sample, start, end) in intervals(&times, self.end.map(|end| end - self.start)) {
            let id = self.samples[sample] as i64;
            last_end = end;
            let Some(node) = contexts.index(id) else {
                unlisted = Some(id);
                continue;
            };
            if self.start + start >= from {
                let context = builder.enter_site(contexts.by_index[node], || {
                    let column = self.columns.get(sample).copied().unwrap_or(0);
                    functions.site(self.tree.nodes[node].frame, *self.lines.get(sample)?, column)
                });
                builder.set_time(((self.start + start) * 1e3).round());
                add(builder, node, context, end - start, 1.0);
            }
        }
        Ok(Added { end: self.start + last_end, unlisted })
    }

    fn take_times(&mut self) -> Result<Vec<f64>, Fault> {
        let mut times = std::mem::take(&mut self.time_deltas);
        if self.samples.len() > times.len() {
            let (samples, deltas) = (self.samples.len(), times.len());
            return Err(Fault::Broken(format!("there are {samples} samples but {deltas} time deltas")));
        }
        times.truncate(self.samples.len());
        for index in 1..times.len() {
            times[index] += times[index - 1];
        }
        Ok(times)
    }

    fn line_shares(&self, builder: &mut Builder, functions: &Functions, contexts: &Contexts) -> LineShares {
        let mut shares = LineShares::default();
        if !builder.collects_sites() || self.lines.iter().any(|&line| line > 0) {
            return shares;
        }
        for lines in self.tree.ticks.chunk_by(|a, b| a.0 == b.0) {
            let Some(node) = contexts.index(lines[0].0) else { continue };
            let (context, frame) = (contexts.by_index[node], self.tree.nodes[node].frame);
            let all: f64 = lines.iter().map(|(_, line)| f64::from(line.ticks)).sum();
            if all > 0.0 && builder.wants_sites_in(context) {
                let share = |(_, at): &(i64, LineTicks)| {
                    let site = || functions.site(frame, at.line, 0);
                    (builder.enter_site(context, site), f64::from(at.ticks) / all)
                };
                shares.insert(node, lines.iter().map(share).collect());
            }
        }
        shares
    }
}
