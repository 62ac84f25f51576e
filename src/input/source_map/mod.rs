//! Source maps, which give the functions of a bundled, minified or compiled script their own names and files.

mod bundle;
mod decode;
mod files;
mod find;
mod names;
mod url;

use std::sync::Arc;

pub(super) use decode::Position;
use decode::Segment;
use files::MapFile;
pub(super) use find::SourceMaps;
pub(super) use names::Generated;
pub(super) use url::local_path;

use crate::profile::{Builder, Function, Origin, file_name};

/// A compiler may join the few lines of one statement. A line that holds more is minified.
const MAX_JOINED_LINES: u32 = 4;

/// A script that ran, and the functions that a profile has of it.
pub(super) struct Script {
    /// Its path or URL.
    address: String,
    pub functions: Vec<Generated>,
}

impl Script {
    pub fn new(url: String) -> Self {
        Self { address: url::address(&url), functions: Vec::new() }
    }

    fn name(&self) -> &str {
        file_name(&self.address)
    }
}

/// A script's map.
pub(super) struct MappedScript {
    file: Arc<MapFile>,
    /// Where the map's sources were, judging by where the script was. It is the same wherever the map was found.
    paths: Vec<String>,
    /// Whether the sources in the map may be shown. A stranger's profile must not pick just any file.
    may_quote: bool,
}

impl MappedScript {
    fn new(script: &Script, file: Arc<MapFile>, may_quote: bool) -> Self {
        let base =
            file.reference.as_ref().map_or(script.address.clone(), |map| url::resolve(&script.address, map));
        let paths = file.map.sources.iter().map(|source| url::resolve(&base, &source.path)).collect();
        Self { file, paths, may_quote }
    }

    /// The function as its author wrote it. The code that a bundler adds has none.
    pub fn original_function(&self, function: &Generated) -> Option<Function> {
        let map = &self.file.map;
        if function.is_top_level() {
            // That of a bundle comes from all of its sources.
            let [path] = &self.paths[..] else { return None };
            return Some(Function { line: Some(1), column: Some(1), ..Function::named("").in_file(path) });
        }
        let name_segment = function.name_segment(map, self.file.bundle.as_ref());
        let name = match name_segment.and_then(|segment| segment.name) {
            Some(name) => format!("{}{}", function.split_name().0, map.names[name as usize]),
            None => function.name.clone(),
        };
        let segment = map.at(function.position)?;
        let source = segment.source? as usize;
        let origin = if map.sources[source].is_library { Origin::Library } else { Origin::Unknown };
        // One segment may hold several functions, and those without a name have only their columns to differ by.
        let within = if name.is_empty() { function.position.column - segment.generated.column } else { 0 };
        Some(Function {
            line: segment.original.line.checked_add(1),
            column: segment.original.column.saturating_add(within).checked_add(1),
            ..Function::named(name).in_file(&self.paths[source]).with_origin(origin)
        })
    }

    /// The file, and the line from 1, for a place in the script. A minified line says nothing without a column.
    pub fn original_line(&self, line: u32, column: Option<u32>) -> Option<(String, u32)> {
        let segment = match column {
            Some(column) => self.file.map.at(Position { line, column })?,
            None => self.file.map.line(line).iter().find(|segment| segment.source.is_some())?,
        };
        let is_near = |other: &Segment| {
            other.source == segment.source
                && other.original.line.abs_diff(segment.original.line) <= MAX_JOINED_LINES
        };
        if column.is_none()
            && !self.file.map.line(line).iter().filter(|other| other.source.is_some()).all(is_near)
        {
            return None;
        }
        Some((self.paths[segment.source? as usize].clone(), segment.original.line.checked_add(1)?))
    }

    /// Tells annotation of the original files, with their text where the map holds it.
    fn offer_sources(&self, builder: &mut Builder) {
        for (path, source) in self.paths.iter().zip(&self.file.map.sources) {
            builder.original_sources.insert(path.clone(), source.content.clone().filter(|_| self.may_quote));
        }
    }
}
