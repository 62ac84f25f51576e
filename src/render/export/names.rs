//! A name for each function that reads back as that function.

use std::hash::Hash;

use foldhash::HashMap;

use crate::profile::{Function, FunctionId, Side};
use crate::render::text::is_unsafe;

/// What a format knows of a function besides its name.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Knows {
    Nothing,
    FileAndModule,
    LineToo,
}

/// Functions that the format could not tell apart carry their place in their name. A name is escaped if it holds the
/// format's `separator`, or if `is_misread` says that the format would take it for something else.
pub(super) fn distinct_names(
    side: &Side,
    knows: Knows,
    separator: impl Fn(FunctionId) -> Option<&'static str>,
    is_misread: impl Fn(&str) -> bool,
) -> Vec<String> {
    fn key(function: &Function, knows: Knows) -> impl Hash + Eq {
        let place = (knows >= Knows::FileAndModule).then_some((&function.file, &function.module));
        (&function.name, place, function.line.filter(|_| knows == Knows::LineToo))
    }
    let mut uses: HashMap<_, u32> =
        HashMap::with_capacity_and_hasher(side.functions.len(), Default::default());
    for function in side.functions.iter() {
        *uses.entry(key(function, knows)).or_default() += 1;
    }
    let name = |id: FunctionId| {
        let function = side.function(id);
        if let (Knows::Nothing, Function::UNKNOWN, Some(module)) =
            (knows, function.name.as_str(), &function.module)
        {
            // As the stackcollapse scripts write it.
            return Function::for_module(module).name.replace(is_unsafe, "_");
        }
        let has_place = function.file.is_some() || function.module.is_some() || function.column.is_some();
        let needs_place = uses[&key(function, knows)] > 1
            || (function.name == Function::ANONYMOUS && knows != Knows::LineToo);
        let separator = separator(id);
        let is_reserved =
            |rest: &str| rest.starts_with(is_unsafe) || separator.is_some_and(|mark| rest.starts_with(mark));
        function.spelt(has_place && needs_place, is_reserved, &is_misread)
    };
    FunctionId::all(side.functions.len()).map(name).collect()
}

/// The character before the digits that `name` ends in, if it does.
pub(super) fn before_last_number(name: &str) -> Option<char> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    if stem.len() < name.len() { stem.chars().next_back() } else { None }
}
