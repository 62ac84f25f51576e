//! Answering one query after another, without working out again what they share.

use std::sync::Arc;

use super::plan::Step;
use super::source::Extras;
use super::{Filters, Query, QueryError, Study, planner};
use crate::profile::{Side, Totals};

/// What every focus in one study starts from.
#[derive(Clone)]
pub(super) struct BeforeFocus {
    sides: Vec<Side>,
    totals: Arc<Totals>,
}

impl BeforeFocus {
    fn of(study: &Study) -> Self {
        let plan = &study.plan;
        // A study with no filter shares all of its profile's metrics, and a focus would work through each.
        let sides = match &plan.sources[..] {
            [source] if plan.steps.is_empty() => {
                vec![source.side(
                    &source.choice,
                    plan.split.as_ref(),
                    &plan.functions,
                    Extras::default(),
                    false,
                )]
            }
            _ => study.sides.clone(),
        };
        Self { totals: Totals::shown(&sides[0]).into(), sides }
    }
}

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
                let BeforeFocus { sides, totals } =
                    self.before_focus.get_or_init(|| BeforeFocus::of(self)).clone();
                let (unfocused, before_focus) = (Some(totals), Arc::default());
                planner::extend(Study { sides, focus, query, unfocused, before_focus, ..self.clone() }, step)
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
