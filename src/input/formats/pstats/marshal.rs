//! Python's marshal format, as far as pstats files use it.

use std::rc::Rc;

use crate::input::Fault;
use crate::input::binary::Cursor;
use crate::input::scan::decimal;

/// Set on a tag whose value may be referred to later.
const REMEMBERED: u8 = 0x80;

#[derive(Clone)]
pub(super) enum Value<'a> {
    Nothing,
    Number(f64),
    Text(&'a [u8]),
    Bytes(&'a [u8]),
    Tuple(Rc<[Value<'a>]>),
    /// Keys and values in turn.
    Dict(Rc<[Value<'a>]>),
}

/// Reads one dump. Its references count from its own start.
pub(super) fn parse<'a>(input: &mut Cursor<'a>) -> Result<Value<'a>, Fault> {
    Parser { input, remembered: Vec::new(), interned: Vec::new() }.value()
}

struct Parser<'a, 'c> {
    input: &'c mut Cursor<'a>,
    remembered: Vec<Value<'a>>,
    /// Python 2's strings.
    interned: Vec<Value<'a>>,
}

impl<'a> Parser<'a, '_> {
    fn integer(&mut self) -> Result<i32, Fault> {
        self.input.array().map(i32::from_le_bytes)
    }

    fn length(&mut self, is_short: bool) -> Result<usize, Fault> {
        if is_short {
            self.input.byte().map(usize::from)
        } else {
            self.integer().map(|length| length as u32 as usize)
        }
    }

    fn bytes(&mut self, is_short: bool) -> Result<&'a [u8], Fault> {
        let length = self.length(is_short)?;
        self.input.take(length)
    }

    fn values(&mut self, count: usize) -> Result<Vec<Value<'a>>, Fault> {
        (0..count).map(|_| self.value()).collect()
    }

    fn value(&mut self) -> Result<Value<'a>, Fault> {
        self.input.enter()?;
        let tag = self.input.byte()?;
        // The slot is taken before the children are read.
        let slot = (tag & REMEMBERED != 0).then(|| {
            self.remembered.push(Value::Nothing);
            self.remembered.len() - 1
        });
        let value = self.tagged(tag & !REMEMBERED)?;
        // Only what pstats shares is kept, so that no chain of references can outgrow the depth limit.
        let is_flat =
            |items: &[Value]| items.iter().all(|item| !matches!(item, Value::Tuple(_) | Value::Dict(_)));
        if let Some(slot) =
            slot.filter(|_| !matches!(&value, Value::Tuple(items) | Value::Dict(items) if !is_flat(items)))
        {
            self.remembered[slot] = value.clone();
        }
        self.input.leave();
        Ok(value)
    }

    fn tagged(&mut self, tag: u8) -> Result<Value<'a>, Fault> {
        Ok(match tag {
            b'N' | b'T' | b'F' | b'.' | b'S' => Value::Nothing,
            b'i' => Value::Number(self.integer()?.into()),
            b'I' => Value::Number(i64::from_le_bytes(self.input.array()?) as f64),
            b'g' => Value::Number(f64::from_le_bytes(self.input.array()?)),
            b'y' => self.input.take(16).map(|_| Value::Nothing)?,
            b'f' => decimal(self.bytes(true)?).map_or(Value::Nothing, Value::Number),
            b'l' => {
                let count = self.integer()?;
                let digits = self.input.take(2 * count.unsigned_abs() as usize)?.as_chunks().0;
                let size = digits
                    .iter()
                    .rev()
                    .fold(0.0, |sum, &digit| sum * 32768.0 + f64::from(u16::from_le_bytes(digit)));
                Value::Number(size * f64::from(count.signum()))
            }
            b's' => Value::Bytes(self.bytes(false)?),
            b'z' | b'Z' | b'a' | b'A' | b'u' | b't' => {
                let text = Value::Text(self.bytes(matches!(tag, b'z' | b'Z'))?);
                self.interned.extend((tag == b't').then(|| text.clone()));
                text
            }
            b'r' | b'R' => {
                let index = self.length(false)?;
                let table = if tag == b'r' { &self.remembered } else { &self.interned };
                table.get(index).ok_or_else(|| self.input.fault("a reference leads nowhere"))?.clone()
            }
            b'(' | b')' | b'[' | b'<' | b'>' => {
                Value::Tuple(self.length(tag == b')').and_then(|count| self.values(count))?.into())
            }
            b':' => self.values(3).map(|_| Value::Nothing)?,
            b'{' => {
                let mut items = Vec::new();
                while !self.input.rest().starts_with(b"0") {
                    items.extend([self.value()?, self.value()?]);
                }
                self.input.byte()?;
                Value::Dict(items.into())
            }
            b'c' => self.code()?,
            _ => return Err(self.input.fault(format_args!("unknown tag {tag:#04x}"))),
        })
    }

    /// `python -m profile` puts a code object where a name should be. This gives that code's name.
    fn code(&mut self) -> Result<Value<'a>, Fault> {
        // Four to six integers come first, by version, and then the bytecode.
        let starts_bytecode = |&integers: &usize| {
            self.input.rest().get(4 * integers).is_some_and(|tag| tag & !REMEMBERED == b's')
        };
        let integers = (4..=6)
            .find(starts_bytecode)
            .ok_or_else(|| self.input.fault("a code object has an unknown layout"))?;
        self.input.take(4 * integers)?;
        let mut parts = self.values(8)?;
        self.integer()?;
        // Python 3.11 put bytes where a tuple was, and added a table at the end.
        self.values(if matches!(parts[4], Value::Bytes(_)) { 2 } else { 1 })?;
        Ok(parts.swap_remove(7))
    }
}
