//! Sending the total down the edges until all of it has become self cost.
//!
//! Heavy parcels of cost split in proportion to the edges. Doing that to light ones too would give
//! countless routes, so they go whole, to wherever there is room left. Either way each edge gets its flow.

use std::collections::BinaryHeap;

use super::cycles::Canceller;
use super::shape::Draft;
use super::walk::{Visit, Walker};
use crate::profile::{ContextId, Direction, FrameId, LinkId, Order, Side};

/// Parcels are not split into parts below this share of the total.
const RESOLUTION: f64 = 2e-4;
/// What rounding may leave of a cost that has been used up, as a share of the total.
const DUST: f64 = 1e-13;
/// Cycles that are out of balance by less than this share of the total are left as they are.
const NOTABLE_IMBALANCE: f64 = 5e-3;
/// Once this many parcels have been sent, each context sends its parcels on as one.
const MOST_PARCELS: usize = 1_000_000;
/// 2³² divided by the golden ratio. Multiplying by it scatters neighbouring numbers evenly.
const GOLDEN_RATIO: u32 = 0x9e37_79b9;

/// Cost that has reached a context of the tree and must go further, or become its self cost.
#[derive(Clone, Copy)]
struct Parcel {
    at: ContextId,
    cost: f64,
}

/// A way on from a context.
#[derive(Clone, Copy)]
struct Exit {
    /// `None` for its self cost.
    link: Option<LinkId>,
    room: f64,
}

struct Router<'a> {
    side: &'a Side,
    draft: &'a mut Draft,
    /// By link: what is still to be sent.
    room: Vec<f64>,
    is_taken: Vec<bool>,
    /// By context.
    frames: Vec<FrameId>,
    own: Vec<f64>,
    waiting: Vec<Vec<Parcel>>,
    heaviest: Vec<Option<Parcel>>,
    total: f64,
    dust: f64,
    sent: usize,
}

/// Adds stacks to `draft` that take every link of `side`.
pub(super) fn follow(side: &Side, draft: &mut Draft) {
    let (mut router, order) = (Router::new(side, draft), side.order_by_function());
    router.balance(&order);
    for link in side.links_from(ContextId::OUTSIDE) {
        router.send(ContextId::OUTSIDE, &mut Exit { link: Some(link), room: 0.0 }, router.room[link]);
    }
    let (mut walker, mut canceller, mut exits) =
        (Walker::new(side, router.total, router.dust), Canceller::new(side), Vec::new());
    for (members, is_cycle) in order.stretches(0..side.contexts.len()) {
        let forwards = match is_cycle {
            true => {
                router.walk(&mut walker, members);
                &canceller.cancel(members, &mut router.room)
            }
            false => members,
        };
        for &context in forwards {
            router.send_on(context, &mut exits);
        }
    }
    router.take_remaining_links();
}

impl<'a> Router<'a> {
    fn new(side: &'a Side, draft: &'a mut Draft) -> Self {
        let guide = &side.columns[side.guide(side.shown)];
        let own: Vec<f64> = guide.own.iter().map(|own| own.max(0.0)).collect();
        let total = own.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Self {
            side,
            room: guide.flow.iter().map(|flow| flow.abs()).collect(),
            is_taken: vec![false; side.links.len()],
            frames: draft.frames(side),
            waiting: vec![Vec::new(); own.len()],
            heaviest: vec![None; own.len()],
            own,
            total,
            dust: DUST * total,
            sent: 0,
            draft,
        }
    }

    /// pstats counts a call once however often it is on the stack, so in a cycle more can leave a function than enters.
    /// This gives each context the inflow that its callers' shares imply, and its exits their shares of that:
    ///
    /// ```text
    /// inflow(c) = Σ inflow(caller of l) · flow(l) / outflow(caller of l)    over the links l into c
    /// ```
    fn balance(&mut self, order: &Order) {
        let side = self.side;
        let mut outflow = side.sum_outgoing(self.room.iter().copied());
        for (outflow, own) in outflow.iter_mut().zip(&self.own) {
            *outflow += own;
        }
        let mut inflow = side.sum_incoming(self.room.iter().copied());
        let in_cycles = order.cycles.iter().flat_map(|cycle| &order.contexts[cycle.clone()]);
        if in_cycles.map(|&id| (inflow[id] - outflow[id]).abs()).sum::<f64>()
            <= NOTABLE_IMBALANCE * self.total
        {
            return;
        }
        let scale =
            |id: ContextId, inflow: &[f64]| if outflow[id] > 0.0 { inflow[id] / outflow[id] } else { 0.0 };
        let carried = |link: LinkId, room: &[f64], inflow: &[f64]| {
            room[link] * side.links[link].caller().map_or(1.0, |caller| scale(caller, inflow))
        };
        side.order().settle(Direction::Down, 0..inflow.len(), &mut inflow, |context, inflow| {
            side.links_into(context).map(|link| carried(link, &self.room, inflow)).sum()
        });
        self.room = LinkId::all(self.room.len()).map(|link| carried(link, &self.room, &inflow)).collect();
        for id in side.context_ids() {
            self.own[id] *= scale(id, &inflow);
        }
    }

    /// Sends the parcels that wait at the members of a cycle round it, and leaves them waiting wherever they stop.
    fn walk(&mut self, walker: &mut Walker, members: &[ContextId]) {
        let (mut trails, mut entering) = (Vec::new(), Vec::new());
        for &context in members {
            for parcel in std::mem::take(&mut self.waiting[context]) {
                entering.push(Visit { trail: trails.len(), context, cost: parcel.cost });
                trails.push(parcel.at);
            }
        }
        let walk = walker.walk(members, &entering, &self.own, &self.room);
        for (trail, link, cost) in walk.moves {
            self.room[link] = (self.room[link] - cost).max(0.0);
            trails.push(self.take(trails[trail], link, cost).at);
        }
        for stop in walk.stops {
            self.waiting[stop.context].push(Parcel { at: trails[stop.trail], cost: stop.cost });
        }
    }

    /// The parcel that `cost` becomes when it takes `link` from the tree's context `from`.
    fn take(&mut self, from: ContextId, link: LinkId, cost: f64) -> Parcel {
        let callee = self.side.links[link].to;
        let parcel = Parcel { at: self.draft.child(from, self.frames[callee]), cost };
        if self.heaviest[callee].is_none_or(|heaviest| heaviest.cost < cost) {
            self.heaviest[callee] = Some(parcel);
        }
        self.is_taken[link] = true;
        self.sent += 1;
        parcel
    }

    /// Sends on the parcels that wait at a context. All of them must have arrived.
    fn send_on(&mut self, context: ContextId, exits: &mut Vec<Exit>) {
        let mut parcels = std::mem::take(&mut self.waiting[context]);
        let sum: f64 = parcels.iter().map(|parcel| parcel.cost).sum();
        if sum <= self.dust {
            return;
        }
        if self.sent > MOST_PARCELS {
            let heaviest = parcels.iter().max_by(|a, b| a.cost.total_cmp(&b.cost));
            parcels = Vec::from_iter(heaviest.map(|&parcel| Parcel { cost: sum, ..parcel }));
        }
        exits.clear();
        exits.push(Exit { link: None, room: self.own[context] });
        exits.extend(
            self.side.links_from(context).map(|link| Exit { link: Some(link), room: self.room[link] }),
        );
        exits.retain(|exit| exit.room > self.dust);
        exits.sort_by(|a, b| b.room.total_cmp(&a.room));
        // Sources do not always balance.
        let scale = sum / exits.iter().map(|exit| exit.room).sum::<f64>();
        for exit in exits.iter_mut() {
            exit.room *= scale;
        }
        self.split_heavy(&mut parcels, exits, sum);
        self.pack(parcels, exits);
    }

    /// Sends each parcel's share to each exit, as far as those shares are heavy.
    fn split_heavy(&mut self, parcels: &mut [Parcel], exits: &mut [Exit], sum: f64) {
        let floor = RESOLUTION * self.total;
        let shares: Vec<f64> =
            exits.iter().take_while(|exit| exit.room >= floor).map(|exit| exit.room / sum).collect();
        for parcel in parcels {
            let whole = parcel.cost;
            let parts = shares.iter().map(|share| share * whole).take_while(|&part| part >= floor);
            for (exit, part) in exits.iter_mut().zip(parts) {
                self.send(parcel.at, exit, part);
                parcel.cost -= part;
            }
        }
    }

    /// Fills one exit after another.
    fn pack(&mut self, mut parcels: Vec<Parcel>, exits: &mut [Exit]) {
        // Scattered, so that the parcels of one caller do not all go one way.
        parcels.sort_by_key(|parcel| parcel.at.0.wrapping_mul(GOLDEN_RATIO));
        let mut next = 0;
        for mut parcel in parcels {
            while parcel.cost > self.dust
                && let Some(exit) = exits.get_mut(next)
            {
                let part = parcel.cost.min(exit.room);
                if part > self.dust {
                    self.send(parcel.at, exit, part);
                    parcel.cost -= part;
                }
                next += usize::from(exit.room <= self.dust);
            }
        }
    }

    fn send(&mut self, from: ContextId, exit: &mut Exit, cost: f64) {
        exit.room -= cost;
        match exit.link {
            None => self.draft.add(from, cost / self.total),
            Some(link) => {
                let parcel = self.take(from, link, cost);
                self.waiting[self.side.links[link].to].push(parcel);
            }
        }
    }

    /// Gives each link that no cost took a place under its caller's heaviest, as it may have calls or memory.
    fn take_remaining_links(&mut self) {
        let side = self.side;
        let flow = &side.columns[side.guide(side.shown)].flow;
        // A float's bits sort as it does.
        let exits = |context| side.links_from(context).map(|link| (flow[link].abs().to_bits(), link));
        let placed = side.context_ids().filter(|&id| self.heaviest[id].is_some());
        let mut frontier: BinaryHeap<_> =
            placed.flat_map(exits).filter(|&(_, link)| !self.is_taken[link]).collect();
        while let Some((_, link)) = frontier.pop() {
            let (caller, callee) = (side.links[link].from, side.links[link].to);
            if self.heaviest[callee].is_none() {
                frontier.extend(exits(callee));
            }
            if let Some(above) = self.heaviest[caller] {
                let parcel = self.take(above.at, link, 0.0);
                self.draft.add(parcel.at, flow[link].abs().min(self.own[callee]) / self.total);
            }
        }
    }
}
