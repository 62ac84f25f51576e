//! Little-endian numbers and strings, taken from the front of some bytes.

/// The bytes that are left. A field that is not all there is `None`, so no length is ever trusted.
#[derive(Clone, Copy, Default)]
pub(super) struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    #[inline]
    pub fn bytes(&mut self, count: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(count).ok()?)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*taken)
    }

    #[inline]
    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    #[inline]
    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// A word that is there only if `is_present`, and otherwise 0.
    #[inline]
    pub fn u64_if(&mut self, is_present: bool) -> Option<u64> {
        if is_present { self.u64() } else { Some(0) }
    }

    /// The next `count` words.
    #[inline]
    pub fn words(&mut self, count: u64) -> Option<Self> {
        self.bytes(count.checked_mul(8)?).map(Self)
    }

    /// A count, and then that many words.
    #[inline]
    pub fn counted_words(&mut self) -> Option<Self> {
        let count = self.u64()?;
        self.words(count)
    }

    /// All the words that are left.
    #[inline]
    pub fn into_words(mut self) -> impl Iterator<Item = u64> {
        std::iter::from_fn(move || self.u64())
    }

    /// What is left, up to the first zero.
    pub fn until_zero(self) -> &'a [u8] {
        &self.0[..memchr::memchr(0, self.0).unwrap_or(self.0.len())]
    }

    /// A length, and then a string that is padded to it.
    pub fn counted_string(&mut self) -> Option<&'a [u8]> {
        let length = self.u32()?;
        Some(Self(self.bytes(length.into())?).until_zero())
    }
}
