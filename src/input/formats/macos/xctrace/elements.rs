//! The XML of an export, reduced to the elements that matter. This part runs on all cores.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::input::scan::integer;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    Row,
    Time,
    Thread,
    Process,
    State,
    Weight,
    Cycles,
    Backtrace,
    Frame,
    Binary,
    Source,
    Path,
}

impl Tag {
    #[inline]
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"frame" => Self::Frame,
            b"row" => Self::Row,
            b"sample-time" => Self::Time,
            b"thread" => Self::Thread,
            b"process" => Self::Process,
            b"thread-state" => Self::State,
            b"weight" => Self::Weight,
            b"cycle-weight" => Self::Cycles,
            b"backtrace" | b"tagged-backtrace" => Self::Backtrace,
            b"binary" => Self::Binary,
            b"source" => Self::Source,
            b"path" => Self::Path,
            _ => return None,
        })
    }

    /// The attribute that says what it is, unless its content does.
    fn attribute(self) -> Option<&'static str> {
        match self {
            Self::Frame | Self::Binary => Some("name"),
            Self::Thread | Self::Process => Some("fmt"),
            Self::Source => Some("line"),
            _ => None,
        }
    }
}

/// Elements are listed as they end, so children come before their parent.
pub(super) enum Element {
    /// The same as the earlier element with this id.
    Reference(Tag, u64),
    New {
        tag: Tag,
        id: Option<u64>,
        text: Box<str>,
    },
    /// One whose content is a number.
    Number {
        tag: Tag,
        id: Option<u64>,
        number: u64,
    },
}

#[derive(Default)]
pub(super) struct Elements {
    pub list: Vec<Element>,
    /// Whether the document's last tag was met.
    pub is_closed: bool,
    /// The offset in the chunk at which the XML breaks, and how.
    pub error: Option<(usize, String)>,
    pub length: usize,
}

/// Reads the whole rows of a chunk that starts between rows.
pub(super) fn parse(chunk: &[u8]) -> Elements {
    let (rows, after) = chunk.split_at(super::after_last_row(chunk).unwrap_or(0));
    let is_closed = memchr::memmem::find(after, format!("</{}>", super::ROOT).as_bytes()).is_some();
    let mut elements = Elements { length: chunk.len(), is_closed, ..Elements::default() };
    let mut reader = Reader::from_reader(rows);
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends) = (false, true);
    if let Err(error) = elements.read(&mut reader) {
        elements.error = Some((rows.len() - reader.get_ref().len(), error.to_string()));
    }
    elements
}

/// The number at the start of `text`, and what follows it.
#[inline]
fn number(text: &[u8]) -> Option<(u64, &[u8])> {
    let (digits, rest) = text.split_at(text.iter().position(|byte| !byte.is_ascii_digit())?);
    Some((integer(digits)?, rest))
}

impl Elements {
    /// Most rows are only a time and references. This takes one such piece, if it is spelt exactly as xctrace does,
    /// several times as fast as the XML parser would. Returns the rest.
    #[inline]
    fn take_common<'a>(&mut self, text: &'a [u8], open: &mut Vec<Option<Element>>) -> Option<&'a [u8]> {
        if let Some(rest) = text.strip_prefix(b"</row>\n<row>") {
            self.list.extend(open.pop().flatten());
            open.push(Some(Element::New { tag: Tag::Row, id: None, text: Box::default() }));
            Some(rest)
        } else if let Some(rest) = text.strip_prefix(b"<sample-time id=\"") {
            let (id, rest) = number(rest)?;
            let (time, rest) = number(&rest[memchr::memchr(b'>', rest)? + 1..])?;
            let rest = rest.strip_prefix(b"</sample-time>")?;
            self.list.push(Element::Number { tag: Tag::Time, id: Some(id), number: time });
            Some(rest)
        } else {
            let tag = text.strip_prefix(b"<")?;
            let (name, rest) = tag.split_at(tag.iter().position(|&byte| byte == b' ' || byte == b'>')?);
            let (id, rest) = number(rest.strip_prefix(b" ref=\"")?)?;
            let rest = rest.strip_prefix(b"\"/>")?;
            if let Some(tag) = Tag::named(name) {
                self.list.push(Element::Reference(tag, id));
            }
            Some(rest)
        }
    }

    fn read(&mut self, reader: &mut Reader<&[u8]>) -> Result<(), quick_xml::Error> {
        // After text, the parser counts on the markup that it has seen coming, so none may be taken from it.
        let (mut open, mut is_after_text) = (Vec::new(), false);
        loop {
            while !is_after_text && let Some(rest) = self.take_common(reader.get_ref(), &mut open) {
                *reader.get_mut() = rest;
            }
            let event = reader.read_event()?;
            is_after_text = matches!(event, Event::Text(_) | Event::GeneralRef(_));
            match event {
                Event::Empty(start) => self.list.extend(element(&start)?),
                Event::Start(start) => match element(&start)? {
                    Some(Element::New { tag: tag @ (Tag::Time | Tag::Weight | Tag::Cycles), id, .. }) => {
                        let number = integer(reader.read_text(start.name())?.trim_ascii().as_bytes());
                        self.list.extend(number.map(|number| Element::Number { tag, id, number }));
                    }
                    Some(Element::New { tag: tag @ (Tag::State | Tag::Path), id, .. }) => {
                        let text = quick_xml::escape::unescape(&reader.read_text(start.name())?)?.into();
                        self.list.push(Element::New { tag, id, text });
                    }
                    element => open.push(element),
                },
                Event::End(_) => self.list.extend(open.pop().flatten()),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }
}

#[inline]
fn element(start: &BytesStart) -> Result<Option<Element>, quick_xml::Error> {
    let Some(tag) = Tag::named(start.name().0.as_bytes()) else { return Ok(None) };
    let (mut id, mut text) = (None, Box::default());
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute?;
        match attribute.key.0 {
            "ref" => return Ok(integer(attribute.value.as_bytes()).map(|id| Element::Reference(tag, id))),
            "id" => id = integer(attribute.value.as_bytes()),
            name if Some(name) == tag.attribute() => {
                text = quick_xml::escape::unescape(&attribute.value)?.into()
            }
            _ => {}
        }
    }
    Ok(Some(Element::New { tag, id, text }))
}
