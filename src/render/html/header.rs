//! A picture's header, as the top of the page and as the captions of its parts.

use crate::render::picture::palette::{FAINT_INK, FASTER, HEAT_OUTLINE, SLOWER, SOFT_INK};
use crate::render::picture::{Header, Swatch};
use crate::render::scene::Text;
use crate::render::summary;
use crate::render::text::xml;
use crate::transform::Study;
use crate::view::report::HtmlReport;

/// Rows in faint ink are about one picture, but for the filters, which hold for the whole page.
fn is_remark(row: &[Text], study: &Study) -> bool {
    let filters = summary::filters(study);
    row.iter().all(|text| text.colour == FAINT_INK && filters.as_ref() != Some(&text.content))
}

/// Colours become classes, since the dark theme has its own.
fn span(text: &Text) -> String {
    let classes = [(SLOWER, "grew"), (FASTER, "shrank"), (HEAT_OUTLINE[2], "hot"), (SOFT_INK, "soft")];
    let class = classes.iter().find(|(colour, _)| *colour == text.colour).map_or("plain", |(_, class)| class);
    let tag = if text.bold { "b" } else { "span" };
    format!("<{tag} class=\"{class}\">{}</{tag}> ", xml(&text.content))
}

/// The totals, the hot spot or the findings, and the filters.
pub(super) fn top(header: &Header, study: &Study) -> String {
    let paragraph = |row: &Vec<Text>| format!("<p>{}</p>", row.iter().map(span).collect::<String>());
    header.rows.iter().filter(|row| !is_remark(row, study)).map(paragraph).collect()
}

/// The legend, and the remarks.
pub(super) fn caption(header: &Header, study: &Study) -> String {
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
    let remarks = header
        .rows
        .iter()
        .filter(|row| is_remark(row, study))
        .flatten()
        .map(|text| format!("<span>{}</span>", xml(&text.content)));
    header.legend.iter().map(entry).chain(remarks).collect()
}

pub(super) fn functions_caption(report: &HtmlReport) -> &'static str {
    let has_estimates = report.functions.iter().any(|(_, cost)| cost.is_estimated());
    if has_estimates { summary::ESTIMATE_NOTE } else { "" }
}

pub(super) fn path_caption(report: &HtmlReport) -> String {
    let route = match &report.graph.diff {
        Some(_) if report.path.is_empty() => return "No function changed by the threshold.".into(),
        Some(diff) if diff.regressions.is_empty() => "The heaviest route to the largest change",
        Some(_) => "The heaviest route to the largest regression",
        None => "From the heaviest root, the heaviest call at each step, as far as the threshold",
    };
    let costs = match report.flame.estimated {
        true => "This profile has no whole stacks, so a step counts all calls from the one above",
        false => "A step counts this very stack alone",
    };
    format!("{route}. {costs}.")
}
