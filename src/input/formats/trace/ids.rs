//! The ids of processes, threads, profiles and frames.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, Visitor};

use crate::input::document::{Cursor, Stop};

/// Writers give an id as a number or as a string, and some do both.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) enum Id {
    #[default]
    Absent,
    Number(i64),
    Text(Box<str>),
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Thread {
    pub pid: Id,
    pub tid: Id,
}

impl Id {
    #[inline]
    pub fn parse(cursor: &mut Cursor) -> Result<Self, Stop> {
        cursor.plain_integer().map_or_else(|| cursor.parse(), |number| Ok(Self::Number(number)))
    }
}

impl From<&str> for Id {
    fn from(text: &str) -> Self {
        text.parse().map_or_else(|_| Self::Text(text.into()), Self::Number)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Absent => Ok(()),
            Self::Number(number) => write!(out, "{number}"),
            Self::Text(text) => out.write_str(text),
        }
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::Absent)
    }
}

impl Visitor<'_> for Id {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a number or a string")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Self, E> {
        Ok(Self::Number(number))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self, E> {
        Ok(number.try_into().map_or_else(|_| Self::Text(number.to_string().into()), Self::Number))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self, E> {
        Ok(text.into())
    }

    fn visit_unit<E: Error>(self) -> Result<Self, E> {
        Ok(Self::Absent)
    }
}
