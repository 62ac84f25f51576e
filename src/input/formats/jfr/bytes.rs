//! The numbers and strings of a flight recording.

use std::borrow::Cow;

use crate::input::Fault;

/// The ninth byte of a number holds eight bits, and ends it.
const LONGEST_NUMBER: usize = 9;

/// A place in one chunk. It never trusts a length further than the bytes go.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    pub position: usize,
    /// Where the chunk starts in the file.
    base: usize,
}

pub(super) enum Text<'a> {
    Inline(Cow<'a, str>),
    /// The id of a string among the constants.
    Constant(u64),
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], base: usize) -> Self {
        Self { bytes, position: 0, base }
    }

    pub fn at(self, position: usize) -> Self {
        Self { position, ..self }
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.position >= self.bytes.len()
    }

    #[cold]
    pub fn fault(&self, what: impl std::fmt::Display) -> Fault {
        Fault::at_byte(self.base.saturating_add(self.position), what)
    }

    #[cold]
    fn overrun(&self) -> Fault {
        self.fault("a value runs past the end of its record")
    }

    pub fn take(&mut self, count: u64) -> Result<&'a [u8], Fault> {
        let rest = self.bytes.get(self.position..).unwrap_or_default();
        let taken = usize::try_from(count).ok().and_then(|count| rest.get(..count));
        let taken = taken.ok_or_else(|| self.overrun())?;
        self.position += taken.len();
        Ok(taken)
    }

    #[inline(always)]
    pub fn byte(&mut self) -> Result<u8, Fault> {
        let byte = *self.bytes.get(self.position).ok_or_else(|| self.overrun())?;
        self.position += 1;
        Ok(byte)
    }

    /// A LEB128 number.
    #[inline(always)]
    pub fn number(&mut self) -> Result<u64, Fault> {
        let mut number = 0;
        for index in 0..LONGEST_NUMBER - 1 {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Ok(number | u64::from(self.byte()?) << 56)
    }

    /// Passes numbers eight bytes at a time, by counting the bytes that end one.
    pub fn skip_numbers(&mut self, mut count: u64) -> Result<(), Fault> {
        const HIGH_BITS: u64 = u64::from_ne_bytes([0x80; 8]);
        while count > 0 {
            let word = self.bytes.get(self.position..).and_then(<[u8]>::first_chunk);
            let ends = word.map_or(0, |&word| !u64::from_le_bytes(word) & HIGH_BITS);
            let whole = u64::from(ends.count_ones());
            if (1..=count).contains(&whole) {
                self.position += 8 - ends.leading_zeros() as usize / 8;
                count -= whole;
            } else {
                self.number()?;
                count -= 1;
            }
        }
        Ok(())
    }

    pub fn text(&mut self) -> Result<Text<'a>, Fault> {
        Ok(Text::Inline(match self.byte()? {
            0 | 1 => "".into(),
            2 => return self.number().map(Text::Constant),
            3 => String::from_utf8_lossy(self.counted()?),
            4 => {
                let units: Result<Vec<u16>, Fault> =
                    (0..self.number()?).map(|_| Ok(self.number()? as u16)).collect();
                String::from_utf16_lossy(&units?).into()
            }
            5 => self.counted()?.iter().copied().map(char::from).collect(),
            tag => return Err(self.fault(format_args!("a string has the unknown encoding {tag}"))),
        }))
    }

    fn counted(&mut self) -> Result<&'a [u8], Fault> {
        let length = self.number()?;
        self.take(length)
    }

    /// Takes a record, which starts with its own size. Returns its type, and a reader of its fields.
    #[inline(always)]
    pub fn record(&mut self) -> Result<(u64, Self), Fault> {
        let mut fields = *self;
        let end = usize::try_from(fields.number()?).ok().and_then(|size| self.position.checked_add(size));
        let Some(end) = end.filter(|&end| end > fields.position && end <= self.bytes.len()) else {
            return Err(self.fault("a record has an impossible size"));
        };
        fields.bytes = &self.bytes[..end];
        self.position = end;
        Ok((fields.number()?, fields))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_may_be_padded_and_use_all_of_a_ninth_byte() {
        let number = |bytes: &[u8]| Reader::new(bytes, 0).number().ok();
        assert_eq!(number(&[0xac, 0x02]), Some(300));
        assert_eq!(number(&[0x85, 0x80, 0x80, 0x00]), Some(5));
        assert_eq!(number(&[0xff; 9]), Some(u64::MAX));
        assert_eq!(number(&[0x80]), None);
    }

    #[test]
    fn skipping_numbers_ends_where_reading_them_does() {
        let lengths = [1, 9, 2, 1, 1, 8, 9, 9, 3, 1, 1, 1, 1, 1, 1, 1, 1, 5, 7];
        let number =
            |&length: &usize| (1..=length).map(move |at| if at == length && at < 9 { 1 } else { 0xff });
        let bytes: Vec<u8> = lengths.iter().flat_map(number).collect();
        for count in 0..=lengths.len() {
            let mut reader = Reader::new(&bytes, 0);
            reader.skip_numbers(count as u64).unwrap();
            assert_eq!(reader.position, lengths[..count].iter().sum::<usize>());
        }
        assert!(Reader::new(&bytes, 0).skip_numbers(u64::MAX).is_err());
    }

    #[test]
    fn each_encoding_gives_the_same_string() {
        for bytes in [&b"\x03\x03n\xc3\xa9"[..], b"\x04\x02n\xe9\x01", b"\x05\x02n\xe9"] {
            assert!(matches!(Reader::new(bytes, 0).text(), Ok(Text::Inline(text)) if text == "né"));
        }
    }
}
