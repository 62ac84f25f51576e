//! The hot spots in words, the same in every output.

use super::text::counted;
use super::units::{about, with_share};
use crate::profile::FunctionId;
use crate::transform::Study;
use crate::view::hot_spots::{HotSpots, Spot};

/// Less idle time than this share of the total is not worth a line.
const TELLING_IDLE: f64 = 0.01;

pub(super) struct Sentence {
    pub heading: &'static str,
    pub function: FunctionId,
    pub cost: String,
    pub is_idle: bool,
}

/// The own hot spot, the hot spot and idle time. One function that is both hot spots is named once.
pub(super) fn sentences(study: &Study, spots: &HotSpots, whole: f64) -> Vec<Sentence> {
    let share = |spot: &Spot| {
        [about(spot.cost.estimated), &with_share(spot.cost.now, study.metric().unit, whole)].concat()
    };
    let sentence = |heading, spot: &Spot, cost: String| {
        let calls =
            spot.calls.map(|calls| format!(" · {}", counted(calls.ceil(), "call"))).unwrap_or_default();
        Sentence { heading, function: spot.function, cost: cost + &calls, is_idle: false }
    };
    let own = spots
        .own
        .filter(|own| !spots.is_hot_spot(own.function))
        .map(|own| sentence("Own hot spot", &own, format!("{} with its library calls", share(&own))));
    let any = spots.any.map(|any| {
        let with_libraries =
            spots.own.filter(|own| own.function == any.function && share(own) != share(&any));
        let more = with_libraries.map(|own| format!(", and {} with its library calls", share(&own)));
        sentence("Hot spot", &any, format!("self {}{}", share(&any), more.unwrap_or_default()))
    });
    let idle = spots.idle.filter(|idle| idle.cost.now >= TELLING_IDLE * whole).map(|idle| Sentence {
        heading: "Idle",
        function: idle.function,
        cost: format!("{} in all is spent waiting for work", share(&idle)),
        is_idle: true,
    });
    [own, any, idle].into_iter().flatten().collect()
}
