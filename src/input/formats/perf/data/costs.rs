//! From the tally to the builder: contexts, metrics, labels and times.

use foldhash::HashMap;

use super::events::Event;
use super::frames::Frames;
use super::history::History;
use super::tally::{Amount, Key, Measure, Nodes, Tally};
use crate::input::formats::perf::metrics::{add_with_samples, is_clock, metric_of, plain_name};
use crate::input::formats::perf::naming::name_with_id;
use crate::profile::{Builder, ContextId, Function, Metric, Unit};

const ON_CPU: &str = "(on cpu)";

/// The name of the metric whose samples tell where time on the CPU went, if an event does.
pub(super) fn timekeeper(events: &[Event]) -> Option<String> {
    let ticks_evenly =
        |event: &&Event| plain_name(&event.name).ends_with("cycles") && event.frequency().is_some();
    let event =
        events.iter().find(|event| is_clock(&event.name)).or_else(|| events.iter().find(ticks_evenly))?;
    Some(metric_of(&event.name, true).name)
}

/// The indexes of the metrics. Each is followed by the count of its samples.
struct Columns {
    by_event: Vec<usize>,
    /// Only where time off the CPU was recorded.
    wall_and_off_cpu: Option<(usize, usize)>,
    timekeeper: Option<usize>,
}

impl Columns {
    fn new(builder: &mut Builder, events: &[Event], tally: &Tally) -> Self {
        let (mut is_sampled, mut has_wall) = (vec![false; events.len()], false);
        for key in tally.totals.keys() {
            match key.measure {
                Measure::Event(event) => is_sampled[event] = true,
                Measure::OffCpu | Measure::OnCpu => has_wall = true,
            }
        }
        let mut add = |metric| add_with_samples(builder, metric);
        let column = |(event, is_sampled): (&Event, bool)| {
            if is_sampled { add(metric_of(&event.name, true)) } else { 0 }
        };
        let by_event = events.iter().zip(is_sampled).map(column).collect();
        let wall_and_off_cpu =
            has_wall.then(|| (add(Metric::wall()), add(Metric::new("off-cpu", Unit::Nanoseconds))));
        let timekeeper = timekeeper(events).and_then(|name| Metric::find(&builder.metrics, &name));
        Self { by_event, wall_and_off_cpu, timekeeper }
    }

    fn add(
        &self,
        builder: &mut Builder,
        events: &[Event],
        context: ContextId,
        measure: Measure,
        amount: Amount,
    ) {
        let mut add = |metric: usize, cost: f64| {
            builder.add(context, metric, cost);
            builder.add(context, metric + 1, amount.samples);
        };
        if let Measure::Event(event) = measure {
            add(self.by_event[event], amount.period);
        }
        let Some((wall, off_cpu)) = self.wall_and_off_cpu else { return };
        match measure {
            Measure::Event(event) if self.timekeeper == Some(self.by_event[event]) => {
                let frequency = events[event].frequency().filter(|_| !is_clock(&events[event].name));
                add(
                    wall,
                    frequency.map_or(amount.period, |hertz| amount.samples * (1e9 / hertz as f64).round()),
                );
            }
            Measure::Event(_) => {}
            Measure::OnCpu => add(wall, amount.period),
            Measure::OffCpu => {
                add(wall, amount.period);
                add(off_cpu, amount.period);
            }
        }
    }
}

/// Adds everything, and gives the index of the metric to show.
pub(super) fn add_costs(
    builder: &mut Builder,
    tally: &mut Tally,
    frames: &Frames,
    history: &History,
    events: &[Event],
) -> usize {
    let columns = Columns::new(builder, events, tally);
    let contexts = contexts(builder, tally, frames);
    let mut labels = HashMap::default();
    let mut add = |builder: &mut Builder, key: &Key, amount: Amount| {
        if builder.wants_labels() {
            let labels = *labels.entry(key.thread).or_insert_with(|| {
                let [thread, process] = history.names_of(&key.thread);
                let (tid, pid) = (key.thread.tid as i32, key.thread.pid as i32);
                builder
                    .labels([("thread", name_with_id(thread, tid)), ("process", name_with_id(process, pid))])
            });
            builder.set_labels(labels);
        }
        let context = match key.stack {
            Some(node) if key.measure == Measure::OffCpu => {
                contexts[sleeper(node, &tally.nodes, frames) as usize]
            }
            Some(node) => contexts[node as usize],
            None if key.measure == Measure::OnCpu => {
                let frame = builder.frame(Function::pseudo(ON_CPU));
                builder.stack([frame])
            }
            None => builder.stack([]),
        };
        columns.add(builder, events, context, key.measure, amount);
    };
    // Without times, every sample has 0.
    let span = tally.span.clone().filter(|span| span.end > 0);
    if let Some(timeline) = &mut tally.timeline {
        timeline.sort_by_key(|(time, ..)| time.start);
        for (time, index, period) in timeline {
            if let Some(span) = &span {
                builder.set_interval((time.start - span.start) as f64, (time.end - span.start) as f64);
            }
            add(
                builder,
                &tally.totals.keys()[*index as usize],
                Amount { period: *period as f64, samples: 1.0 },
            );
        }
    } else {
        if let Some(span) = span {
            builder.set_interval(0.0, (span.end - span.start) as f64);
        }
        for (key, &amount) in &tally.totals {
            add(builder, key, amount);
        }
    }
    columns.wall_and_off_cpu.map_or(0, |(wall, _)| wall)
}

/// The node that called the scheduler. Otherwise all waiting would be one hot spot.
fn sleeper(mut node: u32, nodes: &Nodes, frames: &Frames) -> u32 {
    while let (Some(caller), location) = nodes[node as usize]
        && frames.is_in_scheduler(location)
    {
        node = caller;
    }
    node
}

/// The context of each node.
fn contexts(builder: &mut Builder, tally: &Tally, frames: &Frames) -> Vec<ContextId> {
    let mut contexts: Vec<ContextId> = Vec::with_capacity(tally.nodes.len());
    for &(parent, location) in &tally.nodes {
        let mut context = parent.map_or(ContextId::OUTSIDE, |parent| contexts[parent as usize]);
        let caller = || Some(frames.at(tally.nodes[parent? as usize].1).last()?.frame);
        for step in frames.at(location) {
            // Nameless frames of one module are seldom one function, so they must not look like recursion.
            if step.is_unknown && caller() == Some(step.frame) {
                continue;
            }
            context = builder.child(context, step.frame);
            if let Some(site) = step.site {
                context = builder.child(context, site);
            }
        }
        contexts.push(context);
    }
    contexts
}
