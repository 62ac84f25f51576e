//! Which code was at an address, in some process at some moment.

use std::sync::OnceLock;

use super::events::Event;
use super::generated::Generated;
use super::header::Header;
use super::history::{History, Mapped};
use super::survey::Deferred;
use crate::symbols::elf::CallFrames;
use crate::symbols::{ModuleId, Symbolizer};

/// A byte of an instruction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Code {
    File { module: ModuleId, offset: u64 },
    Kernel { address: u64 },
    Generated { pid: u32, name: Option<u32> },
    Unknown,
}

/// What all threads share as they work out stacks.
pub(super) struct Recording<'a> {
    pub header: &'a Header,
    pub history: &'a History,
    pub deferred: &'a Deferred,
    pub symbolizer: &'a Symbolizer,
    /// By module.
    pub call_frames: Vec<OnceLock<Option<CallFrames<'a>>>>,
}

/// The process and moment whose addresses are being looked up.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub pid: u32,
    pub time: u64,
    pub space: Option<usize>,
}

impl<'a> Recording<'a> {
    pub fn new(
        header: &'a Header,
        history: &'a History,
        deferred: &'a Deferred,
        symbolizer: &'a Symbolizer,
    ) -> Self {
        let call_frames = (0..symbolizer.module_count()).map(|_| OnceLock::new()).collect();
        Self { header, history, deferred, symbolizer, call_frames }
    }

    #[inline]
    pub fn code_at(&self, moment: Moment, address: u64) -> Code {
        let mapped = moment.space.and_then(|space| self.history.mapped(space, address, moment.time));
        match mapped {
            Some(Mapped::File { module, bias }) => Code::File { module, offset: address.wrapping_add(bias) },
            Some(Mapped::Anonymous) => {
                Code::Generated { pid: moment.pid, name: self.generated(moment, address) }
            }
            None => Code::Unknown,
        }
    }

    fn generated(&self, Moment { pid, time, .. }: Moment, address: u64) -> Option<u32> {
        let process = self.history.processes.get(&pid)?;
        let generated = process.generated.get_or_init(|| {
            let shares_clock = self.header.events.list.iter().all(Event::has_public_clock);
            Generated::read(pid, process.jitdump.as_deref(), shares_clock, &self.symbolizer.search)
        });
        generated.at(address, time)
    }
}
