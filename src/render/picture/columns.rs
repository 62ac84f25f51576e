//! The columns of a listing. The font is proportional, so a line's cells are parted by tabs and placed one by one.

use super::NodeBox;
use crate::render::scene::Text;

const GAP: f64 = 8.0;

impl Text {
    pub(crate) fn cells(&self) -> impl Iterator<Item = Text> {
        self.content.split('\t').map(|cell| Text { content: cell.into(), ..*self })
    }
}

impl NodeBox {
    /// For each line, its cells and how far from the left each starts. A line's last cell may run on.
    pub(super) fn columns(&self) -> impl Iterator<Item = Vec<(f64, Text)>> {
        let mut widths: Vec<f64> = Vec::new();
        for line in &self.lines {
            let tabs = line.content.matches('\t').count();
            widths.resize(widths.len().max(tabs), 0.0);
            for (width, cell) in
                widths.iter_mut().zip(line.cells().take(tabs)).filter(|(_, cell)| !cell.content.is_empty())
            {
                *width = width.max(cell.width() + GAP);
            }
        }
        self.lines.iter().map(move |line| {
            let starts = (0..).map(|column| widths[..column].iter().fold(0.0, |sum, width| sum + width));
            line.cells()
                .zip(starts)
                .filter(|(cell, _)| !cell.content.is_empty())
                .map(|(cell, start)| (start, cell))
                .collect()
        })
    }
}
