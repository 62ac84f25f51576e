//! Seeded properties of the numbers, against brute force over the stacks.

use std::collections::{BTreeMap, BTreeSet};

use calldot::{CallGraph, Filters, GraphOptions, Percent, Profile, QueryError, ReadOptions, Study};
use proptest::prelude::*;

use crate::support::{Stacks, folded, seeded, stacks};

/// Self and inclusive cost by function, and weight by edge.
#[derive(Debug, Default, PartialEq)]
struct Numbers {
    functions: BTreeMap<String, [f64; 2]>,
    edges: BTreeMap<[String; 2], f64>,
}

fn brute_force(stacks: &Stacks) -> Numbers {
    let mut numbers = Numbers::default();
    for (stack, weight) in stacks {
        for name in stack.iter().collect::<BTreeSet<_>>() {
            let [own, inclusive] = numbers.functions.entry(name.clone()).or_default();
            *own += if stack.last() == Some(name) { *weight } else { 0.0 };
            *inclusive += weight;
        }
        for pair in stack.windows(2).collect::<BTreeSet<_>>() {
            *numbers.edges.entry([pair[0].clone(), pair[1].clone()]).or_default() += weight;
        }
    }
    numbers
}

/// The stacks as XHProf would have recorded them, in microseconds.
fn xhprof(stacks: &Stacks) -> String {
    let mut edges: BTreeMap<String, f64> = BTreeMap::new();
    for (stack, weight) in stacks {
        let mut caller = String::new();
        for (depth, name) in stack.iter().enumerate() {
            let level = stack[..depth].iter().filter(|above| *above == name).count();
            let callee = if level == 0 { name.clone() } else { format!("{name}@{level}") };
            *edges.entry(format!("{caller}==>{callee}")).or_default() += weight;
            caller = callee;
        }
    }
    let entries: Vec<String> =
        edges.iter().map(|(key, weight)| format!(r#""{key}": {{"ct": 1, "wt": {weight}}}"#)).collect();
    format!("{{{}}}", entries.join(","))
}

fn load(text: &str) -> Profile {
    ReadOptions::default().read("test", text.as_bytes()).unwrap()
}

fn study(text: &str, filters: &Filters) -> Option<Study> {
    match Study::new(load(text), None, filters) {
        Err(QueryError::NothingLeft) => None,
        other => Some(other.unwrap()),
    }
}

fn everything() -> GraphOptions {
    GraphOptions { threshold: Some(Percent(0.0)), ..GraphOptions::default() }
}

fn numbers(graph: &CallGraph, scale: f64) -> Numbers {
    let name = |node| graph.function(node).name.clone();
    let cost = |node: petgraph::graph::NodeIndex| graph.graph[node].figures;
    let direct = graph.graph.raw_edges().iter().filter(|edge| edge.weight.figures.via == 0);
    Numbers {
        functions: graph
            .graph
            .node_indices()
            .map(|node| (name(node), [cost(node).own.now / scale, cost(node).inclusive.now / scale]))
            .collect(),
        edges: direct
            .map(|edge| ([name(edge.source()), name(edge.target())], edge.weight.figures.weight.now / scale))
            .collect(),
    }
}

fn filtered(text: &str, filters: &Filters, scale: f64) -> Numbers {
    study(text, filters)
        .map(|study| numbers(&CallGraph::new(&study, &everything()), scale))
        .unwrap_or_default()
}

/// Stacks, and a function that is on one of them.
fn stacks_and_function() -> impl Strategy<Value = (Stacks, String)> {
    (stacks(), any::<prop::sample::Index>()).prop_map(|(stacks, index)| {
        let function = (*index.get(&stacks.iter().flat_map(|(stack, _)| stack).collect::<Vec<_>>())).clone();
        (stacks, function)
    })
}

fn rewritten(stacks: &Stacks, rewrite: impl Fn(&Vec<String>) -> Option<Vec<String>>) -> Numbers {
    brute_force(&stacks.iter().filter_map(|(stack, weight)| Some((rewrite(stack)?, *weight))).collect())
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn stacks_give_exact_numbers_under_every_filter((stacks, name) in stacks_and_function()) {
        let run = |filters: Filters| filtered(&folded(&stacks), &filters, 1.0);
        let none = Filters::default;
        prop_assert_eq!(run(none()), brute_force(&stacks));
        prop_assert_eq!(run(Filters { focus: Some(name.clone()), ..none() }), rewritten(&stacks, |stack| stack.contains(&name).then(|| stack.clone())));
        prop_assert_eq!(run(Filters { ignore: vec![name.clone()], ..none() }), rewritten(&stacks, |stack| (!stack.contains(&name)).then(|| stack.clone())));
        let from_root = |stack: &Vec<String>| Some(stack[stack.iter().position(|frame| *frame == name)?..].to_vec());
        prop_assert_eq!(run(Filters { root: Some(name.clone()), ..none() }), rewritten(&stacks, from_root));
        let without = |stack: &Vec<String>| {
            let left: Vec<String> = stack.iter().filter(|frame| **frame != name).cloned().collect();
            Some(if left.is_empty() { vec!["(hidden)".into()] } else { left })
        };
        prop_assert_eq!(run(Filters { hide: vec![name.clone()], ..none() }), rewritten(&stacks, without));
    }

    #[test]
    fn recursion_levels_give_exact_functions_and_bounded_edges(stacks in stacks()) {
        let (got, truth) = (filtered(&xhprof(&stacks), &Filters::default(), 1e3), brute_force(&stacks));
        prop_assert_eq!(&got.functions, &truth.functions);
        prop_assert!(got.edges.keys().eq(truth.edges.keys()));
        prop_assert!(got.edges.iter().all(|(ends, weight)| 0.0 < *weight && *weight <= truth.edges[ends]));
    }

    #[test]
    fn on_edges_focus_and_ignore_part_the_whole((stacks, name) in stacks_and_function()) {
        let (text, truth) = (xhprof(&stacks), brute_force(&stacks));
        let focused = filtered(&text, &Filters { focus: Some(name.clone()), ..Filters::default() }, 1e3);
        let ignored = filtered(&text, &Filters { ignore: vec![name.clone()], ..Filters::default() }, 1e3);
        let own = |numbers: &Numbers, name: &str| numbers.functions.get(name).map_or(0.0, |cost| cost[0]);
        for function in truth.functions.keys() {
            prop_assert!((own(&focused, function) + own(&ignored, function) - own(&truth, function)).abs() < 1e-6, "{function}");
        }
        let total: f64 = focused.functions.values().map(|cost| cost[0]).sum();
        prop_assert!((total - truth.functions[&name][1]).abs() < 1e-4, "the focus has {total} of {}", truth.functions[&name][1]);
        prop_assert!((focused.functions[&name][1] - total).abs() < 1e-4);
    }

    #[test]
    fn on_edges_hiding_keeps_the_total_and_other_inclusive_costs((stacks, name) in stacks_and_function()) {
        let truth = brute_force(&stacks);
        let filters = Filters { hide: vec![name.clone()], ..Filters::default() };
        let hidden = filtered(&xhprof(&stacks), &filters, 1e3);
        let total = study(&xhprof(&stacks), &filters).unwrap().profile().total() / 1e3;
        prop_assert!((total - stacks.iter().map(|(_, weight)| weight).sum::<f64>()).abs() < 1e-6);
        for (function, [own, inclusive]) in truth.functions.iter().filter(|(function, _)| **function != name) {
            let [new_own, new_inclusive] = hidden.functions[function];
            prop_assert!(new_own >= own - 1e-6 && (new_inclusive - inclusive).abs() < 1e-4, "{function}: {new_inclusive} against {inclusive}");
        }
    }

    #[test]
    fn pruning_changes_no_number_and_leaves_no_orphan(stacks in stacks(), limit in 1..6usize, as_edges: bool) {
        let rooted: Stacks = stacks.into_iter().map(|(stack, weight)| ([vec!["root".into()], stack].concat(), weight)).collect();
        let (text, scale) = if as_edges { (xhprof(&rooted), 1e3) } else { (folded(&rooted), 1.0) };
        let study = study(&text, &Filters::default()).unwrap();
        let whole = numbers(&CallGraph::new(&study, &everything()), scale);
        let graph = CallGraph::new(&study, &GraphOptions { max_nodes: Some(limit + 1), threshold: Some(Percent(5.0)), ..GraphOptions::default() });
        let pruned = numbers(&graph, scale);
        prop_assert!(pruned.functions.len() <= limit + 1);
        prop_assert!(pruned.functions.iter().all(|(name, cost)| whole.functions[name] == *cost));
        prop_assert!(pruned.edges.iter().all(|(ends, weight)| whole.edges[ends] == *weight));
        let root = graph.critical_path[0];
        prop_assert!(graph.graph.node_indices().all(|node| petgraph::algo::has_path_connecting(&graph.graph, root, node, None)));
    }

    #[test]
    fn a_function_is_never_shown_without_its_root(threads in prop::collection::vec(stacks(), 2..4), limit in 4..9usize) {
        let of_thread = |(thread, stacks): (usize, &Stacks)| -> Stacks {
            // The threads share some functions, and not others.
            let own = |name: &String| if name.as_str() < "c" { name.clone() } else { format!("{name}{thread}") };
            let frames = |stack: &[String]| ["root".into()].iter().chain(stack).map(own).collect();
            stacks.iter().map(|(stack, weight)| (frames(stack), *weight)).collect()
        };
        let stacks: Stacks = threads.iter().enumerate().flat_map(of_thread).collect();
        let study = study(&folded(&stacks), &Filters::default()).unwrap();
        let graph = CallGraph::new(&study, &GraphOptions { max_nodes: Some(limit), ..GraphOptions::default() });
        let nodes = || graph.graph.node_indices();
        for node in nodes() {
            let mut roots = nodes().filter(|&root| graph.function(root).name.starts_with("root"));
            prop_assert!(roots.any(|root| petgraph::algo::has_path_connecting(&graph.graph, root, node, None)));
        }
    }

    #[test]
    fn the_greedy_path_really_ran(stacks in stacks()) {
        let study = load(&folded(&stacks)).query(&calldot::Query { path: calldot::PathKind::Greedy, ..Default::default() })?;
        let graph = CallGraph::new(&study, &everything());
        let path: Vec<String> = graph.critical_path.iter().map(|&node| graph.function(node).name.clone()).collect();
        prop_assert!(stacks.iter().any(|(stack, _)| *stack == path));
        let cost = |start: &[String]| stacks.iter().filter(|(stack, _)| stack.starts_with(start)).map(|(_, weight)| weight).sum::<f64>();
        for depth in 0..path.len() {
            let rivals = stacks.iter().filter(|(stack, _)| stack.len() > depth && stack.starts_with(&path[..depth]));
            prop_assert!(rivals.into_iter().all(|(stack, _)| cost(&stack[..=depth]) <= cost(&path[..=depth])));
        }
    }

    #[test]
    fn a_run_does_not_differ_from_itself(stacks in stacks(), as_edges: bool) {
        let text = if as_edges { xhprof(&stacks) } else { folded(&stacks) };
        let study = Study::new(load(&text), Some(&load(&text)), &Filters::default()).unwrap();
        let graph = CallGraph::new(&study, &GraphOptions::default());
        prop_assert!(graph.graph.node_count() == 0 && graph.diff().is_some_and(|diff| diff.is_identical));
    }
}

#[test]
fn cycles_without_recursion_marks_are_solved() {
    // main calls a, and a calls b, which calls a again 999 times in 1,000. Adding the edges would give 100,000%.
    let text = "events: Ir\nfn=main\ncfn=a\ncalls=1 0\n0 1000\nfn=a\n0 500\ncfn=b\ncalls=1 0\n0 499500\nfn=b\n0 500\ncfn=a\ncalls=1 0\n0 499000\n";
    let got = filtered(text, &Filters::default(), 1.0).functions;
    // Of a's inflow of 500,000, a share of 1,000 / 500,000 is outermost, so 1 of its own 500 is not under b.
    assert!((got["a"][1] - 1000.0).abs() < 1e-3 && (got["b"][1] - 999.0).abs() < 1e-3, "{got:?}");
}
