//! The metrics that perf's events stand for, in its text and in its recordings alike.

use crate::profile::{Builder, Metric, Unit};

/// How the names of the kinds of core start, on CPUs that have several.
const KINDS_OF_CORE: [&str; 6] = ["cpu_core", "cpu_atom", "cpu_lowpower", "armv8_", "armv9_", "apple_"];
const MODIFIERS: &str = "ukhIGHpPSDWe";

/// An event without its terms and modifiers: `cycles` for `cycles/period=1000/u` and `cycles:u`.
pub(super) fn plain_name(event: &str) -> &str {
    let (event, _) = split_modifiers(event);
    match event.split_once('/') {
        // A first term without a value is the event, and what stands before it is the unit that counts it.
        Some((name, terms)) => match terms.split([',', '/']).next() {
            Some(first) if !first.is_empty() && !first.contains('=') => split_modifiers(first).0,
            _ => name,
        },
        None => event,
    }
}

fn split_modifiers(event: &str) -> (&str, &str) {
    let are_modifiers =
        |(_, letters): &(&str, &str)| letters.chars().all(|letter| MODIFIERS.contains(letter));
    event.rsplit_once(':').filter(are_modifiers).unwrap_or((event, ""))
}

/// Whether the event's period is the CPU time that has passed.
pub(super) fn is_clock(event: &str) -> bool {
    matches!(plain_name(event), "cpu-clock" | "task-clock")
}

/// A hybrid CPU counts one event once on each kind of core: `cpu_core/cycles/P` and `cpu_atom/cycles/P`.
fn on_any_core(event: &str) -> String {
    let parts = event.split_once('/').and_then(|(core, rest)| Some((core, rest.rsplit_once('/')?)));
    match parts {
        // A raw code means another event on each kind.
        Some((core, (name, modifiers)))
            if KINDS_OF_CORE.iter().any(|kind| core.starts_with(kind)) && plain_name(event) != core =>
        {
            let modifiers = modifiers.trim_start_matches(':');
            if modifiers.is_empty() { name.into() } else { format!("{name}:{modifiers}") }
        }
        _ => event.into(),
    }
}

/// Without periods, a sample counts as one.
pub(super) fn metric_of(event: &str, has_periods: bool) -> Metric {
    let name = if event.is_empty() { "events".into() } else { on_any_core(event) };
    let plain = plain_name(event);
    let metric = match has_periods {
        true if is_clock(event) => Metric::new(&name, Unit::Nanoseconds).also(Metric::cpu().name),
        true if plain.starts_with("sched:sched_stat_") => Metric::new(&name, Unit::Nanoseconds),
        _ => Metric::new(&name, Unit::Count),
    };
    if plain == name || plain.is_empty() { metric } else { metric.also(plain) }
}

/// The index of `metric`, which is added if it is new. The next metric counts its samples.
pub(super) fn add_with_samples(builder: &mut Builder, metric: Metric) -> usize {
    let (samples, count) = (Metric::samples_of(&metric.name), builder.metrics.len());
    let index = builder.metric(metric);
    if index == count {
        builder.metric(if index == 0 { Metric::samples() } else { samples });
    }
    index
}

/// Says what a reader of the default picture would not expect.
pub(super) fn warn_of_shape(builder: &mut Builder, has_call_chains: bool) {
    if !builder.is_empty() && !has_call_chains {
        builder.warn("there are no call chains, so this is a flat profile; record with `perf record -g`");
    }
    let events: Vec<Metric> = builder.metrics.iter().step_by(2).cloned().collect();
    if let [first, others @ ..] = &events[..]
        && !others.is_empty()
        && !events.contains(&Metric::wall())
    {
        builder.warn(format!(
            "events are not added up: the default is {}, and --metric selects {}",
            first.name,
            Metric::list(others)
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_is_one_metric_on_every_kind_of_core() {
        for (event, name, plain) in [
            ("cycles:u", "cycles:u", "cycles"),
            ("cpu_core/cycles/P", "cycles:P", "cycles"),
            ("cpu_atom/cycles:P/", "cycles:P", "cycles"),
            ("armv8_cortex_a53/cycles/", "cycles", "cycles"),
            ("cpu_atom/event=0x3c/", "cpu_atom/event=0x3c/", "cpu_atom"),
            ("uncore_imc_0/cas_count_read/", "uncore_imc_0/cas_count_read/", "cas_count_read"),
            ("cpu-clock/freq=999/u", "cpu-clock/freq=999/u", "cpu-clock"),
            ("sched:sched_switch", "sched:sched_switch", "sched:sched_switch"),
        ] {
            assert_eq!((&*metric_of(event, true).name, plain_name(event)), (name, plain));
        }
    }
}
