//! The structure of function names, in every language that calldot reads.

mod split;
mod stable;

pub(crate) use split::split;
pub(crate) use stable::{line_in, stable_name};

/// The most characters of a class, module or file that a label shows.
pub(crate) const LONGEST_SCOPE: usize = 30;
