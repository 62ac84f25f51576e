//! The module of a function for which perf printed none.
//!
//! Where a function's symbol and its debug information differ in name, as `free` and `__GI___libc_free` or
//! `parse.isra.0` and `parse` do, perf marks it as inlined, and prints no frame that contains it. Its caller may
//! well be in another module. So it gets a stand-in module, and a real one only on the evidence of the whole text.

use std::ops::Range;

use foldhash::HashMap;

use super::table::FrameTable;
use crate::input::formats::perf::naming::without_deleted;
use crate::profile::{Function, file_name, text};

/// No path starts so.
const MARK: &str = "\0";
/// A function further than this from all that is known of a module could as well be in another.
const FARTHEST: u64 = 64 << 10;
/// How the names start that only glibc has.
const OF_GLIBC: [&str; 6] = ["__GI_", "__libc_", "__glibc_", "__mem", "__str", "_IO_"];

pub(super) fn stand_in(symbol: &[u8], start: Option<u64>) -> Vec<u8> {
    [format!("{MARK}{:x} ", start.unwrap_or(0)).as_bytes(), symbol, MARK.as_bytes()].concat()
}

#[derive(Default)]
pub(super) struct Evidence<'t> {
    /// By module, the addresses that its symbols are known to cover. Both ends are included.
    pub extents: HashMap<&'t [u8], Vec<Range<u64>>>,
    /// For each stand-in, the real modules that called it or that it called.
    pub neighbours: HashMap<&'t [u8], Vec<&'t [u8]>>,
}

impl<'t> Evidence<'t> {
    fn libc(&self) -> Option<&'t [u8]> {
        let is_libc = |module: &&[u8]| {
            ["libc.so", "libc-"].iter().any(|start| file_name(&text(module)).starts_with(start))
        };
        self.extents.keys().chain(self.neighbours.values().flatten()).copied().filter(is_libc).min()
    }

    fn nearest_neighbour(&self, stand_in: &[u8]) -> Option<&'t [u8]> {
        let own = self.extents.get(stand_in)?.iter().max_by_key(|extent| extent.end)?;
        let distance_to = |&module| Some((distance(own, self.extents.get(module)?)?, module));
        let (distance, module) = self.neighbours.get(stand_in)?.iter().filter_map(distance_to).min()?;
        (distance < FARTHEST).then_some(module)
    }
}

/// How far a function is from the nearest of a module's, which are in rising order. There is no distance if
/// another is in its place.
fn distance(own: &Range<u64>, others: &[Range<u64>]) -> Option<u64> {
    let (before, rest) = others.split_at(others.partition_point(|other| other.start < own.start));
    let gap_before =
        before.last().map_or(Some(u64::MAX), |other| own.start.checked_sub(other.end.saturating_add(1)))?;
    let gap_after = match rest.first() {
        Some(same) if same.start == own.start => 0,
        Some(other) => other.start.checked_sub(own.end.saturating_add(1))?,
        None => u64::MAX,
    };
    Some(gap_before.min(gap_after))
}

/// The real module of each stand-in, if it has one.
pub(super) struct Homes(HashMap<String, Option<String>>);

impl Homes {
    pub fn new<'t>(tables: impl Iterator<Item = &'t FrameTable> + Clone) -> Self {
        let mut evidence = Evidence::default();
        if tables.clone().any(FrameTable::has_stand_ins) {
            for table in tables {
                table.add_to(&mut evidence);
            }
        }
        for extents in evidence.extents.values_mut() {
            extents.sort_unstable_by_key(|extent| (extent.start, extent.end));
        }
        let libc = evidence.libc();
        let home_of = |&stand_in: &&[u8]| {
            let name = text(stand_in);
            let is_of_glibc = name
                .split_once(' ')
                .is_some_and(|(_, symbol)| OF_GLIBC.iter().any(|start| symbol.starts_with(start)));
            // Without a libc the program may be linked statically, and the addresses decide.
            let home = libc.filter(|_| is_of_glibc).or_else(|| evidence.nearest_neighbour(stand_in));
            (name, home.map(|home| without_deleted(&text(home)).into()))
        };
        Self(evidence.neighbours.keys().map(home_of).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn settle(&self, function: &mut Function) {
        if let Some(home) = function.module.as_deref().and_then(|module| self.0.get(module)) {
            function.module = home.clone();
        }
    }
}
