//! Reading the tagged values of Ruby's and Python's marshal formats.

use super::Fault;

/// Real profiles nest about five deep.
const MAX_DEPTH: usize = 64;

/// A place in some bytes. It never trusts a length further than the bytes go.
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    offset: usize,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0, depth: 0 }
    }

    pub fn fault(&self, what: impl std::fmt::Display) -> Fault {
        Fault::at_byte(self.offset, what)
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.offset..]
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Fault> {
        let taken = self.rest().get(..count).ok_or_else(|| self.fault("it is cut short"))?;
        self.offset += count;
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        self.take(N).map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    pub fn byte(&mut self) -> Result<u8, Fault> {
        self.array().map(|[byte]| byte)
    }

    /// Starts a value. [`Self::leave`] ends it.
    pub fn enter(&mut self) -> Result<(), Fault> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(self.fault(format_args!("values nest deeper than the limit of {MAX_DEPTH}")))
        } else {
            Ok(())
        }
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }
}
