//! The source file in which a function was written.
//!
//! The line of an address does not tell it, since a function's code also comes from macros and included files.

use std::rc::Rc;

use addr2line::gimli::{self, AttributeValue, DebugInfoOffset, Dwarf, Unit, UnitOffset, UnitRef};
use foldhash::HashMap;

use super::debug::Reader;
use crate::profile::text;

/// An inlined call refers to its function, and that to its declaration. A longer chain is a loop.
const MOST_REFERENCES: usize = 8;

/// Whether an offset is in the supplementary file, and the offset.
type Key = (bool, usize);

pub(super) struct Declarations<'d> {
    dwarf: &'d Dwarf<Reader<'d>>,
    /// Where each unit starts, in the main and the supplementary file. Most binaries never need it.
    unit_starts: [Option<Vec<DebugInfoOffset>>; 2],
    units: HashMap<Key, Option<Rc<Unit<Reader<'d>>>>>,
    by_entry: HashMap<Key, Option<Rc<str>>>,
    by_number: HashMap<(Key, u64), Option<Rc<str>>>,
}

impl<'d> Declarations<'d> {
    pub fn new(dwarf: &'d Dwarf<Reader<'d>>) -> Self {
        let (units, by_entry, by_number) = Default::default();
        Self { dwarf, unit_starts: [None, None], units, by_entry, by_number }
    }

    /// The file of the function or inlined call whose entry is at `offset`.
    pub fn file_of(&mut self, unit: UnitRef<Reader<'d>>, offset: UnitOffset) -> Option<Rc<str>> {
        self.follow(unit, false, offset, MOST_REFERENCES)
    }

    fn follow(
        &mut self,
        unit: UnitRef<Reader<'d>>,
        in_supplement: bool,
        offset: UnitOffset,
        references_left: usize,
    ) -> Option<Rc<str>> {
        let unit_start = unit.header.debug_info_offset()?.0;
        let key = (in_supplement, unit_start.checked_add(offset.0)?);
        if let Some(known) = self.by_entry.get(&key) {
            return known.clone();
        }
        let entry = unit.entry(offset).ok()?;
        let reference = || {
            let origin = entry.attr_value(gimli::DW_AT_abstract_origin);
            origin.or_else(|| entry.attr_value(gimli::DW_AT_specification))
        };
        let file = if let Some(AttributeValue::FileIndex(number)) = entry.attr_value(gimli::DW_AT_decl_file) {
            let known = self.by_number.entry(((in_supplement, unit_start), number));
            known.or_insert_with(|| path_of(unit, number)).clone()
        } else {
            let left = references_left.checked_sub(1)?;
            match reference()? {
                AttributeValue::UnitRef(offset) => self.follow(unit, in_supplement, offset, left),
                AttributeValue::DebugInfoRef(offset) => self.follow_afar(in_supplement, offset, left),
                AttributeValue::DebugInfoRefSup(offset) => self.follow_afar(true, offset, left),
                _ => None,
            }
        };
        self.by_entry.insert(key, file.clone());
        file
    }

    /// Follows a reference into another unit, as link-time optimization and `dwz` leave them.
    fn follow_afar(&mut self, in_supplement: bool, offset: DebugInfoOffset, left: usize) -> Option<Rc<str>> {
        let dwarf = if in_supplement { self.dwarf.sup()? } else { self.dwarf };
        let starts = self.unit_starts[usize::from(in_supplement)].get_or_insert_with(|| {
            let mut headers = dwarf.units();
            std::iter::from_fn(|| headers.next().ok()??.debug_info_offset()).collect()
        });
        let start = starts[starts.partition_point(|&start| start <= offset).checked_sub(1)?];
        let parse = || dwarf.unit(dwarf.unit_header(start).ok()?).ok().map(Rc::new);
        let unit = self.units.entry((in_supplement, start.0)).or_insert_with(parse).clone()?;
        self.follow(unit.unit_ref(dwarf), in_supplement, offset.to_unit_offset(&unit.header)?, left)
    }
}

fn path_of(unit: UnitRef<Reader>, number: u64) -> Option<Rc<str>> {
    let header = unit.line_program.as_ref()?.header();
    let file = header.file(number)?;
    let string = |value| unit.attr_string(value).ok();
    // Folder 0 is the one in which the compiler ran.
    let folder = if file.directory_index() == 0 { None } else { file.directory(header).and_then(string) };
    let parts = [unit.comp_dir, folder, Some(string(file.path_name())?)];
    Some(joined(parts.iter().flatten().map(|part| text(part))).into())
}

/// Joins paths without `.` and `..`, so that a header has one path whichever file included it.
pub(super) fn joined(paths: impl IntoIterator<Item = String>) -> String {
    let (mut is_absolute, mut parts) = (false, Vec::<String>::new());
    for path in paths {
        if path.starts_with('/') {
            (is_absolute, parts) = (true, Vec::new());
        }
        for part in path.split('/') {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|last| last != "..") => _ = parts.pop(),
                _ => parts.push(part.into()),
            }
        }
    }
    format!("{}{}", if is_absolute { "/" } else { "" }, parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_has_one_path() {
        let join = |paths: &[&str]| joined(paths.iter().map(|&path| path.into()));
        assert_eq!(join(&["./io", "../sysdeps", "x.h"]), "sysdeps/x.h");
        assert_eq!(join(&["/build", "/usr/lib/gcc/../../include", "vector"]), "/usr/include/vector");
        assert_eq!(join(&["../..", "a.c"]), "../../a.c");
    }
}
