//! Profiles in other tools' formats.

mod callgrind;
mod folded;
mod pprof;
mod xhprof;

use std::borrow::Cow;
use std::hash::Hash;
use std::io::{self, Write};

use foldhash::HashMap;

pub(crate) use callgrind::callgrind;
pub(crate) use folded::folded;
pub(crate) use pprof::pprof;
pub(crate) use xhprof::xhprof;

use super::RenderError;
use super::text::printable;
use crate::profile::{Function, MAX_FRAMES, Side, file_name};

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
fn tree<'a>(profile: &'a Side, warnings: &mut Vec<String>) -> Cow<'a, Side> {
    if !profile.has_stacks {
        warnings.push(
            "the stacks are estimated from caller-to-callee totals; self costs and the total are exact"
                .into(),
        );
    }
    profile.to_stacks()
}

/// As [`tree`], for formats that spell out every stack.
fn stacks<'a>(profile: &'a Side, warnings: &mut Vec<String>) -> Result<Cow<'a, Side>, RenderError> {
    let stacks = tree(profile, warnings);
    match stacks.frames() > MAX_FRAMES {
        true => Err(RenderError::TooManyFrames),
        false => Ok(stacks),
    }
}

/// What a format knows of a function besides its name.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Knows {
    Nothing,
    FileAndModule,
    LineToo,
}

/// A name for each function. Those that the format could not tell apart carry their place in it.
fn distinct_names(profile: &Side, knows: Knows) -> Vec<String> {
    fn key(function: &Function, knows: Knows) -> impl Hash + Eq {
        let place = (knows >= Knows::FileAndModule).then_some((&function.file, &function.module));
        (&function.name, place, function.line.filter(|_| knows == Knows::LineToo))
    }
    let mut uses: HashMap<_, u32> =
        HashMap::with_capacity_and_hasher(profile.functions.len(), Default::default());
    profile.functions.iter().for_each(|function| *uses.entry(key(function, knows)).or_default() += 1);
    let name = |(function, has_namesakes): (&Function, bool)| match (function.name.as_str(), &function.module)
    {
        (name, None) if function.file.is_none() && function.column.is_none() => name.into(),
        // As the stackcollapse scripts write it.
        ("[unknown]", Some(module)) if knows == Knows::Nothing => {
            format!("[{}]", file_name(module).trim_matches(['[', ']']))
        }
        (Function::ANONYMOUS, _) if knows != Knows::LineToo => function.name_with_place(),
        _ if has_namesakes => function.name_with_place(),
        (name, _) => name.into(),
    };
    let functions = profile.functions.iter().map(|function| (function, uses[&key(function, knows)] > 1));
    functions.map(|function| printable(&name(function)).into()).collect()
}
