//! Xdebug's blocks in a few bytes each.

/// Time and memory.
pub(super) const COSTS: usize = 2;

/// What a call line says.
#[derive(Clone, Copy, Default)]
pub(super) struct Call {
    pub callee: NameKey,
    pub line: u64,
    /// Inclusive.
    pub costs: [i64; COSTS],
}

/// A name's number in the file or, where names are not numbered, its hash.
pub(super) type NameKey = u64;

/// Numbers in a form that is read back last first. A block is its calls, their count, its costs, its file and its
/// function. A call is its callee and its costs. Where lines are kept, all costs are followed by their line.
#[derive(Default)]
pub(super) struct Packed(pub Vec<u8>);

impl Packed {
    #[inline]
    pub fn push(&mut self, mut number: u64) {
        // The first byte of a number is the one without the top bit, since it is read last.
        let mut mark = 0;
        loop {
            self.0.push(number as u8 & 0x7f | mark);
            (number, mark) = (number >> 7, 0x80);
            if number == 0 {
                return;
            }
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<u64> {
        let mut number = 0;
        loop {
            let byte = self.0.pop()?;
            number = number << 7 | u64::from(byte & 0x7f);
            if byte < 0x80 {
                return Some(number);
            }
        }
    }

    #[inline]
    fn push_signed(&mut self, number: i64) {
        self.push((number << 1 ^ number >> 63) as u64);
    }

    #[inline]
    pub fn push_costs<const LINES: bool>(&mut self, line: u64, costs: [i64; COSTS]) {
        for cost in costs {
            self.push_signed(cost);
        }
        if LINES {
            self.push(line);
        }
    }

    /// The line, or 0 if lines are not kept, and the costs.
    #[inline]
    pub fn pop_costs(&mut self, has_lines: bool) -> Option<(u64, [i64; COSTS])> {
        let line = if has_lines { self.pop()? } else { 0 };
        let memory = self.pop_signed()?;
        Some((line, [self.pop_signed()?, memory]))
    }

    #[inline]
    pub fn pop_call(&mut self, has_lines: bool) -> Option<Call> {
        let (line, costs) = self.pop_costs(has_lines)?;
        Some(Call { callee: self.pop()?, line, costs })
    }

    #[inline]
    fn pop_signed(&mut self) -> Option<i64> {
        self.pop().map(|number| (number >> 1) as i64 ^ -((number & 1) as i64))
    }
}
