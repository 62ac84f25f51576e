//! A picture as Graphviz's DOT.

use std::fmt::Write;

use super::picture::palette::FAINT_INK;
use super::picture::{Header, Line, NodeBox, Picture, SMALL_TEXT, Swatch};
use super::scene::Text;
use super::text::xml;

const POINTS_PER_INCH: f64 = 72.0;
/// Graphviz's reader refuses a run of text longer than 16 KiB, and escaping can make one six times as long.
const LONGEST_TEXT: usize = 1500;

const SETTINGS: &str = r#"  graph [fontname="Arial", labelloc=t, labeljust=l, nodesep=0.25, ranksep=0.3, pad=0.25, outputorder=edgesfirst, tooltip=" "];
  node [fontname="Arial", shape=box, style="rounded,filled", margin="0.08,0.04"];
  edge [fontname="Arial"];
"#;

/// Graphviz expands `\N` and its kin even in HTML labels, unless the backslash is doubled.
fn markup(text: &Text) -> String {
    let content =
        xml(&super::text::clip(&text.content, LONGEST_TEXT)).replace('\\', "\\\\").replace("]]", "]&#93;");
    let content = if content.is_empty() { " ".into() } else { content };
    let content = if text.bold { format!("<b>{content}</b>") } else { content };
    format!(r#"<font point-size="{}" color="{}">{content}</font>"#, text.size, text.colour)
}

/// Tooltips are unescaped twice, so a backslash is two entities.
fn tooltip(text: &str) -> String {
    xml(&super::text::clip(text, LONGEST_TEXT)).replace('\\', "&#92;&#92;").replace('\n', "&#10;")
}

fn header(header: &Header) -> String {
    let line = |line: Line| {
        format!(
            r#"<tr><td align="left">{}</td></tr>"#,
            line.texts().map(markup).collect::<Vec<_>>().join("  ")
        )
    };
    let mut rows: String = header.all_lines().map(line).collect();
    let cell = |text: Text| format!("<td>{}</td>", markup(&text));
    let entry = |(swatch, words): &(Swatch, String)| {
        let swatch = match swatch {
            Swatch::Fills(fills) => {
                fills.iter().map(|fill| format!(r#"<td bgcolor="{fill}" width="13"> </td>"#)).collect()
            }
            Swatch::Line(stroke) => {
                cell(Text::bold(if stroke.dashed { "- - -" } else { "——" }, 14.0, stroke.colour))
            }
        };
        swatch + &cell(Text::plain(format!(" {words}    "), SMALL_TEXT + 1.0, FAINT_INK))
    };
    if !header.legend.is_empty() {
        let cells: String = header.legend.iter().map(entry).collect();
        rows += &format!(
            r#"<tr><td align="left"><table align="left" border="0" cellspacing="0" cellpadding="1"><tr>{cells}</tr></table></td></tr>"#
        );
    }
    format!(r#"<table border="0" cellspacing="0" cellpadding="2">{rows}</table>"#)
}

fn node_label(node: &NodeBox) -> String {
    let badges =
        (!node.badges.is_empty()).then(|| node.badges.iter().map(markup).collect::<Vec<_>>().join(" "));
    let align = if node.is_listing { r#" align="left""# } else { "" };
    let columns = node.lines.iter().map(|line| line.cells().count()).max().unwrap_or(1);
    let row = |cells: Vec<String>| {
        let span = if cells.len() < columns { format!(r#" colspan="{columns}""#) } else { String::new() };
        format!("<tr><td{align}{span}>{}</td></tr>", cells.join(&format!("  </td><td{align}>")))
    };
    let lines = node.lines.iter().map(|line| line.cells().map(|cell| markup(&cell)).collect());
    let rows: String = badges.map(|badges| vec![badges]).into_iter().chain(lines).map(row).collect();
    format!(r#"<table border="0" cellspacing="0" cellpadding="0">{rows}</table>"#)
}

impl Picture {
    /// The picture in Graphviz's language, for Graphviz to lay out.
    pub fn to_dot(&self) -> String {
        let mut dot = format!("digraph calldot {{\n{SETTINGS}  label=<{}>;\n", header(&self.header));
        for (index, node) in self.boxes.iter().enumerate() {
            let (width, height) = (node.size().width / POINTS_PER_INCH, node.size().height / POINTS_PER_INCH);
            _ = writeln!(
                dot,
                r#"  n{index} [label=<{}>, width={width:.2}, height={height:.2}, fillcolor="{}", color="{}", penwidth={:.1}, tooltip="{}"];"#,
                node_label(node),
                node.fill,
                node.outline.colour,
                node.outline.width,
                tooltip(&node.tooltip),
            );
        }
        for arrow in &self.arrows {
            let label =
                arrow.label.as_ref().map(|label| format!(", label=< {}>", markup(label))).unwrap_or_default();
            // Weight alone keeps the spine nearly straight. A `group` would too, with half as many crossings again.
            let weight = if arrow.on_spine { 20.0 } else { 1.0 + (7.5 * arrow.weight).round() };
            let style = if arrow.stroke.dashed { ", style=dashed" } else { "" };
            _ = writeln!(
                dot,
                r#"  n{} -> n{} [color="{}", penwidth={:.1}, weight={weight}, arrowsize=0.7, fontsize={SMALL_TEXT}, tooltip="{}"{label}{style}];"#,
                arrow.from,
                arrow.to,
                arrow.stroke.colour,
                arrow.stroke.width,
                tooltip(&arrow.tooltip),
            );
        }
        dot + "}\n"
    }
}
