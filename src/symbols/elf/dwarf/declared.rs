//! What a function is called, and the source file in which it was written.
//!
//! The line of an address does not tell the file, since a function's code also comes from macros and included files.

use std::rc::Rc;

use foldhash::HashMap;
use gimli::{self, AttributeValue, DebugInfoOffset, Dwarf, Unit, UnitOffset, UnitRef};

use super::{Reader, Scope};
use crate::profile::text;

/// An inlined call refers to its function, and that to its declaration. A longer chain is a loop.
const MOST_REFERENCES: usize = 8;

/// Whether an offset is in the supplementary file, and the offset.
type Key = (bool, usize);

/// What an entry and those that it refers to say. The nearest holds.
#[derive(Clone, Default)]
struct Declared<'d> {
    linkage_name: Option<&'d [u8]>,
    name: Option<&'d [u8]>,
    file: Option<Rc<str>>,
}

pub(super) struct Declarations<'w, 'd> {
    dwarf: &'w Dwarf<Reader<'d>>,
    /// Where each unit starts, in the main and the supplementary file. Most binaries never need it.
    unit_starts: [Option<Vec<DebugInfoOffset>>; 2],
    units: HashMap<Key, Option<Rc<Unit<Reader<'d>>>>>,
    by_entry: HashMap<Key, Declared<'d>>,
    /// By unit and number.
    files: HashMap<(Key, u64), Option<Rc<str>>>,
}

impl<'w, 'd> Declarations<'w, 'd> {
    pub fn new(dwarf: &'w Dwarf<Reader<'d>>) -> Self {
        let (units, by_entry, files) = Default::default();
        Self { dwarf, unit_starts: [None, None], units, by_entry, files }
    }

    /// The function of the entry at `offset`, which may be an inlined call of it.
    pub fn scope(&mut self, unit: UnitRef<Reader<'d>>, offset: UnitOffset) -> Scope<'d> {
        let Declared { linkage_name, name, file } =
            self.follow(unit, offset, MOST_REFERENCES).unwrap_or_default();
        Scope { raw_name: linkage_name.or(name).unwrap_or_default(), declared_in: file, line: None }
    }

    /// The path of the file that has this number in a unit.
    pub fn file(&mut self, unit: UnitRef<Reader<'d>>, number: u64) -> Option<Rc<str>> {
        self.files.entry((self.key_of(unit)?, number)).or_insert_with(|| path_of(unit, number)).clone()
    }

    fn key_of(&self, unit: UnitRef<Reader<'d>>) -> Option<Key> {
        Some((!std::ptr::eq(unit.dwarf, self.dwarf), unit.header.debug_info_offset()?.0))
    }

    fn follow(
        &mut self,
        unit: UnitRef<Reader<'d>>,
        offset: UnitOffset,
        references_left: usize,
    ) -> Option<Declared<'d>> {
        let (in_supplement, unit_start) = self.key_of(unit)?;
        let key = (in_supplement, unit_start.checked_add(offset.0)?);
        if let Some(known) = self.by_entry.get(&key) {
            return Some(known.clone());
        }
        let entry = unit.entry(offset).ok()?;
        let either = |first, second| entry.attr_value(first).or_else(|| entry.attr_value(second));
        let left = references_left.checked_sub(1)?;
        let referred = match either(gimli::DW_AT_abstract_origin, gimli::DW_AT_specification) {
            Some(AttributeValue::UnitRef(offset)) => self.follow(unit, offset, left),
            Some(AttributeValue::DebugInfoRef(offset)) => self.follow_afar(in_supplement, offset, left),
            Some(AttributeValue::DebugInfoRefSup(offset)) => self.follow_afar(true, offset, left),
            _ => None,
        };
        let referred = referred.unwrap_or_default();
        let string = |value| Some(unit.attr_string(value).ok()?.slice());
        let linkage_name = either(gimli::DW_AT_linkage_name, gimli::DW_AT_MIPS_linkage_name);
        let declared = Declared {
            linkage_name: linkage_name.and_then(string).or(referred.linkage_name),
            name: entry.attr_value(gimli::DW_AT_name).and_then(string).or(referred.name),
            file: match entry.attr_value(gimli::DW_AT_decl_file) {
                Some(AttributeValue::FileIndex(number)) => self.file(unit, number),
                _ => referred.file,
            },
        };
        self.by_entry.insert(key, declared.clone());
        Some(declared)
    }

    /// Follows a reference into another unit, as link-time optimization and `dwz` leave them.
    fn follow_afar(
        &mut self,
        in_supplement: bool,
        offset: DebugInfoOffset,
        left: usize,
    ) -> Option<Declared<'d>> {
        let dwarf = if in_supplement { self.dwarf.sup()? } else { self.dwarf };
        let starts = self.unit_starts[usize::from(in_supplement)].get_or_insert_with(|| {
            let mut headers = dwarf.units();
            std::iter::from_fn(|| headers.next().ok()??.debug_info_offset()).collect()
        });
        let start = starts[starts.partition_point(|&start| start <= offset).checked_sub(1)?];
        let parse = || dwarf.unit(dwarf.unit_header(start).ok()?).ok().map(Rc::new);
        let unit = self.units.entry((in_supplement, start.0)).or_insert_with(parse).clone()?;
        self.follow(unit.unit_ref(dwarf), offset.to_unit_offset(&unit.header)?, left)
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
fn joined(paths: impl IntoIterator<Item = String>) -> String {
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
