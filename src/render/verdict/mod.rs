//! A comparison in words, for a header, a terminal or a pull request.

mod headline;
mod markdown;
mod reasons;
mod text;

pub(crate) use headline::{Headline, gate_failure, noise_note};
pub(crate) use reasons::{cause, reason, spending, suspect_growth};

use super::text::printable;
use crate::profile::{FunctionId, Unit};
use crate::transform::Study;

/// How many suspects, findings under each, and improvements a terminal or a pull request is given.
const LISTED: usize = 5;

/// Gives a function's name as an output shows it.
pub(crate) type Naming<'a> = &'a dyn Fn(FunctionId) -> String;

/// A suspect's name and its file and line. The name leaves out the file, which a short name may have in it.
fn name_and_place(study: &Study, function: FunctionId) -> (String, Option<String>) {
    let (short, place) = (study.short_name(function), study.function(function).place());
    match place {
        Some(place) => (short.joined.unwrap_or(short.name), Some(printable(&place).into())),
        None => (short.inline(), None),
    }
}

/// The words for more cost and for less.
pub(crate) fn directions(unit: Unit) -> [&'static str; 2] {
    if unit == Unit::Bytes { ["larger", "smaller"] } else { ["slower", "faster"] }
}

/// The first `limit` of `items`, and `and 3 more` if there are more.
pub(crate) fn first<T>(items: &[T], limit: usize) -> (&[T], Option<String>) {
    let (listed, rest) = items.split_at(limit.min(items.len()));
    (listed, (!rest.is_empty()).then(|| format!("and {} more", rest.len())))
}
