//! The callgrind format: Valgrind's and others' call totals, and Xdebug's single invocations.

mod sites;
mod totals;
mod xdebug;

pub(super) use totals::read;
pub(super) use xdebug::read_xdebug;

use crate::input::detect::Head;
use crate::input::scan::{integer, split_once};
use crate::profile::{Metric, MetricKind, Unit, text};

const MAX_EVENTS: usize = 64;

/// The value of a `key: value` line among the first.
fn header<'a>(head: &Head<'a>, key: &[u8]) -> Option<&'a [u8]> {
    head.lines().take(200).find_map(|line| Some(line.strip_prefix(key)?.strip_prefix(b":")?.trim_ascii()))
}

pub(super) fn sniff(head: &Head) -> bool {
    let has_functions = || head.lines().any(|line| line.starts_with(b"fn="));
    head.bytes.starts_with(b"# callgrind format")
        || (header(head, b"events").is_some() && (has_functions() || header(head, b"cmd").is_some()))
}

pub(super) fn sniff_xdebug(head: &Head) -> bool {
    header(head, b"creator").is_some_and(|creator| creator.starts_with(b"xdebug"))
        || header(head, b"version") == Some(b"0.9.6")
}

/// The metric for a word of the `events:` line, such as `Ir`, `Time_(10ns)` or `cpu(ms)`, and its scale.
fn event_metric(event: &[u8]) -> (Metric, f64) {
    let event = text(event);
    let (name, (unit, scale)) = match event.strip_suffix(')').and_then(|event| event.split_once('(')) {
        Some((name, unit)) => (name.trim_end_matches('_'), Unit::parse(unit)),
        None if event == "Memory" => ("Memory", (Unit::Bytes, 1.0)),
        None if event == "ns" || event.len() > 2 => (event.as_str(), Unit::parse(&event)),
        None => (event.as_str(), (Unit::Count, 1.0)),
    };
    let metric = match (name, unit) {
        ("Time", Unit::Nanoseconds) => Metric::wall(),
        ("Memory", _) => Metric::new("memory", unit).of_kind(MetricKind::Net),
        _ if unit == Unit::Nanoseconds && name == event => Metric::wall(),
        _ => Metric::new(name, unit),
    };
    (metric.also(name).also(&event), scale)
}

/// `(7) name` defines a name, `(7)` uses it again, and `(below main)` is only a name.
#[inline]
fn split_reference(value: &[u8]) -> (Option<u64>, &[u8]) {
    let numbered = value.strip_prefix(b"(").and_then(|rest| split_once(rest, b")"));
    match numbered.and_then(|(id, name)| Some((integer(id)?, name))) {
        Some((id, name)) => (Some(id), name.trim_ascii_start()),
        None => (None, value),
    }
}
