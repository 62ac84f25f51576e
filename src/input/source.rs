//! One input, unpacked and decoded, as a reader sees it.

use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Fault;
use super::source_map::SourceMaps;
use crate::profile::{Builder, Detail, Metric};

/// Formats that are read whole stop here.
const MAX_DOCUMENT: u64 = 2 << 30;
/// Compressed input may grow by this ratio once it is past `ANY_RATIO_UP_TO`. Real profiles reach about 100.
const MAX_RATIO: u64 = 500;
const ANY_RATIO_UP_TO: u64 = 128 << 20;
const FIRST_LOOK: usize = 64 << 10;

pub(super) type Stream<'a> = Box<dyn Read + Send + 'a>;

pub(super) struct Source<'a> {
    /// The bytes that detection has looked at. They have not been consumed.
    pub head: Vec<u8>,
    /// Whether `head` is all there is.
    pub complete: bool,
    pub rest: Stream<'a>,
    /// The file, if it holds exactly these bytes.
    pub path: Option<&'a Path>,
    /// The file that it came from, compressed or not. Other files that belong to it lie beside that.
    pub file: Option<&'a Path>,
    pub source_maps: &'a SourceMaps,
    pub detail: &'a Detail,
    /// How many threads this input may use.
    pub threads: usize,
    /// Takes every run but the last, in a file that holds several.
    pub emit: &'a mut (dyn FnMut(Builder) -> Result<(), Fault> + Send),
}

impl<'a> Source<'a> {
    pub fn builder(&self, metrics: impl IntoIterator<Item = Metric>) -> Builder {
        Builder::new(self.detail.clone(), metrics)
    }

    /// Reads on from another stream, which a reader has derived from this one.
    pub fn replace_stream(&mut self, stream: Stream<'a>) {
        (self.head, self.complete, self.rest) = (Vec::new(), false, stream);
    }

    /// Makes `head` several times longer.
    pub fn look_further(&mut self) -> Result<(), Fault> {
        self.read_more((self.head.len() * 7).max(FIRST_LOOK) as u64)
    }

    fn read_more(&mut self, bytes: u64) -> Result<(), Fault> {
        let allowed = bytes.min(MAX_DOCUMENT + 1 - self.head.len() as u64);
        self.complete = (self.rest.by_ref().take(allowed).read_to_end(&mut self.head)? as u64) < allowed;
        if self.head.len() as u64 > MAX_DOCUMENT {
            return Err(Fault::Broken(format!(
                "it is larger than the limit of {} GiB for this format",
                MAX_DOCUMENT >> 30
            )));
        }
        Ok(())
    }

    /// The whole input.
    pub fn bytes(&mut self) -> Result<Vec<u8>, Fault> {
        if let Some(size) = self.path.and_then(|path| path.metadata().ok()).map(|file| file.len()) {
            // A failure here only means that the buffer grows as it fills.
            _ = self.head.try_reserve(size.min(MAX_DOCUMENT) as usize + 1);
        }
        self.read_more(u64::MAX)?;
        Ok(std::mem::take(&mut self.head))
    }

    /// The whole input, as text.
    pub fn text(&mut self) -> Result<String, Fault> {
        Ok(String::from_utf8(self.bytes()?)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()))
    }
}

/// What unpacking has found so far.
#[derive(Default)]
pub(super) struct Packing {
    bytes_taken: AtomicU64,
    /// Whether the compressed data stopped before its end. The stream then ends as if it were whole.
    pub is_cut: AtomicBool,
}

/// Undoes gzip, zstd, UTF-16 and a byte order mark. Also says whether the input was compressed.
/// `progress` is told of the bytes taken from `raw`.
pub(super) fn unpack<'a>(
    raw: Stream<'a>,
    packing: &'a Packing,
    progress: &'a AtomicU64,
) -> io::Result<(Stream<'a>, bool)> {
    let mut raw = Watched(raw, |bytes| {
        packing.bytes_taken.fetch_add(bytes, Ordering::Relaxed);
        progress.fetch_add(bytes, Ordering::Relaxed);
        Ok(())
    });
    let mut magic = Vec::new();
    raw.by_ref().take(4).read_to_end(&mut magic)?;
    let raw = Cursor::new(magic.clone()).chain(raw);
    let (plain, compressed): (Stream, bool) = match magic[..] {
        [0x1f, 0x8b, ..] => (guarded(flate2::read::MultiGzDecoder::new(raw), packing), true),
        [0x28, 0xb5, 0x2f, 0xfd] => (guarded(zstd::Decoder::new(raw)?, packing), true),
        _ => (Box::new(raw), false),
    };
    Ok((
        Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain)),
        compressed,
    ))
}

fn guarded<'a>(decoder: impl Read + Send + 'a, packing: &'a Packing) -> Stream<'a> {
    let mut unpacked = 0;
    Box::new(Watched(Unpacking(decoder, &packing.is_cut), move |bytes| {
        unpacked += bytes;
        if unpacked > ANY_RATIO_UP_TO.max(MAX_RATIO * packing.bytes_taken.load(Ordering::Relaxed)) {
            let advice = "if it is a real profile, unpack it first";
            return Err(io::Error::other(format!("it unpacks to over {MAX_RATIO} times its size; {advice}")));
        }
        Ok(())
    }))
}

/// Reports the size of each read to a function that may refuse to go on.
struct Watched<R, F>(R, F);

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Watched<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        (self.1)(count as u64).map(|()| count)
    }
}

/// Notes a cut, and says that a decoder's other errors are about compression.
struct Unpacking<'a, R>(R, &'a AtomicBool);

impl<R: Read> Read for Unpacking<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).or_else(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                self.1.store(true, Ordering::Relaxed);
                Ok(0)
            }
            _ => Err(io::Error::other(format!("the compressed data is broken ({error})"))),
        })
    }
}
