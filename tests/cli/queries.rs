//! Queries on samples with labels and times, against sums taken straight from the samples.

use std::collections::BTreeMap;
use std::time::Duration;

use calldot::{
    CallGraph, Condition, Filters, Function, GraphOptions, GroupBy, Metric, Percent, Profile, ProfileBuilder,
    Query, QueryError, Sample, Study, TableOptions, TimePoint, TimeRange,
};
use proptest::prelude::*;

use crate::support::seeded;

const ROUTES: [&str; 3] = ["/a", "/b", "(none)"];

#[derive(Debug, Clone)]
struct Taken {
    /// Function n lies in file n / 2.
    stack: Vec<usize>,
    cost: f64,
    route: usize,
    millisecond: u64,
}

fn samples() -> impl Strategy<Value = Vec<Taken>> {
    let one = (prop::collection::vec(0..6usize, 1..7), 1..100u32, 0..ROUTES.len(), 0..50u64);
    let one = one.prop_map(|(stack, cost, route, millisecond)| Taken {
        stack,
        cost: cost.into(),
        route,
        millisecond,
    });
    // Every function and route occurs, and the samples span 50 ms.
    let fixed = (0..3).map(|route| Taken {
        stack: (0..6).collect(),
        cost: 1.0,
        route,
        millisecond: 25 * route as u64,
    });
    prop::collection::vec(one, 0..20).prop_map(move |random| fixed.clone().chain(random).collect())
}

fn profile(samples: &[Taken]) -> Profile {
    let mut builder = ProfileBuilder::new("test", [Metric::wall()]);
    let frames: Vec<_> = (0..6)
        .map(|n| builder.frame(Function::named(format!("f{n}")).in_file(format!("file{}", n / 2))))
        .collect();
    for sample in samples {
        let stack: Vec<_> = sample.stack.iter().map(|&function| frames[function]).collect();
        let labels = [("route", ROUTES[sample.route])];
        let labels = if ROUTES[sample.route] == "(none)" { &[][..] } else { &labels };
        // Time counts from the first sample, whatever the clock says.
        let time = Some(Duration::from_millis(7000 + sample.millisecond));
        builder.add(Sample { stack: &stack, values: &[sample.cost], labels, time });
    }
    builder.finish().unwrap()
}

/// Self and inclusive cost by name.
type Table = BTreeMap<String, [f64; 2]>;

fn table(study: &Study) -> Table {
    let rows = study.functions(&TableOptions::default()).unwrap().rows;
    rows.iter()
        .map(|row| (row.function.name.clone(), [row.figures[0].own.now, row.figures[0].inclusive.now]))
        .collect()
}

fn counted<'a>(samples: impl IntoIterator<Item = &'a Taken>, name: fn(usize) -> String) -> Table {
    let mut table = Table::new();
    for sample in samples {
        let mut names: Vec<String> = sample.stack.iter().map(|&function| name(function)).collect();
        table.entry(names[names.len() - 1].clone()).or_default()[0] += sample.cost;
        names.sort();
        names.dedup();
        for name in names {
            table.entry(name).or_default()[1] += sample.cost;
        }
    }
    table
}

fn function_name(function: usize) -> String {
    format!("f{function}")
}

fn filtered(profile: &Profile, filters: Filters) -> Table {
    table(&Study::new(profile, None, &filters).unwrap())
}

fn queries() -> impl Strategy<Value = Query> {
    let function = || prop::option::weighted(0.3, (0..6usize).prop_map(function_name));
    (function(), function(), function(), function(), any::<[bool; 4]>()).prop_map(
        |(focus, root, hide, ignore, [split, group, choose, cut])| {
            let filters = Filters {
                focus,
                root,
                hide: Vec::from_iter(hide),
                ignore: Vec::from_iter(ignore),
                conditions: Vec::from_iter(choose.then(|| Condition::is_not("route", "/a"))),
                time: cut.then(|| "20%..".parse().unwrap()),
                ..Filters::default()
            };
            Query {
                filters,
                split_by: split.then(|| "route".into()),
                group_by: group.then_some(GroupBy::File),
                ..Query::default()
            }
        },
    )
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_values_of_a_key_add_up_to_the_whole(samples in samples()) {
        let profile = profile(&samples);
        let split = profile.query(&Query { split_by: Some("route".into()), ..Query::default() })?;
        let (mut functions, listed) = (table(&split), split.keys());
        for (index, route) in ROUTES.into_iter().enumerate() {
            let of_route = || samples.iter().filter(|sample| sample.route == index);
            let only = Filters { conditions: vec![Condition::is("route", route)], ..Filters::default() };
            prop_assert_eq!(filtered(&profile, only), counted(of_route(), function_name));
            let without = Filters { conditions: vec![Condition::is_not("route", route)], ..Filters::default() };
            prop_assert_eq!(filtered(&profile, without), counted(samples.iter().filter(|sample| sample.route != index), function_name));

            let cost: f64 = of_route().map(|sample| sample.cost).sum();
            prop_assert_eq!(functions.remove(&format!("route={route}")), Some([0.0, cost]));
            prop_assert_eq!(listed[0].values.iter().find(|value| value.value == route).map(|value| value.cost), Some(cost));
        }
        prop_assert_eq!(functions, counted(&samples, function_name));
    }

    #[test]
    fn adjoining_time_ranges_add_up_to_the_whole(samples in samples(), cut in 1..=50u64) {
        let (profile, point) = (profile(&samples), Some(TimePoint::After(Duration::from_millis(cut))));
        for (range, is_early) in [(TimeRange { start: None, end: point }, true), (TimeRange { start: point, end: None }, false)] {
            let within = samples.iter().filter(|sample| (sample.millisecond < cut) == is_early);
            prop_assert_eq!(filtered(&profile, Filters { time: Some(range), ..Filters::default() }), counted(within, function_name));
        }
        let halves = ["0%..50%", "50%..100%"].map(|range| Filters { time: Some(range.parse().unwrap()), ..Filters::default() });
        let sum: f64 = halves.iter().map(|half| Study::new(&profile, None, half).unwrap().total().now).sum();
        prop_assert_eq!(sum, profile.total());
    }

    #[test]
    fn grouping_keeps_the_total_and_has_no_calls_within_a_group(samples in samples()) {
        let study = profile(&samples).query(&Query { group_by: Some(GroupBy::File), ..Query::default() })?;
        prop_assert_eq!(table(&study), counted(&samples, |function| format!("file{}", function / 2)));
        let graph = CallGraph::new(&study, &GraphOptions { threshold: Some(Percent(0.0)), ..GraphOptions::default() });
        prop_assert!(graph.graph.raw_edges().iter().all(|edge| edge.source() != edge.target()));
    }

    #[test]
    fn queries_of_one_profile_do_not_affect_each_other(samples in samples(), first in queries(), second in queries()) {
        let answer = |profile: &Profile, query| profile.query(query).map(|study| table(&study)).map_err(|error| error.to_string());
        let (shared, alone) = (profile(&samples), answer(&profile(&samples), &second));
        let held = shared.query(&first);
        prop_assert_eq!(answer(&shared, &second), alone);
        prop_assert_eq!(held.map(|study| table(&study)).map_err(|error| error.to_string()), answer(&shared, &first));
    }

    #[test]
    fn a_split_keeps_its_roots_under_every_filter(samples in samples(), query in queries()) {
        let profile = profile(&samples);
        let [whole, split] = [None, Some("route".into())].map(|split_by| profile.query(&Query { split_by, ..query.clone() }));
        if let (Ok(whole), Ok(split)) = (whole, split) {
            let roots = table(&split).into_iter().filter(|(name, _)| name.starts_with("route="));
            prop_assert_eq!(roots.map(|(_, [_, inclusive])| inclusive).sum::<f64>(), whole.total().now);
        }
    }
}

#[test]
fn a_profile_that_was_read_for_one_query_refuses_another() {
    let options = calldot::ReadOptions { detail: Query::default().detail(), ..Default::default() };
    let profile = options.read("test", "thread (1): a;f 4\nthread (2): b;f 6\n".as_bytes()).unwrap();
    let filters = Filters { conditions: vec![Condition::thread("b")], ..Filters::default() };
    assert!(matches!(Study::new(&profile, None, &filters), Err(QueryError::NotRead(_))));
}

#[test]
fn samples_that_do_not_fit_are_an_error() {
    let mut builder = ProfileBuilder::new("test", [Metric::wall()]);
    builder.add(Sample { values: &[1.0, 2.0], ..Sample::default() });
    assert_eq!(builder.finish().unwrap_err().to_string(), "test: a sample has 2 values for 1 metrics");
    assert!(ProfileBuilder::new("test", [Metric::wall()]).finish().is_err());
}
