//! Names for code that a process generated as it ran, from its `perf-PID.map` or its jitdump.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use foldhash::HashMap;

use super::fields::Fields;
use super::overlay::Overlay;
use crate::input::scan::{any_hexadecimal, first_word};
use crate::plain_file::plain_file_size;
use crate::symbols::elf::Search;

const JITDUMP_MAGIC: u32 = 0x4a69_5444;
const LONGEST_NAME: u64 = 64 << 10;

#[derive(Default)]
pub(super) struct Generated {
    /// Indexes of names.
    code: Overlay<u32>,
    pub names: Vec<Box<[u8]>>,
}

impl Generated {
    /// `jitdump` is the file that the process mapped. Its times are of use if the recording has the same clock.
    pub fn read(pid: u32, jitdump: Option<&str>, shares_clock: bool, search: &Search) -> Self {
        let open = |recorded: &str| {
            // Process ids come round again, so a copy that was put beside the profile is the surer.
            let mut places = search.places_of(recorded);
            places.rotate_left(1);
            places.iter().find_map(|path| open_file(path))
        };
        let mut generated = Self::default();
        if let Some(file) = open(&format!("/tmp/perf-{pid}.map")) {
            generated.read_map(file);
        }
        if let Some(file) = jitdump.and_then(open) {
            generated.read_jitdump(file, shares_clock);
        }
        generated
    }

    pub fn is_empty(&self) -> bool {
        self.code.is_empty()
    }

    pub fn at(&self, address: u64, time: u64) -> Option<u32> {
        self.code.get(address, time).copied()
    }

    fn add(&mut self, start: u64, size: u64, time: u64, name: &[u8]) {
        self.code.cover(start..start.saturating_add(size), time, self.names.len() as u32);
        self.names.push(name.into());
    }

    // 7f5c2c005a40 1c4 JS:*price /srv/shop/app.js:3:15
    fn read_map(&mut self, mut file: impl BufRead) {
        let mut line = Vec::new();
        while file.by_ref().take(LONGEST_NAME).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
            let (start, rest) = first_word(line.trim_ascii_end());
            let (size, name) = first_word(rest);
            if let (Some(start), Some(size)) = (any_hexadecimal(start), any_hexadecimal(size)) {
                self.add(start, size, 0, name);
            }
            line.clear();
        }
    }

    /// Reads up to the end or to the first damage, since the process may have been killed.
    fn read_jitdump(&mut self, mut file: impl BufRead, shares_clock: bool) -> Option<()> {
        const LOAD: u32 = 0;
        const MOVE: u32 = 1;
        const FILE_HEADER: u64 = 40;
        const RECORD_HEADER: u64 = 16;
        let header = start_of(&mut file, FILE_HEADER)?;
        let mut header = Fields(&header);
        let (magic, _version, size) = (header.u32()?, header.u32()?, header.u32()?);
        let (_machine_pid_and_time, flags) = (header.bytes(20)?, header.u64()?);
        (magic == JITDUMP_MAGIC).then_some(())?;
        start_of(&mut file, u64::from(size).checked_sub(FILE_HEADER)?)?;
        // The first flag says that its times are the processor's ticks.
        let has_times = shares_clock && flags & 1 == 0;
        let mut names_by_load: HashMap<u64, u32> = HashMap::default();
        loop {
            let header = start_of(&mut file, RECORD_HEADER)?;
            let mut header = Fields(&header);
            let (kind, size, time) = (header.u32()?, header.u32()?, header.u64()?);
            let time = if has_times { time } else { 0 };
            let body = start_of(&mut file, u64::from(size).checked_sub(RECORD_HEADER)?)?;
            let mut body = Fields(&body);
            if kind == LOAD {
                let (_ids_and_page, start, size, load) =
                    (body.words(2)?, body.u64()?, body.u64()?, body.u64()?);
                names_by_load.insert(load, self.names.len() as u32);
                self.add(start, size, time, body.until_zero());
            } else if kind == MOVE {
                let (_ids_and_old, start, size, load) =
                    (body.words(3)?, body.u64()?, body.u64()?, body.u64()?);
                if let Some(&name) = names_by_load.get(&load) {
                    self.code.cover(start..start.saturating_add(size), time, name);
                }
            }
        }
    }
}

fn open_file(path: &Path) -> Option<impl BufRead + use<>> {
    let size = plain_file_size(path)?;
    Some(BufReader::new(File::open(path).ok()?.take(size)))
}

/// Takes `size` bytes and gives their start. The rest of a long record is machine code.
fn start_of(file: &mut impl Read, size: u64) -> Option<Vec<u8>> {
    let (mut record, mut start) = (file.take(size), Vec::new());
    record.by_ref().take(LONGEST_NAME).read_to_end(&mut start).ok()?;
    std::io::copy(&mut record, &mut std::io::sink()).ok()?;
    (record.limit() == 0).then_some(start)
}
