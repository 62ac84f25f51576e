//! The records of a recording, unpacked, in the order in which they were written.

use std::io::{self, Read};

use zstd::stream::raw::{Decoder, Operation};

use super::fields::Fields;

/// The types of record, from `perf_event.h`. Those from 64 are perf's own.
pub(super) mod kind {
    pub const MMAP: u32 = 1;
    pub const LOST: u32 = 2;
    pub const COMM: u32 = 3;
    pub const EXIT: u32 = 4;
    pub const FORK: u32 = 7;
    pub const SAMPLE: u32 = 9;
    pub const MMAP2: u32 = 10;
    pub const LOST_SAMPLES: u32 = 13;
    pub const SWITCH: u32 = 14;
    pub const SWITCH_CPU_WIDE: u32 = 15;
    pub const KSYMBOL: u32 = 17;
    pub const CALLCHAIN_DEFERRED: u32 = 22;
    pub const ATTR: u32 = 64;
    pub const TRACING_DATA: u32 = 66;
    pub const BUILD_ID: u32 = 67;
    pub const AUXTRACE_INFO: u32 = 70;
    pub const EVENT_UPDATE: u32 = 78;
    pub const FEATURE: u32 = 80;
    pub const COMPRESSED: u32 = 81;
    pub const COMPRESSED2: u32 = 83;
    /// Far above the types that exist, and far below most noise.
    pub const LAST_PLAUSIBLE: u32 = 255;
}

const HEADER: usize = 8;
/// Room for the longest record, several times, that stays in a core's cache.
const BUFFER: usize = 256 << 10;
/// Compressed records may grow by this ratio. Copies of idle stacks reach several hundred.
const MAX_RATIO: u64 = 4000;
const ANY_RATIO_UP_TO: u64 = 128 << 20;

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub kind: u32,
    /// Flags, whose meaning depends on the kind.
    pub misc: u16,
    pub body: Fields<'a>,
}

impl<'a> Record<'a> {
    /// Takes the first record from `bytes`, if all of it is there.
    #[inline]
    pub fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        let mut fields = Fields(bytes);
        let (kind, misc, size) = (fields.u32()?, fields.u16()?, fields.u16()?);
        let body = Fields(fields.bytes(u64::from(size).checked_sub(HEADER as u64)?)?);
        *bytes = fields.0;
        Some(Self { kind, misc, body })
    }

    /// Whether it comes from the kernel's side, and not from a process.
    pub fn is_of_kernel(&self) -> bool {
        self.misc & 7 == 1
    }

    pub fn is_of_process(&self) -> bool {
        self.misc & 7 == 2
    }
}

/// Why the records ended before their file did.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Damage {
    Cut,
    Broken,
}

/// Bytes on their way to becoming records.
struct Buffer {
    bytes: Box<[u8]>,
    start: usize,
    end: usize,
}

impl Buffer {
    fn new() -> Self {
        Self { bytes: vec![0; BUFFER].into(), start: 0, end: 0 }
    }

    fn held(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    /// Moves what is held to the front, and gives the room after it.
    fn room(&mut self) -> &mut [u8] {
        self.bytes.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        &mut self.bytes[self.end..]
    }

    /// The kind and size of the first record, once all of it is held.
    fn peek(&self) -> Result<Option<(u32, usize)>, Damage> {
        let mut fields = Fields(self.held());
        let (Some(kind), _, Some(size)) = (fields.u32(), fields.u16(), fields.u16()) else { return Ok(None) };
        if usize::from(size) < HEADER || kind > kind::LAST_PLAUSIBLE {
            return Err(Damage::Broken);
        }
        Ok((usize::from(size) <= self.held().len()).then_some((kind, size.into())))
    }

    fn take(&mut self, size: usize) -> &[u8] {
        self.start += size;
        &self.bytes[self.start - size..self.start]
    }
}

/// The payloads of all compressed records are one zstd stream, and the records in it straddle them.
struct Unpacker {
    decoder: Decoder<'static>,
    packed: Vec<u8>,
    taken: usize,
    unpacked: Buffer,
    bytes_in: u64,
    bytes_out: u64,
}

impl Unpacker {
    fn new() -> io::Result<Self> {
        let (decoder, unpacked) = (Decoder::new()?, Buffer::new());
        Ok(Self { decoder, packed: Vec::new(), taken: 0, unpacked, bytes_in: 0, bytes_out: 0 })
    }

    /// The size of the next record, or none until it is given more.
    fn next_size(&mut self) -> Result<Option<usize>, Damage> {
        loop {
            if let Some((_, size)) = self.unpacked.peek()? {
                return Ok(Some(size));
            }
            let step = self.decoder.run_on_buffers(&self.packed[self.taken..], self.unpacked.room());
            let step = step.map_err(|_| Damage::Broken)?;
            self.taken += step.bytes_read;
            self.unpacked.end += step.bytes_written;
            self.bytes_in += step.bytes_read as u64;
            self.bytes_out += step.bytes_written as u64;
            if self.bytes_out > ANY_RATIO_UP_TO.max(MAX_RATIO * self.bytes_in) {
                return Err(Damage::Broken);
            } else if step.bytes_read == 0 && step.bytes_written == 0 {
                return Ok(None);
            }
        }
    }
}

/// The records of one file.
pub(super) struct Records<R> {
    input: R,
    buffer: Buffer,
    unpacker: Option<Unpacker>,
    pub damage: Option<Damage>,
}

impl<R: Read> Records<R> {
    pub fn new(input: R) -> Self {
        Self { input, buffer: Buffer::new(), unpacker: None, damage: None }
    }

    /// The bytes of the next record. There are none at the end, and after any damage.
    pub fn next_bytes(&mut self) -> io::Result<Option<&[u8]>> {
        let is_packed_and_size = loop {
            if self.damage.is_some() {
                return Ok(None);
            }
            match self.unpacker.as_mut().map_or(Ok(None), Unpacker::next_size) {
                Ok(Some(size)) => break (true, size),
                Ok(None) => {}
                Err(damage) => self.damage = Some(damage),
            }
            match self.buffer.peek() {
                Ok(Some((kind::COMPRESSED | kind::COMPRESSED2 | kind::TRACING_DATA, size))) => {
                    self.absorb(size)?
                }
                Ok(Some((_, size))) if self.damage.is_none() => break (false, size),
                Ok(_) if self.refill()? => {}
                Ok(_) if self.buffer.held().is_empty() => return Ok(None),
                Ok(_) => self.damage = Some(Damage::Cut),
                Err(damage) => self.damage = Some(damage),
            }
        };
        Ok(Some(match (is_packed_and_size, &mut self.unpacker) {
            ((true, size), Some(unpacker)) => unpacker.unpacked.take(size),
            ((_, size), _) => self.buffer.take(size),
        }))
    }

    fn refill(&mut self) -> io::Result<bool> {
        let count = self.input.read(self.buffer.room())?;
        self.buffer.end += count;
        Ok(count > 0)
    }

    /// Deals with a record that only carries something else.
    fn absorb(&mut self, size: usize) -> io::Result<()> {
        let Some(Record { kind, mut body, .. }) = Record::take(&mut self.buffer.take(size)) else {
            return Ok(());
        };
        if kind == kind::TRACING_DATA {
            // The formats of tracepoints follow it, outside its size.
            let length = body.u32().unwrap_or(0) as usize;
            let held = length.min(self.buffer.held().len());
            self.buffer.take(held);
            io::copy(&mut self.input.by_ref().take((length - held) as u64), &mut io::sink())?;
            return Ok(());
        }
        // The newer kind is padded, so it gives its length.
        let packed =
            if kind == kind::COMPRESSED { Some(body.0) } else { body.u64().and_then(|n| body.bytes(n)) };
        let unpacker = match &mut self.unpacker {
            Some(unpacker) => unpacker,
            none => none.insert(Unpacker::new()?),
        };
        match packed {
            Some(packed) => (unpacker.packed, unpacker.taken) = (packed.into(), 0),
            None => self.damage = Some(Damage::Broken),
        }
        Ok(())
    }
}
