//! The first of two passes: everything but the samples.
//!
//! Each CPU writes its own records, so a file is not in the order of time. Once the history of mappings and
//! threads is known, samples can be read in any order, on all cores, and none need be kept.

use std::io::{self, Read};
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::header::Header;
use super::records::{Damage, Record, Records, kind};
use super::sleeps::{Switch, Turn};
use crate::profile::text;
use crate::symbols::elf::to_hexadecimal;

/// One bit of a record's `misc` has these meanings, by its kind.
const IS_DATA: u16 = 1 << 13;
const IS_EXEC: u16 = 1 << 13;
const WAS_RUNNING: u16 = 1 << 13;
const IS_SWITCH_OUT: u16 = 1 << 13;
const HAS_BUILD_ID: u16 = 1 << 14;
const WAS_FILTERED: u16 = 1 << 15;

pub(super) struct Mapping {
    pub range: Range<u64>,
    /// Where the range starts in its file.
    pub offset: u64,
    pub path: String,
    pub build_id: Option<String>,
}

pub(super) enum Change {
    Map {
        pid: u32,
        mapping: Mapping,
    },
    MapKernel(Mapping),
    /// Such as a BPF program.
    KernelFunction {
        range: Range<u64>,
        name: String,
    },
    Name {
        pid: u32,
        tid: u32,
        name: String,
        is_exec: bool,
    },
    Fork {
        pid: u32,
        tid: u32,
        parent_pid: u32,
        parent_tid: u32,
        shares_mappings: bool,
    },
}

/// The process's part of call chains that the kernel sent after their samples.
#[derive(Default)]
pub(super) struct Deferred {
    chains: IndexSet<Box<[u8]>, RandomState>,
    by_thread_and_cookie: HashMap<(u32, u64), usize>,
}

impl Deferred {
    pub fn get(&self, tid: u32, cookie: u64) -> Option<&[u8]> {
        Some(&self.chains[*self.by_thread_and_cookie.get(&(tid, cookie))?])
    }
}

#[derive(Default)]
pub(super) struct Survey {
    /// With their times.
    pub changes: Vec<(u64, Change)>,
    pub switches: Vec<Switch>,
    pub deferred: Deferred,
    pub damage: Option<Damage>,
    /// perf may report the same loss in both ways.
    lost_records: u64,
    lost_samples: u64,
}

impl Survey {
    pub fn read(&mut self, input: impl Read, header: &mut Header) -> io::Result<()> {
        let mut records = Records::new(input);
        while let Some(record) = records.next_bytes()?.and_then(|mut bytes| Record::take(&mut bytes)) {
            let understood = match record.kind {
                kind::SAMPLE => continue,
                kind::ATTR.. => header.absorb(record),
                _ => self.note(record, header),
            };
            if understood.is_none() {
                self.damage = Some(Damage::Broken);
            }
            // The rest is not even records.
            if record.kind == kind::AUXTRACE_INFO {
                break;
            }
        }
        self.damage = self.damage.or(records.damage);
        Ok(())
    }

    pub fn lost(&self) -> u64 {
        self.lost_records.max(self.lost_samples)
    }

    fn note(&mut self, record: Record, header: &Header) -> Option<()> {
        let (mut body, stamp) = (record.body, header.events.stamp(&record));
        let has = |flag: u16| record.misc & flag != 0;
        let mut change = |change| self.changes.push((stamp.time, change));
        match record.kind {
            kind::MMAP | kind::MMAP2 if !has(IS_DATA) => {
                let (pid, _tid, start, size, offset) =
                    (body.u32()?, body.u32()?, body.u64()?, body.u64()?, body.u64()?);
                let mut build_id = None;
                if record.kind == kind::MMAP2 {
                    // A device and inode, or else the build id with its size. Then the protection and flags.
                    let (identity, _) = (body.bytes(24)?, body.u64()?);
                    if has(HAS_BUILD_ID) {
                        build_id = Some(to_hexadecimal(identity[4..].get(..identity[0].into())?));
                    }
                }
                let (range, path) = (start..start.saturating_add(size), text(body.until_zero()));
                let mapping = Mapping { range, offset, path, build_id };
                if record.is_of_kernel() {
                    change(Change::MapKernel(mapping));
                } else if record.is_of_process() {
                    change(Change::Map { pid, mapping });
                }
            }
            kind::COMM => {
                let (pid, tid) = (body.u32()?, body.u32()?);
                change(Change::Name { pid, tid, name: text(body.until_zero()), is_exec: has(IS_EXEC) });
            }
            kind::FORK => {
                let (pid, parent_pid, tid, parent_tid) = (body.u32()?, body.u32()?, body.u32()?, body.u32()?);
                change(Change::Fork { pid, tid, parent_pid, parent_tid, shares_mappings: !has(WAS_RUNNING) });
            }
            kind::KSYMBOL => {
                let (start, size, _kind, flags) = (body.u64()?, body.u32()?, body.u16()?, body.u16()?);
                // The first flag says that it is being removed.
                if flags & 1 == 0 {
                    let range = start..start.saturating_add(size.into());
                    change(Change::KernelFunction { range, name: text(body.until_zero()) });
                }
            }
            kind::EXIT => {
                let (_pids, tid) = (body.u64()?, body.u32()?);
                self.switches.push(Switch { tid, time: stamp.time, pid: stamp.pid, turn: Turn::Exit });
            }
            kind::SWITCH | kind::SWITCH_CPU_WIDE => {
                let turn = if has(IS_SWITCH_OUT) { Turn::Out } else { Turn::In };
                self.switches.push(Switch { tid: stamp.tid, time: stamp.time, pid: stamp.pid, turn });
            }
            kind::CALLCHAIN_DEFERRED => {
                let (cookie, chain) = (body.u64()?, body.counted_words()?);
                let (index, _) = self.deferred.chains.insert_full(chain.0.into());
                self.deferred.by_thread_and_cookie.insert((stamp.tid, cookie), index);
            }
            kind::LOST => self.lost_records = self.lost_records.saturating_add(body.u64().and(body.u64())?),
            kind::LOST_SAMPLES if !has(WAS_FILTERED) => {
                self.lost_samples = self.lost_samples.saturating_add(body.u64()?);
            }
            _ => {}
        }
        Some(())
    }
}
