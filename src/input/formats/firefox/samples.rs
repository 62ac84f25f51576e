//! A thread's samples and allocations, and the metrics that they give.

use super::document::{Meta, Process, Scalar, Thread};
use super::stacks::Stacks;
use super::table::Table;
use crate::input::Fault;
use crate::profile::{Builder, Metric, MetricKind, Unit, key};

const NANOSECONDS_PER_MILLISECOND: f64 = 1e6;

/// Each row's time, in milliseconds from the start of its process.
fn times(table: &Table) -> impl Iterator<Item = Option<f64>> {
    let (times, deltas) = (table.column("time"), table.column("timeDeltas"));
    (0..table.length).scan(0.0, move |sum, row| {
        let delta = deltas.number(row);
        *sum += delta.unwrap_or(0.0);
        Some(times.number(row).or(delta.map(|_| *sum)))
    })
}

/// The milliseconds that a sample stands for. vernier always says 1, so there it is the median that the times show.
pub(super) fn interval(meta: &Meta, threads: &[(&Process, &Thread)]) -> f64 {
    let mut gaps = Vec::new();
    for (_, thread) in threads.iter().filter(|_| meta.is_vernier()) {
        let (times, weights) = (thread.samples.column("time"), thread.samples.column("weight"));
        let gap =
            |row| Some((times.number(row + 1)? - times.number(row)?) / weights.number(row).unwrap_or(1.0));
        gaps.extend((0..thread.samples.length).filter_map(gap).filter(|gap| gap.is_finite() && *gap > 0.0));
    }
    gaps.sort_by(f64::total_cmp);
    gaps.get(gaps.len() / 2).copied().unwrap_or(meta.interval)
}

/// The nanoseconds in one of a thread's CPU deltas, if it has any. On Windows they can be cycles.
pub(super) fn cpu_scale(meta: &Meta, thread: &Thread) -> Option<f64> {
    let (unit, scale) = Unit::parse(&meta.sample_units.cpu);
    (unit == Unit::Nanoseconds && !thread.samples.column("threadCPUDelta").is_empty()).then_some(scale)
}

/// What all threads have in common.
pub(super) struct Clock {
    /// In milliseconds since 1970.
    pub start: f64,
    pub interval: f64,
    /// Whether every thread has its time on the CPU. A metric that some lacked would be too low.
    pub has_cpu: bool,
}

pub(super) fn add(
    builder: &mut Builder,
    stacks: &mut Stacks,
    clock: &Clock,
    meta: &Meta,
    thread: &Thread,
) -> Result<(), Fault> {
    let named = |name: &Option<String>, id: &Option<Scalar>| {
        let id =
            id.as_ref().map(|id| format!("({})", id.as_str().map_or_else(|| id.to_string(), String::from)));
        [name.clone(), id].into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    let labels = [
        (key::THREAD, named(&thread.name, &thread.tid)),
        (key::PROCESS, named(&thread.process_name, &thread.pid)),
    ];
    let labels = builder.labels(labels);
    builder.set_labels(labels);

    let bytes = |name| Metric::new(name, Unit::Bytes);
    let mut weighted = match thread.samples.weight_type.as_deref() {
        Some("bytes") => vec![(bytes("memory"), 1.0)],
        Some("tracing-ms") => vec![(Metric::wall(), NANOSECONDS_PER_MILLISECOND)],
        _ => vec![(Metric::wall(), clock.interval * NANOSECONDS_PER_MILLISECOND), (Metric::samples(), 1.0)],
    };
    weighted.retain(|&(_, factor)| factor > 0.0);
    // vernier counts the objects that it sampled.
    let allocated = if meta.is_vernier() { Metric::new("objects", Unit::Count) } else { bytes("alloc") };
    let tables = [
        (Some(&thread.samples), weighted, cpu_scale(meta, thread).filter(|_| clock.has_cpu)),
        (thread.js_allocations.as_ref(), vec![(allocated, 1.0)], None),
        (
            thread.native_allocations.as_ref(),
            vec![(bytes("native-memory").of_kind(MetricKind::Net), 1.0)],
            None,
        ),
    ];

    for (table, weighted, cpu_scale) in tables {
        let Some(table) = table.filter(|table| table.length > 0) else { continue };
        let cpu = cpu_scale.map(|scale| (builder.metric(Metric::cpu()), scale));
        let weighted: Vec<_> =
            weighted.into_iter().map(|(metric, factor)| (builder.metric(metric), factor)).collect();
        let [stack, weights, cpu_deltas] =
            ["stack", "weight", "threadCPUDelta"].map(|name| table.column(name));
        for (row, time) in times(table).enumerate() {
            let context = stacks.context(builder, stack.index(row))?;
            if let Some(time) = time {
                builder
                    .set_time(((meta.start_time - clock.start + time) * NANOSECONDS_PER_MILLISECOND).round());
            }
            let weight = weights.number(row).unwrap_or(1.0);
            for &(metric, factor) in &weighted {
                builder.add(context, metric, if factor == 1.0 { weight } else { (weight * factor).round() });
                // The Firefox Profiler saves a comparison with the earlier run's weights negated.
                builder.metrics[metric].signed |= weight < 0.0;
            }
            if let Some((metric, scale)) = cpu {
                builder.add(context, metric, (cpu_deltas.number(row).unwrap_or(0.0) * scale).round());
            }
        }
    }
    Ok(())
}
