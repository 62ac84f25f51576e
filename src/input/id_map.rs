//! A table by the ids that a profiler gave.

use foldhash::HashMap;

/// Ids are usually small and dense, but may be anything.
pub(super) struct IdMap<V> {
    dense: Vec<Option<V>>,
    sparse: HashMap<u64, V>,
}

impl<V: Clone> IdMap<V> {
    /// For `count` ids, which are found fastest if they count up from 0 or 1.
    pub fn new(count: usize) -> Self {
        Self { dense: vec![None; count + 1], sparse: HashMap::default() }
    }

    pub fn insert(&mut self, id: u64, value: V) {
        match usize::try_from(id).ok().and_then(|index| self.dense.get_mut(index)) {
            Some(slot) => *slot = Some(value),
            None => _ = self.sparse.insert(id, value),
        }
    }

    #[inline]
    pub fn get(&self, id: u64) -> Option<&V> {
        match usize::try_from(id).ok().and_then(|index| self.dense.get(index)) {
            Some(slot) => slot.as_ref(),
            None => self.sparse.get(&id),
        }
    }
}
