//! Basic blocks as a picture, coloured by their self cost.

use std::collections::BTreeMap;
use std::ops::Range;

use super::AnnotationStyle;
use crate::render::names::ShortName;
use crate::render::picture::palette::*;
use crate::render::picture::{Arrow, Header, Line, NodeBox, Picture, SMALL_TEXT, Swatch, Tone, Word};
use crate::render::scene::{Colour, Stroke, Text};
use crate::render::summary;
use crate::render::text::{clip, counted, printable};
use crate::render::units::{change, percent, signed};
use crate::symbols::elf::SourceLine;
use crate::view::Compared;
use crate::view::annotate::SourceFolders;
use crate::view::annotate::blocks::{Blocks, Way};
use crate::view::annotate::listing::{Listing, Routine, Step};

const CODE_TEXT: f64 = 12.0;
const LONGEST_LINE: usize = 64;
/// In a longer function, blocks that cost nothing show only how they end.
const WRITTEN_IN_FULL: usize = 120;
/// An instruction with this share is bold.
const HOT_SHARE: f64 = 0.05;

struct Painter<'a> {
    listing: &'a Listing<'a>,
    style: &'a AnnotationStyle,
    quotes: BTreeMap<&'a SourceLine, String>,
    /// The size of the hottest block.
    hottest: f64,
    /// Blocks with a smaller share are shortened.
    least: f64,
}

/// The start of a line of source says most.
fn start_of(quote: &str) -> String {
    quote.char_indices().nth(LONGEST_LINE).map_or(quote.into(), |(end, _)| format!("{}…", &quote[..end]))
}

fn own(steps: &[Step]) -> Compared<f64> {
    steps.iter().map(|step| step.own).sum()
}

impl Listing<'_> {
    pub fn to_picture(
        &self,
        style: &AnnotationStyle,
        folders: &SourceFolders,
        title: Option<&str>,
    ) -> Picture {
        let graphs: Vec<(&Routine, Blocks)> =
            self.routines.iter().map(|routine| (routine, routine.blocks())).collect();
        let sizes = graphs.iter().flat_map(|(routine, graph)| {
            graph.blocks.iter().map(|block| own(&routine.steps[block.clone()]).size())
        });
        let is_long =
            self.routines.iter().map(|routine| routine.steps.len()).sum::<usize>() > WRITTEN_IN_FULL;
        let painter = Painter {
            listing: self,
            style,
            quotes: self.quotes(folders),
            hottest: sizes.fold(f64::MIN_POSITIVE, f64::max),
            least: style.threshold.unwrap_or(if is_long { f64::MIN_POSITIVE } else { 0.0 }),
        };
        let (mut boxes, mut arrows) = (Vec::new(), Vec::new());
        for (routine, graph) in &graphs {
            arrows.extend(painter.arrows(routine, graph, boxes.len()));
            boxes.extend(graph.blocks.iter().map(|block| painter.node_box(routine, block.clone())));
        }
        Picture { header: painter.header(title, boxes.len(), &arrows), boxes, arrows }
    }
}

impl Painter<'_> {
    /// From 0 to 1.
    fn heat(&self, steps: &[Step]) -> f64 {
        (own(steps).size() / self.hottest).powf(0.7)
    }

    fn figure(&self, cost: Compared<f64>) -> String {
        match cost.before {
            _ if cost.size() == 0.0 => String::new(),
            None => percent(cost.now, self.listing.own.larger()),
            Some(_) => signed(cost.change(), self.listing.subject.unit()),
        }
    }

    fn node_box(&self, routine: &Routine, block: Range<usize>) -> NodeBox {
        let steps = &routine.steps[block.clone()];
        let (cost, heat) = (own(steps), self.heat(steps));
        let label = match block.start {
            0 => clip(
                &printable(&ShortName::of(&crate::profile::Function::named(&routine.name)).inline()),
                LONGEST_LINE,
            ),
            start => routine.label(start, self.style.full_addresses) + ":",
        };
        let amount = change(cost, self.listing.subject.unit());
        let heading = match cost.before {
            _ if cost.larger() == 0.0 => label,
            None => format!("{label}  {} · {amount}", self.figure(cost)),
            Some(_) => format!("{label}  {amount}"),
        };
        let mut lines = vec![Text::bold(
            &heading,
            (CODE_TEXT + 4.0 * heat).round(),
            if heat > 0.0 { INK } else { SOFT_INK },
        )];
        let is_cold =
            steps.iter().map(|step| self.listing.share(step)).sum::<f64>() < self.least && steps.len() > 2;
        let hidden = if is_cold { steps.len() - 1 } else { 0 };
        lines.extend(is_cold.then(|| {
            Text::plain(format!("… {}", counted(hidden as f64, "instruction")), SMALL_TEXT, FAINT_INK)
        }));
        let mut line = None;
        for step in &steps[hidden..] {
            let quote = step.line.as_ref().filter(|&new| line.replace(new) != Some(new));
            lines.extend(quote.map(|line| Text::plain(start_of(&self.quotes[line]), SMALL_TEXT, FOCUS)));
            lines.extend(self.instruction(routine, step));
        }
        let (fill, outline) = match cost.before {
            None => (Colour::along(&HEAT, heat), Colour::along(&HEAT_OUTLINE, heat)),
            Some(_) if cost.size() == 0.0 => (UNCHANGED_FILL, HEAT_OUTLINE[0]),
            Some(_) if cost.change() > 0.0 => (Colour::along(&SLOWER_FILL, heat), SLOWER),
            Some(_) => (Colour::along(&FASTER_FILL, heat), FASTER),
        };
        let tooltip = format!(
            "{heading}\n{} from {:#x}",
            counted(steps.len() as f64, "instruction"),
            steps[0].instruction.address
        );
        NodeBox {
            badges: Vec::new(),
            lines,
            is_listing: true,
            fill,
            outline: Stroke::solid(outline, 1.0 + heat),
            tooltip,
        }
    }

    /// Its line, and one for what its calls cost.
    fn instruction(&self, routine: &Routine, step: &Step) -> impl Iterator<Item = Text> {
        let comment = step.comment(self.style).map(|comment| format!(" {comment}")).unwrap_or_default();
        let operands = clip(&(routine.operands(step, self.style) + &comment), LONGEST_LINE);
        let cells = format!("{}\t{}\t{operands}", self.figure(step.own), step.instruction.mnemonic);
        let bold = step.own.size() > HOT_SHARE * self.listing.own.larger();
        let code = Text {
            bold,
            ..Text::plain(cells, CODE_TEXT, if self.listing.share(step) > 0.0 { INK } else { SOFT_INK })
        };
        let called = self
            .listing
            .called(step, self.style)
            .map(|called| format!("\t\t→ {}", clip(&called, LONGEST_LINE)));
        std::iter::once(code).chain(called.map(|called| Text::bold(called, CODE_TEXT, HEAT_OUTLINE[2])))
    }

    /// `first` is the index of the routine's first box.
    fn arrows(&self, routine: &Routine, graph: &Blocks, first: usize) -> Vec<Arrow> {
        let steps = |block: usize| &routine.steps[graph.blocks[block].clone()];
        let label = |block: usize| routine.label(graph.blocks[block].start, self.style.full_addresses);
        let arrow = |(&(from, to, way), loops): (&(usize, usize, Way), bool)| {
            let jump = &routine.steps[graph.blocks[from].end - 1].instruction;
            let heat = self.heat(steps(from)).min(self.heat(steps(to)));
            let colour = if loops { SPINE } else { ARROW[usize::from(way == Way::Jumps)] };
            let is_choice = way == Way::Jumps && jump.flow == crate::symbols::elf::code::Flow::Branch;
            Arrow {
                from: first + from,
                to: first + to,
                stroke: Stroke { colour, width: 1.4, dashed: way == Way::MayJump },
                label: is_choice
                    .then(|| Text::plain(&jump.mnemonic, SMALL_TEXT, if loops { SPINE } else { SOFT_INK })),
                tooltip: format!("{} → {}", label(from), label(to)),
                // The layout turns the lightest arrow of a cycle upwards.
                weight: if loops { 0.0 } else { 0.1 + 0.9 * heat },
                on_spine: false,
            }
        };
        graph.ways.iter().zip(graph.loops()).map(arrow).collect()
    }

    fn header(&self, title: Option<&str>, blocks: usize, arrows: &[Arrow]) -> Header {
        let (listing, subject) = (self.listing, self.listing.subject);
        let place = format!(
            "{} of {}",
            counted(blocks as f64, "basic block"),
            crate::profile::file_name(&listing.binary.to_string_lossy())
        );
        let profile = format!(
            "{}: {} · {}",
            summary::title(subject.study),
            summary::total(subject.study),
            summary::extent(subject.study)
        );
        let cost = Word::bold(subject.cost_summary(&listing.whole, listing.total), Tone::Plain);
        let mut lines = vec![Line::of([cost, Word::plain(printable(&place), Tone::Soft)])];
        let notes = [profile].into_iter().chain(summary::filters(subject.study)).chain(listing.notes());
        lines.extend(notes.map(|note| Line::note(clip(&printable(&note), 160))));

        let mut legend = match listing.own.before {
            None => vec![(Swatch::Fills(HEAT.into()), "self cost".into())],
            Some(_) => vec![
                (Swatch::Fills(SLOWER_FILL.into()), "more".into()),
                (Swatch::Fills(FASTER_FILL.into()), "less".into()),
            ],
        };
        let kinds = [
            (ARROW[1], false, "jump"),
            (ARROW[0], false, "falls through"),
            (SPINE, false, "loops back"),
            (ARROW[0], true, "may jump"),
        ];
        for (colour, dashed, words) in kinds {
            let is_drawn =
                arrows.iter().any(|arrow| (arrow.stroke.colour, arrow.stroke.dashed) == (colour, dashed));
            legend.extend(
                is_drawn.then(|| (Swatch::Line(Stroke { colour, width: 2.0, dashed }), words.into())),
            );
        }
        let title =
            title.map_or_else(|| ShortName::of(subject.function).inline(), |title| printable(title).into());
        Header { title, lines, legend }
    }
}
