//! A picture's header, as the top of the page and as the captions of its parts.

use crate::render::picture::{Header, Line, Swatch, Tone, Word};
use crate::render::summary;
use crate::render::text::xml;
use crate::view::report::HtmlReport;

/// Tones become classes, since the dark theme has its own colours.
fn span(word: &Word) -> String {
    let class = match word.tone {
        Tone::Plain | Tone::Faint => "plain",
        Tone::Soft => "soft",
        Tone::Hot => "hot",
        Tone::Grew => "grew",
        Tone::Shrank => "shrank",
    };
    let tag = if word.text.bold { "b" } else { "span" };
    format!("<{tag} class=\"{class}\">{}</{tag}> ", xml(&word.text.content))
}

/// The totals, the hot spot or the findings, and the filters.
pub(super) fn top(header: &Header) -> String {
    let paragraph = |line: &Line| format!("<p>{}</p>", line.words.iter().map(span).collect::<String>());
    header.lines.iter().filter(|line| !line.is_remark).map(paragraph).collect()
}

/// The legend, and the remarks.
pub(super) fn caption(header: &Header) -> String {
    let entry = |(swatch, words): &(Swatch, String)| {
        let swatch: String = match swatch {
            Swatch::Fills(fills) => {
                fills.iter().map(|fill| format!("<i style=\"background:{fill}\"></i>")).collect()
            }
            Swatch::Line(stroke) => {
                let style = if stroke.dashed { "dashed" } else { "solid" };
                format!(
                    "<i class=\"line\" style=\"border-top:{}px {style} {}\"></i>",
                    stroke.width, stroke.colour
                )
            }
        };
        format!("<span><span class=\"swatch\">{swatch}</span>{}</span>", xml(words))
    };
    let remarks = header.lines.iter().filter(|line| line.is_remark).flat_map(Line::texts);
    let remarks = remarks.map(|text| format!("<span>{}</span>", xml(&text.content)));
    header.legend.iter().map(entry).chain(remarks).collect()
}

pub(super) fn functions_caption(report: &HtmlReport) -> &'static str {
    let has_estimates = report.functions.iter().any(|(_, cost)| cost.has_estimate());
    if has_estimates { summary::ESTIMATE_NOTE } else { "" }
}

pub(super) fn path_caption(report: &HtmlReport) -> String {
    let route = match report.graph.diff() {
        Some(_) if report.graph.path.steps.is_empty() => {
            return "No function changed by the threshold.".into();
        }
        Some(diff) if diff.culprit().is_none() => "The heaviest route to the largest change",
        Some(_) => "The heaviest route to the culprit",
        None if report.graph.path.goal.is_none() => {
            "From the heaviest root, the heaviest call at each step, as far as the threshold"
        }
        None if report.graph.hot_spots().own.is_none() => "The heaviest route to the hot spot",
        None => "The heaviest route to the own hot spot, and on to where most of its cost is spent",
    };
    let costs = match report.graph.study.lacks_stacks() {
        true => "This profile has no whole stacks, so a step counts all calls from the one above",
        false => "A step counts the stacks that come this very way",
    };
    format!("{route}. {costs}.")
}
