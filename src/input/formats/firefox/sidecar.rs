//! The symbols that `samply record --unstable-presymbolicate` saves beside a profile.

use std::path::Path;

use foldhash::HashMap;
use serde::Deserialize;

use super::document::Library;
use crate::input::Fault;
use crate::input::scan::symbol;
use crate::profile::Function;

#[derive(Deserialize, Default)]
pub(super) struct Sidecar {
    string_table: Vec<String>,
    data: Vec<Symbols>,
}

#[derive(Deserialize)]
struct Symbols {
    debug_name: String,
    debug_id: String,
    symbol_table: Vec<Symbol>,
    /// The index of the symbol for each address in the profile.
    #[serde(deserialize_with = "pairs")]
    known_addresses: HashMap<u64, usize>,
}

#[derive(Deserialize)]
struct Symbol {
    symbol: usize,
    /// Innermost first. samply saves those of one address for a whole symbol, so only the last is sure to hold.
    frames: Option<Vec<SourceFrame>>,
}

#[derive(Deserialize)]
struct SourceFrame {
    file: Option<usize>,
}

fn pairs<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<HashMap<u64, usize>, D::Error> {
    Vec::<(u64, usize)>::deserialize(deserializer).map(HashMap::from_iter)
}

/// The digits of an id. One form has dashes and leaves out an age of 0, and the other has capitals.
fn digits(id: &str) -> String {
    const WITHOUT_AGE: usize = 32;
    id.chars().filter(char::is_ascii_hexdigit).take(WITHOUT_AGE).collect::<String>().to_ascii_lowercase()
}

impl Sidecar {
    /// That of `p.json.gz` is `p.json.syms.json`. It is empty if there is none.
    pub fn beside(profile: Option<&Path>) -> Result<Self, Fault> {
        let Some(path) = profile.map(|path| path.with_extension("syms.json")).filter(|path| path.is_file())
        else {
            return Ok(Self::default());
        };
        let read = || -> Result<Self, Fault> { Ok(serde_json::from_slice(&std::fs::read(&path)?)?) };
        read().map_err(|fault| Fault::Broken(format!("its symbols in {}: {fault}", path.display())))
    }

    /// Finds functions by address, if the sidecar has this very build of the library.
    pub fn of(&self, library: &Library) -> Option<impl Fn(u64) -> Option<Function>> {
        let id = digits(library.breakpad_id.as_deref()?);
        let is_it = |symbols: &&Symbols| {
            Some(&symbols.debug_name) == library.debug_name.as_ref() && digits(&symbols.debug_id) == id
        };
        let symbols = self.data.iter().find(is_it)?;
        Some(move |address| {
            let found = symbols.symbol_table.get(*symbols.known_addresses.get(&address)?)?;
            let outermost = found.frames.as_ref().and_then(|frames| frames.last());
            let file =
                outermost.and_then(|frame| self.string_table.get(frame.file?)).map_or("", String::as_str);
            Some(
                symbol(self.string_table.get(found.symbol)?.as_bytes())
                    .in_file(file)
                    .in_module(library.module()),
            )
        })
    }
}
