//! Queries: choosing samples, filtering, grouping, and making two profiles comparable. The result is a [`Study`].

mod again;
mod broken;
mod calls;
mod choice;
mod compare;
mod depth;
mod dimensions;
mod error;
mod group;
mod hide;
mod lookup;
#[cfg(feature = "serve")]
mod over_time;
mod ownership;
mod pattern;
mod picks;
mod plan;
mod planner;
mod query;
mod share;
mod source;
mod study;
mod subtrees;
#[cfg(test)]
mod tests;
mod through;
mod time;
mod unfold;

pub(crate) use choice::NO_VALUE;
pub(crate) use depth::Deeper;
pub use error::QueryError;
pub(crate) use pattern::Pattern;
pub(crate) use picks::Picks;
pub use query::{Condition, Filters, GroupBy, PathKind, Query};
pub use study::Study;
pub use time::{TimePoint, TimeRange};
