//! Every filter must leave flows that balance.

use proptest::prelude::*;

use super::*;
use crate::ReadOptions;

type Stacks = Vec<(Vec<u8>, u32)>;

/// Function n is `Cm::fn`, in class m = n / 2.
fn name(function: u8) -> String {
    format!("C{}::f{function}", function / 2)
}

fn folded(stacks: &Stacks) -> String {
    let line = |(number, (stack, cost)): (usize, &(Vec<u8>, u32))| {
        let frames: Vec<String> =
            stack.iter().map(|&function| name(function) + if function == 5 { "_[i]" } else { "" }).collect();
        format!("thread ({}): t;{} {cost}\n", number % 2, frames.join(";"))
    };
    stacks.iter().enumerate().map(line).collect()
}

/// Callgrind without recursion marks, so the graph has cycles.
fn edges(stacks: &Stacks) -> String {
    let mut text = String::from("events: Ir\n");
    for (stack, cost) in stacks {
        let frames: Vec<String> =
            std::iter::once("main".into()).chain(stack.iter().copied().map(name)).collect();
        for pair in frames.windows(2) {
            text += &format!("fn={}\ncfn={}\ncalls=1 0\n0 {cost}\n", pair[0], pair[1]);
        }
        text += &format!("fn={}\n0 {cost}\n", frames[frames.len() - 1]);
    }
    text
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn inflow_is_own_cost_and_outflow_after_every_filter(
        stacks in prop::collection::vec((prop::collection::vec(0..6u8, 1..6), 1..100u32), 1..12),
        [focus, root, hide, ignore] in prop::array::uniform4(prop::option::weighted(0.3, (0..6u8).prop_map(name))),
        [as_edges, split, group, calls, no_inline] in any::<[bool; 5]>(),
    ) {
        let text = if as_edges { edges(&stacks) } else { folded(&stacks) };
        let query = Query {
            metric: (calls && as_edges).then(|| "calls".into()),
            filters: Filters { focus, root, hide: Vec::from_iter(hide), ignore: Vec::from_iter(ignore), no_inline, ..Filters::default() },
            split_by: split.then(|| if as_edges { "run" } else { "thread" }.into()),
            group_by: group.then_some(GroupBy::Class),
            ..Query::default()
        };
        if let Ok(study) = ReadOptions::default().read("test", text.as_bytes())?.query(&query) {
            let side = study.side();
            let (inflow, outflow) = (side.inflow(side.shown), side.outflow(side.shown));
            for id in side.context_ids() {
                let own = side.columns[side.shown].own[id];
                prop_assert!((inflow[id] - own - outflow[id]).abs() <= 1e-6 * inflow[id].max(1.0), "{} != {own} + {}", inflow[id], outflow[id]);
            }
        }
    }
}
