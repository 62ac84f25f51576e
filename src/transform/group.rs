//! One node for each class, file, package or module.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::GroupBy;
use crate::profile::{
    Builder, Context, ContextId, Function, FunctionId, LinkId, Origin, Reentry, Side, Totals,
};

/// A group's inclusive cost is solved for only where its bounds are further apart than this share of the total.
const WORTH_SOLVING: f64 = 5e-3;
/// Bounds that are nearer than this share of the total are one exact value.
const SAME: f64 = 1e-9;

/// The groups of a table of functions.
pub(super) struct Groups {
    /// Each group, as the function that stands for it.
    pub nodes: IndexSet<Function, RandomState>,
    /// By function: an index of `nodes`. Stand-ins such as `(no stack)` have none, and stay as they are.
    pub of_function: Vec<Option<usize>>,
    /// Whether no function has such a group, so that all fell into one.
    pub are_unknown: bool,
}

impl Groups {
    pub fn new(functions: &[Function], by: GroupBy) -> Self {
        let (mut nodes, mut are_unknown) = (IndexSet::default(), true);
        let group = |function: &Function| {
            if matches!(function.origin, Origin::Pseudo | Origin::Idle) {
                return None;
            }
            let name = match by {
                GroupBy::Class => function.class(),
                GroupBy::File => function.file.clone(),
                GroupBy::Package => function.package(),
                GroupBy::Module => function.module.clone(),
            };
            are_unknown &= name.is_none();
            let name = name.unwrap_or_else(|| match function.origin {
                Origin::Runtime => "(built-in)".into(),
                Origin::Kernel => "(kernel)".into(),
                _ => format!("(no {})", by.name()),
            });
            Some(nodes.insert_full(Function { name, ..Function::default() }).0)
        };
        let of_function = functions.iter().map(group).collect();
        Self { nodes, of_function, are_unknown }
    }
}

/// Replaces each function with its group. Calls within a group are no longer calls.
pub(super) fn group(side: &Side, groups: &[FunctionId]) -> Side {
    if !side.has_stacks {
        return group_edges(side, groups);
    }
    // By context of the new tree.
    let mut placed: Vec<FunctionId> = Vec::new();
    side.restack(|builder, parent, id| {
        let group = groups[side.contexts[id].function];
        if placed.get(parent.index()) == Some(&group) {
            return parent;
        }
        let copy = builder.child_like(parent, &Context::of(group));
        if copy.index() == placed.len() {
            placed.push(group);
        }
        copy
    })
}

fn group_edges(side: &Side, groups: &[FunctionId]) -> Side {
    let mut builder = Builder::for_flows(side);
    let place = |context: &Context| {
        let frame = builder.frame_like(&Context::of(groups[context.function]));
        builder.shared(frame, 0)
    };
    let copies: Vec<ContextId> = side.contexts.iter().map(place).collect();
    for id in side.context_ids() {
        builder.add_own_costs(copies[id], side, id);
    }
    for (id, link) in LinkId::all(side.links.len()).zip(&side.links) {
        let (from, to) = (link.caller().map_or(link.from, |caller| copies[caller]), copies[link.to]);
        if from == to {
            continue;
        }
        let copy = builder.link(from, to);
        for (metric, column) in side.columns.iter().enumerate() {
            builder.add_flow(copy, metric, column.flow[id]);
        }
        if let Some(calls) = &side.calls {
            builder.add_link_calls(copy, calls[id]);
        }
        if link.estimated {
            builder.mark_estimated(copy);
        }
    }
    let mut grouped = side.with_flows(builder.into_flows());
    let contexts = &mut grouped.flows_mut().contexts;
    for (context, &copy) in side.contexts.iter().zip(&copies) {
        contexts[copy].own_estimated |= context.own_estimated;
        contexts[copy].estimated |= context.estimated;
        contexts[copy].reentry = Reentry::Never;
    }
    count_cycles_once(side, groups, &mut grouped);
    grouped
}

/// Groups that call each other are entered again while they are on the stack. How often is worked out
/// on the functions' own graph, which tells more than the groups' does.
fn count_cycles_once(side: &Side, groups: &[FunctionId], grouped: &mut Side) {
    let order = grouped.order();
    let in_cycles: Vec<ContextId> =
        order.cycles.iter().flat_map(|cycle| &order.contexts[cycle.clone()]).copied().collect();
    if in_cycles.is_empty() {
        return;
    }
    let mut relabelled = side.clone();
    for context in &mut relabelled.flows_mut().contexts {
        *context = Context { function: groups[context.function], reentry: Reentry::Unknown, ..*context };
    }
    for column in 0..side.columns.len() {
        let (bounds, total) = (bounds(side, groups, grouped, column), side.columns[column].total().abs());
        let is_signed = side.metrics[column].signed;
        let gap = |group: FunctionId| bounds[group].1 - bounds[group].0;
        let solved =
            Totals::solving(&relabelled, column, |group, _| is_signed || gap(group) > WORTH_SOLVING * total);
        let flows = grouped.flows_mut();
        flows.columns[column].outermost = vec![0.0; flows.contexts.len()];
        for &id in &in_cycles {
            let context = &mut flows.contexts[id];
            let (inclusive, (least, most)) =
                (solved.costs[context.function].inclusive, bounds[context.function]);
            flows.columns[column].outermost[id] =
                if is_signed { inclusive } else { inclusive.min(most).max(least) };
            context.reentry = Reentry::Measured;
            context.estimated |= column == side.shown && (is_signed || most - least > SAME * total);
        }
    }
}

/// By group: it costs at least as much as its heaviest function and as its self cost, and at most what enters it.
fn bounds(side: &Side, groups: &[FunctionId], grouped: &Side, column: usize) -> Vec<(f64, f64)> {
    let (inflow, total) = (grouped.inflow(column), side.columns[column].total());
    let mut bounds = vec![(0.0, 0.0); side.functions.len()];
    for (id, context) in grouped.context_ids().zip(&grouped.contexts) {
        bounds[context.function] = (grouped.columns[column].own[id], inflow[id].min(total));
    }
    let costs = Totals::solving(side, column, |_, _| false).costs;
    for (cost, &group) in costs.iter().zip(groups).filter(|(cost, _)| !cost.estimated) {
        bounds[group].0 = bounds[group].0.max(cost.inclusive);
    }
    bounds
}
