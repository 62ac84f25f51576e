//! From stack tables to contexts.

use super::frames::{Frame, Tables};
use super::names::{self, Naming, Step};
use super::table::Cells;
use crate::input::Fault;
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, FrameId};

/// Where a stack has come to.
#[derive(Clone, Copy)]
struct Place {
    context: ContextId,
    frame: Option<FrameId>,
    is_under_label: bool,
}

/// The contexts of one stack table, which threads may share.
pub(super) struct Stacks<'a> {
    /// The stack table's columns. It has either of the last two.
    frames: &'a Cells,
    prefixes: &'a Cells,
    prefix_offsets: &'a Cells,
    /// By the row of the frame table.
    steps: Vec<Vec<Step>>,
    places: Vec<Option<Place>>,
}

fn missing(table: &str, row: usize) -> Fault {
    Fault::Broken(format!("row {row} of a {table} table is missing, or refers to something that is"))
}

impl<'a> Stacks<'a> {
    /// The stacks of each set of tables, with their frames named.
    pub fn name_all(
        all: Vec<Tables<'a>>,
        builder: &mut Builder,
        source: &Source,
    ) -> Result<Vec<Self>, Fault> {
        let (mut named, mut all_frames) = (Vec::new(), Vec::new());
        for tables in &all {
            let [frames, prefixes, prefix_offsets] =
                ["frame", "prefix", "prefixOffset"].map(|name| tables.stacks.column(name));
            let places = vec![None; tables.stacks.length];
            let stacks = Self { frames, prefixes, prefix_offsets, steps: Vec::new(), places };
            for (row, is_caller) in stacks.uses(tables.frames.length)?.into_iter().enumerate() {
                let frame = is_caller.map_or(Some(Frame::Nothing), |is_caller| tables.frame(row, is_caller));
                all_frames.push(frame.ok_or_else(|| missing("frame", row))?);
            }
            named.push(stacks);
        }
        let mut steps = names::steps(all_frames, builder, source)?.into_iter();
        for (stacks, tables) in named.iter_mut().zip(all) {
            stacks.steps = steps.by_ref().take(tables.frames.length).collect();
        }
        Ok(named)
    }

    /// For each frame that a stack uses, whether it has callees.
    fn uses(&self, frames: usize) -> Result<Vec<Option<bool>>, Fault> {
        let mut uses = vec![None; frames];
        for stack in 0..self.places.len() {
            uses[self.frame(stack, frames)?].get_or_insert(false);
            if let Some(parent) = self.parent(stack) {
                uses[self.frame(parent, frames)?] = Some(true);
            }
        }
        Ok(uses)
    }

    fn frame(&self, stack: usize, frames: usize) -> Result<usize, Fault> {
        let frame = self.frames.index(stack);
        frame.filter(|&frame| frame < frames).ok_or_else(|| missing("stack", stack))
    }

    fn parent(&self, stack: usize) -> Option<usize> {
        match self.prefix_offsets.index(stack) {
            Some(0) => None,
            Some(offset) => Some(stack.wrapping_sub(offset)),
            None => self.prefixes.index(stack),
        }
    }

    /// The context of a sample's stack, which may be null.
    pub fn context(&mut self, builder: &mut Builder, stack: Option<usize>) -> Result<ContextId, Fault> {
        let mut place = Place { context: ContextId::OUTSIDE, frame: None, is_under_label: false };
        let (mut new_rows, mut next) = (Vec::new(), stack);
        while let Some(row) = next {
            if let Some(known) = *self.places.get(row).ok_or_else(|| missing("stack", row))? {
                place = known;
                break;
            }
            if new_rows.len() == self.places.len() {
                return Err(Fault::Broken(format!("stack {row} is its own caller")));
            }
            new_rows.push(row);
            next = self.parent(row);
        }
        for row in new_rows.into_iter().rev() {
            for step in &self.steps[self.frame(row, self.steps.len())?] {
                // Firefox's own code has no symbols. As one function, it would take half the cost and call everything.
                if step.naming == Naming::Unnamed && (place.is_under_label || place.frame == Some(step.frame))
                {
                    continue;
                }
                let context = builder.child(place.context, step.frame);
                place = Place {
                    context: builder.enter_site(context, || step.site.as_deref().cloned()),
                    frame: Some(step.frame),
                    is_under_label: place.is_under_label || step.naming == Naming::Label,
                };
            }
            self.places[row] = Some(place);
        }
        Ok(builder.or_no_stack(place.context))
    }
}
