//! Profiles in other tools' formats.

mod callgrind;
mod folded;
mod pprof;
mod xhprof;

use std::borrow::Cow;
use std::io::{self, Write};

pub(crate) use callgrind::callgrind;
pub(crate) use folded::folded;
pub(crate) use pprof::pprof;
pub(crate) use xhprof::xhprof;

use super::RenderError;
use super::text::printable;
use crate::profile::{ContextId, Function, MAX_FRAMES, Profile, file_name};

/// A file, and what the user should know of it.
pub(crate) struct Export {
    pub write: Writer,
    pub warnings: Vec<String>,
}

type Writer = Box<dyn Fn(&mut dyn Write) -> io::Result<()>>;

impl Export {
    fn holding(bytes: Vec<u8>, warnings: Vec<String>) -> Self {
        Self { write: Box::new(move |out| out.write_all(&bytes)), warnings }
    }
}

/// The profile as a tree of stacks. Estimated ones are announced.
fn tree<'a>(profile: &'a Profile, warnings: &mut Vec<String>) -> Cow<'a, Profile> {
    if !profile.about.has_stacks {
        warnings.push(
            "the stacks are estimated from caller-to-callee totals; self costs and the total are exact"
                .into(),
        );
    }
    profile.to_stacks()
}

/// As [`tree`], for formats that spell out every stack.
fn stacks<'a>(profile: &'a Profile, warnings: &mut Vec<String>) -> Result<Cow<'a, Profile>, RenderError> {
    let stacks = tree(profile, warnings);
    let has_cost = |id: ContextId| stacks.columns.iter().any(|column| column.own[id] != 0.0);
    match stacks.frames(has_cost) > MAX_FRAMES {
        true => Err(RenderError::TooManyFrames("convert to callgrind or xhprof")),
        false => Ok(stacks),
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
