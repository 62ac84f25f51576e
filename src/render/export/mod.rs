//! Profiles in other tools' formats.

mod callgrind;
mod folded;
mod pprof;
mod xhprof;

use std::borrow::Cow;

pub(crate) use callgrind::callgrind;
pub(crate) use folded::folded;
pub(crate) use pprof::pprof;
pub(crate) use xhprof::xhprof;

use super::text::printable;
use crate::profile::{Function, Profile, file_name};

/// A file, and what the user should know of it.
#[derive(Default)]
pub(crate) struct Export {
    pub bytes: Vec<u8>,
    pub warnings: Vec<String>,
}

impl Export {
    /// The profile's stacks. Estimated ones are announced.
    fn stacks<'a>(&mut self, profile: &'a Profile) -> Cow<'a, Profile> {
        if !profile.about.has_stacks {
            self.warnings.push(
                "the stacks are estimated from caller-to-callee totals; self costs and the total are exact"
                    .into(),
            );
        }
        profile.to_stacks()
    }
}

/// A name for formats that know nothing else of a function, so that unnamed ones do not all become one.
fn sole_name(function: &Function) -> String {
    let name = match (function.name.as_str(), &function.file, function.line, &function.module) {
        (Function::ANONYMOUS, Some(file), Some(line), _) => format!("(anonymous {}:{line})", file_name(file)),
        ("[unknown]", _, _, Some(module)) => format!("[{}]", file_name(module).trim_matches(['[', ']'])),
        (name, ..) => name.into(),
    };
    printable(&name).into()
}
