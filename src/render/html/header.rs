//! A picture's header, as the top of the page and as the captions of its parts.

use crate::render::picture::palette::{FAINT_INK, FASTER, HEAT_OUTLINE, SLOWER, SOFT_INK};
use crate::render::picture::{Header, Swatch};
use crate::render::scene::Text;
use crate::render::text::xml;
use crate::view::report::HtmlReport;

/// Rows in faint ink are about the picture, and the others about the profile.
fn is_remark(row: &&Vec<Text>) -> bool {
    row.iter().all(|text| text.colour == FAINT_INK)
}

/// Colours become classes, since the dark theme has its own.
fn span(text: &Text) -> String {
    let classes = [(SLOWER, "grew"), (FASTER, "shrank"), (HEAT_OUTLINE[2], "hot"), (SOFT_INK, "soft")];
    let class = classes.iter().find(|(colour, _)| *colour == text.colour).map_or("plain", |(_, class)| class);
    let tag = if text.bold { "b" } else { "span" };
    format!("<{tag} class=\"{class}\">{}</{tag}> ", xml(&text.content))
}

/// The totals, and the hot spot or the findings.
pub(super) fn summary(header: &Header) -> String {
    let paragraph = |row: &Vec<Text>| format!("<p>{}</p>", row.iter().map(span).collect::<String>());
    header.rows.iter().filter(|row| !is_remark(row)).map(paragraph).collect()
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
    let remarks = header
        .rows
        .iter()
        .filter(is_remark)
        .flatten()
        .map(|text| format!("<span>{}</span>", xml(&text.content)));
    header.legend.iter().map(entry).chain(remarks).collect()
}

pub(super) fn path_caption(report: &HtmlReport) -> &'static str {
    match &report.graph.diff {
        None => {
            "From the heaviest root, the heaviest call at each step. Costs are those of this chain alone."
        }
        Some(_) if report.path.is_empty() => {
            "No function changed by the threshold, so there is no path to one."
        }
        Some(diff) if diff.regressions.is_empty() => "The heaviest route to the largest change.",
        Some(_) => "The heaviest route to the largest regression.",
    }
}
