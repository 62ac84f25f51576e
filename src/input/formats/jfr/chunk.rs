//! One chunk of a recording. Each has its own types, constants and clock.

use foldhash::HashMap;

use super::bytes::{Reader, Text};
use super::schema::Schema;
use crate::input::Fault;

pub(super) const MAGIC: &[u8] = b"FLR\0";
pub(super) const HEADER_SIZE: usize = 68;
const METADATA: u64 = 0;
const CONSTANTS: u64 = 1;
/// The JVM's own limit on a name or descriptor.
const LONGEST_TEXT: usize = 65_535;

pub(super) struct Header {
    pub size: u64,
    last_constants: u64,
    metadata: u64,
    /// In nanoseconds since 1970.
    pub start: i64,
    start_ticks: i64,
    nanoseconds_per_tick: f64,
}

impl Header {
    /// `base` is where the chunk starts in the file.
    pub fn read(bytes: &[u8; HEADER_SIZE], base: usize) -> Result<Self, Fault> {
        if !bytes.starts_with(MAGIC) {
            return Err(Fault::at_byte(base, "no chunk starts"));
        }
        match u16::from_be_bytes([bytes[4], bytes[5]]) {
            1 | 2 => {}
            0 => {
                return Err(Fault::Unsupported(
                    "this is a flight recording in the closed format of Oracle's JDK 7 and 8; record with OpenJDK 8u262 or later, or with async-profiler",
                ));
            }
            major => {
                return Err(Fault::at_byte(base, format_args!("a chunk has the unknown version {major}")));
            }
        }
        let [size, last_constants, metadata, start, _duration, start_ticks, ticks_per_second] =
            std::array::from_fn(|word| {
                u64::from_be_bytes(std::array::from_fn(|at| bytes[8 + 8 * word + at]))
            });
        if ticks_per_second == 0 {
            return Err(Fault::at_byte(base, "a chunk's clock has no rate"));
        }
        let (start, start_ticks) = (start as i64, start_ticks as i64);
        let nanoseconds_per_tick = 1e9 / ticks_per_second as f64;
        Ok(Self { size, last_constants, metadata, start, start_ticks, nanoseconds_per_tick })
    }

    /// A writer fills these in when it closes the chunk.
    pub fn is_finished(&self) -> bool {
        self.size > HEADER_SIZE as u64 && self.last_constants != 0 && self.metadata != 0
    }

    pub fn nanoseconds(&self, ticks: u64) -> f64 {
        (ticks as i64 as f64 * self.nanoseconds_per_tick).round()
    }

    /// The nanoseconds from the chunk's start to a reading of its clock.
    pub fn since_start(&self, ticks: u64) -> f64 {
        (ticks as i64).wrapping_sub(self.start_ticks) as f64 * self.nanoseconds_per_tick
    }
}

pub(super) struct Chunk<'a> {
    pub header: Header,
    pub schema: Schema,
    reader: Reader<'a>,
    /// For each class, where each of its constants starts. They are decoded only when they are used.
    constants: Vec<HashMap<u64, u32>>,
    /// The class and position of each `jdk.ActiveSetting` event.
    settings: Vec<(usize, usize)>,
}

impl<'a> Chunk<'a> {
    /// Reads all but the events. `bytes` is the whole chunk, of less than 4 GiB.
    pub fn read(header: Header, bytes: &'a [u8], base: usize) -> Result<Self, Fault> {
        let reader = Reader::new(bytes, base);
        let metadata = reader.at(usize::try_from(header.metadata).unwrap_or(usize::MAX));
        let schema = match { metadata }.record() {
            Ok((METADATA, fields)) => Schema::read(fields)?,
            _ => return Err(reader.fault("the metadata is missing from the chunk that starts")),
        };
        let setting = schema.classes.iter().position(|class| class.name == "jdk.ActiveSetting");
        let setting = setting.map(|class| (schema.classes[class].id, class));
        let constants = vec![HashMap::default(); schema.classes.len()];
        let mut chunk = Self { header, schema, reader, constants, settings: Vec::new() };
        let mut records = chunk.records();
        while !records.is_done() {
            match records.record()? {
                (METADATA, _) => {}
                (CONSTANTS, fields) => chunk.index_constants(fields)?,
                (id, fields) => {
                    if let Some((setting, class)) = setting
                        && setting == Some(id)
                    {
                        chunk.settings.push((class, fields.position));
                    }
                }
            }
        }
        Ok(chunk)
    }

    pub fn records(&self) -> Reader<'a> {
        self.reader.at(HEADER_SIZE)
    }

    /// The class of the events that have this record type.
    #[inline]
    pub fn event_class(&self, record_type: u64) -> Option<usize> {
        if record_type > CONSTANTS { self.schema.with_id(record_type) } else { None }
    }

    fn index_constants(&mut self, mut fields: Reader) -> Result<(), Fault> {
        let [_time, _duration, _previous] = [fields.number()?, fields.number()?, fields.number()?];
        let _flags = fields.byte()?;
        for _ in 0..fields.number()? {
            let (id, count) = (fields.number()?, fields.number()?);
            for _ in 0..count {
                let undeclared = || fields.fault(format_args!("constants have the undeclared type {id}"));
                let class = self.schema.with_id(id).ok_or_else(undeclared)?;
                self.constants[class].insert(fields.number()?, fields.position as u32);
                self.schema.skip(class, &mut fields)?;
            }
        }
        Ok(())
    }

    /// The recorder's settings, as names and values. Nothing else that describes the recording is ever decoded.
    pub fn settings(&self) -> impl Iterator<Item = (String, String)> {
        self.settings.iter().filter_map(|&(class, position)| {
            let setting = self.value_at(class, position)?;
            Some((setting.text("name")?, setting.text("value")?))
        })
    }

    /// The constant that `field` of `class` means by `id`.
    pub fn constant(&self, class: usize, field: usize, id: u64) -> Option<Value<'_>> {
        let class = self.schema.classes[class].fields[field].class?;
        self.value_at(class, *self.constants[class].get(&id)? as usize)
    }

    fn value_at(&self, class: usize, position: usize) -> Option<Value<'_>> {
        let mut slots = Vec::new();
        self.schema.read_fields(class, &mut self.reader.at(position), &mut slots).ok()?;
        Some(Value { chunk: self, class, slots })
    }
}

/// A decoded value. Whatever it lacks, or has in another shape than expected, is `None`.
pub(super) struct Value<'a> {
    chunk: &'a Chunk<'a>,
    class: usize,
    slots: Vec<u64>,
}

impl<'a> Value<'a> {
    fn field(&self, name: &str) -> Option<usize> {
        self.chunk.schema.classes[self.class].field(name)
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.field(name).map(|field| self.slots[field])
    }

    /// The constant that a field refers to.
    pub fn get(&self, name: &str) -> Option<Value<'a>> {
        let field = self.field(name)?;
        self.chunk.constant(self.class, field, self.slots[field])
    }

    /// The class of an array's items, their number, and a reader at the first.
    pub fn array(&self, name: &str) -> Option<(usize, u64, Reader<'a>)> {
        let field = self.field(name)?;
        let mut items = self.chunk.reader.at(self.slots[field] as usize);
        Some((self.chunk.schema.classes[self.class].fields[field].class?, items.number().ok()?, items))
    }

    /// A string that is not empty, be it in the field, among the constants, or wrapped in a symbol.
    pub fn text(&self, name: &str) -> Option<String> {
        let index = self.field(name)?;
        let classes = &self.chunk.schema.classes;
        if classes[classes[self.class].fields[index].class?].name == "jdk.types.Symbol" {
            let symbol = self.get(name)?;
            return symbol.string(symbol.field("string")?);
        }
        self.string(index)
    }

    fn string(&self, index: usize) -> Option<String> {
        let (chunk, slot) = (self.chunk, self.slots[index]);
        let field = &chunk.schema.classes[self.class].fields[index];
        let class = field.class.filter(|&class| chunk.schema.classes[class].name == "java.lang.String")?;
        let text_at = |position: usize| chunk.reader.at(position).text().ok();
        let mut text = if field.is_constant { Text::Constant(slot) } else { text_at(slot as usize)? };
        if let Text::Constant(id) = text {
            text = text_at(*chunk.constants[class].get(&id)? as usize)?;
        }
        match text {
            Text::Inline(text) if (1..=LONGEST_TEXT).contains(&text.len()) => Some(text.into_owned()),
            _ => None,
        }
    }
}
