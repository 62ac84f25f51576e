//! Turning the events of one chunk into costs.

use foldhash::HashMap;

use super::Recording;
use super::chunk::Chunk;
use super::measure::{Cost, Measure, Settings};
use super::metrics::Metrics;
use super::stacks::Stacks;
use crate::input::Fault;
use crate::profile::{Builder, ContextId, LabelsId, key};
use crate::symbols::java;

/// How to read the events of one class. Fields go by their index.
struct Layout {
    class: usize,
    measure: Measure,
    cost: Cost,
    stack: usize,
    time: Option<usize>,
    /// One wall sample stands for several of a thread that has not moved.
    samples: Option<usize>,
    thread: Option<usize>,
    state: Option<usize>,
    /// The class of what was allocated or waited for.
    subject: Option<usize>,
}

impl Layout {
    fn new(chunk: &Chunk, settings: &Settings, class: usize) -> Option<Self> {
        let event = &chunk.schema.classes[class];
        let any = |names: &[&str]| names.iter().find_map(|name| event.field(name));
        let (measure, cost) = settings.measure(&event.name, |name| event.field(name))?;
        Some(Self {
            class,
            measure,
            cost,
            stack: event.field("stackTrace")?,
            time: event.field("startTime"),
            samples: event.field("samples"),
            thread: any(&["sampledThread", "eventThread"]),
            state: event.field("state"),
            subject: any(&["objectClass", "monitorClass", "parkedClass"]),
        })
    }

    /// `STATE_RUNNABLE` is `runnable`. async-profiler's `STATE_DEFAULT` is none.
    fn state(&self, chunk: &Chunk, slots: &[u64]) -> Option<String> {
        let name = chunk.constant(self.class, self.state?, slots[self.state?])?.text("name")?;
        Some(name.trim_start_matches("STATE_").to_ascii_lowercase()).filter(|state| state != "default")
    }

    fn labels(&self, builder: &mut Builder, chunk: &Chunk, slots: &[u64]) -> LabelsId {
        let constant = |field: Option<usize>| chunk.constant(self.class, field?, slots[field?]);
        let thread = constant(self.thread)
            .and_then(|thread| thread.text("javaName").or_else(|| thread.text("osName")));
        let class = constant(self.subject).and_then(|class| Some(java::class_name(&class.text("name")?)));
        let labels = [(key::THREAD, thread), ("state", self.state(chunk, slots)), ("class", class)];
        builder.labels(labels.iter().filter_map(|(key, value)| Some((*key, value.as_deref()?))))
    }
}

struct Event {
    context: ContextId,
    labels: Option<LabelsId>,
    time: f64,
    measure: Measure,
    cost: f64,
    samples: f64,
}

impl Event {
    #[inline(always)]
    fn add_to(&self, builder: &mut Builder, metrics: &mut Metrics) {
        builder.set_labels(self.labels.unwrap_or(LabelsId::NONE));
        builder.set_time(self.time);
        metrics.add(builder, self.context, self.measure, self.cost, self.samples);
    }
}

impl Recording {
    pub(super) fn add_events(&mut self, chunk: &Chunk) -> Result<(), Fault> {
        self.settings.update(chunk);
        let settings = &self.settings;
        let layouts: Vec<Option<Layout>> =
            (0..chunk.schema.classes.len()).map(|class| Layout::new(chunk, settings, class)).collect();
        let first_start = *self.first_start.get_or_insert(chunk.header.start);
        let start = chunk.header.start.wrapping_sub(first_start) as f64;
        let (builder, mixes_wall_samples) = (&mut self.builder, settings.mixes_wall_samples());
        let mut stacks = Stacks::new(chunk, &mut self.namer);
        let (mut labels, mut has_state) = (HashMap::default(), HashMap::default());
        let (mut records, mut slots, mut unsorted) = (chunk.records(), Vec::new(), Vec::new());
        let mut last = (0, None);

        while !records.is_done() {
            let (record_type, mut fields) = records.record()?;
            // Events of one type come in long runs.
            if record_type != last.0 {
                last =
                    (record_type, chunk.event_class(record_type).and_then(|class| layouts[class].as_ref()));
            }
            let Some(layout) = last.1.filter(|layout| self.metrics.wants(layout.measure)) else { continue };
            chunk.schema.read_fields(layout.class, &mut fields, &mut slots)?;
            let slot = |field: Option<usize>| field.map(|field| slots[field]);

            let is_wall_sample = mixes_wall_samples
                && slot(layout.state).is_some_and(|state| {
                    *has_state.entry(state).or_insert_with(|| layout.state(chunk, &slots).is_some())
                });
            let (measure, cost) =
                if is_wall_sample { settings.wall_samples() } else { (layout.measure, layout.cost) };
            let samples = slot(layout.samples).unwrap_or(1) as f64;
            let cost = match cost {
                Cost::Interval(nanoseconds) => samples * nanoseconds,
                Cost::Ticks(field) => chunk.header.nanoseconds(slots[field]),
                Cost::Bytes(first, second) => {
                    slots[if slots[first] != 0 { first } else { second }] as i64 as f64
                }
            };

            let labels = builder.wants_labels().then(|| {
                let ids = [layout.thread, layout.state, layout.subject].map(slot);
                *labels.entry(ids).or_insert_with(|| layout.labels(builder, chunk, &slots))
            });
            let time = start + slot(layout.time).map_or(0.0, |ticks| chunk.header.since_start(ticks));
            let stack = stacks.get(builder, layout.class, layout.stack, slots[layout.stack]);
            // Java's numbers are signed, and the JDK writes the least of them for an unknown one.
            let event = Event { context: stack.context, labels, time, measure, cost: cost.max(0.0), samples };
            if builder.detail.timeline {
                unsorted.push(event);
            } else {
                event.add_to(builder, &mut self.metrics);
            }
            self.events += 1;
            self.truncated += u64::from(stack.is_truncated);
        }
        // Threads write their events in batches.
        unsorted.sort_by(|a, b| a.time.total_cmp(&b.time));
        for event in unsorted {
            event.add_to(builder, &mut self.metrics);
        }
        Ok(())
    }
}
