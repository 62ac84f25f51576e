//! The module of a function for which perf printed none.
//!
//! Where a function's symbol and its debug information differ in name, as `free` and `__GI___libc_free` or
//! `parse.isra.0` and `parse` do, perf marks it as inlined, and prints no frame that contains it. Its caller may
//! well be in another module. So it gets a stand-in module, and a real one only on the evidence of the whole text.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::input::formats::perf::naming::without_deleted;
use crate::profile::{Builder, file_name};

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
pub(super) struct Evidence {
    pub stand_ins: BTreeSet<String>,
    /// By module, the addresses that its symbols are known to cover. Both ends are included.
    pub extents: BTreeMap<String, Vec<Range<u64>>>,
    /// A stand-in, and a real module that called it or that it called.
    pub neighbours: BTreeSet<(String, String)>,
}

impl Evidence {
    fn home_of(&self, stand_in: &str) -> Option<&str> {
        let (_, symbol) = stand_in.split_once(' ')?;
        if OF_GLIBC.iter().any(|start| symbol.starts_with(start)) {
            let is_libc = |module: &&String| {
                ["libc.so", "libc-"].iter().any(|start| file_name(module).starts_with(start))
            };
            let mut modules = self.extents.keys().chain(self.neighbours.iter().map(|(_, real)| real));
            // Without a libc the program may be linked statically, and the addresses decide.
            if let Some(libc) = modules.find(is_libc) {
                return Some(libc);
            }
        }
        let own = self.extents.get(stand_in)?.iter().max_by_key(|extent| extent.end)?;
        let neighbours = self.neighbours.range((stand_in.to_string(), String::new())..);
        let modules = neighbours.take_while(|(other, _)| other == stand_in).map(|(_, real)| real);
        let distances =
            modules.filter_map(|module| Some((distance(own, self.extents.get(module)?)?, module)));
        distances.min().filter(|&(distance, _)| distance < FARTHEST).map(|(_, module)| &module[..])
    }
}

/// How far a function is from the nearest of a module's. There is no distance if another is in its place.
fn distance(own: &Range<u64>, others: &[Range<u64>]) -> Option<u64> {
    let mut nearest = u64::MAX;
    for other in others {
        let gap = own.start.saturating_sub(other.end).max(other.start.saturating_sub(own.end));
        if gap == 0 && other.start != own.start {
            return None;
        }
        nearest = nearest.min(gap);
    }
    Some(nearest)
}

/// Gives the functions in stand-in modules their real one, or none.
pub(super) fn settle(builder: Builder, parts: impl Iterator<Item = Evidence>) -> Builder {
    let mut evidence = Evidence::default();
    for part in parts {
        evidence.stand_ins.extend(part.stand_ins);
        evidence.neighbours.extend(part.neighbours);
        for (module, extents) in part.extents {
            evidence.extents.entry(module).or_default().extend(extents);
        }
    }
    if evidence.stand_ins.is_empty() {
        return builder;
    }
    let homes: BTreeMap<&str, Option<&str>> =
        evidence.stand_ins.iter().map(|stand_in| (&stand_in[..], evidence.home_of(stand_in))).collect();
    builder.with_functions_changed(|function| {
        if let Some(home) = function.module.as_deref().and_then(|module| homes.get(module)) {
            function.module = home.map(|home| without_deleted(home).into());
        }
    })
}
