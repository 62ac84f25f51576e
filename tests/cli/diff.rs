//! Comparisons: noise, causes, and the guard for a build.

use calldot::{Basis, Diff, Filters, Profile, ReadOptions, Study};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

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
            let diff = study.diff(0.0).unwrap();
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

/// An XHProf run in which `page` calls `query` and `strlen`, each with a count and a time.
fn page(query: (u32, u32), strlen: (u32, u32)) -> String {
    let total = 1000 + query.1 + strlen.1;
    let entry = |key: &str, (calls, time): (u32, u32)| format!(r#""{key}": {{"ct": {calls}, "wt": {time}}}"#);
    let entries = [
        entry("main()", (1, total)),
        entry("main()==>App::page", (1, total)),
        entry("App::page==>Db::query", query),
        entry("App::page==>strlen", strlen),
    ];
    format!("{{{}}}", entries.join(","))
}

#[test]
fn a_regression_comes_with_its_cause() {
    let scratch = Scratch::new();
    let before = scratch.write("before", page((2, 2000), (10, 100)));
    let text = succeed(&["--base", &before, "-T", "text"], page((20, 20_000), (10, 5100)));
    assert!(text.starts_with("The total is slower (+742%). 2 functions regressed."), "{text}");
    assert!(
        text.contains("+18 ms  Db::query\n             called more often: 2 → 20×, by App::page"),
        "{text}"
    );
    assert!(
        text.contains("+5 ms  strlen\n             slower per call: 10 → 510 µs; starts in App::page"),
        "{text}"
    );
    assert!(text.contains("Noise is unknown"));
}

#[test]
fn the_guard_fails_only_past_its_limit_and_beyond_noise() {
    let scratch = Scratch::new();
    for (side, times) in
        [("base", [1000, 1100, 900]), ("noisy", [900, 1500, 1200]), ("slow", [2000, 2100, 1900])]
    {
        times
            .into_iter()
            .for_each(|time| _ = scratch.write(&format!("{side}/{time}"), page((1, time), (1, 0))));
    }
    let status = |side: &str, extra: &[&str]| {
        let output = run(
            &[&["diff", &scratch.path("base"), &scratch.path(side), "-T", "markdown"], extra].concat(),
            "",
        );
        assert!(output.stdout.starts_with(b"### The total is"));
        output.status.code().unwrap()
    };
    assert_eq!(status("slow", &["--fail-if-slower", "40%"]), 1);
    assert_eq!(status("slow", &["--fail-if-slower", "60"]), 0);
    assert_eq!(status("slow", &["--fail-if-slower", "60", "--focus", "query"]), 1);
    assert_eq!(status("noisy", &["--fail-if-slower", "5"]), 0);
}

#[test]
fn normalizing_compares_shares_across_formats_and_folders() {
    let scratch = Scratch::new();
    let before = scratch
        .write("before", "main (/srv/41/app.py:3);a (/srv/41/app.py:9) 300\nmain (/srv/41/app.py:4) 100\n");
    let after = "main (/srv/42/app.py:13);a (/srv/42/app.py:19) 900\nmain (/srv/42/app.py:14) 300\n";
    assert!(
        succeed(&["--base", &before, "--normalize", "-T", "svg"], after).contains("The runs are identical.")
    );
    let callgrind = "events: samples\nfn=main\n1 100\ncfn=a\ncalls=1 1\n1 900\nfn=a\n1 900\n";
    let graph = json(&["--base", &before], callgrind);
    assert_eq!(
        (&graph["nodes"][1]["name"], &graph["nodes"][1]["before"]["self"]),
        (&"a".into(), &300.into())
    );
}

#[test]
fn names_stay_text_in_markdown() {
    let before = Scratch::new();
    let text = succeed(
        &["--base", &before.write("a", "main 100\n"), "-T", "markdown"],
        "main 100\nmain;`x`|<img>@all 900\n",
    );
    assert!(text.contains("| `` `x`\\|<img>@all `` | 0 → 900 (+900) | new, called by `main` |"), "{text}");
}

#[test]
fn weights_are_not_taken_for_samples_or_periods_by_chance() {
    let scratch = Scratch::new();
    let verdict = |before: &str, after: &str| {
        succeed(&["diff", &scratch.write("before", before), &scratch.write("after", after), "-T", "text"], "")
    };
    // perf's first periods are tiny.
    let cycles =
        verdict("start 14\nmain;a 250113\nmain;b 130077\n", "start 9\nmain;a 380551\nmain;b 125003\n");
    assert!(cycles.contains("Noise is unknown"), "{cycles}");
    let round = verdict("main;a 2000\nmain;b 3000\n", "main;a 4000\nmain;b 6000\n");
    assert!(round.contains("The total is slower (+100%). 2 functions regressed"), "{round}");
    let periods = |extra: u32| (1..10).map(|n| format!("f{n} {}\n", 10101 * (n + extra))).collect::<String>();
    assert!(verdict(&periods(0), &periods(1)).contains("within noise"));
}

#[test]
fn normalizing_does_not_turn_slower_calls_into_more_calls() {
    let run = |slow: u32| {
        format!(
            r#"{{"main()": {{"ct": 1, "wt": {}}}, "main()==>a": {{"ct": 10, "wt": {slow}}}, "main()==>b": {{"ct": 5, "wt": 900}}}}"#,
            slow + 1000
        )
    };
    let scratch = Scratch::new();
    let text =
        succeed(&["--base", &scratch.write("before", run(100)), "--normalize", "-T", "text"], run(2600));
    assert!(text.contains("slower per call") && !text.contains("often"), "{text}");
}

#[test]
fn weights_are_not_compared_with_the_samples_beside_a_cost() {
    let profile = data("pprof/fmt-cpu-after.pb.gz");
    let message = refuse(&["--base", &profile], succeed(&["convert", &profile], ""));
    assert!(message.contains("cpu (nanoseconds)") && message.contains("weight (count)"), "{message}");
}

#[test]
fn several_two_column_files_compare_their_means() {
    let scratch = Scratch::new();
    let graph = json(&[&scratch.write("a", "main;f 100 200\n"), &scratch.write("b", "main;f 200 300\n")], "");
    assert_eq!((&graph["before"]["total"], &graph["total"]), (&150.into(), &250.into()));
}
