//! Taking functions out of every stack, and giving their self cost to their callers.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::profile::{
    Arc, ArcId, Column, Context, ContextId, FunctionId, Moment, Nearest, Profile, Purpose, Reentry,
};

/// Marks the sites of the marked functions, which have to go with them.
pub(super) fn mark_sites(profile: &Profile, is_hidden: &mut [bool]) {
    for arc in &profile.arcs {
        let inner = profile.contexts[arc.to].function;
        if let Some(owner) = arc.caller().filter(|_| profile.functions[inner].site.is_some()) {
            is_hidden[inner] |= is_hidden[profile.contexts[owner].function];
        }
    }
}

/// Hides the marked functions. Self cost that has no caller left goes to `leftover`, so the total stays.
pub(super) fn hide(profile: &Profile, is_hidden: &[bool], leftover: FunctionId) -> Profile {
    let visible = |id: ContextId| !is_hidden[profile.contexts[id].function];
    let mut copy = Profile::empty(profile.about.clone(), profile.functions.clone());
    let mut places = vec![ContextId::OUTSIDE; profile.contexts.len()];
    for id in profile.context_ids().filter(|&id| visible(id)) {
        places[id] = ContextId::new(copy.contexts.len());
        copy.contexts.push(profile.contexts[id]);
    }
    let place = |id: ContextId| if id == ContextId::OUTSIDE { id } else { places[id] };
    let spare = ContextId::new(copy.contexts.len());
    let owner = |id: ContextId| if id == ContextId::OUTSIDE { spare } else { places[id] };

    let mut ends: IndexSet<(ContextId, ContextId), RandomState> = IndexSet::default();
    let mut calls = Vec::new();
    for (column, costs) in profile.columns.iter().enumerate() {
        let nearest = Nearest::new(profile, column, visible, Purpose::Hiding);
        let is_shown = column == profile.about.metric;
        let (mut own, mut flow) = (vec![0.0; spare.index() + 1], Vec::new());
        for id in profile.context_ids().filter(|&id| costs.own[id] != 0.0) {
            nearest.each(id, |above| {
                own[owner(above.context)] += costs.own[id] * above.share;
                if is_shown && above.is_shared && above.context != ContextId::OUTSIDE {
                    copy.contexts[place(above.context)].own_estimated = true;
                }
            });
        }
        for (id, arc) in ArcId::all(profile.arcs.len()).zip(&profile.arcs).filter(|(_, arc)| visible(arc.to))
        {
            nearest.each(arc.from, |above| {
                let (from, to) = (place(above.context), place(arc.to));
                // In a tree each context keeps its one arc.
                let index =
                    if profile.about.has_stacks { to.index() } else { ends.insert_full((from, to)).0 };
                if index == copy.arcs.len() {
                    copy.arcs.push(Arc { from, to, estimated: false });
                }
                flow.resize(copy.arcs.len(), 0.0);
                flow[index] += costs.flow[id] * above.share;
                if is_shown {
                    copy.arcs[index].estimated |= arc.estimated || above.is_shared;
                    calls.resize(copy.arcs.len(), 0.0);
                    calls[index] += profile.calls.as_ref().map_or(0.0, |calls| calls[id] * above.share);
                }
            });
        }
        if is_shown {
            for moment in &profile.timeline {
                nearest.each(moment.context, |above| {
                    copy.timeline.push(Moment { context: owner(above.context), ..*moment })
                });
            }
        }
        let measured =
            profile.context_ids().zip(&costs.outermost).filter(|&(id, _)| visible(id)).map(|(_, &cost)| cost);
        copy.columns[column] = Column { own, flow, outermost: measured.collect() };
    }

    let has_leftover = copy.has_cost(spare);
    if has_leftover {
        copy.contexts.push(Context {
            function: leftover,
            reentry: Reentry::Never,
            estimated: false,
            own_estimated: false,
        });
        copy.arcs.push(Arc { from: ContextId::OUTSIDE, to: spare, estimated: false });
    }
    for column in &mut copy.columns {
        column.flow.resize(copy.arcs.len() - usize::from(has_leftover), 0.0);
        column.flow.extend(has_leftover.then_some(column.own[spare]));
        column.own.truncate(copy.contexts.len());
        column.outermost.resize(if column.outermost.is_empty() { 0 } else { copy.contexts.len() }, 0.0);
    }
    calls.resize(copy.arcs.len(), 0.0);
    copy.calls = profile.calls.is_some().then_some(calls);
    copy.timeline.retain(|moment| moment.context.index() < copy.contexts.len());
    copy.merge_siblings()
}
