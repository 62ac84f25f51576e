//! Sending the total down the edges until all of it has become self cost.
//!
//! Heavy parcels of cost split in proportion to the edges. Doing that to light ones too would give
//! countless routes, so they go whole, to wherever there is room left. Either way each edge gets its flow.

use super::{Place, cycles};
use crate::profile::{Builder, ContextId, Link, LinkId, Side};

/// Parcels are not split into parts below this share of the total.
const RESOLUTION: f64 = 2e-4;
/// What rounding may leave of a cost that has been used up, as a share of the total.
const DUST: f64 = 1e-13;
/// Past this many places, each context sends all its parcels on from one place.
const MOST_PLACES: usize = 1_000_000;

/// Cost that has reached a place and must go further, or become its self cost.
#[derive(Clone, Copy)]
struct Parcel {
    place: usize,
    cost: f64,
}

/// A way on from a context: a link, or `None` for its self cost.
type Exit = Option<LinkId>;

struct Router<'a> {
    profile: &'a Side,
    builder: &'a mut Builder,
    /// What is still to be sent, by link and by context.
    flow: Vec<f64>,
    own: Vec<f64>,
    floor: f64,
    dust: f64,
    places: Vec<Place>,
    /// By context.
    waiting: Vec<Vec<Parcel>>,
}

pub(super) fn follow(profile: &Side, builder: &mut Builder) -> Vec<Place> {
    let guide = &profile.columns[profile.guide(profile.shown)];
    let onward = |(link, flow): (&Link, &f64)| if link.from == link.to { 0.0 } else { flow.abs() };
    let own: Vec<f64> = guide.own.iter().map(|own| own.max(0.0)).collect();
    let total: f64 = own.iter().sum();
    let mut router = Router {
        profile,
        builder,
        flow: profile.links.iter().zip(&guide.flow).map(onward).collect(),
        own,
        floor: (RESOLUTION * total).max(f64::MIN_POSITIVE),
        dust: DUST * total,
        places: Vec::new(),
        waiting: vec![Vec::new(); profile.contexts.len()],
    };
    router.follow_heavy_routes();
    let mut exits = Vec::new();
    for context in cycles::cancel(profile, &mut router.flow) {
        router.send_on(context, &mut exits);
    }
    router.places
}

impl Router<'_> {
    fn enter(&mut self, parent: Option<usize>, link: LinkId, cost: f64) -> Parcel {
        let place = Place::new(self.profile, self.builder, &self.places, parent, link, cost);
        self.places.push(place);
        Parcel { place: self.places.len() - 1, cost }
    }

    /// Follows every route that stays heavy and enters no context twice, with its cycles still in the graph.
    /// Without them, a function in a cycle would get too little.
    fn follow_heavy_routes(&mut self) {
        let profile = self.profile;
        let (flow, own) = (self.flow.clone(), self.own.clone());
        let mut through = own.clone();
        profile
            .links
            .iter()
            .zip(&flow)
            .for_each(|(link, flow)| link.caller().into_iter().for_each(|caller| through[caller] += flow));

        let roots = profile.links_from(ContextId::OUTSIDE).filter(|&link| flow[link] > 0.0);
        let mut pending: Vec<_> = roots.map(|link| (self.enter(None, link, flow[link]), false)).collect();
        let mut on_route = vec![false; own.len()];
        while let Some((mut parcel, is_leaving)) = pending.pop() {
            let source = self.places[parcel.place].source;
            on_route[source] = !is_leaving;
            if is_leaving {
                continue;
            }
            pending.push((parcel, true));
            if through[source] > 0.0 && parcel.cost >= self.floor && self.places.len() < MOST_PLACES {
                let share = parcel.cost / through[source];
                self.places[parcel.place].own = share * own[source];
                self.own[source] = (self.own[source] - share * own[source]).max(0.0);
                parcel.cost -= share * own[source];
                for link in profile.links_from(source) {
                    let cost = share * flow[link];
                    if cost >= self.floor && !on_route[profile.links[link].to] {
                        self.flow[link] = (self.flow[link] - cost).max(0.0);
                        parcel.cost -= cost;
                        pending.push((self.enter(Some(parcel.place), link, cost), false));
                    }
                }
            }
            if parcel.cost > self.dust {
                self.waiting[source].push(parcel);
            }
        }
    }

    /// Sends on the parcels that wait at a context. All of them must have arrived.
    fn send_on(&mut self, context: ContextId, exits: &mut Vec<(Exit, f64)>) {
        let mut parcels = std::mem::take(&mut self.waiting[context]);
        let sum: f64 = parcels.iter().map(|parcel| parcel.cost).sum();
        if self.places.len() > MOST_PLACES {
            let heaviest = parcels.iter().max_by(|a, b| a.cost.total_cmp(&b.cost));
            parcels = Vec::from_iter(heaviest.map(|&parcel| Parcel { cost: sum, ..parcel }));
        }
        exits.clear();
        exits.push((None, self.own[context]));
        exits.extend(self.profile.links_from(context).map(|link| (Some(link), self.flow[link])));
        exits.retain(|&(_, room)| room > self.dust);
        exits.sort_by(|a, b| b.1.total_cmp(&a.1));
        // Sources do not always balance.
        let scale = sum / exits.iter().map(|exit| exit.1).sum::<f64>();
        exits.iter_mut().for_each(|exit| exit.1 *= scale);

        let floor = self.floor;
        let shares: Vec<f64> =
            exits.iter().take_while(|exit| exit.1 >= floor).map(|exit| exit.1 / sum).collect();
        for parcel in &mut parcels {
            let parts = shares.iter().map(|share| share * parcel.cost).take_while(|&part| part >= floor);
            let mut sent = 0.0;
            for (exit, part) in exits.iter_mut().zip(parts) {
                self.send(parcel.place, exit, part);
                sent += part;
            }
            parcel.cost -= sent;
        }

        // Scattered by the golden ratio, so that the parcels of one caller do not all go one way.
        parcels.sort_by_key(|parcel| (parcel.place as u32).wrapping_mul(0x9e37_79b9));
        let mut next = 0;
        for mut parcel in parcels {
            while let Some(exit) = exits.get_mut(next).filter(|_| parcel.cost > self.dust) {
                let part = parcel.cost.min(exit.1);
                if part > self.dust {
                    self.send(parcel.place, exit, part);
                    parcel.cost -= part;
                }
                next += usize::from(exit.1 <= self.dust);
            }
        }
    }

    fn send(&mut self, place: usize, (exit, room): &mut (Exit, f64), cost: f64) {
        *room -= cost;
        match *exit {
            None => self.places[place].own += cost,
            Some(link) => {
                let parcel = self.enter(Some(place), link, cost);
                self.waiting[self.profile.links[link].to].push(parcel);
            }
        }
    }
}
