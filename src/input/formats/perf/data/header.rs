//! What a recording says of itself: its events, its machine, and the build ids of its binaries.
//!
//! A file has these in sections around its records. A pipe sends them as records.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use foldhash::HashMap;

use super::events::{Events, field};
use super::fields::Fields;
use super::records::{Record, kind};
use crate::input::Fault;
use crate::profile::text;
use crate::symbols::KERNEL;
use crate::symbols::elf::{Machine, to_hexadecimal};

const PIPE_HEADER: u64 = 16;
const FILE_HEADER: u64 = 104;
/// An offset and a size.
const SECTION: u64 = 16;
/// The sections that are read hold a line or so for each event and binary.
const LARGEST_SECTION: u64 = 64 << 20;
const MOST_EVENTS: usize = 4096;

const BUILD_IDS: u64 = 2;
const RELEASE: u64 = 4;
const ARCHITECTURE: u64 = 6;
const EVENT_NAMES: u64 = 12;
const HARDWARE_TRACE: u64 = 18;
const FOLDER: u64 = 24;

#[derive(Debug, Default)]
pub(super) struct Header {
    pub events: Events,
    /// Where the records are. It is open-ended in a pipe, and where perf was killed.
    pub records: Range<u64>,
    /// Whether perf did not get to the end of the file, where the build ids and the events' names are.
    pub is_unfinished: bool,
    /// Whether more records are in files beside it, as `perf record --threads` writes them.
    pub is_in_folder: bool,
    /// By path.
    pub build_ids: HashMap<String, String>,
    pub kernel_release: Option<String>,
    architecture: Option<String>,
    has_hardware_trace: bool,
}

impl Header {
    pub fn read(file: &mut File) -> Result<Self, Fault> {
        let length = file.metadata()?.len();
        let mut section = |start: u64, size: u64| {
            start.checked_add(size).filter(|&end| end <= length && size <= LARGEST_SECTION)?;
            let mut bytes = vec![0; size as usize];
            file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
            Some(bytes)
        };
        let broken = || Fault::Broken("its header is broken or cut short".into());
        if section(8, 8).ok_or_else(broken)? == PIPE_HEADER.to_le_bytes() {
            return Ok(Self { records: PIPE_HEADER..u64::MAX, ..Self::default() });
        }
        Self::of_file(&mut section).ok_or_else(broken)
    }

    fn of_file(section: &mut impl FnMut(u64, u64) -> Option<Vec<u8>>) -> Option<Self> {
        let words: Vec<u64> = Fields(&section(0, FILE_HEADER)?).into_words().collect();
        let [_, _, entry_size, events_at, events_size, start, size, _, _, features, ..] = words[..] else {
            return None;
        };
        let has = |feature: u64| features >> feature & 1 == 1;
        let mut header = Self {
            records: start..if size == 0 { u64::MAX } else { start.checked_add(size)? },
            is_unfinished: size == 0,
            is_in_folder: has(FOLDER),
            ..Self::default()
        };
        let (entries, mut id_bytes) = (section(events_at, events_size)?, 0);
        let mut entries = Fields(&entries);
        while !entries.0.is_empty() {
            let attributes = entries.bytes(entry_size.checked_sub(SECTION)?)?;
            let ids = section(entries.u64()?, entries.u64()?)?;
            id_bytes += ids.len() as u64;
            if id_bytes > LARGEST_SECTION || header.events.list.len() == MOST_EVENTS {
                return None;
            }
            header.events.add(attributes, Fields(&ids));
        }
        for feature in [BUILD_IDS, RELEASE, ARCHITECTURE, EVENT_NAMES].into_iter().filter(|&bit| has(bit)) {
            // The table after the records has an entry for each feature that is present.
            let earlier = u64::from((features & ((1 << feature) - 1)).count_ones());
            let entry = header.records.end.checked_add(earlier * SECTION).and_then(|at| section(at, SECTION));
            let content = entry.and_then(|entry| {
                let mut entry = Fields(&entry);
                section(entry.u64()?, entry.u64()?)
            });
            match content {
                Some(content) => _ = header.add_feature(feature, Fields(&content)),
                None => header.is_unfinished = true,
            }
        }
        // perf clears this bit only when it finishes.
        header.has_hardware_trace = has(HARDWARE_TRACE) && size > 0;
        Some(header)
    }

    /// Takes in a record that stands for a part of the header.
    pub fn absorb(&mut self, record: Record) -> Option<()> {
        /// The kind of update that gives an event's name.
        const NAME: u64 = 2;
        let mut body = record.body;
        match record.kind {
            kind::ATTR if self.events.list.len() < MOST_EVENTS => {
                let size = Fields(body.0.get(4..)?).u32()?;
                self.events.add(body.bytes(size.into())?, body);
            }
            kind::FEATURE => self.add_feature(body.u64()?, body)?,
            kind::BUILD_ID => self.add_build_id(record)?,
            kind::EVENT_UPDATE if body.u64()? == NAME => {
                self.events.rename(self.events.with_id(body.u64()?), body.until_zero());
            }
            kind::AUXTRACE_INFO => self.has_hardware_trace = true,
            _ => {}
        }
        Some(())
    }

    fn add_feature(&mut self, feature: u64, mut content: Fields) -> Option<()> {
        match feature {
            BUILD_IDS => {
                while let Some(record) = Record::take(&mut content.0) {
                    self.add_build_id(record)?;
                }
            }
            RELEASE => self.kernel_release = Some(text(content.counted_string()?)),
            ARCHITECTURE => self.architecture = Some(text(content.counted_string()?)),
            EVENT_NAMES => {
                let (count, attributes_size) = (content.u32()?, content.u32()?);
                for index in 0..count as usize {
                    content.bytes(attributes_size.into())?;
                    let (id_count, name) = (content.u32()?, content.counted_string()?);
                    let by_id = content.words(id_count.into())?.u64().and_then(|id| self.events.with_id(id));
                    self.events.rename(by_id.or(Some(index)), name);
                }
            }
            _ => {}
        }
        Some(())
    }

    fn add_build_id(&mut self, record: Record) -> Option<()> {
        const HAS_SIZE: u16 = 1 << 15;
        let mut body = record.body;
        let (_pid, id, size) = (body.u32()?, body.bytes(20)?, body.bytes(4)?[0]);
        let id = to_hexadecimal(if record.misc & HAS_SIZE == 0 { id } else { id.get(..size.into())? });
        let path = text(body.until_zero());
        // Where perf found the kernel's image, it lists that.
        let is_kernel = record.is_of_kernel() && !path.starts_with('[') && !path.contains(".ko");
        self.build_ids.insert(if is_kernel { KERNEL.into() } else { path }, id);
        Some(())
    }

    /// The machine, if its stacks can be unwound.
    pub fn machine(&self) -> Option<Machine> {
        const X86_64_REGISTERS: u64 = 0xff_0fff;
        const AARCH64_REGISTERS: u64 = (1 << 33) - 1;
        let samples =
            |mask: u64| self.events.list.iter().any(|event| event.register_mask & AARCH64_REGISTERS == mask);
        match self.architecture.as_deref() {
            Some("x86_64") => Some(Machine::X86_64),
            Some("aarch64" | "arm64") => Some(Machine::Aarch64),
            None if samples(X86_64_REGISTERS) => Some(Machine::X86_64),
            None if samples(AARCH64_REGISTERS) => Some(Machine::Aarch64),
            _ => None,
        }
    }

    /// What it holds that only perf can decode.
    pub fn undecodable(&self) -> Option<&'static str> {
        let events = || self.events.list.iter();
        if self.has_hardware_trace {
            Some("a hardware trace")
        } else if events().any(|event| event.has_branch_stacks()) {
            Some("LBR stacks")
        } else if events().any(|event| event.has(field::STACK_USER)) && self.machine().is_none() {
            Some("DWARF stacks of a machine other than x86-64 and AArch64")
        } else {
            None
        }
    }
}
