//! The options that turn a profile into an exit status.

use clap::Args;

use super::error::Error;
use crate::render::verdict;
use crate::transform::{Query, Study};
use crate::view::Percent;
use crate::view::budget::{Budget, Spending};

#[derive(Args)]
pub(super) struct Budgets {
    /// Exit with 1 if a function's total or calls are over this: render=200ms, load=50MiB, query=10calls; repeatable
    #[arg(long = "budget", value_name = "FUNCTION=AMOUNT", help_heading = "Output")]
    budgets: Vec<Budget>,
}

impl Budgets {
    pub fn are_given(&self) -> bool {
        !self.budgets.is_empty()
    }

    pub fn spending(&self, study: &Study) -> Result<Vec<Spending>, Error> {
        Ok(self.budgets.iter().map(|budget| study.spending(budget)).collect::<Result<_, _>>()?)
    }

    /// A message for each budget that is exceeded.
    pub fn failures(&self, study: &Study) -> Result<Vec<String>, Error> {
        let spending = self.spending(study)?;
        Ok(spending
            .iter()
            .filter(|one| one.is_over())
            .map(|one| verdict::spending(one, str::to_owned))
            .collect())
    }
}

#[derive(Args)]
pub(super) struct GrowthLimit {
    /// Exit with 1 if the total, the focus or the sum of the regressions grew by more than this and beyond noise
    #[arg(long, value_name = "PERCENT", help_heading = "Output", value_parser = super::question::percent)]
    fail_if_slower: Option<f64>,
}

impl GrowthLimit {
    /// The limit, if there is one. It is refused where the query makes the totals equal.
    pub fn under(&self, query: &Query) -> Result<Option<Percent>, Error> {
        if self.fail_if_slower.is_some() && query.normalize && query.filters.focus.is_none() {
            return Err(Error::Other(
                "--normalize makes the totals equal, so --fail-if-slower needs a --focus whose share it can guard".into(),
            ));
        }
        Ok(self.fail_if_slower.map(Percent))
    }
}
