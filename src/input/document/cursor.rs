//! A place in some JSON text, for the records that make up most of a large file.
//!
//! It takes plain strings and numbers itself, about three times as fast as serde, and leaves all else to serde.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::input::json::{Key, Number};

#[derive(Clone, Copy)]
pub(in crate::input) struct Cursor<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
}

/// Why parsing stopped where the cursor now is.
pub(in crate::input) enum Stop {
    Expected(&'static str),
    /// Its line and column count from the cursor.
    Serde(serde_json::Error),
}

/// Any number of this many digits fits in an `i64`.
const MAX_DIGITS: usize = 18;

impl<'a> Cursor<'a> {
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Moves past `length` bytes that the caller has parsed from [`Self::rest`].
    #[inline]
    pub fn advance(&mut self, length: usize) {
        self.at += length;
    }

    /// The next byte that is not white space.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    pub(super) fn take_if(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    #[inline]
    fn take(&mut self, byte: u8, expected: &'static str) -> Result<(), Stop> {
        if self.take_if(byte) { Ok(()) } else { Err(Stop::Expected(expected)) }
    }

    /// Any value.
    #[inline(never)]
    pub fn parse<T: Deserialize<'a>>(&mut self) -> Result<T, Stop> {
        self.peek();
        let mut values = serde_json::Deserializer::from_str(&self.text[self.at..]).into_iter();
        let value = values.next().ok_or(Stop::Expected("a value"))?.map_err(Stop::Serde)?;
        self.at += values.byte_offset();
        Ok(value)
    }

    /// Calls `take_value` at each member's value. Null members count as absent.
    #[inline]
    pub fn object(
        &mut self,
        mut take_value: impl FnMut(&[u8], &mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.take(b'{', "an object")?;
        if self.take_if(b'}') {
            return Ok(());
        }
        loop {
            let key = self.string()?;
            self.take(b':', "`:`")?;
            if self.peek() == Some(b'n') {
                self.parse()?
            } else {
                take_value(&key, self)?
            }
            if !self.take_if(b',') {
                return self.take(b'}', "`,` or `}`");
            }
        }
    }

    /// Calls `take_item` at each item.
    #[inline]
    pub fn list(&mut self, mut take_item: impl FnMut(&mut Self) -> Result<(), Stop>) -> Result<(), Stop> {
        self.take(b'[', "a list")?;
        if self.take_if(b']') {
            return Ok(());
        }
        loop {
            take_item(self)?;
            if !self.take_if(b',') {
                return self.take(b']', "`,` or `]`");
            }
        }
    }

    #[inline(always)]
    pub fn string(&mut self) -> Result<Cow<'a, [u8]>, Stop> {
        if self.peek() == Some(b'"') {
            let content = &self.rest()[1..];
            if let Some(length) = plain_length(content) {
                self.at += length + 2;
                return Ok(content[..length].into());
            }
        }
        self.parse().map(|Key(string)| string)
    }

    /// The digits that come next, appended to `number`, and how many there were.
    #[inline(always)]
    fn digits(&mut self, mut number: i64) -> (i64, usize) {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        while let Some(digit @ b'0'..=b'9') = bytes.get(self.at) {
            number = number.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            self.at += 1;
        }
        (number, self.at - start)
    }

    /// A number with no sign or exponent: its digits, and how many of them follow the point.
    #[inline(always)]
    fn plain_number(&mut self) -> Option<(i64, usize)> {
        self.peek()?;
        let mut ahead = *self;
        let (mut number, whole) = ahead.digits(0);
        let mut places = 0;
        if let [b'.', b'0'..=b'9', ..] = ahead.rest() {
            ahead.at += 1;
            (number, places) = ahead.digits(number);
        }
        if whole == 0 || whole + places > MAX_DIGITS || matches!(ahead.rest(), [b'e' | b'E' | b'.', ..]) {
            return None;
        }
        *self = ahead;
        Some((number, places))
    }

    #[inline(always)]
    pub fn number(&mut self) -> Result<f64, Stop> {
        self.plain_number().map_or_else(|| self.parse(), |number| Ok(fraction(number)))
    }

    /// A number that may be quoted. Any other value gives `None`.
    #[inline(always)]
    pub fn lenient_number(&mut self) -> Result<Option<f64>, Stop> {
        match self.plain_number() {
            Some(number) => Ok(Some(fraction(number))),
            None => self.parse().map(|Number(number)| number),
        }
    }

    /// Takes the next value if it is a whole number with no sign, and not huge.
    #[inline(always)]
    pub fn plain_integer(&mut self) -> Option<i64> {
        let mut ahead = *self;
        let (number, 0) = ahead.plain_number()? else { return None };
        *self = ahead;
        Some(number)
    }

    #[inline(always)]
    pub fn integer(&mut self) -> Result<i64, Stop> {
        self.plain_integer().map_or_else(|| self.parse(), Ok)
    }

    pub fn skip(&mut self) -> Result<(), Stop> {
        match self.peek() {
            Some(b'"') => self.string().map(|_| ()),
            Some(b'0'..=b'9') => self.number().map(|_| ()),
            _ => self.parse().map(|IgnoredAny| ()),
        }
    }
}

#[inline(always)]
fn fraction((digits, places): (i64, usize)) -> f64 {
    if places == 0 {
        return digits as f64;
    }
    digits as f64 / 10i64.pow(places as u32) as f64
}

/// The length of a string's content, unless it has an escape or its end is near the end of `text`.
#[inline(always)]
fn plain_length(text: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    // Eight bytes at a time. The lowest bit that is set marks the first byte that equals `byte`.
    let equal = |word: u64, byte: u8| {
        let difference = word ^ (ONES * u64::from(byte));
        difference.wrapping_sub(ONES) & !difference & (ONES << 7)
    };
    for (index, &word) in text.as_chunks().0.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        let special = equal(word, b'"') | equal(word, b'\\');
        if special != 0 {
            let length = 8 * index + special.trailing_zeros() as usize / 8;
            return (text[length] == b'"').then_some(length);
        }
    }
    None
}
