//! Ruby's Marshal format, rewritten as the JSON that stackprof would have written.

use std::fmt::Write;
use std::ops::Range;

use crate::input::Fault;
use crate::input::binary::Cursor;
use crate::input::scan::decimal;
use crate::profile::text;

/// Version 4.8, then a hash.
pub(super) const SIGNATURE: &[u8] = b"\x04\x08{";
/// Links repeat earlier strings, but no real dump grows by nearly this much.
const MAX_GROWTH: usize = 64;

/// One JSON document for each dump in `bytes`.
pub(super) fn to_json(bytes: &[u8]) -> Result<String, Fault> {
    let mut writer = Writer {
        input: Cursor::new(bytes),
        json: String::new(),
        symbols: Vec::new(),
        objects: Vec::new(),
        limit: MAX_GROWTH * bytes.len(),
    };
    while !writer.input.rest().trim_ascii_start().is_empty() {
        if !writer.input.rest().starts_with(SIGNATURE) {
            return Err(writer.input.fault("something other than a dump starts"));
        }
        // A dump's links count from its own start.
        writer.symbols.clear();
        writer.objects.clear();
        writer.input.take(2)?;
        writer.value()?;
    }
    Ok(writer.json)
}

struct Writer<'a> {
    input: Cursor<'a>,
    json: String,
    symbols: Vec<&'a [u8]>,
    /// What links can refer to. Only strings and numbers are repeated; links to others become null.
    objects: Vec<Option<Scalar<'a>>>,
    limit: usize,
}

#[derive(Clone, Copy)]
enum Scalar<'a> {
    Text(&'a [u8]),
    Integer(i128),
    Float(f64),
}

impl<'a> Writer<'a> {
    fn integer(&mut self) -> Result<i64, Fault> {
        Ok(match self.input.byte()? as i8 {
            0 => 0,
            count @ -4..=4 => {
                let mut bytes = [if count < 0 { 0xff } else { 0 }; 8];
                let length = usize::from(count.unsigned_abs());
                bytes[..length].copy_from_slice(self.input.take(length)?);
                i64::from_le_bytes(bytes)
            }
            small => i64::from(small - 5 * small.signum()),
        })
    }

    fn length(&mut self) -> Result<usize, Fault> {
        usize::try_from(self.integer()?).map_err(|_| self.input.fault("a length is negative"))
    }

    fn bytes(&mut self) -> Result<&'a [u8], Fault> {
        let length = self.length()?;
        self.input.take(length)
    }

    fn write(&mut self, scalar: Option<Scalar>) {
        _ = match scalar {
            Some(Scalar::Text(bytes)) => write!(self.json, "{}", serde_json::Value::String(text(bytes))),
            Some(Scalar::Integer(number)) => write!(self.json, "{number}"),
            Some(Scalar::Float(number)) if number.is_finite() => write!(self.json, "{number}"),
            _ => write!(self.json, "null"),
        };
    }

    fn object(&mut self, scalar: Option<Scalar<'a>>) {
        self.objects.push(scalar);
        self.write(scalar);
    }

    /// Reads a value, and returns where its JSON is.
    fn value(&mut self) -> Result<Range<usize>, Fault> {
        let start = self.json.len();
        if start > self.limit {
            return Err(self.input.fault(format_args!("links make it over {MAX_GROWTH} times as large")));
        }
        self.input.enter()?;
        let tag = self.input.byte()?;
        self.tagged(tag)?;
        self.input.leave();
        Ok(start..self.json.len())
    }

    fn skip(&mut self, values: usize) -> Result<(), Fault> {
        (0..values).try_for_each(|_| self.value().map(|written| self.json.truncate(written.start)))
    }

    fn skip_pairs(&mut self) -> Result<(), Fault> {
        let pairs = self.length()?;
        self.skip(2 * pairs)
    }

    fn tagged(&mut self, tag: u8) -> Result<(), Fault> {
        match tag {
            b'0' | b'T' | b'F' => self.write(None),
            b'i' => self.integer().map(|number| self.write(Some(Scalar::Integer(number.into()))))?,
            b'l' => {
                let (sign, words) = (if self.input.byte()? == b'-' { -1 } else { 1 }, self.length()?);
                let digits = self.input.take(2 * words)?;
                let number = (words <= 7)
                    .then(|| digits.iter().rev().fold(0, |sum, &byte| sum << 8 | i128::from(byte)));
                self.object(number.map(|number| Scalar::Integer(sign * number)));
            }
            b'f' => self.bytes().map(|digits| self.object(decimal(digits).map(Scalar::Float)))?,
            b'"' | b'c' | b'm' | b'M' => self.bytes().map(|bytes| self.object(Some(Scalar::Text(bytes))))?,
            b':' => {
                let symbol = self.bytes()?;
                self.symbols.push(symbol);
                self.write(Some(Scalar::Text(symbol)));
            }
            b';' | b'@' => {
                let index = self.length()?;
                let target = if tag == b';' {
                    self.symbols.get(index).map(|&symbol| Some(Scalar::Text(symbol)))
                } else {
                    self.objects.get(index).copied()
                };
                self.write(target.ok_or_else(|| self.input.fault("a link leads nowhere"))?);
            }
            b'I' => self.value().and_then(|_| self.skip_pairs())?,
            b'[' | b'{' | b'}' => self.collection(tag)?,
            // The rest can only come from a program's own metadata.
            b'e' | b'C' => self.skip(1).and_then(|()| self.value().map(drop))?,
            b'o' | b'S' | b'u' | b'U' | b'/' => {
                self.object(None);
                match tag {
                    b'u' => self.skip(1).and_then(|()| self.bytes().map(drop))?,
                    b'U' => self.skip(2)?,
                    b'/' => self.bytes().and_then(|_| self.input.byte().map(drop))?,
                    _ => self.skip(1).and_then(|()| self.skip_pairs())?,
                }
            }
            _ => return Err(self.input.fault(format_args!("unknown tag {tag:#04x}"))),
        }
        Ok(())
    }

    fn collection(&mut self, tag: u8) -> Result<(), Fault> {
        let is_hash = tag != b'[';
        self.objects.push(None);
        self.json.push(if is_hash { '{' } else { '[' });
        for index in 0..self.length()? {
            if index > 0 {
                self.json.push(',');
            }
            if is_hash {
                let key = self.value()?;
                if !self.json[key.clone()].starts_with('"') {
                    let mut number = self.json.split_off(key.start);
                    number.retain(|c| c.is_ascii_digit());
                    _ = write!(self.json, "\"{number}\"");
                }
                self.json.push(':');
            }
            self.value()?;
        }
        self.json.push(if is_hash { '}' } else { ']' });
        // A hash with a default value.
        self.skip(usize::from(tag == b'}'))
    }
}
