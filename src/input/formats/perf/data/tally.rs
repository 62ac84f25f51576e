//! The second pass: each sample's stack is worked out on any core, and counted in the order of the file.

use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::events::Event;
use super::history::Thread;
use super::recording::Recording;
use super::records::Record;
use super::sample::{OFF_CPU_EVENT, Sample};
use super::sleeps::{Sleeps, Stretch};
use super::stacks::{Location, Shortfall, Unwinder};
use crate::input::formats::perf::metrics::plain_name;

/// The time that perf gives the sleeps which it sums up as it ends.
const AT_THE_END: u64 = u64::MAX << 32;

/// A place in the tree of stacks. There is none for an empty stack.
pub(super) type Node = Option<u32>;
/// Each node's parent and the index of its location. Parents come first.
pub(super) type Nodes = IndexSet<(Node, u32), RandomState>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Measure {
    Event(usize),
    OffCpu,
    /// Time between two switches, for a recording that has no samples of it.
    OnCpu,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub stack: Node,
    pub thread: Thread,
    pub measure: Measure,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Amount {
    pub period: f64,
    pub samples: f64,
}

/// The samples of one chunk.
#[derive(Default)]
pub(super) struct Batch {
    samples: Vec<Unwound>,
    /// Their stacks, each leaf first.
    locations: Vec<Location>,
    broken: u64,
}

struct Unwound {
    event: usize,
    thread: Thread,
    time: u64,
    period: u64,
    counters: Vec<(u64, u64)>,
    stack: Range<usize>,
    shortfall: Option<Shortfall>,
}

impl Batch {
    pub fn new(mut chunk: &[u8], recording: &Recording, unwinder: &mut Unwinder) -> Self {
        let (mut batch, mut stack) = (Self::default(), Vec::new());
        while let Some(record) = Record::take(&mut chunk) {
            let Some(sample) = Sample::parse(&record, &recording.header.events) else {
                batch.broken += 1;
                continue;
            };
            let shortfall = unwinder.unwind(&record, &sample, &mut stack);
            let Sample { event, pid, tid, time, period, counters, .. } = sample;
            let (thread, start) = (recording.history.thread(pid, tid, time), batch.locations.len());
            batch.locations.extend(&stack);
            let stack = start..batch.locations.len();
            batch.samples.push(Unwound { event, thread, time, period, counters, stack, shortfall });
        }
        batch
    }
}

/// What is counted besides costs, for warnings.
#[derive(Debug, Default)]
pub(super) struct Counts {
    pub samples: u64,
    pub broken: u64,
    pub by_shortfall: [u64; 3],
    /// The time off the CPU, and the part of it whose stacks are not known.
    pub off_cpu: f64,
    pub off_cpu_without_stack: f64,
}

#[derive(Default)]
pub(super) struct Tally {
    pub locations: IndexSet<Location, RandomState>,
    pub nodes: Nodes,
    pub totals: IndexMap<Key, Amount, RandomState>,
    /// Only if it is wanted: each sample's time, the index of its key, and its period.
    pub timeline: Option<Vec<(Range<u64>, u32, u64)>>,
    pub span: Option<Range<u64>>,
    pub counts: Counts,
    /// The last stack from its root, most of which the next one shares.
    trail: Vec<(Location, u32)>,
    /// Each counter's total at its last sample.
    counters: HashMap<u64, u64>,
    sleeps: Sleeps,
    /// By event, whether its samples are taken as a thread leaves the CPU.
    is_switch: Vec<bool>,
    off_cpu_event: Option<usize>,
}

impl Tally {
    pub fn new(events: &[Event], sleeps: Sleeps, keeps_timeline: bool) -> Self {
        let off_cpu_event = events.iter().position(|event| event.name == OFF_CPU_EVENT);
        let gives_stacks_of_sleeps = |event: &Event| {
            matches!(plain_name(&event.name), "sched:sched_switch" | "context-switches" | "cs")
                && off_cpu_event.is_none()
                && !sleeps.is_empty()
        };
        let is_switch = events.iter().map(gives_stacks_of_sleeps).collect();
        Self { sleeps, is_switch, off_cpu_event, timeline: keeps_timeline.then(Vec::new), ..Self::default() }
    }

    pub fn add_batch(&mut self, batch: Batch, recording: &Recording) {
        self.counts.broken += batch.broken;
        for Unwound { event, thread, time, period, counters, stack, shortfall } in batch.samples {
            self.counts.samples += 1;
            if let Some(shortfall) = shortfall {
                self.counts.by_shortfall[shortfall as usize] += 1;
            }
            let stack = self.intern(&batch.locations[stack]);
            let key = |measure| Key { stack, thread, measure };
            if Some(event) == self.off_cpu_event {
                // Of a sum of sleeps, nothing is known but that they fell within the recording.
                let when = if time >= AT_THE_END {
                    self.span.clone()
                } else {
                    Some(time.saturating_sub(period)..time)
                };
                self.add(key(Measure::OffCpu), when.unwrap_or_default(), period);
                continue;
            }
            if counters.is_empty() {
                self.add(key(Measure::Event(event)), time..time, period);
            }
            for (id, total) in counters {
                let growth = total.saturating_sub(self.counters.insert(id, total).unwrap_or(0));
                if let Some(member) = recording.header.events.with_id(id)
                    && growth > 0
                {
                    self.add(key(Measure::Event(member)), time..time, growth);
                }
            }
            if self.is_switch[event]
                && let Some(Stretch { time, .. }) = self.sleeps.claim(thread.tid, time)
            {
                self.counts.off_cpu += (time.end - time.start) as f64;
                self.add(key(Measure::OffCpu), time.clone(), time.end - time.start);
            }
        }
    }

    /// Adds the time of threads that no sample accounts for, so that wall time is whole.
    pub fn add_unsampled_time(&mut self, recording: &Recording, has_samples_on_cpu: bool) {
        if !self.is_switch.contains(&true) {
            return;
        }
        let sleeps = std::mem::take(&mut self.sleeps);
        let mut add = |measure, Stretch { pid, tid, time }| {
            let (thread, length) = (recording.history.thread(pid, tid, time.end), time.end - time.start);
            if length > 0 {
                self.add(Key { stack: None, thread, measure }, time, length);
            }
            length as f64
        };
        let without_stack: f64 = sleeps.unclaimed().map(|sleep| add(Measure::OffCpu, sleep)).sum();
        if !has_samples_on_cpu {
            for run in sleeps.runs() {
                add(Measure::OnCpu, run);
            }
        }
        self.counts.off_cpu += without_stack;
        self.counts.off_cpu_without_stack = without_stack;
    }

    #[inline]
    fn add(&mut self, key: Key, time: Range<u64>, period: u64) {
        let entry = self.totals.entry(key);
        let index = entry.index() as u32;
        let amount = entry.or_default();
        amount.period += period as f64;
        amount.samples += 1.0;
        let span = self.span.get_or_insert(time.clone());
        *span = span.start.min(time.start)..span.end.max(time.end);
        if let Some(timeline) = &mut self.timeline {
            timeline.push((time, index, period));
        }
    }

    fn intern(&mut self, stack: &[Location]) -> Node {
        let shared =
            self.trail.iter().zip(stack.iter().rev()).take_while(|((seen, _), next)| seen == *next).count();
        self.trail.truncate(shared);
        let mut node = self.trail.last().map(|&(_, node)| node);
        for &location in stack.iter().rev().skip(shared) {
            let (index, _) = self.locations.insert_full(location);
            let (child, _) = self.nodes.insert_full((node, index as u32));
            self.trail.push((location, child as u32));
            node = Some(child as u32);
        }
        node
    }
}
