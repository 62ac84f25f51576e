//! The V8 profiles in a trace, which come in chunks.

use foldhash::HashMap;

use super::Names;
use super::ids::{Id, Thread};
use crate::input::Fault;
use crate::input::document::{Batch, Cursor, Stop};
use crate::input::formats::raw_frames::FrameTable;
use crate::input::formats::v8::{CpuProfile, Functions, Nodes};
use crate::input::source::Source;
use crate::profile::Builder;

/// In the order that parts with the same time are in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PartKind {
    Start,
    Chunk,
    /// Old versions write a profile as one event, at its end.
    Whole,
}

/// Times are in microseconds.
pub(super) struct ProfilePart {
    kind: PartKind,
    /// That of a chunk is the thread that takes the samples, not the one that they are of.
    thread: Thread,
    /// Its profile's id within the process.
    id: Id,
    time: f64,
    content: Content,
}

#[derive(Default)]
struct Content {
    nodes: Nodes,
    samples: Vec<f64>,
    time_deltas: Vec<f64>,
    lines: Vec<f64>,
    columns: Vec<f64>,
    start: Option<f64>,
}

impl ProfilePart {
    pub fn new(kind: PartKind, thread: Thread, id: Id, time: f64) -> Self {
        Self { kind, thread, id, time, content: Content::default() }
    }

    pub fn parse_arguments(&mut self, cursor: &mut Cursor) -> Result<(), Stop> {
        cursor.object(|key, cursor| match key {
            b"data" => cursor.object(|key, cursor| match key {
                b"cpuProfile" => cursor.object(|key, cursor| self.content.take_member(key, cursor)),
                // It is on another clock than the events are.
                b"startTime" => cursor.skip(),
                _ => self.content.take_member(key, cursor),
            }),
            _ => cursor.skip(),
        })
    }

    pub fn has_samples(&self) -> bool {
        !self.content.samples.is_empty()
    }
}

impl Content {
    fn take_member(&mut self, key: &[u8], cursor: &mut Cursor) -> Result<(), Stop> {
        let numbers = match key {
            b"nodes" => return cursor.list(|cursor| self.nodes.push(cursor)),
            b"startTime" => return cursor.lenient_number().map(|start| self.start = start),
            b"samples" => &mut self.samples,
            b"timeDeltas" => &mut self.time_deltas,
            b"lines" => &mut self.lines,
            b"columns" => &mut self.columns,
            _ => return cursor.skip(),
        };
        cursor.list(|cursor| Batch::push(numbers, cursor))
    }
}

/// Where two profiles cover one thread at once, only the one that started first counts for that time.
pub(super) fn add(
    parts: Vec<ProfilePart>,
    names: &Names,
    source: &Source,
    builder: &mut Builder,
) -> Result<(), Fault> {
    let mut table = FrameTable::default();
    let mut profiles = assemble(parts, &mut table, builder.collects_sites());
    profiles.retain(|(_, profile)| !profile.samples.is_empty());
    profiles
        .sort_by(|(_, a), (_, b)| a.start.total_cmp(&b.start).then(b.samples.len().cmp(&a.samples.len())));
    let functions = Functions::new(&table, source, builder);
    let mut covered_until: HashMap<Thread, f64> = HashMap::default();
    for (thread, profile) in profiles {
        names.label(&thread, builder);
        let covered = covered_until.entry(thread).or_insert(f64::NEG_INFINITY);
        let added = profile.add_to(builder, &functions, *covered)?;
        match added.unlisted {
            Some(_) => builder.warn("some samples are left out, since the trace lacks their stacks"),
            None => *covered = covered.max(added.end),
        }
    }
    Ok(())
}

/// Each profile, with the thread that it is of. A start begins a new one, even under an id that was used before.
fn assemble(
    mut parts: Vec<ProfilePart>,
    table: &mut FrameTable,
    wants_lines: bool,
) -> Vec<(Thread, CpuProfile)> {
    parts.sort_by(|a, b| a.time.total_cmp(&b.time).then(a.kind.cmp(&b.kind)));
    let (mut profiles, mut latest) = (Vec::new(), HashMap::default());
    for ProfilePart { kind, thread, id, time, content } in parts {
        let index = latest.entry((thread.pid.clone(), id)).or_insert(profiles.len());
        if kind != PartKind::Chunk || *index == profiles.len() {
            *index = profiles.len();
            let start = content.start.unwrap_or(time);
            profiles.push((thread, CpuProfile { start, ..CpuProfile::default() }));
        }
        let (_, profile) = &mut profiles[*index];
        if wants_lines {
            for (all, more) in [(&mut profile.lines, content.lines), (&mut profile.columns, content.columns)]
            {
                all.resize(profile.samples.len(), 0);
                all.extend(more.into_iter().map(|number| number as u32));
            }
        }
        profile.tree.append(content.nodes, table);
        profile.samples.extend(content.samples);
        profile.time_deltas.extend(content.time_deltas);
    }
    profiles
}
