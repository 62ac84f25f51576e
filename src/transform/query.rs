//! What to ask of a profile.

use std::fmt;
use std::str::FromStr;

use super::{QueryError, TimeRange};
use crate::profile::{Detail, Keys, key};

/// A metric, filters and a grouping. Applied to a profile, it gives a [`crate::Study`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    /// The name of the metric to show, or `calls`. The default is the profile's.
    pub metric: Option<String>,
    pub filters: Filters,
    /// Give each value of this key a root of its own.
    pub split_by: Option<String>,
    /// Show one node for each group of functions. It is applied last.
    pub group_by: Option<GroupBy>,
    /// Average several runs instead of adding them. A comparison always does.
    pub mean: bool,
    /// In a comparison, scale the earlier profile to the later one's total.
    pub normalize: bool,
    pub path: PathKind,
}

/// What to keep of a profile, in the order in which it applies. A function or pattern is an exact name if
/// a function has that name, else a substring in any letter case, or with the prefix `re:` a regular expression.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filters {
    /// Only samples that meet these: for each key, any of its `=` and all of its `!=`.
    pub conditions: Vec<Condition>,
    /// Only samples from this stretch of each run.
    pub time: Option<TimeRange>,
    /// Give the cost of an inlined frame to the function that contains it.
    pub no_inline: bool,
    /// Drop the cost that passes through these.
    pub ignore: Vec<String>,
    /// Make this function the root. A regular expression takes every match.
    pub root: Option<String>,
    /// Drop these functions, and give their self cost to their callers.
    pub hide: Vec<String>,
    /// Hide every library.
    pub own_code: bool,
    /// Count these as the program's own code, whatever they look like.
    pub own: Vec<String>,
    /// Count these as libraries, unless `own` picks them too.
    pub library: Vec<String>,
    /// Only the cost that passes through this function. A regular expression takes every match.
    pub focus: Option<String>,
    /// With a focus: show at most this many calls up and down from it. It changes no number.
    pub depth: Option<usize>,
}

/// A test of a sample's value for a key, such as `thread`, `run`, `url` or a pprof label.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition {
    pub key: String,
    /// An exact value, a substring, `re:EXPRESSION`, or `(none)` for samples that have no such key.
    pub pattern: String,
    /// Whether samples that match are left out.
    pub negated: bool,
}

/// How the critical path is found.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum PathKind {
    /// The heaviest route to the own hot spot, and on to where most of its cost is spent
    #[default]
    Hot,
    /// The heaviest call at each step, as XHProf takes it
    Greedy,
}

/// What functions can be grouped by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum GroupBy {
    Class,
    File,
    Package,
    Module,
}

impl GroupBy {
    pub fn name(self) -> &'static str {
        match self {
            Self::Class => "class",
            Self::File => "file",
            Self::Package => "package",
            Self::Module => "module",
        }
    }
}

impl Condition {
    /// Samples whose value for `key` matches `pattern`.
    pub fn is(key: impl Into<String>, pattern: impl Into<String>) -> Self {
        Self { key: key.into(), pattern: pattern.into(), negated: false }
    }

    /// All other samples.
    pub fn is_not(key: impl Into<String>, pattern: impl Into<String>) -> Self {
        Self { negated: true, ..Self::is(key, pattern) }
    }

    pub fn thread(pattern: impl Into<String>) -> Self {
        Self::is(key::THREAD, pattern)
    }
}

/// Reads `KEY=PATTERN` and `KEY!=PATTERN`.
impl FromStr for Condition {
    type Err = QueryError;

    fn from_str(text: &str) -> Result<Self, QueryError> {
        let condition = text.split_once('=').map(|(key, pattern)| match key.strip_suffix('!') {
            Some(key) => Self::is_not(key, pattern),
            None => Self::is(key, pattern),
        });
        condition
            .filter(|condition| !condition.key.is_empty() && !condition.pattern.is_empty())
            .ok_or(QueryError::Syntax("KEY=PATTERN or KEY!=PATTERN, such as thread=worker"))
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}={}", self.key, if self.negated { "!" } else { "" }, self.pattern)
    }
}

impl From<&Query> for Query {
    fn from(query: &Query) -> Self {
        query.clone()
    }
}

impl From<&Filters> for Query {
    fn from(filters: &Filters) -> Self {
        Self { filters: filters.clone(), ..Self::default() }
    }
}

impl Query {
    /// The least that a profile must be read with to answer this query, in one metric and not in a comparison.
    pub fn detail(&self) -> Detail {
        Detail {
            keys: Keys { named: self.keys().map(String::from).collect(), ..Keys::default() },
            kinds: self.filters.no_inline,
            timeline: self.filters.time.is_some(),
            ..Detail::least()
        }
    }

    /// The keys that it names.
    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.filters
            .conditions
            .iter()
            .map(|condition| &condition.key)
            .chain(&self.split_by)
            .map(String::as_str)
    }
}
