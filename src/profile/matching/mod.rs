//! Recognising a function in another run, despite moved lines, other folders, addresses and hashes.

mod compared;
mod releases;
mod run_set;
mod summed;
#[cfg(test)]
mod tests;

pub(crate) use compared::pair_functions;
pub(super) use run_set::RunSet;
pub(super) use summed::names_in_sum;
