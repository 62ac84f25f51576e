//! Answering one query after another, without working out again what they share.

use std::sync::Arc;

use super::plan::Step;
use super::{Filters, Query, QueryError, Study, planner};
use crate::profile::Totals;

impl Query {
    pub(crate) fn without_focus(&self) -> Self {
        Self { filters: Filters { focus: None, depth: None, ..self.filters.clone() }, ..self.clone() }
    }

    /// Whether a study of it holds the plain guess of which functions are libraries.
    fn leaves_ownership_alone(&self) -> bool {
        let filters = &self.filters;
        filters.own.is_empty()
            && filters.library.is_empty()
            && self.split_by.is_none()
            && self.group_by.is_none()
    }

    /// Whether its focus is looked up in, and applied to, just what the rest of it leaves.
    fn focuses_last(&self) -> bool {
        self.filters.hide.is_empty() && !self.filters.own_code && self.group_by.is_none()
    }
}

impl Study {
    /// What [`Study::new`] gives for another query of the same profiles. It is quickest where that only adds a focus.
    pub(crate) fn ask(&self, query: Query) -> Result<Study, QueryError> {
        if query == self.query {
            return Ok(self.clone());
        }
        match &query.filters.focus {
            Some(focus) if query.focuses_last() && query.without_focus() == self.query => {
                let focus = self.find_functions(focus)?;
                let step = Step::Focus(self.mark(focus.iter().copied()));
                let unfocused =
                    Some(Arc::clone(self.totals.get_or_init(|| Totals::shown(self.side()).into())));
                planner::extend(
                    Study { focus, query, unfocused, totals: Arc::default(), ..self.clone() },
                    step,
                )
            }
            _ => {
                let is_alike = self.query.leaves_ownership_alone() && query.metric == self.query.metric;
                let ownership = if is_alike && query.split_by.is_none() {
                    Arc::clone(&self.ownership)
                } else {
                    Arc::default()
                };
                planner::study(self.profile(), self.base(), query, ownership)
            }
        }
    }
}
