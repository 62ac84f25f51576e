//! The structure of function names, in every language that calldot reads.
//!
//! [`Name::parse`] is the one parser. Labels, classes, packages and the names that a user may type all come
//! from what it finds. A name that fits no language's grammar is kept whole.

mod apple;
mod brackets;
mod dotnet;
mod go;
mod jvm;
mod language;
mod native;
mod parse;
mod path;
mod php;
mod quick;
mod rust;
mod scripting;
mod stable;
#[cfg(test)]
mod tests;
mod text;

use std::borrow::Cow;

pub(crate) use language::Language;
pub(crate) use path::{Installed, Installer, installed, package_of_file};
pub(crate) use quick::{last_word, php_vendor, script_in_symbol, split_plainly};
pub(crate) use stable::{is_stamp, line_in, path_in, stable_name, without_build_marks};
pub(crate) use text::{clip, is_unsafe, printable};

/// A function's name, taken apart. It has no return type, generics, argument lists or hashes.
#[derive(Debug, Clone, Default)]
pub(crate) struct Name<'a> {
    pub language: Language,
    /// From the outermost scope to the function. Never empty.
    parts: Vec<Part<'a>>,
    /// The parts from here on are the function's own name. A closure's starts with the function around it.
    own_start: usize,
    /// The parts before this one are its class. Zero where it has none.
    class_end: usize,
    package: Cow<'a, str>,
    /// What stands around the parts, such as Ruby's `block in ` and a stub's `@plt`.
    prefix: &'a str,
    suffix: &'a str,
    /// A file, perhaps with a line, or a module that is written inside the name.
    pub place: Option<&'a str>,
    /// The name as it was written, less its return type and its argument list, if it has either.
    pub without_arguments: Option<&'a str>,
}

#[derive(Debug, Clone)]
struct Part<'a> {
    /// What joins it to the part before.
    joint: &'static str,
    text: Cow<'a, str>,
}

impl<'a> Name<'a> {
    /// A name with no parts yet.
    fn new(language: Language) -> Self {
        Self { language, parts: Vec::with_capacity(6), ..Self::default() }
    }

    /// A name with no scope.
    fn whole(language: Language, text: &'a str) -> Self {
        Self { language, parts: vec![Part { joint: "", text: text.into() }], ..Self::default() }
    }

    fn push(&mut self, joint: &'static str, text: impl Into<Cow<'a, str>>) {
        self.parts.push(Part { joint, text: text.into() });
    }

    /// Starts the own name at the last part that means something without the one before it.
    fn find_own_start(&mut self, is_dependent: impl Fn(&str) -> bool) {
        self.own_start = self.parts.iter().rposition(|part| !is_dependent(&part.text)).unwrap_or(0);
    }

    /// The function's own name, such as `push_back`, `run::{closure}` or `block in each`.
    pub fn own(&self) -> String {
        let own = joined(&self.parts[self.own_start..]);
        match self.language {
            Language::ObjectiveC => own + self.suffix.trim_start_matches(']'),
            _ => format!("{}{own}{}", self.prefix, self.suffix),
        }
    }

    /// Whether it has no name of its own, like `<listcomp>` or `(anonymous)`, so that only its place tells.
    pub fn is_nameless(&self) -> bool {
        let own = &self.parts[self.own_start].text;
        own.starts_with(['(', '<', '{']) && self.language != Language::Jvm
    }

    /// As many of the innermost scopes as fit in `room` bytes, and at least one if there are any.
    pub fn scope(&self, room: usize) -> String {
        let scopes = &self.parts[..self.own_start];
        let length = |parts: &[Part]| {
            parts.iter().map(|part| part.joint.len() + part.text.len()).sum::<usize>() - parts[0].joint.len()
        };
        // No more scopes can fit than there are bytes.
        let mut start = scopes.len().saturating_sub(room.max(1));
        while start + 1 < scopes.len() && length(&scopes[start..]) > room {
            start += 1;
        }
        // The folders of a Go package say least.
        let folders = scopes.iter().rposition(|part| part.joint == "/").unwrap_or(0);
        joined(&scopes[start.max(folders)..])
    }

    /// The own name within `scope`, as the language writes the two together.
    pub fn within(&self, scope: &str) -> String {
        let own = &self.parts[self.own_start..];
        let joint = if scope.is_empty() { "" } else { own[0].joint };
        format!("{}{scope}{joint}{}{}", self.prefix, joined(own), self.suffix)
    }

    /// Every part, such as `std::vector::push_back`.
    pub fn bare(&self) -> String {
        self.within(&joined(&self.parts[..self.own_start]))
    }

    pub fn first_part(&self) -> &str {
        &self.parts[0].text
    }

    pub fn has_scope(&self) -> bool {
        self.own_start > 0
    }

    /// Whether it is a program's `main`, or a closure within that.
    pub fn is_main(&self) -> bool {
        let own = &self.parts[self.own_start].text;
        match self.language {
            Language::Jvm => own == "main",
            Language::DotNet => own == "Main",
            _ => own == "main" && self.own_start == 1,
        }
    }

    /// The class with its namespaces, such as `java.util.HashMap`.
    pub fn class(&self) -> Option<String> {
        (self.class_end > 0).then(|| joined(&self.parts[..self.class_end]))
    }

    /// The package, crate or namespace that the name itself states.
    pub fn package(&self) -> Option<Cow<'a, str>> {
        match self.language {
            _ if self.package.is_empty() => None,
            Language::Jvm if self.package.contains('/') => Some(self.package.replace('/', ".").into()),
            _ => Some(self.package.clone()),
        }
    }
}

fn joined(parts: &[Part]) -> String {
    let mut text = String::new();
    for (index, part) in parts.iter().enumerate() {
        if index > 0 {
            text.push_str(part.joint);
        }
        text.push_str(&part.text);
    }
    text
}

fn is_word_byte(byte: u8) -> bool {
    // Every byte of every name comes here, and a table is several times faster than the comparisons.
    const IS_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte < 0x80 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    IS_WORD[usize::from(byte)]
}

/// The identifier that `text` starts with, which may be empty.
fn first_word(text: &str) -> &str {
    &text[..text.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(text.len())]
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(is_word_byte)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_capitalized(text: &str) -> bool {
    text.trim_start_matches('_').starts_with(|c: char| c.is_uppercase())
}
