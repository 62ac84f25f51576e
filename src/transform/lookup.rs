//! Finding a study's functions by name.

use super::error::CHOICES_LISTED;
use super::{Pattern, QueryError, Study};
use crate::profile::{Function, FunctionId, ShortName, Totals};

impl Study {
    /// The one function that `text` picks.
    pub fn find_function(&self, text: &str) -> Result<FunctionId, QueryError> {
        match self.matching(text, false)?[..] {
            [only] => Ok(only),
            ref several => Err(self.ambiguity(text, several)),
        }
    }

    /// Every function that a regular expression matches, by name, file or module, or else the one that `text` picks.
    pub(super) fn find_functions(&self, text: &str) -> Result<Vec<FunctionId>, QueryError> {
        match Pattern::new(text)?.is_regex() {
            true => self.matching(text, true),
            false => Ok(vec![self.find_function(text)?]),
        }
    }

    /// Every function whose name holds `text`, in any letter case, or matches it if it is a regular expression.
    pub fn search(&self, text: &str) -> Result<Vec<FunctionId>, QueryError> {
        let pattern = Pattern::new(text)?;
        self.unless_none(text, &pattern, pattern.search(&self.present(), false))
    }

    fn matching(&self, text: &str, in_places: bool) -> Result<Vec<FunctionId>, QueryError> {
        let pattern = Pattern::new(text)?;
        let find = if in_places { Pattern::select } else { Pattern::pick };
        self.unless_none(text, &pattern, find(&pattern, &self.plan.functions, &self.present()))
    }

    fn unless_none(
        &self,
        text: &str,
        pattern: &Pattern,
        found: Vec<FunctionId>,
    ) -> Result<Vec<FunctionId>, QueryError> {
        match found.is_empty() {
            true => Err(QueryError::NoMatch {
                text: text.into(),
                near: pattern.near_names(self.present().into_iter()),
            }),
            false => Ok(found),
        }
    }

    fn ambiguity(&self, text: &str, matches: &[FunctionId]) -> QueryError {
        let totals = Totals::shown(self.side());
        let mut heaviest = matches.to_vec();
        heaviest
            .sort_by(|&a, &b| totals.costs[b].inclusive.abs().total_cmp(&totals.costs[a].inclusive.abs()));
        let describe = |id: FunctionId| {
            let function = self.function(id);
            let has_namesake =
                matches.iter().any(|&other| other != id && self.function(other).name == function.name);
            let name = if has_namesake { function.qualified_name() } else { function.name.clone() };
            (name, totals.costs[id].inclusive / totals.whole)
        };
        QueryError::Ambiguous {
            text: text.into(),
            count: matches.len(),
            heaviest: heaviest.into_iter().take(CHOICES_LISTED).map(describe).collect(),
        }
    }

    /// The short names of `functions`. Each is the same in every view, and picks its function.
    pub(crate) fn short_names(&self, functions: &[FunctionId]) -> Vec<ShortName> {
        ShortName::in_table(&self.plan.functions, functions)
    }

    pub(crate) fn short_name(&self, function: FunctionId) -> ShortName {
        self.short_names(&[function]).remove(0)
    }

    /// The functions that occur on either side.
    pub(crate) fn present(&self) -> Vec<(FunctionId, &Function)> {
        let occurs =
            self.mark(self.sides.iter().flat_map(|side| &side.contexts).map(|context| context.function));
        FunctionId::all(occurs.len()).filter(|&id| occurs[id]).map(|id| (id, self.function(id))).collect()
    }

    /// By function: whether it is one of `functions`.
    pub(crate) fn mark(&self, functions: impl IntoIterator<Item = FunctionId>) -> Vec<bool> {
        let mut marks = vec![false; self.function_count()];
        for id in functions {
            marks[id] = true;
        }
        marks
    }
}
