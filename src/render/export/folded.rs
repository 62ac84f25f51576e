//! Folded stacks. A comparison has two columns, before and after.

use std::io::{self, BufWriter, Write};

use super::names::{Knows, before_last_number, distinct_names};
use super::{Decimal, ESTIMATED, Export, ExportError, check_frames};
use crate::transform::Study;
use crate::view::Compared;
use crate::view::tree::{Branch, CallTree, Kinds};

const BUFFER_BYTES: usize = 256 << 10;

pub(super) fn folded(study: &Study) -> Result<Export, ExportError> {
    let stacks = Compared::of_sides(study.all_stacks());
    for side in stacks.iter() {
        check_frames(side.frames())?;
    }
    let names = distinct_names(study.side(), Knows::Nothing, |_| Some(";"), is_misread);
    // Where costs can cancel, a branch that costs nothing may still hold some that do.
    let floor = if stacks.iter().any(|side| side.metric().signed) { 0.0 } else { f64::MIN_POSITIVE };
    let branches = CallTree::of_stacks(stacks.map(|side| &**side), floor, Kinds::Merged).branches;
    let warnings = Vec::from_iter(study.lacks_stacks().then(|| ESTIMATED.into()));
    Ok(Export { write: Box::new(move |out| write(&branches, &names, out)), warnings })
}

/// Whether a frame looks like a comment, a thread, a weight, or a name with a line, a file or a kind after it.
fn is_misread(frame: &str) -> bool {
    let is_comment_or_thread =
        frame == "#" || ["# ", "thread (", "process ", "tid:"].iter().any(|start| frame.starts_with(start));
    let ends_in_number = matches!(before_last_number(frame), Some(':' | ' '))
        || frame.rsplit_once(' ').is_some_and(|(_, word)| word.parse::<f64>().is_ok());
    let place = frame.strip_suffix(')').and_then(|rest| rest.split_once(" (")).map(|(_, place)| place);
    let has_place = place.is_some_and(|place| {
        let extension = place.rsplit_once('.').map(|(_, end)| end);
        before_last_number(place) == Some(':')
            || place.starts_with('<')
            || extension.is_some_and(|end| end.chars().all(char::is_alphanumeric))
    });
    let has_tag = matches!(frame.as_bytes(), [.., b'_', b'[', _, b']'])
        || frame.strip_suffix(']').is_some_and(|rest| before_last_number(rest) == Some('='));
    is_comment_or_thread || ends_in_number || has_place || has_tag
}

fn write(branches: &[Branch], names: &[String], out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    let (mut stack, mut pending) = (String::new(), vec![(0, 0)]);
    while let Some((index, length)) = pending.pop() {
        let branch = &branches[index];
        stack.truncate(length);
        if let Some(function) = branch.function {
            stack.extend([if length > 0 { ";" } else { "" }, &names[function]]);
        }
        if branch.own.larger() > 0.0 {
            out.write_all(stack.as_bytes())?;
            if let Some(before) = branch.own.before {
                write!(out, " {}", Decimal(before))?;
            }
            writeln!(out, " {}", Decimal(branch.own.now))?;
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
