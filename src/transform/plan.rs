//! A query with its names looked up, so that it can be applied to any part of a profile.

use std::sync::Arc;

use super::choice::Choice;
use super::source::{Extras, Source, Split};
use super::through::{self, Callers};
use super::{compare, group, hide};
use crate::profile::{Context, FrameKind, Function, FunctionId, Label, Side};

/// One change to a side. Lists go by function.
#[derive(Debug, Clone)]
pub(super) enum Step {
    Average,
    /// `leftover` takes the cost that has no caller left.
    HideInlined {
        leftover: FunctionId,
    },
    Ignore(Vec<bool>),
    Root {
        roots: Vec<bool>,
        under_split: bool,
    },
    /// Scales to this total.
    Normalize(f64),
    /// Multiplies the calls of the earlier side.
    ScaleEarlierCalls(f64),
    Hide {
        hidden: Vec<bool>,
        leftover: FunctionId,
    },
    Focus(Vec<bool>),
    Group(Vec<FunctionId>),
}

impl Step {
    pub fn apply(&self, side: Side, is_earlier: bool) -> Side {
        match self {
            Self::Average => compare::average(side),
            Self::HideInlined { leftover } => {
                let is_inlined = |context: &Context| context.kind == FrameKind::Inlined;
                if side.contexts.iter().any(is_inlined) {
                    hide::hide(&side, is_inlined, *leftover)
                } else {
                    side
                }
            }
            Self::Ignore(ignored) => through::drop_through(&side, ignored),
            Self::Root { roots, under_split } => through::keep_through(
                &side,
                roots,
                if *under_split { Callers::Outermost } else { Callers::None },
            ),
            Self::Normalize(total) => compare::normalize(side, *total),
            Self::ScaleEarlierCalls(factor) if is_earlier => compare::scale_calls(side, *factor),
            Self::ScaleEarlierCalls(_) => side,
            Self::Hide { hidden, leftover } => {
                hide::hide(&side, |context| hidden[context.function], *leftover)
            }
            Self::Focus(focus) => through::keep_through(&side, focus, Callers::All),
            Self::Group(groups) => group::group(&side, groups),
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Plan {
    /// The later side, then the earlier one if there is one.
    pub sources: Vec<Source>,
    /// The functions of both, and those that the query adds.
    pub functions: Arc<[Function]>,
    pub split: Option<Split>,
    pub steps: Vec<Step>,
}

impl Plan {
    /// The side at `index` of the sources, made anew from the samples in `choice`.
    pub fn run(&self, index: usize, choice: &Choice, extras: Extras) -> Side {
        let start = self.sources[index].side(
            choice,
            self.split.as_ref(),
            &self.functions,
            extras,
            self.steps.is_empty(),
        );
        self.finish(index, start)
    }

    fn finish(&self, index: usize, start: Side) -> Side {
        self.steps.iter().fold(start, |side, step| step.apply(side, index > 0))
    }

    /// The later side for each set of labels, in every metric. The parts add up to the whole side.
    pub fn run_by_labels(&self) -> impl Iterator<Item = (Vec<Label>, Side)> {
        let parts = self.sources[0].sides_by_labels(self.split.as_ref(), &self.functions);
        parts.into_iter().map(|(labels, start)| (labels, self.finish(0, start)))
    }
}
