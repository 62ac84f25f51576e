//! The metrics that a recording's measures become.

use super::measure::{MEASURES, Measure};
use crate::profile::{Builder, ContextId, Metric, Unit};

/// The metrics of one measure.
#[derive(Clone, Copy)]
struct Columns {
    measure: Measure,
    cost: Option<usize>,
    samples: usize,
}

/// Gives a measure its metrics when its first event is met.
pub(super) struct Metrics {
    columns: [Option<Columns>; MEASURES],
    /// Whether only the default measure will be shown. The others' stacks are often most of a recording.
    wants_only_default: bool,
    /// The last measure that is still worth reading.
    last_wanted: Measure,
}

impl Metrics {
    pub fn new(wants_only_default: bool) -> Self {
        Self { columns: [None; MEASURES], wants_only_default, last_wanted: Measure::LAST }
    }

    #[inline]
    pub fn wants(&self, measure: Measure) -> bool {
        measure <= self.last_wanted
    }

    #[inline]
    pub fn add(
        &mut self,
        builder: &mut Builder,
        context: ContextId,
        measure: Measure,
        cost: f64,
        samples: f64,
    ) {
        let columns = self.columns[measure as usize].get_or_insert_with(|| {
            if self.wants_only_default {
                self.last_wanted = self.last_wanted.min(measure);
            }
            let (name, unit) = measure.name_and_unit();
            let cost = unit.map(|unit| builder.metric(Metric::new(name, unit)));
            Columns { measure, cost, samples: builder.metric(Metric::samples_of(name)) }
        });
        if let Some(metric) = columns.cost {
            builder.add(context, metric, cost);
        }
        builder.add(context, columns.samples, samples);
    }

    /// Puts the metrics in order, and gives the plain names to the first that could have them.
    pub fn finish(self, builder: &mut Builder) {
        let has_allocation_samples = self.columns[Measure::Alloc as usize].is_some();
        let mut order = Vec::new();
        for columns in self.columns.into_iter().flatten().filter(|columns| self.wants(columns.measure)) {
            if columns.measure == Measure::Buffers && !has_allocation_samples {
                let (name, _) = Measure::Alloc.name_and_unit();
                builder.metrics[columns.samples] = Metric::samples_of(name);
                if let Some(cost) = columns.cost {
                    builder.metrics[cost] = Metric::new(name, Unit::Bytes);
                }
            }
            if order.is_empty() {
                builder.metrics[columns.samples] =
                    Metric::samples().also(&builder.metrics[columns.samples].name);
            }
            order.extend(columns.cost);
            order.push(columns.samples);
        }
        builder.keep_metrics(&order);
    }
}
