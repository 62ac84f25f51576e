//! The way back from a function to a text that picks it.

use std::borrow::Cow;

use foldhash::HashMap;

use super::Study;
use crate::profile::FunctionId;

/// For each of a study's functions, the text that picks it and no other in a filter.
pub(crate) struct Picks<'a> {
    study: &'a Study,
    /// How many functions have each name.
    uses: HashMap<&'a str, usize>,
}

impl<'a> Picks<'a> {
    pub fn new(study: &'a Study) -> Self {
        let mut uses = HashMap::default();
        // Filters look among functions that the study no longer has. A group goes by its name alone.
        if study.query.group_by.is_none() {
            for function in study.plan.functions.iter() {
                *uses.entry(function.name.as_str()).or_default() += 1;
            }
        }
        Self { study, uses }
    }

    pub fn of(&self, id: FunctionId) -> Cow<'a, str> {
        let function = self.study.function(id);
        match self.uses.get(function.name.as_str()) {
            Some(2..) => function.qualified_name().into(),
            _ => function.name.as_str().into(),
        }
    }
}
