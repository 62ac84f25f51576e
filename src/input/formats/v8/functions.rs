//! The functions that V8's call frames stand for, by their original names where there is a source map.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::input::formats::raw_frames::{FrameTable, RawFrame};
use crate::input::source::Source;
use crate::input::source_map::{Generated, MappedScript, Position, Script, local_path};
use crate::profile::{Builder, FrameId, Function, Origin, Site, text};

pub(in crate::input::formats) struct Functions {
    /// By index in the table. `(root)` is no function, and has none.
    pub frames: Vec<Option<FrameId>>,
    /// The same for those that a map has placed: the script, and the function's original file.
    mapped: Vec<Option<(Arc<MappedScript>, Option<String>)>>,
}

impl Functions {
    pub fn new(table: &FrameTable, source: &Source, builder: &mut Builder) -> Self {
        let raw = table.frames();
        let mut scripts: BTreeMap<&[u8], Script> = BTreeMap::new();
        for frame in raw.iter().filter(|frame| origin(frame) == Origin::Unknown) {
            let script = scripts.entry(frame.file).or_insert_with(|| Script::new(text(frame.file)));
            script.functions.extend(generated(frame));
        }
        let (urls, scripts): (Vec<_>, Vec<_>) = scripts.into_iter().unzip();
        let maps = source.source_maps.find(&scripts, source.file, builder);

        let mut functions = Self { frames: Vec::new(), mapped: Vec::new() };
        for frame in &raw {
            let script = urls.binary_search(&frame.file).ok().and_then(|index| maps[index].as_ref());
            let original = script.and_then(|script| script.original_function(&generated(frame)?));
            let function = original.unwrap_or_else(|| as_recorded(frame));
            functions.mapped.push(script.map(|script| (script.clone(), function.file.clone())));
            functions.frames.push((frame.name != b"(root)").then(|| builder.frame(function)));
        }
        functions
    }

    /// The site for a line and column of the script that holds `frame`. They count from 1, and 0 is unknown.
    pub fn site(&self, frame: u32, line: u32, column: u32) -> Option<Site> {
        let Some((script, own_file)) = &self.mapped[frame as usize] else { return Site::at_line(line) };
        let (file, line) = script.original_line(line.checked_sub(1)?, column.checked_sub(1))?;
        let file = (Some(&file) != own_file.as_ref()).then_some(file);
        Some(Site { file, ..Site::at_line(line)? })
    }
}

fn generated(frame: &RawFrame) -> Option<Generated> {
    let position = Position { line: frame.line.checked_sub(1)?, column: frame.column.checked_sub(1)? };
    Some(Generated { name: text(frame.name), position })
}

fn as_recorded(frame: &RawFrame) -> Function {
    let url = text(frame.file);
    let function =
        Function::named(frame.name).in_file(local_path(&url).unwrap_or(url)).with_origin(origin(frame));
    Function { line: Site::line_number(frame.line), column: Site::line_number(frame.column), ..function }
}

fn origin(frame: &RawFrame) -> Origin {
    match (frame.name, frame.file) {
        (b"(idle)" | b"(IDLE)", b"") => Origin::Idle,
        // Built-in functions, `(program)`, `(garbage collector)` and the like.
        (_, b"") => Origin::Runtime,
        (_, url) if url.starts_with(b"node:") || url.starts_with(b"ext:") => Origin::Runtime,
        _ => Origin::Unknown,
    }
}
