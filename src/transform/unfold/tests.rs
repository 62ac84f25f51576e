use std::collections::BTreeMap;

use crate::profile::{Side, Totals};
use crate::{Query, ReadOptions, Study};

fn study(file: &str, base: Option<&str>) -> Study {
    let load = |file| {
        ReadOptions::default().load(&[format!("{}/testdata/{file}", env!("CARGO_MANIFEST_DIR"))]).unwrap()
    };
    Study::new(load(file), base.map(load).as_ref(), Query::default()).unwrap()
}

/// The largest gap between the stacks and a measured total or edge, in points. Self costs must be exact.
fn widest_gap(side: &Side, stacks: &Side) -> f64 {
    let [measured, estimated] = [side, stacks].map(Totals::shown);
    let mut widest = 0.0f64;
    for (measured, estimated) in measured.costs.iter().zip(&estimated.costs) {
        assert!((measured.own - estimated.own).abs() <= 1e-9 * side.total());
        if !measured.estimated {
            widest = widest.max((measured.inclusive - estimated.inclusive).abs());
        }
    }
    let edges = stacks.edges(&estimated, |_| true, |_, _| true);
    for (ends, edge) in
        side.edges(&measured, |_| true, |_, _| true).iter().filter(|(_, edge)| !edge.estimated)
    {
        widest = widest.max((edge.weight - edges[ends].weight).abs());
    }
    100.0 * widest / side.total()
}

#[test]
fn estimated_stacks_agree_with_measured_totals_and_edges() {
    for (file, points) in [
        ("callgrind/sort-instr.callgrind.gz", 0.01),
        ("xhprof/twig-small.xhprof", 0.5),
        ("stackprof/erb-cpu.dump", 1.0),
        ("pstats/2to3.pstats", 3.0),
        ("stackprof/rdoc-wall.json", 4.0),
        ("callgrind/python-json.callgrind.gz", 1.5),
    ] {
        let study = study(file, None);
        let gap = widest_gap(study.side(), &study.side().to_stacks());
        assert!(gap <= points, "{file} is off by {gap}");
    }
}

#[test]
fn a_function_that_nearly_all_cost_passes_on_its_way_round_a_cycle_keeps_its_total() {
    // 90 of the 100 are in main;eval;import;eval;work, and the others in main;eval;work.
    let calls = "events: Ir\nfn=main\ncfn=eval\ncalls=1 1\n1 100\nfn=eval\ncfn=eval'2\ncalls=1 1\n1 100\n\
        fn=eval'2\ncfn=import\ncalls=1 1\n1 90\ncfn=work\ncalls=2 1\n1 100\n\
        fn=import\ncfn=eval'2\ncalls=1 1\n1 90\nfn=work\n1 100\n";
    let study = ReadOptions::default().read("", calls.as_bytes()).unwrap().query(&Query::default()).unwrap();
    assert!(widest_gap(study.side(), &study.side().to_stacks()) <= 1.0);
}

#[test]
fn both_sides_of_a_comparison_are_on_one_tree() {
    let study = study("xhprof/twig-after.xhprof.gz", Some("xhprof/twig-before.xhprof.gz"));
    let stacks = study.all_stacks();
    for (side, stacks) in study.sides.iter().zip(&stacks) {
        assert!(widest_gap(side, stacks) <= 1.0);
    }
    // A visible frame is on one side alone only if a call on its stack is.
    let edges: Vec<_> =
        study.sides.iter().map(|side| side.edges(&Totals::shown(side), |_| true, |_, _| true)).collect();
    let (tree, mut is_in_both) = (&stacks[0], BTreeMap::new());
    for link in &tree.links {
        let in_both = link.caller().is_none_or(|caller| {
            let ends = (tree.contexts[caller].function, tree.contexts[link.to].function, false);
            is_in_both[&caller]
                && edges.iter().all(|edges| edges.get(&ends).is_some_and(|edge| edge.weight > 0.0))
        });
        is_in_both.insert(link.to, in_both);
        let [now, before] = [0, 1].map(|side| stacks[side].columns[stacks[side].shown].flow[link.to]);
        if in_both && now.max(before) > 1e-4 * tree.total() {
            assert!(now > 0.0 && before > 0.0, "{}", tree.function(tree.contexts[link.to].function).name);
        }
    }
}
