//! From stack tables to contexts, naming native code on the way.

use super::frames::{Frame, Tables};
use super::sidecar::Sidecar;
use super::table::Cells;
use crate::input::Fault;
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, FrameId, FrameKind, Function, Site};
use crate::symbols::{Position, Symbolizer};

/// One function of a frame. An address has several where code was inlined.
struct Step {
    frame: FrameId,
    site: Option<Box<Site>>,
}

/// The contexts of one stack table, which threads may share.
pub(super) struct Stacks<'a> {
    /// The stack table's columns. It has either of the last two.
    frames: &'a Cells,
    prefixes: &'a Cells,
    prefix_offsets: &'a Cells,
    /// By the row of the frame table.
    steps: Vec<Vec<Step>>,
    contexts: Vec<Option<ContextId>>,
}

fn missing(table: &str, row: usize) -> Fault {
    Fault::Broken(format!("row {row} of a {table} table is missing, or refers to something that is"))
}

impl<'a> Stacks<'a> {
    /// Names the frames of all tables at once, so that each binary is read only once.
    pub fn name_all(
        all: Vec<Tables<'a>>,
        builder: &mut Builder,
        source: &Source,
    ) -> Result<Vec<Self>, Fault> {
        let sidecar = Sidecar::beside(source.file)?;
        let mut symbolizer = Symbolizer::new(source.file);
        symbolizer.wants_lines = builder.collects_sites();
        let (mut named, mut addresses, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
        for tables in all {
            let [frames, prefixes, prefix_offsets] =
                ["frame", "prefix", "prefixOffset"].map(|name| tables.stacks.column(name));
            let contexts = vec![None; tables.stacks.length];
            let mut stacks = Self { frames, prefixes, prefix_offsets, steps: Vec::new(), contexts };
            for (row, is_caller) in stacks.uses(tables.frames.length)?.into_iter().enumerate() {
                let frame = is_caller
                    .map(|is_caller| tables.frame(row, is_caller).ok_or_else(|| missing("frame", row)));
                let mut step = |function, kind, line: Option<u32>| {
                    vec![Step {
                        frame: builder.frame_of_kind(function, kind),
                        site: line.and_then(Site::at_line).map(Box::new),
                    }]
                };
                stacks.steps.push(match frame.transpose()? {
                    None | Some(Frame::Nothing) => Vec::new(),
                    Some(Frame::Named { function, kind, line }) => step(function, kind, line),
                    Some(Frame::Address { library, address, kind }) => match sidecar.of(library) {
                        Some(find) => {
                            step(find(address).unwrap_or_else(|| unknown(library.module())), kind, None)
                        }
                        None => {
                            let module = symbolizer
                                .module(library.module(), library.code_id.as_deref().unwrap_or_default());
                            addresses.push((module, Position::FromBase(address)));
                            waiting.push((named.len(), row, kind));
                            Vec::new()
                        }
                    },
                });
            }
            named.push(stacks);
        }
        let found = symbolizer.frames(&addresses, source.threads);
        for (((module, _), (table, row, kind)), frames) in addresses.into_iter().zip(waiting).zip(found) {
            let steps = &mut named[table].steps[row];
            for frame in frames {
                let kind = if frame.is_inlined { FrameKind::Inlined } else { kind };
                let site = frame.line.map(|line| {
                    Box::new(Site {
                        file: Some(line.file),
                        line: Site::line_number(line.number),
                        ..Site::default()
                    })
                });
                steps.push(Step { frame: builder.frame_of_kind((*frame.function).clone(), kind), site });
            }
            if steps.is_empty() {
                let function =
                    symbolizer.stand_in(module).unwrap_or_else(|| unknown(symbolizer.recorded(module).0));
                steps.push(Step { frame: builder.frame_of_kind(function, kind), site: None });
            }
        }
        if let Some(warning) = symbolizer.warning() {
            builder.warn(warning);
        }
        Ok(named)
    }

    /// For each frame that a stack uses, whether it has callees.
    fn uses(&self, frames: usize) -> Result<Vec<Option<bool>>, Fault> {
        let mut uses = vec![None; frames];
        for stack in 0..self.contexts.len() {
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
        let (mut context, mut new_rows, mut next) = (ContextId::OUTSIDE, Vec::new(), stack);
        while let Some(row) = next {
            if let Some(known) = *self.contexts.get(row).ok_or_else(|| missing("stack", row))? {
                context = known;
                break;
            }
            if new_rows.len() == self.contexts.len() {
                return Err(Fault::Broken(format!("stack {row} is its own caller")));
            }
            new_rows.push(row);
            next = self.parent(row);
        }
        for row in new_rows.into_iter().rev() {
            for step in &self.steps[self.frame(row, self.steps.len())?] {
                context = builder.child(context, step.frame);
                context = builder.enter_site(context, || step.site.as_deref().cloned());
            }
            self.contexts[row] = Some(context);
        }
        Ok(builder.or_no_stack(context))
    }
}

fn unknown(module: &str) -> Function {
    Function::named(super::UNKNOWN).in_module(module)
}
