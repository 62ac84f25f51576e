//! Telling a program's own code from its runtime's and its libraries', and waiting from work.
//!
//! [`clues`] says what each function's origin, path, module and name show by themselves. That leaves packages
//! which could be either, and [`settle`] decides those from where they stand in the whole profile.

mod clues;
mod idle;
mod known;
mod names;
mod places;
mod settle;
#[cfg(test)]
mod tests;

use crate::profile::{FunctionId, Side};

/// Whose code each function is. It steers what is shown first, and changes a number only where a query hides libraries.
#[derive(Debug, Clone)]
pub(super) struct Ownership {
    /// By function. Those that a query adds later are neither.
    library: Vec<bool>,
    idle: Vec<bool>,
}

impl Ownership {
    /// `whole` is the whole of the later profile. Its table also has the functions of the earlier one.
    pub fn guess(whole: &Side) -> Self {
        let library = settle::libraries(whole, &clues::Clues::of(&whole.functions));
        Self { idle: idle::idle_functions(whole, &library), library }
    }

    pub fn corrected(mut self, own: &[FunctionId], library: &[FunctionId]) -> Self {
        for (functions, is_library) in [(library, true), (own, false)] {
            for &function in functions {
                self.library[function] = is_library;
            }
        }
        self
    }

    /// For a table of `count` functions, in which `groups` gives each of the present ones its group.
    /// A group is a library, or idle, if all its members are.
    pub fn grouped(&self, groups: &[FunctionId], count: usize) -> Self {
        let mut grouped = Self { library: vec![true; count], idle: vec![true; count] };
        for (member, &group) in FunctionId::all(groups.len()).zip(groups) {
            grouped.library[group] &= self.is_library(member);
            grouped.idle[group] &= self.is_idle(member);
        }
        grouped
    }

    pub fn is_library(&self, function: FunctionId) -> bool {
        self.library.get(function.index()) == Some(&true)
    }

    pub fn is_idle(&self, function: FunctionId) -> bool {
        self.idle.get(function.index()) == Some(&true)
    }
}
