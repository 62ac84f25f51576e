//! The functions at each of a profile's locations.

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;
use regex::Regex;

use super::wire::Strings;
use super::{broken, go_files};
use crate::input::Fault;
use crate::input::id_map::IdMap;
use crate::input::scan::symbol;
use crate::pprof_schema as schema;
use crate::profile::{Address, Builder, FrameId, FrameKind, Function, Role, Site, Space, text};

/// Every location's functions, outermost first, each with whether `drop_frames` matches it.
pub(super) struct Locations {
    frames: Vec<(FrameId, bool)>,
    /// Where in `frames` each location's are.
    ranges: IdMap<Range<u32>>,
    /// For each site in `frames`, the one that stands for it where its location is the leaf.
    pub sampled: HashMap<FrameId, FrameId>,
}

impl Locations {
    pub fn new(profile: &schema::Profile, builder: &mut Builder) -> Result<Self, Fault> {
        let strings = Strings(&profile.string_table);
        let mappings: HashMap<u64, &schema::Mapping> =
            profile.mapping.iter().map(|mapping| (mapping.id, mapping)).collect();
        let functions: HashMap<u64, &schema::Function> =
            profile.function.iter().map(|function| (function.id, function)).collect();
        let (dropped, kept) = (
            strings.whole_name_pattern(profile.drop_frames)?,
            strings.whole_name_pattern(profile.keep_frames)?,
        );
        let matches = |pattern: &Option<Regex>, name: &str| {
            pattern.as_ref().is_some_and(|pattern| pattern.is_match(without_arguments(name)))
        };

        let mut locations = Self {
            frames: Vec::new(),
            ranges: IdMap::new(profile.location.len()),
            sampled: HashMap::default(),
        };
        let own_files = go_files::own_files(profile);
        let mut interned: HashMap<(u64, u64, bool), (FrameId, bool)> = HashMap::default();
        for location in &profile.location {
            let mapping = mappings.get(&location.mapping_id);
            let module = mapping.map_or(Ok(&b""[..]), |mapping| strings.get(mapping.filename))?;
            let start = locations.frames.len() as u32;
            // An offset in the file is the same in every run, wherever that was mapped.
            let offset = mapping.map_or(location.address, |mapping| {
                location.address.wrapping_sub(mapping.start).wrapping_add(mapping.offset)
            });
            for (depth, line) in location.line.iter().rev().enumerate() {
                let key = (line.function_id, location.mapping_id, depth > 0);
                let missing = || broken(format_args!("function {} is missing", line.function_id));
                let record = functions.get(&line.function_id).ok_or_else(missing)?;
                let own_file = || own_files.get(&record.name).copied().unwrap_or(record.filename);
                if let Entry::Vacant(vacancy) = interned.entry(key) {
                    let name =
                        strings.get(if record.name == 0 { record.system_name } else { record.name })?;
                    let mut function = symbol(name).in_file(strings.get(own_file())?).in_module(module);
                    function.line = u32::try_from(record.start_line).ok().filter(|&line| line > 0);
                    let kind = if key.2 { FrameKind::Inlined } else { FrameKind::Plain };
                    let drops = matches(&dropped, &function.name) && !matches(&kept, &function.name);
                    vacancy.insert((builder.frame_of_kind(function.with_place_from_name(), kind), drops));
                }
                let (function, drops) = interned[&key];
                locations.frames.push((function, drops));
                if builder.wants_sites(function) {
                    let build_id = mapping.and_then(|mapping| strings.get(mapping.build_id).ok());
                    let space = if mapping.is_some_and(|mapping| mapping.start > 0) {
                        Space::File
                    } else {
                        Space::Unknown
                    };
                    let file = (own_file() != record.filename).then_some(text(strings.get(record.filename)?));
                    let [calling, sampled] = [Role::Within, Role::Sampled].map(|role| {
                        let site = Site {
                            file: file.clone(),
                            line: Site::line_number(line.line),
                            address: (location.address > 0).then_some(Address {
                                value: offset,
                                space,
                                offset: None,
                                role,
                            }),
                            build_id: build_id.filter(|id| !id.is_empty()).map(text),
                            ..Site::default()
                        };
                        builder.site(function, site)
                    });
                    locations.frames.push((calling, drops));
                    locations.sampled.insert(calling, sampled);
                }
            }
            if location.line.is_empty() {
                locations
                    .frames
                    .push((builder.frame(Function::named(format!("{offset:#x}")).in_module(module)), false));
            }
            locations.ranges.insert(location.id, start..locations.frames.len() as u32);
        }
        Ok(locations)
    }

    #[inline]
    pub fn get(&self, id: u64) -> Option<&[(FrameId, bool)]> {
        let frames = self.ranges.get(id)?;
        Some(&self.frames[frames.start as usize..frames.end as usize])
    }
}

/// pprof's own rule for `drop_frames`: the name ends at its first bracket, even in Go's `pkg.(*T).M`.
fn without_arguments(name: &str) -> &str {
    let name = name.trim_start_matches('.');
    let opens_arguments = |&(at, _): &(usize, &str)| {
        !name[at..].starts_with("(anonymous namespace)") && !name[..at].ends_with("operator")
    };
    name.match_indices('(').find(opens_arguments).map_or(name, |(at, _)| &name[..at])
}
