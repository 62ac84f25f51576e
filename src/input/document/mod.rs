//! Streaming JSON of any size and depth. A reader walks the outer objects and lists itself, a [`Cursor`]
//! parses the values in them, and long lists are parsed on all cores.

mod blocks;
mod cursor;
mod list;
#[cfg(test)]
mod tests;

use std::io::Read;

use serde::de::DeserializeOwned;

use super::Fault;
use super::source::Source;
use crate::profile::Builder;
use blocks::Blocks;
pub(super) use cursor::{Cursor, Stop};
pub(super) use list::{Batch, Items};

/// Small, so that a small file costs little memory to clear. Long lists take larger blocks.
const BLOCK: usize = if cfg!(test) { 16 } else { 64 << 10 };

pub(super) struct Document<'a> {
    window: Window,
    blocks: Blocks<'a>,
    /// Whether an object or list has just been opened, so that no comma comes next.
    is_at_start: bool,
    threads: usize,
}

/// The text that has been read and may still be needed.
#[derive(Default)]
struct Window {
    text: String,
    /// How much of `text` has been parsed.
    at: usize,
    /// The lines before `text`, and the bytes of its first line that came before it.
    lines: usize,
    columns: usize,
}

impl Window {
    fn cursor(&self) -> Cursor<'_> {
        Cursor { text: &self.text, at: self.at }
    }

    fn rest(&self) -> &str {
        &self.text[self.at..]
    }

    /// The lines before the parsed text's end, and the bytes of its last line.
    fn place(&self) -> (usize, usize) {
        let parsed = &self.text.as_bytes()[..self.at];
        let columns = memchr::memrchr(b'\n', parsed).map_or(self.columns + self.at, |end| self.at - end - 1);
        (self.lines + memchr::memchr_iter(b'\n', parsed).count(), columns)
    }

    /// Forgets what was parsed, and appends `block`. Returns memory to use again.
    fn slide(&mut self, block: String) -> Result<String, Fault> {
        (self.lines, self.columns) = self.place();
        self.text.drain(..self.at);
        self.at = 0;
        if self.text.len() > blocks::MAX_HELD {
            return Err(blocks::too_large());
        }
        self.text.push_str(&block);
        Ok(block)
    }
}

impl Source<'_> {
    /// Reads each JSON document of the input as a run, since files that were joined hold several.
    /// `parse` takes one from the stream, and `build` makes its run.
    pub fn read_documents<T>(
        &mut self,
        parse: impl Fn(&mut Document) -> Result<T, Fault>,
        build: impl Fn(T, &Source) -> Result<Builder, Fault>,
    ) -> Result<Builder, Fault> {
        let mut stream = std::mem::replace(&mut self.rest, Box::new(std::io::empty()));
        let mut document = Document::new(std::mem::take(&mut self.head), &mut stream, self.threads);
        loop {
            let run = build(parse(&mut document)?, self)?;
            match document.peek()? {
                None => return Ok(run),
                Some(b'{' | b'[') => (self.emit)(run)?,
                Some(_) => return Err(document.expected("the end of the JSON")),
            }
        }
    }
}

impl<'a> Document<'a> {
    fn new(head: Vec<u8>, stream: &'a mut (dyn Read + Send), threads: usize) -> Self {
        Self { window: Window::default(), blocks: Blocks::new(head, stream), is_at_start: false, threads }
    }

    /// Doubles the text that is not yet parsed, so that a long value is tried only a few times.
    /// Returns false at the end of the input.
    fn read_more(&mut self) -> Result<bool, Fault> {
        if self.blocks.is_done {
            return Ok(false);
        }
        let block = self.blocks.next(self.window.rest().len().max(BLOCK))?;
        self.blocks.recycle(self.window.slide(block)?);
        Ok(true)
    }

    /// The next byte that is not white space.
    pub fn peek(&mut self) -> Result<Option<u8>, Fault> {
        loop {
            let mut cursor = self.window.cursor();
            let next = cursor.peek();
            self.window.at = cursor.at;
            if next.is_some() || !self.read_more()? {
                return Ok(next);
            }
        }
    }

    fn take_if(&mut self, byte: u8) -> Result<bool, Fault> {
        let is_next = self.peek()? == Some(byte);
        self.window.at += usize::from(is_next);
        Ok(is_next)
    }

    fn take(&mut self, byte: u8) -> Result<(), Fault> {
        if self.take_if(byte)? { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(byte)))) }
    }

    pub fn open_object(&mut self) -> Result<(), Fault> {
        self.is_at_start = true;
        self.take(b'{')
    }

    pub fn open_list(&mut self) -> Result<(), Fault> {
        self.is_at_start = true;
        self.take(b'[')
    }

    /// Moves to the next entry of the open object or list, or else past the `end` of it.
    fn next_entry(&mut self, end: u8) -> Result<bool, Fault> {
        let is_first = std::mem::take(&mut self.is_at_start);
        if self.take_if(end)? {
            return Ok(false);
        } else if !is_first && !self.take_if(b',')? {
            return Err(self.expected(&format!("`,` or `{}`", char::from(end))));
        }
        Ok(true)
    }

    /// Whether the open list has another item, which the caller must then take.
    pub fn next_item(&mut self) -> Result<bool, Fault> {
        self.next_entry(b']')
    }

    /// The open object's next key, whose value the caller must then take. Null members count as absent.
    pub fn next_key(&mut self) -> Result<Option<String>, Fault> {
        while self.next_entry(b'}')? {
            let key = self.value()?;
            self.take(b':')?;
            if self.peek()? != Some(b'n') {
                return Ok(Some(key));
            }
            self.value::<()>()?;
        }
        Ok(None)
    }

    /// Parses the next value with `parse`, which is called again if the value is not yet all there.
    pub fn value_with<T>(
        &mut self,
        mut parse: impl FnMut(&mut Cursor) -> Result<T, Stop>,
    ) -> Result<T, Fault> {
        loop {
            let mut cursor = self.window.cursor();
            let (outcome, end) = (parse(&mut cursor), cursor.at);
            let lacks_text = match &outcome {
                Ok(_) => false,
                Err(Stop::Expected(_)) => cursor.peek().is_none(),
                Err(Stop::Serde(error)) => error.is_eof(),
            };
            if !(lacks_text && self.read_more()?) {
                self.window.at = end;
                return outcome.map_err(|stop| self.explain(&stop));
            }
        }
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T, Fault> {
        self.value_with(|cursor| cursor.parse())
    }

    pub fn skip(&mut self) -> Result<(), Fault> {
        self.value_with(|cursor| cursor.skip())
    }

    fn expected(&self, what: &str) -> Fault {
        match self.window.rest() {
            "" => self.fault(CUT_SHORT, 1, 0),
            _ => self.fault(&format!("expected {what}"), 1, 1),
        }
    }

    fn explain(&self, stop: &Stop) -> Fault {
        match stop {
            Stop::Expected(what) => self.expected(what),
            Stop::Serde(error) if error.is_eof() => self.fault(CUT_SHORT, error.line(), error.column()),
            Stop::Serde(error) => {
                let (message, line, column) = (error.to_string(), error.line(), error.column());
                self.fault(
                    message.trim_end_matches(&format!(" at line {line} column {column}")),
                    line.max(1),
                    column,
                )
            }
        }
    }

    /// `line` and `column` count from the text that comes next.
    fn fault(&self, what: &str, line: usize, column: usize) -> Fault {
        let (lines, columns) = self.window.place();
        let column = if line == 1 { columns + column } else { column };
        Fault::Broken(format!("{what} at line {} column {column}", lines + line))
    }
}

const CUT_SHORT: &str = "the JSON is cut short";
