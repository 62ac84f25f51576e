//! How often a comparison finds a planted regression, and how often it cries wolf.

use std::collections::BTreeMap;

use calldot::{Basis, Diff, Filters, Percent, Profile, ReadOptions, Study};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{compare, dozen, xhprof};
use crate::support::*;

const TRIALS: usize = 200;
const PLANTED: usize = 2;

/// The shares of 300 functions: a few heavy ones, the third with 10%, and a long tail.
fn shares() -> Vec<f64> {
    let tail: f64 = (3..300).map(|rank| 1.0 / f64::from(rank)).sum();
    [0.2, 0.15, 0.1].into_iter().chain((3..300).map(|rank| 0.55 / f64::from(rank) / tail)).collect()
}

struct Simulation(TestRng);

impl Simulation {
    fn new() -> Self {
        Self(TestRng::from_seed(RngAlgorithm::XorShift, &[27; 16]))
    }

    fn uniform(&mut self) -> f64 {
        1.0 - self.0.random::<f64>()
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }

    fn poisson(&mut self, mean: f64) -> usize {
        let mut time = 0.0;
        std::iter::repeat_with(|| -self.uniform().ln())
            .take_while(|gap| {
                time += gap;
                time < mean
            })
            .count()
    }

    /// One run of about 2,000 samples, with the planted function `factor` times as slow.
    fn sampled(&mut self, factor: f64) -> Profile {
        let line = |(index, share): (usize, f64)| {
            format!(
                "main;f{index} {}\n",
                self.poisson(2000.0 * share * if index == PLANTED { factor } else { 1.0 })
            )
        };
        let text: String = shares().into_iter().enumerate().map(line).collect();
        ReadOptions::default().read("run", text.as_bytes()).unwrap()
    }

    /// Five traced runs. The machine varies by 3% from run to run, and each function by a further 5%.
    fn traced(&mut self, factor: f64) -> Profile {
        let mut text = String::new();
        for _ in 0..5 {
            let machine = (0.03 * self.normal()).exp();
            let cost = |(index, share): (usize, f64)| {
                (1e6 * share
                    * machine
                    * (0.05 * self.normal()).exp()
                    * if index == PLANTED { factor } else { 1.0 })
                .round()
            };
            let costs: Vec<f64> = shares().into_iter().enumerate().map(cost).collect();
            let calls: String = costs
                .iter()
                .enumerate()
                .map(|(index, cost)| format!(r#","main()==>f{index}":{{"wt":{cost}}}"#))
                .collect();
            text += &format!("{{\"main()\":{{\"wt\":{}}}{calls}}}\n", costs.iter().sum::<f64>());
        }
        ReadOptions::default().read("runs", text.as_bytes()).unwrap()
    }

    /// The share of comparisons for which `holds`, given the diff and the name of its first regression.
    fn rate(
        &mut self,
        record: fn(&mut Self, f64) -> Profile,
        factor: f64,
        holds: impl Fn(&Diff, Option<&str>) -> bool,
    ) -> f64 {
        let trial = |_: &usize| {
            let study =
                Study::new(record(self, factor), Some(&record(self, 1.0)), &Filters::default()).unwrap();
            // With no threshold, nothing but the test stands between noise and a false alarm.
            let diff = study.diff(Percent(0.0)).unwrap();
            holds(&diff, diff.regressions.first().map(|finding| &*study.function(finding.function).name))
        };
        (0..TRIALS).filter(trial).count() as f64 / TRIALS as f64
    }
}

fn check_rates(record: fn(&mut Simulation, f64) -> Profile, basis: Basis) {
    let mut simulation = Simulation::new();
    let false_alarms = simulation.rate(record, 1.0, |diff, first| first.is_some() || diff.basis != basis);
    let found = simulation.rate(record, 2.0, |_, first| first == Some("f2"));
    println!("{basis:?}: false alarms {false_alarms}, planted regression first {found}");
    assert!(false_alarms <= 0.05 && found >= 0.95);
}

#[test]
fn sampling_error_is_told_from_a_regression() {
    check_rates(Simulation::sampled, Basis::Samples);
}

#[test]
fn the_spread_of_runs_is_told_from_a_regression() {
    check_rates(Simulation::traced, Basis::Runs);
}

#[test]
fn a_regression_is_found_in_real_runs_on_a_busy_machine() {
    let table = std::fs::read_to_string(data("diff/feed-trials.csv")).unwrap();
    let mut rows =
        table.lines().filter(|line| !line.starts_with('#')).map(|line| line.split(',').collect::<Vec<_>>());
    let functions = rows.next().unwrap();
    let mut sides: BTreeMap<(&str, &str), String> = BTreeMap::new();
    for row in rows {
        let keys: Vec<String> = functions[2..].iter().map(|name| format!("main()==>App::{name}")).collect();
        let times = row[2..].iter().map(|time| time.parse::<u32>().unwrap());
        let mut edges: Vec<_> = keys.iter().zip(times).map(|(key, time)| (&**key, 1, time)).collect();
        edges.push(("main()", 1, edges.iter().map(|edge| edge.2).sum()));
        *sides.entry((row[0], row[1])).or_default() += &xhprof(&edges);
    }
    // How many of the 20 trials name `copyPost`, name any function, and fail a limit of 5%.
    let tally = |later: &str| {
        let mut counts = [0; 3];
        for trial in 1..=20 {
            let read = |side| {
                ReadOptions::default().read("runs", sides[&(&*trial.to_string(), side)].as_bytes()).unwrap()
            };
            let study = Study::new(read(later), Some(&read("a")), &Filters::default()).unwrap();
            let diff = study.diff(Percent(1.0)).unwrap();
            let culprit = diff.culprit().map(|culprit| &*study.function(culprit.function).name);
            let found =
                [culprit == Some("App::copyPost"), culprit.is_some(), diff.is_slower_than(Percent(5.0))];
            for (count, is_found) in counts.iter_mut().zip(found) {
                *count += usize::from(is_found);
            }
        }
        counts
    };
    let ([named, _, failed], [_, false_names, false_failures]) = (tally("b"), tally("a2"));
    assert!(named >= 15 && failed >= 15, "named in {named}, failed in {failed}");
    assert!(
        false_names <= 2 && false_failures <= 2,
        "{false_names} false names, {false_failures} false failures"
    );
}

/// A run of the dozen functions that takes `speed` times as long, give or take 2% in each.
fn jittered(seed: u32, speed: impl Fn(u32) -> f64) -> String {
    dozen(|index, usual| {
        usual * speed(index) * (0.98 + 0.01 * f64::from((index * index + seed * (index + 2)) % 5))
    })
}

#[test]
fn a_drift_is_blamed_on_no_function_and_hides_none() {
    for runs in [1, 5] {
        let side = |first: u32, speed: &dyn Fn(u32) -> f64| {
            (first..first + runs).map(|seed| jittered(seed, speed)).collect::<Vec<_>>()
        };
        let before = side(0, &|_| 1.0);
        let (_, text) = compare(&before, &side(7, &|_| 1.4), &["-T", "text"]);
        assert!(text.contains("No function regressed: all grew alike"), "{text}");
        assert_eq!(text.contains("is slower"), runs > 1, "{text}");

        let (_, text) =
            compare(&before, &side(7, &|index| if index == 9 { 2.8 } else { 1.4 }), &["-T", "text"]);
        assert!(text.starts_with("f9 regressed") && !text.contains("  f1"), "{text}");
    }
}

#[test]
fn growth_in_most_functions_is_no_drift_while_others_stay() {
    let after = jittered(1, |index| if index > 3 { 1.6 } else { 1.0 });
    let (status, text) = compare(&[jittered(0, |_| 1.0)], &[after], &["-T", "text", "--fail-if-slower", "5"]);
    assert!(status == 1 && text.contains(" regressed (+"), "{text}");
}

#[test]
fn one_erratic_function_hides_no_other() {
    let side = |factor: f64, waits: [f64; 5]| {
        let speed = |seed: u32, index| match index {
            4 => factor,
            12 => 10.0 * waits[seed as usize],
            _ => 1.0,
        };
        (0..5).map(|seed| jittered(seed, |index| speed(seed, index))).collect::<Vec<_>>()
    };
    let (before, after) = (side(1.0, [1.0, 0.2, 2.5, 0.6, 1.7]), side(1.6, [2.9, 1.4, 0.3, 2.2, 1.1]));
    let (_, text) = compare(&before, &after, &["-T", "text"]);
    assert!(text.starts_with("f4 regressed") && !text.contains("f12"), "{text}");
}

#[test]
fn one_wild_run_is_no_regression() {
    let before: Vec<String> = (0..5).map(|seed| jittered(seed, |_| 1.0)).collect();
    let wild = |seed| jittered(seed, |index| if (seed, index) == (7, 12) { 10.0 } else { 1.0 });
    let (status, text) =
        compare(&before, &(5..10).map(wild).collect::<Vec<_>>(), &["-T", "text", "--fail-if-slower", "5"]);
    assert!(status == 0 && text.contains("No function regressed"), "{text}");
}
