//! The types that a chunk declares. Writers order and add fields as they like, so all are found by name.

use foldhash::HashMap;

use super::bytes::{Reader, Text};
use crate::input::Fault;

/// Real declarations nest five deep, and real values three.
const MAX_DEPTH: usize = 32;

#[derive(Default)]
pub(super) struct Schema {
    pub classes: Vec<Class>,
    by_id: HashMap<u64, usize>,
}

pub(super) struct Class {
    pub id: Option<u64>,
    pub name: String,
    pub fields: Vec<Field>,
    shape: Shape,
    /// Such are the frames of stack traces, which fill most of the constants.
    is_all_numbers: bool,
}

pub(super) struct Field {
    name: String,
    /// An index into [`Schema::classes`], if its type was declared.
    pub class: Option<usize>,
    /// Whether it holds the id of a constant in place of a value.
    pub is_constant: bool,
    is_array: bool,
    shape: Shape,
}

#[derive(Clone, Copy)]
enum Shape {
    Number,
    Byte,
    Float { bytes: u64 },
    Text,
    Fields { class: usize },
    Undeclared,
}

/// A node of the tree in which types are declared.
struct Element<'a> {
    name: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
    children: Vec<Element<'a>>,
}

impl<'a> Element<'a> {
    fn read(reader: &mut Reader, strings: &'a [String], depth: usize) -> Result<Self, Fault> {
        if depth > MAX_DEPTH {
            return Err(too_deep(reader));
        }
        let string = |reader: &mut Reader| {
            let string = usize::try_from(reader.number()?).ok().and_then(|index| strings.get(index));
            string.map(String::as_str).ok_or_else(|| reader.fault("the metadata uses a string that it lacks"))
        };
        let mut element = Self { name: string(reader)?, attributes: Vec::new(), children: Vec::new() };
        for _ in 0..reader.number()? {
            element.attributes.push((string(reader)?, string(reader)?));
        }
        for _ in 0..reader.number()? {
            element.children.push(Self::read(reader, strings, depth + 1)?);
        }
        Ok(element)
    }

    fn attribute(&self, key: &str) -> &'a str {
        self.attributes.iter().find(|(known, _)| *known == key).map_or("", |(_, value)| value)
    }

    fn all(&self, name: &'static str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The name of a class or field. No wanted one is long, and many could share a long one.
    fn declared_name(&self) -> String {
        const LONGEST: usize = 200;
        self.attribute("name").chars().take(LONGEST).collect()
    }
}

fn too_deep(reader: &Reader) -> Fault {
    reader.fault(format_args!("values nest deeper than the limit of {MAX_DEPTH}"))
}

impl Class {
    pub fn field(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }
}

impl Schema {
    /// Reads the fields of a metadata record.
    pub fn read(mut reader: Reader) -> Result<Self, Fault> {
        let [_time, _duration, _id] = [reader.number()?, reader.number()?, reader.number()?];
        let mut strings = Vec::new();
        for _ in 0..reader.number()? {
            strings.push(match reader.text()? {
                Text::Inline(text) => text.into_owned(),
                Text::Constant(_) => String::new(),
            });
        }
        let root = Element::read(&mut reader, &strings, 0)?;
        let declared: Vec<&Element> =
            root.all("metadata").flat_map(|metadata| metadata.all("class")).collect();

        let mut schema = Self::default();
        for (index, element) in declared.iter().enumerate() {
            let name = element.declared_name();
            let shape = match name.as_str() {
                "char" | "short" | "int" | "long" => Shape::Number,
                "boolean" | "byte" => Shape::Byte,
                "float" => Shape::Float { bytes: 4 },
                "double" => Shape::Float { bytes: 8 },
                "java.lang.String" => Shape::Text,
                _ => Shape::Fields { class: index },
            };
            let id = element.attribute("id").parse().ok();
            schema.by_id.extend(id.map(|id| (id, index)));
            schema.classes.push(Class { id, name, fields: Vec::new(), shape, is_all_numbers: false });
        }
        for (index, element) in declared.iter().enumerate() {
            let fields: Vec<Field> = element.all("field").map(|field| schema.field(field)).collect();
            let is_number = |field: &Field| !field.is_array && matches!(field.shape, Shape::Number);
            schema.classes[index].is_all_numbers = !fields.is_empty() && fields.iter().all(is_number);
            schema.classes[index].fields = fields;
        }
        Ok(schema)
    }

    fn field(&self, element: &Element) -> Field {
        let class = element.attribute("class").parse().ok().and_then(|id| self.with_id(id));
        let is_constant = element.attribute("constantPool") == "true";
        let inline_shape = class.map_or(Shape::Undeclared, |class| self.classes[class].shape);
        Field {
            name: element.declared_name(),
            class,
            is_constant,
            is_array: !matches!(element.attribute("dimension"), "" | "0"),
            shape: if is_constant { Shape::Number } else { inline_shape },
        }
    }

    #[inline]
    pub fn with_id(&self, id: u64) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    /// Reads a value of `class` into a slot for each field. A slot holds a number or the id of a constant
    /// itself, and for anything else the position at which it starts.
    #[inline]
    pub fn read_fields(&self, class: usize, reader: &mut Reader, slots: &mut Vec<u64>) -> Result<(), Fault> {
        slots.clear();
        for field in &self.classes[class].fields {
            slots.push(self.read_field(field, reader, 0)?);
        }
        Ok(())
    }

    /// Passes a value of `class`. Values state no length, so this takes it apart.
    pub fn skip(&self, class: usize, reader: &mut Reader) -> Result<(), Fault> {
        match self.classes[class].shape {
            Shape::Fields { .. } if self.classes[class].fields.is_empty() => Ok(()),
            shape => self.read_value(shape, reader, 0).map(drop),
        }
    }

    #[inline(always)]
    fn read_field(&self, field: &Field, reader: &mut Reader, depth: usize) -> Result<u64, Fault> {
        let start = reader.position as u64;
        match (field.is_array, field.shape) {
            (false, Shape::Number) => reader.number(),
            (false, shape) => self.read_value(shape, reader, depth),
            (true, Shape::Fields { class }) if self.classes[class].is_all_numbers => {
                let count = reader.number()?.saturating_mul(self.classes[class].fields.len() as u64);
                reader.skip_numbers(count).map(|()| start)
            }
            (true, shape) => {
                for _ in 0..reader.number()? {
                    self.read_value(shape, reader, depth)?;
                }
                Ok(start)
            }
        }
    }

    /// Every value takes at least a byte, so no count can keep this busy beyond the record's end.
    fn read_value(&self, shape: Shape, reader: &mut Reader, depth: usize) -> Result<u64, Fault> {
        let start = reader.position as u64;
        match shape {
            Shape::Number => return reader.number(),
            Shape::Byte => return reader.byte().map(u64::from),
            Shape::Float { bytes } => drop(reader.take(bytes)?),
            Shape::Text => drop(reader.text()?),
            Shape::Fields { .. } if depth > MAX_DEPTH => return Err(too_deep(reader)),
            Shape::Fields { class } if !self.classes[class].fields.is_empty() => {
                for field in &self.classes[class].fields {
                    self.read_field(field, reader, depth + 1)?;
                }
            }
            Shape::Fields { .. } | Shape::Undeclared => {
                return Err(reader.fault("a value has a type that the metadata does not describe"));
            }
        }
        Ok(start)
    }
}
