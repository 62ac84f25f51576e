//! Finding the segment that names a function.
//!
//! V8 gives the position of a function's parameters. Its name lies some way before them, and the nearest
//! name may be another variable's, so a segment counts only if its generated text is V8's name.

use super::Position;
use super::bundle::{Bundle, is_in_name};
use super::decode::{Segment, SourceMap};

/// What a minifier leaves between a name and its parameters.
const JOINTS: [&str; 5] = ["", "=", "=function", "=function*", "=async function"];
/// Keywords, types and brackets have segments too, but no more than these lie after a function's name.
const NEAR_SEGMENTS: usize = 6;
/// A class is named before its fields and methods, and its constructor may come after those.
const CLASS_SEGMENTS: usize = 2000;

/// A function as V8 reports it.
pub(in crate::input) struct Generated {
    pub name: String,
    pub position: Position,
}

impl Generated {
    /// Whether it is the code outside all functions.
    pub(super) fn is_top_level(&self) -> bool {
        self.name.is_empty() && self.position == Position::default()
    }

    /// V8 puts words before a name, as in `Cart.total` and `get total`. This gives those, and the name.
    pub(super) fn split_name(&self) -> (&str, &str) {
        self.name.split_at(self.name.trim_end_matches(is_in_name).len())
    }

    pub(super) fn name_segment<'a>(
        &self,
        map: &'a SourceMap,
        bundle: Option<&Bundle>,
    ) -> Option<&'a Segment> {
        let (_, name) = self.split_name();
        if name.is_empty() {
            return None;
        }
        let earlier =
            map.up_to(self.position).iter().rev().skip_while(|segment| segment.generated == self.position);
        match bundle {
            Some(bundle) => self.find_by_text(name, earlier, bundle),
            None => self.find_by_width(name, earlier),
        }
    }

    fn find_by_text<'a>(
        &self,
        name: &str,
        earlier: impl Iterator<Item = &'a Segment>,
        bundle: &Bundle,
    ) -> Option<&'a Segment> {
        let is_constructor = bundle.around(self.position).0.trim_end().ends_with("constructor");
        earlier.take(if is_constructor { CLASS_SEGMENTS } else { NEAR_SEGMENTS }).find(|segment| {
            let (before, after) = bundle.around(segment.generated);
            let Some(rest) = after.strip_prefix(name).filter(|rest| !rest.starts_with(is_in_name)) else {
                return false;
            };
            let names_class =
                before.ends_with("class ") || rest.trim_start_matches([' ', '=']).starts_with("class");
            names_class || !is_constructor
        })
    }

    /// Without the script, a name is known by starting just far enough before the parameters.
    fn find_by_width<'a>(
        &self,
        name: &str,
        earlier: impl Iterator<Item = &'a Segment>,
    ) -> Option<&'a Segment> {
        let width = name.encode_utf16().count();
        for segment in
            earlier.take(NEAR_SEGMENTS).take_while(|segment| segment.generated.line == self.position.line)
        {
            let distance = (self.position.column - segment.generated.column) as usize;
            if distance == width || segment.name.is_some() {
                return JOINTS.iter().any(|joint| distance == width + joint.len()).then_some(segment);
            }
        }
        None
    }
}
