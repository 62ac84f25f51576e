//! The memory map at the end of gperftools' files, which says which binary an address was in.

use std::collections::BTreeMap;

use crate::input::scan::{any_hexadecimal, first_word, split_once};
use crate::profile::{file_name, text};
use crate::symbols::elf::Image;

#[derive(Default)]
pub(super) struct MemoryMap {
    /// By their start.
    mappings: BTreeMap<u64, Mapping>,
    /// The value of the line `build=/path`, which later paths call `$build`.
    build: Option<String>,
}

pub(super) struct Mapping {
    pub start: u64,
    end: u64,
    /// Where in the file it starts.
    offset: u64,
    pub path: String,
    /// In hexadecimal, or empty.
    pub build_id: String,
    /// Whether it is a shared library's code, which the loader maps in one piece.
    is_library_code: bool,
}

impl Mapping {
    /// Whether `image` may be what was mapped. Another machine has other builds of its libraries at the same paths.
    pub fn fits(&self, image: &Image) -> bool {
        !self.is_library_code || image.has_segment(self.offset, self.end.wrapping_sub(self.start))
    }
}

impl MemoryMap {
    pub fn take_line(&mut self, line: &[u8]) {
        if let Some(path) = line.strip_prefix(b"build=") {
            self.build = Some(text(path));
        } else if let Some(mut mapping) = parse(line) {
            if let Some((build, rest)) = self.build.as_ref().zip(mapping.path.strip_prefix("$build")) {
                mapping.path = format!("{build}{rest}");
            }
            self.mappings.insert(mapping.start, mapping);
        }
    }

    /// The mapping that holds `address`, and the address's offset in its file.
    pub fn find(&self, address: u64) -> Option<(&Mapping, u64)> {
        let (start, mapping) = self.mappings.range(..=address).next_back()?;
        (address < mapping.end).then(|| (mapping, (address - start).wrapping_add(mapping.offset)))
    }
}

// 56321347a000-56321347b000 r-xp 00001000 00:00 878870      /srv/wordcount/wordcount
// 00400000-00fcb000: /srv/server (@1000) 5d41402abc4b2a76
fn parse(line: &[u8]) -> Option<Mapping> {
    let (range, rest) = first_word(line);
    let (start, end) = split_once(range, b"-")?;
    let (end, offset, path, build_id) = match end.strip_suffix(b":") {
        Some(end) => {
            let (path, rest) = first_word(rest);
            let (offset, build_id) =
                rest.strip_prefix(b"(@").and_then(|rest| split_once(rest, b")")).unwrap_or((b"0", rest));
            (end, offset, path, build_id.trim_ascii())
        }
        None => {
            let (_permissions, rest) = first_word(rest);
            let (offset, rest) = first_word(rest);
            let (_device, rest) = first_word(rest);
            let (_inode, path) = first_word(rest);
            (end, offset, path, &b""[..])
        }
    };
    let (path, build_id) = (text(path), text(build_id));
    let is_library_code = rest.starts_with(b"r-x") && file_name(&path).contains(".so");
    let (start, end, offset) = (any_hexadecimal(start)?, any_hexadecimal(end)?, any_hexadecimal(offset)?);
    (!path.is_empty()).then_some(Mapping { start, end, offset, path, build_id, is_library_code })
}
