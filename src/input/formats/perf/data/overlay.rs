//! What lay at an address at some time, where later ranges cover earlier ones.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

/// A part of a layer's range.
#[derive(Debug, Clone, Copy)]
struct Piece {
    start: u64,
    end: u64,
    layer: usize,
}

#[derive(Debug)]
struct Layer<T> {
    time: u64,
    value: T,
    /// What was on top in its range before it came, by address.
    covered: Vec<Piece>,
}

/// Each range keeps what it covered, so the past can be asked for and yet memory is linear in the ranges.
#[derive(Debug)]
pub(super) struct Overlay<T> {
    layers: Vec<Layer<T>>,
    /// What is on top at the end, by start.
    top: BTreeMap<u64, Piece>,
    /// The same as a list, which is quicker to search.
    flat: OnceLock<Vec<Piece>>,
}

impl<T> Default for Overlay<T> {
    fn default() -> Self {
        Self { layers: Vec::new(), top: BTreeMap::new(), flat: OnceLock::new() }
    }
}

impl<T: PartialEq> Overlay<T> {
    /// Lays `value` over `range`. Calls come in the order of their times.
    pub fn cover(&mut self, range: Range<u64>, time: u64, value: T) {
        // A compiler at run time changes its pages' protection thousands of times, and each is a new mapping.
        let is_there = |piece: &Piece| piece.end >= range.end && self.layers[piece.layer].value == value;
        if range.is_empty() || self.piece_at(range.start).is_some_and(is_there) {
            return;
        }
        self.flat.take();
        self.split_at(range.start);
        self.split_at(range.end);
        let covered = self.top.extract_if(range.clone(), |_, _| true).map(|(_, piece)| piece).collect();
        self.top.insert(range.start, Piece { start: range.start, end: range.end, layer: self.layers.len() });
        self.layers.push(Layer { time, value, covered });
    }

    #[inline]
    pub fn get(&self, address: u64, time: u64) -> Option<&T> {
        let mut pieces = self.flat.get_or_init(|| self.top.values().copied().collect());
        loop {
            let index = pieces.partition_point(|piece| piece.end <= address);
            let layer = &self.layers[pieces.get(index).filter(|piece| piece.start <= address)?.layer];
            if layer.time <= time {
                return Some(&layer.value);
            }
            pieces = &layer.covered;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    fn piece_at(&self, address: u64) -> Option<&Piece> {
        self.top.range(..=address).next_back().map(|(_, piece)| piece).filter(|piece| address < piece.end)
    }

    fn split_at(&mut self, address: u64) {
        if let Some(&piece) = self.piece_at(address).filter(|piece| piece.start < address) {
            self.top.insert(piece.start, Piece { end: address, ..piece });
            self.top.insert(address, Piece { start: address, ..piece });
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn an_address_has_the_last_range_that_held_it_by_then(
            ranges in prop::collection::vec((0..30u64, 0..12u64, 0..4u8), 0..20),
        ) {
            let mut overlay = Overlay::default();
            for (time, &(start, size, value)) in (0..).zip(&ranges) {
                overlay.cover(start..start + size, time, value);
            }
            for (time, address) in (0..ranges.len()).flat_map(|time| (0..45).map(move |address| (time, address))) {
                let last = ranges[..=time].iter().rfind(|&&(start, size, _)| (start..start + size).contains(&address));
                prop_assert_eq!(overlay.get(address, time as u64), last.map(|(.., value)| value));
            }
        }
    }
}
