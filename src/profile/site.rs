//! Places inside a function.
//!
//! A site's context sits between its function's context and the callees, and holds the self cost.
//! It is of that same function, so every filter keeps or drops the two together.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZero;
use std::sync::Arc;

use super::Function;

/// The files that source maps lead to, each with its text where the map holds that.
pub(crate) type OriginalSources = BTreeMap<String, Option<Arc<str>>>;

/// A source line, an instruction, or both.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    /// Only where it is not the function's own file, as for inlined code.
    pub file: Option<String>,
    pub line: Option<u32>,
    pub address: Option<Address>,
    /// The build id of the function's module, in hexadecimal.
    pub build_id: Option<String>,
    /// Whether the profiler measured what its calls cost, but not whom they called.
    pub guesses_callees: bool,
    /// Whether the profiler puts all of a function's self cost here, wherever that arose.
    pub lumps_self_cost: bool,
}

impl Site {
    /// Profilers write line 0 for an unknown one.
    pub(crate) fn line_number(line: impl TryInto<u32>) -> Option<u32> {
        line.try_into().ok().filter(|&line| line > 0)
    }

    pub(crate) fn at_line(line: impl TryInto<u32>) -> Option<Self> {
        Some(Self { line: Some(Self::line_number(line)?), ..Self::default() })
    }
}

/// A site, and its function as that run knew it, which may be from another folder or version.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct RecordedSite {
    pub site: Site,
    pub owner: Function,
}

/// Names a [`RecordedSite`]. It counts from 1, so that an absent one takes no room.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SiteId(NonZero<u32>);

impl SiteId {
    pub fn new(index: usize) -> Self {
        Self(NonZero::<u32>::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// An instruction, as a profiler names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub value: u64,
    pub space: Space,
    /// The distance from the start of its symbol.
    pub offset: Option<u64>,
    pub role: Role,
}

/// What an address counts from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    /// The start of the binary's file.
    File,
    /// The addresses that the linker gave.
    Linked,
    /// Either of those, or wherever the binary was loaded.
    Unknown,
}

/// What was happening at an address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// A sample was taken there. Any frames below it are inlined code.
    Sampled,
    /// A call was to return there, so the call is the instruction before.
    Return,
    /// It lies within the instruction that has the cost, or that led to the callees.
    Within,
}

/// Picks the functions whose sites are collected.
#[derive(Clone)]
pub struct SiteFilter(Arc<dyn Fn(&Function) -> bool + Send + Sync>);

impl SiteFilter {
    pub fn new(wants: impl Fn(&Function) -> bool + Send + Sync + 'static) -> Self {
        Self(Arc::new(wants))
    }

    pub(super) fn wants(&self, function: &Function) -> bool {
        self.0(function)
    }
}

impl fmt::Debug for SiteFilter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("SiteFilter")
    }
}
