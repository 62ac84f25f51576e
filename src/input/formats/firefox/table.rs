//! The tables of both of Firefox's formats, as columns of numbers.

use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::input::json::{Key, Members, Number};

/// Real rows have under ten cells.
const MAX_CELLS: usize = 32;

/// Processed tables have a list for each column. Gecko's have rows under `data`, and a `schema` that numbers the columns.
#[derive(Default)]
pub(super) struct Table {
    columns: Vec<(Vec<u8>, Cells)>,
    pub weight_type: Option<String>,
    pub length: usize,
}

/// What is no number, or is missing from a short row, is NaN.
#[derive(Default)]
pub(super) struct Cells(Vec<f64>);

static NO_CELLS: Cells = Cells(Vec::new());

impl Cells {
    #[inline]
    pub fn number(&self, row: usize) -> Option<f64> {
        self.0.get(row).copied().filter(|number| number.is_finite())
    }

    /// Some columns write -1 for none.
    #[inline]
    pub fn index(&self, row: usize) -> Option<usize> {
        self.number(row).filter(|&number| number >= 0.0).map(|number| number as usize)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn set(&mut self, row: usize, Number(number): Number) {
        if let Some(number) = number {
            self.0.resize(row, f64::NAN);
            self.0.push(number);
        }
    }
}

impl Table {
    /// A column that the table lacks has no numbers.
    pub fn column(&self, name: &str) -> &Cells {
        self.columns.iter().find(|(known, _)| known == name.as_bytes()).map_or(&NO_CELLS, |(_, cells)| cells)
    }
}

/// The columns that are read. The rest are skipped unparsed.
const WANTED: [&str; 22] = [
    "address",
    "category",
    "columnNumber",
    "fileName",
    "filename",
    "flags",
    "frame",
    "func",
    "inlineDepth",
    "lib",
    "line",
    "lineNumber",
    "name",
    "prefix",
    "prefixOffset",
    "resource",
    "source",
    "stack",
    "threadCPUDelta",
    "time",
    "timeDeltas",
    "weight",
];

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Table::default())
    }
}

impl<'de> Visitor<'de> for Table {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let (mut schema, mut rows) = (Members::<usize>::default(), Rows::default());
        while let Some(Key(name)) = map.next_key()? {
            match &*name {
                b"schema" => schema = map.next_value()?,
                b"data" => rows = map.next_value()?,
                b"weightType" => self.weight_type = map.next_value()?,
                name if WANTED.iter().any(|wanted| wanted.as_bytes() == name)
                    && self.columns.len() < MAX_CELLS =>
                {
                    let numbers: Vec<Number> = map.next_value::<Option<_>>()?.unwrap_or_default();
                    self.length = self.length.max(numbers.len());
                    let mut cells = Cells::default();
                    for (row, number) in numbers.into_iter().enumerate() {
                        cells.set(row, number);
                    }
                    self.columns.push((name.into(), cells));
                }
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        self.length = self.length.max(rows.count);
        for (Key(name), position) in schema.0.into_iter().take(MAX_CELLS) {
            self.columns
                .extend(rows.columns.get_mut(position).map(|cells| (name.into(), std::mem::take(cells))));
        }
        Ok(self)
    }
}

/// Reads a list of rows into columns, with no allocation for each row.
#[derive(Default)]
struct Rows {
    columns: [Cells; MAX_CELLS],
    count: usize,
}

impl<'de> Deserialize<'de> for Rows {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Rows::default())
    }
}

impl<'de> Visitor<'de> for Rows {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut rows: A) -> Result<Self, A::Error> {
        while rows.next_element_seed(Row(&mut self))?.is_some() {
            self.count += 1;
        }
        Ok(self)
    }
}

struct Row<'a>(&'a mut Rows);

impl<'de> DeserializeSeed<'de> for Row<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Row<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a row")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut cells: A) -> Result<(), A::Error> {
        let mut columns = self.0.columns.iter_mut();
        while let Some(number) = cells.next_element()? {
            if let Some(column) = columns.next() {
                column.set(self.0.count, number);
            }
        }
        Ok(())
    }
}
