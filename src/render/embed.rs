//! Data for the scripts in an SVG or HTML file.

use std::fmt::Write;
use std::hash::Hash;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use serde::{Serialize, Serializer};

use super::scene::Colour;

/// An element that holds `value` as JSON. It has no markup characters, so no name can end it, in HTML or in XML.
pub(crate) fn data_element(value: &impl Serialize) -> String {
    let json = super::json(value);
    let (mut element, mut copied) = (String::with_capacity(json.len() + json.len() / 8), 0);
    element += r#"<script type="application/json" class="data">"#;
    for at in memchr::memchr3_iter(b'&', b'<', b'>', json.as_bytes()) {
        _ = write!(element, "{}\\u{:04x}", &json[copied..at], json.as_bytes()[at]);
        copied = at + 1;
    }
    element + &json[copied..] + "</script>\n"
}

/// A list in which each value stands once, however often it is used.
pub(crate) struct Table<T>(IndexSet<T, RandomState>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(IndexSet::default())
    }
}

impl<T: Hash + Eq> Table<T> {
    /// The position of `value`, which is added if it is new.
    pub fn index(&mut self, value: T) -> usize {
        self.0.insert_full(value).0
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    pub fn get(&self, index: usize) -> &T {
        &self.0[index]
    }
}

impl<T: Serialize> Serialize for Table<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&self.0)
    }
}

impl Serialize for Colour {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
