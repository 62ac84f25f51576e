//! The sentences that every picture and report uses to say what it shows.

use super::names::ShortName;
use super::text::{clip, counted, printable};
use super::units::{amount, growth, pair, percent};
use crate::profile::{Profile, Unit, file_name};
use crate::transform::Study;
use crate::view::Compared;

pub(crate) const ESTIMATE_NOTE: &str =
    "≈ is an estimate: this profile has caller-to-callee totals, but no whole stacks";

/// The inputs, without their folders where that still tells them apart.
pub(crate) fn title(study: &Study) -> String {
    let describe = |side: &Profile, shorten: fn(&str) -> &str| match &side.about.sources[..] {
        [first, rest @ ..] if !rest.is_empty() => format!("{} and {} more", shorten(first), rest.len()),
        sources => sources.iter().map(|source| shorten(source)).collect(),
    };
    let mut sides = study.compared(|side| describe(side, file_name));
    if sides.before.as_ref() == Some(&sides.now) {
        sides = study.compared(|side| describe(side, |path| path));
    }
    let before =
        sides.before.filter(|before| *before != sides.now).map(|before| format!("{} → ", clip(&before, 50)));
    printable(&(before.unwrap_or_default() + &clip(&sides.now, 50))).into()
}

/// `wall 354 ms`, `630 samples`, or `wall 262 → 354 ms (+35%)`.
pub(crate) fn total(study: &Study) -> String {
    let (metric, total) = (study.profile().metric(), study.compared(Profile::total));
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
    let profile = study.profile();
    let counts = study.compared(|side| {
        side.sample_column()
            .filter(|&column| column != side.about.metric)
            .map(|column| side.columns[column].total().round())
    });
    let samples =
        counts.iter().all(Option::is_some).then(|| sample_count(counts.map(|count| count.unwrap_or(0.0))));
    let runs = study.compared(|side| side.about.runs as f64);
    let runs = (runs.larger() > 1.0).then(|| match runs.before {
        Some(before) => format!("means of {before} and {}", counted(runs.now, "run")),
        None => {
            format!("{} of {}", if profile.about.averaged { "mean" } else { "sum" }, counted(runs.now, "run"))
        }
    });
    [samples, runs, Some(profile.about.formats.join(", "))]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" · ")
}

/// The filters in force, if there are any.
pub(crate) fn filters(study: &Study) -> Option<String> {
    let (filters, profile) = (&study.filters, study.profile());
    let focus = study.focus.zip(study.unfocused.as_ref()).map(|(focus, whole)| {
        let name = ShortName::of(profile.function(focus)).inline();
        let depth = filters.depth.map(|depth| format!(", depth {depth}")).unwrap_or_default();
        format!(
            "Focus on {name}{depth}: {} of {}",
            percent(profile.total(), whole.whole),
            amount(whole.total, profile.metric().unit)
        )
    });
    let listed = [
        ("Root", filters.root.as_slice()),
        ("Threads", &filters.threads),
        ("Ignoring", &filters.ignore),
        ("Hiding", &filters.hide),
    ];
    let listed = listed
        .into_iter()
        .filter(|(_, texts)| !texts.is_empty())
        .map(|(word, texts)| format!("{word} {}", clip(&printable(&texts.join(", ")), 60)));
    let normalized = (filters.normalize && study.base().is_some())
        .then(|| "Before is scaled to the total of after".to_string());
    let parts: Vec<String> = focus.into_iter().chain(listed).chain(normalized).collect();
    (!parts.is_empty()).then(|| parts.join(" · "))
}
