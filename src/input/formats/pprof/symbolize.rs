//! Names for the locations that a profile gives only as addresses.

use std::sync::Arc;

use foldhash::HashMap;

use super::Strings;
use crate::input::Fault;
use crate::input::source::Source;
use crate::pprof_schema as schema;
use crate::profile::text;
use crate::symbols::{Position, Symbolizer};

/// Gives functions to the locations that have none, and returns a warning if binaries are missing.
pub(super) fn symbolize(profile: &mut schema::Profile, source: &Source) -> Result<Option<String>, Fault> {
    let mut symbolizer = Symbolizer::new(source.file);
    let strings = Strings(&profile.string_table);
    let mut mappings = HashMap::default();
    for mapping in profile.mapping.iter().filter(|mapping| !mapping.has_functions) {
        let (path, build_id) = (text(strings.get(mapping.filename)?), text(strings.get(mapping.build_id)?));
        if !path.is_empty() {
            mappings.insert(mapping.id, (symbolizer.module(&path, &build_id), mapping));
        }
    }
    let (mut unnamed, mut addresses) = (Vec::new(), Vec::new());
    for location in profile.location.iter_mut().filter(|location| location.line.is_empty()) {
        let Some(&(module, mapping)) = mappings.get(&location.mapping_id) else { continue };
        let position = match (mapping.start, mapping.offset) {
            (0, 0) => Position::Linked(location.address),
            (start, offset) => Position::InFile(location.address.wrapping_sub(start).wrapping_add(offset)),
        };
        addresses.push((module, position));
        unnamed.push(location);
    }

    let last_id = profile.function.iter().map(|function| function.id).max().unwrap_or(0);
    let mut ids = HashMap::default();
    for (location, frames) in unnamed.into_iter().zip(&symbolizer.frames(&addresses, source.threads)) {
        for frame in frames.iter().rev() {
            let next_id = last_id.wrapping_add(ids.len() as u64 + 1);
            let function_id = *ids.entry(Arc::as_ptr(&frame.function)).or_insert_with(|| {
                let (name, file) = (&frame.function.name, frame.function.file.as_deref().unwrap_or_default());
                let first = profile.string_table.len() as u64;
                profile.string_table.extend([name.as_bytes().into(), file.into()]);
                let function =
                    schema::Function { id: next_id, name: first, filename: first + 1, ..Default::default() };
                profile.function.push(function);
                next_id
            });
            // Annotation finds the line by the address, in whichever file it is.
            location.line.push(schema::Line { function_id, line: 0 });
        }
    }
    Ok(symbolizer.warning())
}
