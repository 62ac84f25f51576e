//! Which runs something occurred in.

/// A set of runs' indexes. It has bits only from its first run to its last, so a rare function costs little.
#[derive(Debug, Clone, Default)]
pub(in crate::profile) struct RunSet {
    first_word: usize,
    words: Vec<u64>,
}

const BITS: usize = u64::BITS as usize;

impl RunSet {
    pub fn of(run: usize) -> Self {
        Self { first_word: run / BITS, words: vec![1 << (run % BITS)] }
    }

    pub fn insert(&mut self, run: usize) {
        self.add_words(run / BITS, &[1 << (run % BITS)]);
    }

    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn meets(&self, other: &Self) -> bool {
        let first = self.first_word.max(other.first_word);
        let (own, theirs) = (
            self.words.iter().skip(first - self.first_word),
            other.words.iter().skip(first - other.first_word),
        );
        own.zip(theirs).any(|(own, theirs)| own & theirs != 0)
    }

    /// Adds the runs of `other`, and returns whether the two had none in common.
    pub fn join(&mut self, other: &Self) -> bool {
        let were_apart = !self.meets(other);
        self.add_words(other.first_word, &other.words);
        were_apart
    }

    fn add_words(&mut self, first: usize, words: &[u64]) {
        if self.words.is_empty() {
            self.first_word = first;
        } else if first < self.first_word {
            self.words.splice(..0, std::iter::repeat_n(0, self.first_word - first));
            self.first_word = first;
        }
        let start = first - self.first_word;
        self.words.resize(self.words.len().max(start + words.len()), 0);
        for (own, word) in self.words[start..].iter_mut().zip(words) {
            *own |= word;
        }
    }
}
