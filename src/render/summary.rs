//! The sentences that every picture and report uses to say what it shows.

use super::text::{clip, counted, printable};
use super::units::{amount, growth, pair, percent};
use crate::profile::{Profile, Side, Unit, file_name};
use crate::transform::Study;
use crate::view::Compared;

pub(crate) const ESTIMATE_NOTE: &str =
    "≈ is an estimate: this profile has caller-to-callee totals, but no whole stacks";

/// The inputs, without their folders where that still tells them apart.
pub(crate) fn title(study: &Study) -> String {
    let describe = |profile: &Profile, shorten: fn(&str) -> &str| match &profile.about().sources[..] {
        [first, rest @ ..] if !rest.is_empty() => format!("{} and {} more", shorten(first), rest.len()),
        sources => sources.iter().map(|source| shorten(source)).collect(),
    };
    let profiles = Compared { now: study.profile(), before: study.base() };
    let mut sides = profiles.map(|profile| describe(profile, file_name));
    if sides.before.as_ref() == Some(&sides.now) {
        sides = profiles.map(|profile| describe(profile, |path| path));
    }
    let before =
        sides.before.filter(|before| *before != sides.now).map(|before| format!("{} → ", clip(&before, 50)));
    printable(&(before.unwrap_or_default() + &clip(&sides.now, 50))).into()
}

/// `wall 354 ms`, `630 samples`, or `wall 262 → 354 ms (+35%)`.
pub(crate) fn total(study: &Study) -> String {
    let (metric, total) = (study.metric(), study.compared(Side::total));
    let (name, amount) = (printable(&metric.name), pair(total, metric.unit));
    let words = if metric.counts_samples() { format!("{amount} {name}") } else { format!("{name} {amount}") };
    if total.before.is_some() { format!("{words} ({})", growth(total)) } else { words }
}

fn sample_count(count: Compared<f64>) -> String {
    if count.before.is_some() {
        format!("{} samples", pair(count, Unit::Count))
    } else {
        counted(count.now, "sample")
    }
}

/// `743 samples · sum of 3 runs · perf`.
pub(crate) fn extent(study: &Study) -> String {
    let profile = study.side();
    let counts = study.compared(|side| {
        side.sample_column()
            .filter(|&column| column != side.shown)
            .map(|column| side.columns[column].total().round())
    });
    let samples =
        counts.iter().all(Option::is_some).then(|| sample_count(counts.map(|count| count.unwrap_or(0.0))));
    let runs = study.compared(|side| side.runs as f64);
    let runs = (runs.larger() > 1.0).then(|| match runs.before {
        Some(before) => format!("means of {before} and {}", counted(runs.now, "run")),
        None => {
            let how = match profile.metric().kind {
                _ if profile.averaged => "mean",
                crate::profile::MetricKind::Peak => "largest",
                _ => "sum",
            };
            format!("{how} of {}", counted(runs.now, "run"))
        }
    });
    [samples, runs, Some(study.about().formats.join(", "))]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" · ")
}

/// The filters in force, if there are any.
pub(crate) fn filters(study: &Study) -> Option<String> {
    let (query, filters) = (study.query(), &study.query().filters);
    let conditions: Vec<String> = filters.conditions.iter().map(ToString::to_string).collect();
    let time: Vec<String> = filters.time.iter().map(ToString::to_string).collect();
    let listed = [
        ("Root", filters.root.as_slice()),
        ("Where", &conditions),
        ("Time", &time),
        ("Ignoring", &filters.ignore),
        ("Hiding", &filters.hide),
        ("Split by", query.split_by.as_slice()),
    ];
    let listed = listed
        .into_iter()
        .filter(|(_, texts)| !texts.is_empty())
        .map(|(word, texts)| format!("{word} {}", clip(&printable(&texts.join(", ")), 60)));
    let switches = [
        (filters.no_inline, "Without inlined frames"),
        (filters.own_code, "Own code only"),
        (query.normalize, "Before is scaled to the total of after"),
    ];
    let switches = switches.into_iter().filter(|&(is_on, _)| is_on).map(|(_, words)| words.into());
    let grouping = query.group_by.map(|by| format!("Grouped by {}", by.name()));
    let parts: Vec<String> = focus(study).into_iter().chain(listed).chain(grouping).chain(switches).collect();
    (!parts.is_empty()).then(|| parts.join(" · "))
}

fn focus(study: &Study) -> Option<String> {
    let (filters, whole) = (&study.query().filters, study.unfocused.as_ref()?);
    let name = match study.focus[..] {
        [only] => study.short_name(only).inline(),
        _ => clip(&printable(filters.focus.as_ref()?), 60),
    };
    let depth = filters.depth.map(|depth| format!(", depth {depth}")).unwrap_or_default();
    let (share, total) =
        (percent(study.side().total(), whole.whole), amount(whole.total, study.metric().unit));
    Some(format!("Focus on {name}{depth}: {share} of {total}"))
}
