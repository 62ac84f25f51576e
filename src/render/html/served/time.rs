//! The strip of cost over time, as `strip.js` reads it.

use serde::Serialize;

use crate::profile::{FunctionId, Unit};
use crate::render::names::ShortName;
use crate::render::text::printable;
use crate::render::units::amount;
use crate::transform::Study;

#[derive(Serialize)]
pub(crate) struct TimePart {
    /// Heights, in percent of the greatest.
    all: Vec<u8>,
    part: Vec<u8>,
    caption: String,
    duration: String,
    /// In percent of the run.
    range: Option<[f64; 2]>,
}

impl TimePart {
    /// It marks the cost of `selected`, or else of the focus.
    pub fn new(study: &Study, selected: Option<FunctionId>) -> Self {
        // A group is not on the profile's own stacks.
        let marked = match &selected {
            _ if study.query().group_by.is_some() => &[],
            Some(function) => std::slice::from_ref(function),
            None => &study.focus[..],
        };
        let costs = study.cost_over_time(marked);
        let greatest = costs.all.iter().fold(f64::MIN_POSITIVE, |greatest, cost| greatest.max(cost.abs()));
        let heights =
            |costs: &[f64]| costs.iter().map(|cost| (100.0 * cost.abs() / greatest).ceil() as u8).collect();
        let duration = study.profile().duration().unwrap_or(0.0);
        let time = |nanoseconds: f64| amount(nanoseconds.min(duration), Unit::Nanoseconds);
        Self {
            all: heights(&costs.all),
            part: heights(&costs.part),
            caption: match marked {
                [function] => format!("When {} ran", ShortName::of(study.function(*function)).inline()),
                _ => format!("{} over time", printable(&study.metric().name)),
            },
            duration: match &costs.range {
                Some(range) => format!("{} to {} of {}", time(range.start), time(range.end), time(duration)),
                None => time(duration),
            },
            range: costs
                .range
                .map(|range| [range.start, range.end].map(|end| (100.0 * end / duration).min(100.0))),
        }
    }
}
