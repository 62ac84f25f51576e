//! Folded stacks. A comparison has two columns, before and after.

use std::io::Write;

use super::{Export, sole_name};
use crate::profile::Profile;
use crate::render::units::exact;
use crate::view::Compared;
use crate::view::tree::CallTree;

pub(crate) fn folded(sides: Compared<&Profile>) -> Export {
    let mut export = Export::default();
    let stacks = Compared { now: export.stacks(sides.now), before: sides.before.map(Profile::to_stacks) };
    let names: Vec<String> =
        sides.now.functions.iter().map(|function| sole_name(function).replace(';', ":")).collect();
    let branches = CallTree::of_stacks(stacks.map(|side| &**side), 0.0).branches;

    let (mut stack, mut pending) = (String::new(), vec![(0, 0)]);
    while let Some((index, length)) = pending.pop() {
        let branch = &branches[index];
        stack.truncate(length);
        if let Some(function) = branch.function {
            stack.extend([if length > 0 { ";" } else { "" }, &names[function]]);
        }
        if branch.own.larger() > 0.0 {
            export.bytes.extend_from_slice(stack.as_bytes());
            branch
                .own
                .before
                .into_iter()
                .chain([branch.own.now])
                .for_each(|weight| _ = write!(export.bytes, " {}", exact(weight)));
            export.bytes.push(b'\n');
        }
        // Sorted by name, as flame graph tools expect, and as shows that the order is not that of time.
        let first = pending.len();
        pending.extend(branch.children.clone().map(|child| (child, stack.len())));
        pending[first..].sort_by_key(|&(child, _)| {
            std::cmp::Reverse(branches[child].function.map(|function| &names[function]))
        });
    }
    export
}
