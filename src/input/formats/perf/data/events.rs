//! What was recorded: each event's attributes, which fix the layout of its records.

use foldhash::HashMap;

use super::fields::Fields;
use super::records::Record;
use crate::profile::text;

/// The bits of `sample_type`.
pub(super) mod field {
    pub const IP: u64 = 1;
    pub const TID: u64 = 1 << 1;
    pub const TIME: u64 = 1 << 2;
    pub const ADDR: u64 = 1 << 3;
    pub const READ: u64 = 1 << 4;
    pub const CALLCHAIN: u64 = 1 << 5;
    pub const ID: u64 = 1 << 6;
    pub const CPU: u64 = 1 << 7;
    pub const PERIOD: u64 = 1 << 8;
    pub const STREAM_ID: u64 = 1 << 9;
    pub const RAW: u64 = 1 << 10;
    pub const BRANCH_STACK: u64 = 1 << 11;
    pub const REGS_USER: u64 = 1 << 12;
    pub const STACK_USER: u64 = 1 << 13;
    pub const IDENTIFIER: u64 = 1 << 16;
}

const BY_FREQUENCY: u64 = 1 << 10;
const SAMPLE_ID_ALL: u64 = 1 << 18;
const USE_CLOCKID: u64 = 1 << 25;
const BRANCH_CALL_STACK: u64 = 1 << 11;
/// The size of the attributes up to the last one that is needed. Older ones are shorter.
const ATTRIBUTES: usize = 112;
/// The kernel's default for `perf_event_max_stack`.
const DEFAULT_MAX_STACK: usize = 127;

const HARDWARE_NAMES: [&str; 6] =
    ["cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses"];
const SOFTWARE_NAMES: [&str; 7] = [
    "cpu-clock",
    "task-clock",
    "page-faults",
    "context-switches",
    "cpu-migrations",
    "minor-faults",
    "major-faults",
];

#[derive(Debug, Clone, Default)]
pub(super) struct Event {
    pub name: String,
    pub sample_type: u64,
    pub read_format: u64,
    pub branch_type: u64,
    /// Which registers a sample holds.
    pub register_mask: u64,
    /// The most frames that the kernel puts in a call chain.
    pub max_stack: usize,
    period_or_frequency: u64,
    flags: u64,
}

impl Event {
    /// Parses a `perf_event_attr`. The name is a stand-in, since a killed recording has none.
    pub fn new(attributes: &[u8]) -> Self {
        let mut padded = attributes[..attributes.len().min(ATTRIBUTES)].to_vec();
        padded.resize(ATTRIBUTES, 0);
        let word = |offset: usize| Fields(&padded[offset..]).u64().unwrap_or(0);
        let (source, config) = (word(0) as u32, word(8));
        // On a hybrid CPU the upper half tells the kind of core.
        let known = match source {
            0 => HARDWARE_NAMES.get(config as u32 as usize),
            1 => SOFTWARE_NAMES.get(config as usize),
            _ => None,
        };
        Self {
            name: known.map_or_else(|| format!("event-{source}-{config:#x}"), |&name| name.into()),
            period_or_frequency: word(16),
            sample_type: word(24),
            read_format: word(32),
            flags: word(40),
            branch_type: word(72),
            register_mask: word(80),
            max_stack: Some(usize::from((word(104) >> 32) as u16))
                .filter(|&most| most > 0)
                .unwrap_or(DEFAULT_MAX_STACK),
        }
    }

    #[inline]
    pub fn has(&self, field: u64) -> bool {
        self.sample_type & field != 0
    }

    /// How many of these fields it has.
    fn count(&self, fields: u64) -> usize {
        (self.sample_type & fields).count_ones() as usize
    }

    /// Samples a second, unless it is sampled every so many events.
    pub fn frequency(&self) -> Option<u64> {
        (self.flags & BY_FREQUENCY != 0).then_some(self.period_or_frequency.max(1))
    }

    /// What a sample without a period of its own stands for.
    pub fn fixed_period(&self) -> u64 {
        if self.frequency().is_some() { 1 } else { self.period_or_frequency.max(1) }
    }

    /// Whether its times are of a clock that programs can read too, as with `perf record -k mono`.
    pub fn has_public_clock(&self) -> bool {
        self.flags & USE_CLOCKID != 0
    }

    /// Whether its stacks are in the processor's branch records.
    pub fn has_branch_stacks(&self) -> bool {
        self.has(field::BRANCH_STACK) && self.branch_type & BRANCH_CALL_STACK != 0
    }
}

/// Who and when, as the kernel appends them to records other than samples.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamp {
    pub pid: u32,
    pub tid: u32,
    pub time: u64,
}

#[derive(Debug, Default)]
pub(super) struct Events {
    pub list: Vec<Event>,
    /// An event has an id for each CPU and thread on which it was opened.
    by_id: HashMap<u64, usize>,
}

impl Events {
    pub fn add(&mut self, attributes: &[u8], ids: Fields) {
        self.by_id.extend(ids.into_words().map(|id| (id, self.list.len())));
        self.list.push(Event::new(attributes));
    }

    pub fn with_id(&self, id: u64) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    pub fn rename(&mut self, index: Option<usize>, name: &[u8]) {
        if let Some(event) = index.and_then(|index| self.list.get_mut(index))
            && !name.is_empty()
        {
            event.name = text(name);
        }
    }

    /// The event of a sample. perf sees to it that all events have their id in one place.
    #[inline]
    pub fn of_sample(&self, mut body: Fields) -> Option<usize> {
        match &self.list[..] {
            [] => return None,
            [first, _, ..] if first.has(field::IDENTIFIER) => {}
            [first, _, ..] if first.has(field::ID) => {
                body.words(first.count(field::IP | field::TID | field::TIME | field::ADDR) as u64)?;
            }
            _ => return Some(0),
        }
        self.with_id(body.u64()?)
    }

    /// The stamp of a record. It is zero in those that perf made up for what was already running.
    pub fn stamp(&self, record: &Record) -> Stamp {
        let from_end =
            |words: usize| Some(Fields(&record.body.0[record.body.0.len().checked_sub(8 * words)?..]));
        let parse = || {
            let mut event = self.list.first().filter(|first| first.flags & SAMPLE_ID_ALL != 0)?;
            if event.has(field::IDENTIFIER) {
                event = &self.list[self.with_id(from_end(1)?.u64()?).unwrap_or(0)];
            }
            let all =
                field::TID | field::TIME | field::ID | field::STREAM_ID | field::CPU | field::IDENTIFIER;
            let mut fields = from_end(event.count(all))?;
            let (ids, time) = (fields.u64_if(event.has(field::TID))?, fields.u64_if(event.has(field::TIME))?);
            Some(Stamp { pid: ids as u32, tid: (ids >> 32) as u32, time })
        };
        parse().unwrap_or_default()
    }
}
