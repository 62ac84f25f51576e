//! The root that each function hangs from.

use crate::profile::{ContextId, FunctionId, LinkId, Side};
use crate::transform::Study;

/// For each function, the root under which its heaviest call lies. An unnamed frame is no root.
pub(super) fn main_roots(study: &Study) -> Vec<Option<FunctionId>> {
    let mut heaviest = vec![(-1.0, None); study.function_count()];
    for side in &study.sides {
        let roots = if side.has_stacks { in_tree(side) } else { in_graph(side) };
        for ((link, flow), root) in side.links.iter().zip(&side.columns[side.shown].flow).zip(roots) {
            let known = &mut heaviest[side.contexts[link.to].function];
            if flow.abs() > known.0 {
                *known = (flow.abs(), root);
            }
        }
    }
    heaviest.into_iter().map(|(_, root)| root).collect()
}

/// The root above each link.
fn in_tree(side: &Side) -> Vec<Option<FunctionId>> {
    let mut roots: Vec<Option<FunctionId>> = Vec::with_capacity(side.links.len());
    for (link, context) in side.links.iter().zip(&side.contexts) {
        let above = link.caller().and_then(|caller| roots[caller]);
        roots.push(
            above.or_else(|| (!side.function(context.function).is_unknown()).then_some(context.function)),
        );
    }
    roots
}

/// The same, where heavier roots claim what several reach.
fn in_graph(side: &Side) -> Vec<Option<FunctionId>> {
    let flow = &side.columns[side.shown].flow;
    let mut entries: Vec<LinkId> = side.links_from(ContextId::OUTSIDE).collect();
    entries.sort_by(|&a, &b| flow[b].abs().total_cmp(&flow[a].abs()));
    let (mut roots, mut seen, mut pending) =
        (vec![None; flow.len()], vec![false; side.contexts.len()], Vec::new());
    for entry in entries {
        pending.push(entry);
        while let Some(link) = pending.pop() {
            roots[link] = Some(side.contexts[side.links[entry].to].function);
            if !std::mem::replace(&mut seen[side.links[link].to], true) {
                pending.extend(side.links_from(side.links[link].to));
            }
        }
    }
    roots
}
