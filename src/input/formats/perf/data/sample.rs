//! The fields of a sample record.

use super::events::{Event, Events, field};
use super::fields::Fields;
use super::records::Record;

/// The name of the event that `perf record --off-cpu` adds.
pub(super) const OFF_CPU_EVENT: &str = "offcpu-time";

#[derive(Default)]
pub(super) struct Sample<'a> {
    pub event: usize,
    pub ip: Option<u64>,
    pub pid: u32,
    pub tid: u32,
    pub time: u64,
    pub period: u64,
    /// The ids and running totals of a group's events, where its leader samples for all.
    pub counters: Vec<(u64, u64)>,
    pub call_chain: Fields<'a>,
    pub registers: Fields<'a>,
    pub is_32_bit: bool,
    /// A copy of the process's stack, from its stack pointer up.
    pub stack: &'a [u8],
    /// Whether the copy took all the room that it had.
    pub is_stack_full: bool,
}

impl<'a> Sample<'a> {
    pub fn parse(record: &Record<'a>, events: &Events) -> Option<Self> {
        let index = events.of_sample(record.body)?;
        let (event, mut body) = (&events.list[index], record.body);
        let mut sample = Self { event: index, ..Self::default() };
        let mut word = |field| if event.has(field) { body.u64().map(Some) } else { Some(None) };
        word(field::IDENTIFIER)?;
        sample.ip = word(field::IP)?;
        sample.set_ids(word(field::TID)?.unwrap_or(0));
        sample.time = word(field::TIME)?.unwrap_or(0);
        for unused in [field::ADDR, field::ID, field::STREAM_ID, field::CPU] {
            word(unused)?;
        }
        sample.period = word(field::PERIOD)?.unwrap_or(event.fixed_period());
        if event.has(field::READ) {
            sample.counters = counters(&mut body, event.read_format)?;
        }
        if event.has(field::CALLCHAIN) {
            sample.call_chain = body.counted_words()?;
        }
        if event.has(field::RAW) {
            let size = body.u32()?;
            let raw = Fields(body.bytes(size.into())?);
            if event.name == OFF_CPU_EVENT {
                sample.take_off_cpu(raw);
            }
        }
        if event.has(field::BRANCH_STACK) {
            skip_branches(&mut body, event)?;
        }
        if event.has(field::REGS_USER) {
            // A kernel thread has no ABI, and no registers.
            let abi = body.u64()?;
            sample.is_32_bit = abi == 1;
            sample.registers =
                body.words(if abi == 0 { 0 } else { event.register_mask.count_ones().into() })?;
        }
        if event.has(field::STACK_USER) {
            let room = body.u64()?;
            let (copy, filled) = (body.bytes(room)?, body.u64_if(room > 0)?);
            (sample.stack, sample.is_stack_full) = (Fields(copy).bytes(filled)?, room > 0 && filled == room);
        }
        Some(sample)
    }

    fn set_ids(&mut self, both: u64) {
        (self.pid, self.tid) = (both as u32, (both >> 32) as u32);
    }

    /// Since Linux 6.16, a long sleep is written by a BPF program, with the sleeper's sample as its payload.
    fn take_off_cpu(&mut self, mut raw: Fields<'a>) {
        if let (Some(ids), Some(period), Some(call_chain)) = (raw.u64(), raw.u64(), raw.counted_words()) {
            self.set_ids(ids);
            (self.period, self.call_chain, self.ip) = (period, call_chain, None);
        }
    }
}

fn counters(body: &mut Fields, format: u64) -> Option<Vec<(u64, u64)>> {
    let [has_enabled, has_running, has_id, is_group, has_lost] =
        [0, 1, 2, 3, 4].map(|bit| format >> bit & 1 == 1);
    let times = u64::from(has_enabled) + u64::from(has_running);
    // A group gives its times before all values, and a single event after its value.
    let (count, times_before, times_after) = if is_group { (body.u64()?, times, 0) } else { (1, 0, times) };
    body.words(times_before)?;
    let mut counters = Vec::new();
    for _ in 0..count {
        let (value, _times, id, _lost) =
            (body.u64()?, body.words(times_after)?, body.u64_if(has_id)?, body.u64_if(has_lost)?);
        if has_id {
            counters.push((id, value));
        }
    }
    Some(counters)
}

fn skip_branches(body: &mut Fields, event: &Event) -> Option<()> {
    const HAS_INDEX: u64 = 1 << 17;
    const HAS_COUNTERS: u64 = 1 << 19;
    let count = body.u64()?;
    body.u64_if(event.branch_type & HAS_INDEX != 0)?;
    let words_each = if event.branch_type & HAS_COUNTERS == 0 { 3 } else { 4 };
    body.words(count.checked_mul(words_each)?).map(|_| ())
}
