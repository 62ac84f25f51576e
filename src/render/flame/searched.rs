//! What a search needs, as `share.js` and `standalone.js` read it.

use serde::Serialize;

use super::FlamePicture;
use crate::render::embed::Table;
use crate::render::text::printable;
use crate::view::flame::SearchedStacks;

/// The letters run from `?` to `~`, none of which is markup.
const FIRST_LETTER: u8 = 63;
const BASE: usize = 32;
/// Shares are shown to a hundredth of a percent. They are rounded up, so that none becomes nothing.
const PRECISION: f64 = 1e6;

/// The data of the frames, with the stacks of each run, the earlier first.
#[derive(Serialize)]
pub(crate) struct Searchable<Frames> {
    #[serde(flatten)]
    frames: Frames,
    stacks: Vec<Stacks>,
}

#[derive(Serialize)]
struct Stacks {
    packed: String,
    costs: Vec<f32>,
    totals: Vec<(usize, f64)>,
}

impl Stacks {
    fn new(stacks: &SearchedStacks) -> Self {
        let (mut packed, mut costs) = (String::new(), Table::default());
        for context in &stacks.contexts {
            for number in
                [context.back, context.function.index(), costs.index((context.share as f32).to_bits())]
            {
                pack(number, &mut packed);
            }
        }
        let rounded = |share: f64| (share * PRECISION).ceil() / PRECISION;
        Self {
            packed,
            costs: costs.iter().map(|&bits| f32::from_bits(bits)).collect(),
            totals: stacks.totals.iter().map(|&(id, share)| (id.index(), rounded(share))).collect(),
        }
    }
}

/// Five bits to a letter, the lowest first. A sixth bit says that more follow.
fn pack(mut number: usize, text: &mut String) {
    while number >= BASE {
        text.push(char::from(FIRST_LETTER + (BASE + number % BASE) as u8));
        number /= BASE;
    }
    text.push(char::from(FIRST_LETTER + number as u8));
}

/// Every function that a search can find, whether or not it has a frame.
#[derive(Serialize)]
pub(super) struct Findable {
    /// An id, the index of its place, and its name unless a frame has that.
    functions: Vec<(usize, usize, Option<String>)>,
    places: Table<String>,
}

impl FlamePicture<'_> {
    pub(crate) fn searchable<Frames>(&self, frames: Frames) -> Searchable<Frames> {
        Searchable { frames, stacks: self.flame.searched_stacks().iter().map(Stacks::new).collect() }
    }

    pub(super) fn findable(&self) -> Findable {
        let study = self.flame.study;
        let has_frame = study.mark(self.flame.frames.iter().filter_map(|frame| frame.function));
        let (mut functions, mut places) = (Vec::new(), Table::default());
        for (id, function) in study.present() {
            let place = function.file.as_deref().or(function.module.as_deref()).unwrap_or_default();
            let name = (!has_frame[id]).then(|| printable(&function.name).into());
            functions.push((id.index(), places.index(printable(place).into()), name));
        }
        Findable { functions, places }
    }
}
