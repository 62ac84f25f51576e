//! Giving every metric's costs, and the calls, to the places that the routes have made.

use super::Place;
use crate::profile::{Builder, Side};

pub(super) fn assign(graph: &Side, places: &[Place], tree: &mut Builder) {
    let mut has_own = vec![false; graph.contexts.len()];
    places.iter().for_each(|place| has_own[place.source] |= place.own > 0.0);
    let by_own =
        |place: &Place| (place.source.index(), if has_own[place.source] { place.own } else { place.flow });
    for (metric, column) in graph.columns.iter().enumerate() {
        let mut left = column.own.clone();
        if graph.guide(metric) != metric {
            share_out(
                &carried(graph, places, metric),
                places,
                by_caller(graph, places, metric),
                |place, cost| {
                    for (place, cost) in std::iter::once((place, cost))
                        .chain(place.parent.map(|parent| (&places[parent], -cost)))
                    {
                        tree.add(place.context, metric, cost);
                        left[place.source] -= cost;
                    }
                },
            );
        }
        share_out(&left, places, by_own, |place, cost| tree.add(place.context, metric, cost));
    }
    if let Some(calls) = &graph.calls {
        let (calls, by_flow) =
            (graph.sum_incoming(calls.iter().copied()), |place: &Place| (place.source.index(), place.flow));
        share_out(&calls, places, by_flow, |place, calls| tree.add_calls(place.context, calls));
    }
}

/// Net memory does not follow time, so it goes by link: a place keeps what enters it and is not passed on.
/// This is each link's flow, less the share that only went round a cycle.
fn carried(graph: &Side, places: &[Place], metric: usize) -> Vec<f64> {
    let mut routed = vec![0.0; graph.links.len()];
    places.iter().for_each(|place| routed[place.link] += place.flow);
    let shares = routed
        .iter()
        .zip(&graph.columns[graph.guide(graph.shown)].flow)
        .map(|(routed, whole)| (routed / whole).min(1.0));
    shares.zip(&graph.columns[metric].flow).map(|(share, flow)| (share * flow).round()).collect()
}

/// Of the places of one link, those whose caller took more memory for its time get more.
fn by_caller(graph: &Side, places: &[Place], metric: usize) -> impl Fn(&Place) -> (usize, f64) {
    let (flow, guide) = (&graph.columns[metric].flow, &graph.columns[graph.guide(graph.shown)].flow);
    move |place| {
        let density =
            |parent: usize| (flow[places[parent].link].abs() + 1e-6) / guide[places[parent].link].max(1.0);
        (place.link.index(), place.flow * place.parent.map_or(1.0, density))
    }
}

/// Shares out amounts among places, each of which claims one of them with some weight. Rounding the
/// running sum keeps whole amounts whole, and their sum exact.
fn share_out(
    amounts: &[f64],
    places: &[Place],
    claim: impl Fn(&Place) -> (usize, f64),
    mut give: impl FnMut(&Place, f64),
) {
    let mut weights = vec![0.0; amounts.len()];
    places.iter().map(&claim).for_each(|(index, weight)| weights[index] += weight);
    let mut done = vec![(0.0, 0.0); amounts.len()];
    for (place, (index, weight)) in
        places.iter().map(|place| (place, claim(place))).filter(|(_, claim)| claim.1 > 0.0)
    {
        let (amount, whole, (passed, given)) = (amounts[index], weights[index], &mut done[index]);
        *passed += weight;
        let due = if *passed >= whole { amount } else { (amount * *passed / whole).round() };
        give(place, due - std::mem::replace(given, due));
    }
}
