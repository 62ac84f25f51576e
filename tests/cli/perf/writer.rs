//! Writes recordings as `perf record -o -` does, for what the machine that made the real ones could not record.

pub const KERNEL_MARKER: u64 = -128i64 as u64;
pub const PROCESS_MARKER: u64 = -512i64 as u64;
pub const DEFERRED_MARKER: u64 = -640i64 as u64;

/// The instruction pointer, the ids, the time, the call chain, the period and the event's id.
const SAMPLE_TYPE: u64 = 1 | 2 | 4 | 1 << 5 | 1 << 8 | 1 << 16;
const OF_PROCESS: u16 = 2;
/// Every process has its code here.
pub const LOADED_AT: u64 = 0x5000_0000;

pub fn words(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn padded(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(8), 0);
    bytes
}

/// A process and its only thread.
pub fn ids(pid: u64) -> u64 {
    pid << 32 | pid
}

pub struct Writer {
    pub bytes: Vec<u8>,
    /// Of the records to come.
    pub time: u64,
    events: u64,
}

impl Writer {
    pub fn new(events: &[&str]) -> Self {
        let mut writer = Self { bytes: [&b"PERFILE2"[..], &words(&[16])].concat(), time: 1000, events: 0 };
        for name in events {
            writer.event(name, |_| {});
        }
        writer
    }

    /// Events are numbered from 1. `adjust` is given the words of the attributes.
    pub fn event(&mut self, name: &str, adjust: impl FnOnce(&mut [u64; 16])) {
        const SAMPLE_ID_ALL_AND_CLOCK: u64 = 1 << 18 | 1 << 25;
        let mut attributes = [0; 16];
        attributes[..6].copy_from_slice(&[128 << 32 | 9, 0, 1, SAMPLE_TYPE, 0, SAMPLE_ID_ALL_AND_CLOCK]);
        adjust(&mut attributes);
        self.events += 1;
        self.record(64, 0, &[words(&attributes), words(&[self.events])].concat());
        self.record(78, 0, &[words(&[2, self.events]), padded(name)].concat());
    }

    pub fn architecture(&mut self, name: &str) {
        let name = padded(name);
        self.record(80, 0, &[&words(&[6])[..], &(name.len() as u32).to_le_bytes(), &name].concat());
    }

    fn record(&mut self, kind: u32, misc: u16, body: &[u8]) {
        let size = u16::try_from(body.len() + 8).unwrap();
        self.bytes.extend([&kind.to_le_bytes()[..], &misc.to_le_bytes(), &size.to_le_bytes(), body].concat());
    }

    /// A record of the kernel's other than a sample.
    pub fn stamped(&mut self, kind: u32, misc: u16, pid: u64, body: &[u8]) {
        self.record(kind, misc, &[body, &words(&[ids(pid), self.time, 1])].concat());
    }

    /// Maps a file from its start, at [`LOADED_AT`].
    pub fn map(&mut self, pid: u64, path: &str) {
        self.stamped(1, OF_PROCESS, pid, &[words(&[ids(pid), LOADED_AT, 0x10000, 0]), padded(path)].concat());
    }

    pub fn exec(&mut self, pid: u64, name: &str) {
        self.stamped(3, 1 << 13, pid, &[words(&[ids(pid)]), padded(name)].concat());
    }

    pub fn fork(&mut self, parent: u64, child: u64) {
        self.stamped(7, 0, parent, &words(&[parent << 32 | child, parent << 32 | child, self.time]));
    }

    pub fn switch(&mut self, pid: u64, time: u64, is_out: bool) {
        self.time = time;
        self.stamped(14, u16::from(is_out) << 13, pid, &[]);
    }

    /// `offsets` are from [`LOADED_AT`], leaf first.
    pub fn sample(&mut self, event: u64, pid: u64, period: u64, offsets: &[u64]) {
        let chain: Vec<u64> =
            [PROCESS_MARKER].into_iter().chain(offsets.iter().map(|at| LOADED_AT + at)).collect();
        self.sample_with(event, pid, period, &chain, &[]);
    }

    /// `rest` is the fields after the call chain.
    pub fn sample_with(&mut self, event: u64, pid: u64, period: u64, chain: &[u64], rest: &[u8]) {
        let start = words(&[
            event,
            chain.get(1).copied().unwrap_or(0),
            ids(pid),
            self.time,
            period,
            chain.len() as u64,
        ]);
        self.record(9, OF_PROCESS, &[&start[..], &words(chain), rest].concat());
    }
}
