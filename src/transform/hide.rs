//! Taking contexts out of every stack, and giving their self cost to their callers.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::profile::{
    Column, Context, ContextId, Flows, FunctionId, Link, LinkId, Nearest, Outermost, Purpose, Reentry, Side,
};

/// Self cost that has no caller left goes to `leftover`, so the total stays.
pub(super) fn hide(side: &Side, is_hidden: impl Fn(&Context) -> bool, leftover: FunctionId) -> Side {
    let is_visible: Vec<bool> = side.contexts.iter().map(|context| !is_hidden(context)).collect();
    keep_only(side, &is_visible, leftover)
}

/// As [`hide`], where `is_visible` goes by context.
pub(super) fn keep_only(side: &Side, is_visible: &[bool], leftover: FunctionId) -> Side {
    if side.has_stacks { in_tree(side, is_visible, leftover) } else { in_graph(side, is_visible, leftover) }
}

fn in_tree(side: &Side, is_visible: &[bool], leftover: FunctionId) -> Side {
    // Hidden roots share one context, which must not become the parent of their callees.
    let mut spare = None;
    side.restack(|builder, parent, id| {
        let parent = if Some(parent) == spare { ContextId::OUTSIDE } else { parent };
        if is_visible[id] {
            builder.child_like(parent, &side.contexts[id])
        } else if parent == ContextId::OUTSIDE && side.has_cost(id) {
            *spare.insert(builder.child_like(parent, &Context::of(leftover)))
        } else {
            parent
        }
    })
}

fn in_graph(side: &Side, is_visible: &[bool], leftover: FunctionId) -> Side {
    let mut copy = Flows::empty(side.metrics.clone(), false);
    let mut places = vec![ContextId::OUTSIDE; side.contexts.len()];
    for id in side.context_ids().filter(|&id| is_visible[id]) {
        places[id] = ContextId::new(copy.contexts.len());
        copy.contexts.push(side.contexts[id]);
    }
    let place = |id: ContextId| if id == ContextId::OUTSIDE { id } else { places[id] };
    let spare = ContextId::new(copy.contexts.len());
    let owner = |id: ContextId| if id == ContextId::OUTSIDE { spare } else { places[id] };

    let mut ends: IndexSet<(ContextId, ContextId), RandomState> = IndexSet::default();
    let mut calls = Vec::new();
    for (column, costs) in side.columns.iter().enumerate() {
        let nearest = Nearest::new(side, column, |id| is_visible[id], Purpose::Hiding);
        let is_shown = column == side.shown;
        let (mut own, mut flow) = (vec![0.0; spare.index() + 1], Vec::new());
        for id in side.context_ids().filter(|&id| costs.own[id] != 0.0) {
            nearest.each(id, |above| {
                own[owner(above.context)] += costs.own[id] * above.share;
                if is_shown && above.is_shared && above.context != ContextId::OUTSIDE {
                    copy.contexts[place(above.context)].own_estimated = true;
                }
            });
        }
        for (id, link) in
            LinkId::all(side.links.len()).zip(&side.links).filter(|(_, link)| is_visible[link.to])
        {
            nearest.each(link.from, |above| {
                let (from, to) = (place(above.context), place(link.to));
                let (index, is_new) = ends.insert_full((from, to));
                if is_new {
                    copy.links.push(Link { from, to, estimated: false });
                }
                flow.resize(copy.links.len(), 0.0);
                flow[index] += costs.flow[id] * above.share;
                if is_shown {
                    copy.links[index].estimated |= link.estimated || above.is_shared;
                    calls.resize(copy.links.len(), 0.0);
                    calls[index] += side.calls.as_ref().map_or(0.0, |calls| calls[id] * above.share);
                }
            });
        }
        let measured =
            side.context_ids().zip(&costs.outermost).filter(|&(id, _)| is_visible[id]).map(|(_, &cost)| cost);
        copy.columns[column] = Column { own, flow, outermost: measured.collect() };
    }
    keep_solved_totals(side, &places, &mut copy);

    let has_leftover = copy.has_cost(spare);
    if has_leftover {
        copy.contexts.push(Context::of(leftover));
        copy.links.push(Link { from: ContextId::OUTSIDE, to: spare, estimated: false });
    }
    for column in &mut copy.columns {
        column.flow.resize(copy.links.len() - usize::from(has_leftover), 0.0);
        column.flow.extend(has_leftover.then_some(column.own[spare]));
        column.own.truncate(copy.contexts.len());
        column.outermost.resize(if column.outermost.is_empty() { 0 } else { copy.contexts.len() }, 0.0);
    }
    calls.resize(copy.links.len(), 0.0);
    copy.calls = side.calls.is_some().then_some(calls);
    side.with_flows(copy)
}

/// Hiding changes no function's total, so those in cycles are solved before it. Afterwards every visible member
/// of a cycle may call every other, and solving would take the cube of their number.
fn keep_solved_totals(side: &Side, places: &[ContextId], copy: &mut Flows) {
    if copy.contexts.iter().all(|context| context.reentry != Reentry::Unknown)
        || side.order().cycles.is_empty()
    {
        return;
    }
    let mut is_visible = vec![false; side.functions.len()];
    for context in &copy.contexts {
        is_visible[context.function] = true;
    }
    // One that loses only some of its contexts may have been nested in those, so its total can change.
    for id in side.context_ids().filter(|&id| places[id] == ContextId::OUTSIDE) {
        is_visible[side.contexts[id].function] = false;
    }
    for (column, costs) in copy.columns.iter_mut().enumerate() {
        let outermost = Outermost::new(side, column, |function, _| is_visible[function]);
        costs.outermost.resize(copy.contexts.len(), 0.0);
        for id in
            side.context_ids().filter(|&id| outermost.solved[id] && is_visible[side.contexts[id].function])
        {
            costs.outermost[places[id]] = outermost.cost[id];
            let context = &mut copy.contexts[places[id]];
            (context.reentry, context.estimated) = (Reentry::Measured, true);
        }
    }
}
