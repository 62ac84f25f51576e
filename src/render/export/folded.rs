//! Folded stacks. A comparison has two columns, before and after.

use std::io::{self, BufWriter, Write};

use super::{Export, Knows, distinct_names, stacks};
use crate::profile::Side;
use crate::render::RenderError;
use crate::render::units::exact;
use crate::view::Compared;
use crate::view::tree::{Branch, CallTree, Kinds};

pub(crate) fn folded(sides: Compared<&Side>) -> Result<Export, RenderError> {
    let mut warnings = Vec::new();
    let before = sides.before.map(|before| stacks(before, &mut Vec::new())).transpose()?;
    let stacks = Compared { now: stacks(sides.now, &mut warnings)?, before };
    let names: Vec<String> =
        distinct_names(sides.now, Knows::Nothing).iter().map(|name| name.replace(';', ":")).collect();
    // Where costs can cancel, a branch that costs nothing may still hold some that do.
    let floor = if sides.iter().any(|side| side.metric().signed) { 0.0 } else { f64::MIN_POSITIVE };
    let branches = CallTree::of_stacks(stacks.map(|side| &**side), floor, Kinds::Merged).branches;
    Ok(Export { write: Box::new(move |out| write(&branches, &names, out)), warnings })
}

fn write(branches: &[Branch], names: &[String], out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(256 << 10, out);
    let (mut stack, mut pending) = (String::new(), vec![(0, 0)]);
    while let Some((index, length)) = pending.pop() {
        let branch = &branches[index];
        stack.truncate(length);
        if let Some(function) = branch.function {
            stack.extend([if length > 0 { ";" } else { "" }, &names[function]]);
        }
        if branch.own.larger() > 0.0 {
            out.write_all(stack.as_bytes())?;
            let mut weights = branch.own.before.into_iter().chain([branch.own.now]);
            weights.try_for_each(|weight| write!(out, " {}", exact(weight)))?;
            out.write_all(b"\n")?;
        }
        // Sorted by name, as flame graph tools expect, and as shows that the order is not that of time.
        let first = pending.len();
        pending.extend(branch.children.clone().map(|child| (child, stack.len())));
        pending[first..].sort_by_key(|&(child, _)| {
            std::cmp::Reverse(branches[child].function.map(|function| &names[function]))
        });
    }
    out.flush()
}
