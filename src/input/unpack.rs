//! Undoing compression and text encodings.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::GzDecoder;

use super::source::Stream;

/// Compressed input may grow by this ratio once it is past `ANY_RATIO_UP_TO`. Real profiles reach about 100.
const MAX_RATIO: u64 = 500;
const ANY_RATIO_UP_TO: u64 = 128 << 20;
const GZIP_BUFFER: usize = 32 << 10;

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
        [0x1f, 0x8b, ..] => {
            (guarded(Members::new(BufReader::with_capacity(GZIP_BUFFER, raw)), packing), true)
        }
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

/// The members of a gzip file. Tapes, block devices and some archivers pad them with zeros, which gzip skips.
struct Members<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Members<R> {
    fn new(input: R) -> Self {
        Self(Some(GzDecoder::new(input)))
    }
}

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            self.0 = self.0.take().filter(|_| has_more).map(|ended| GzDecoder::new(ended.into_inner()));
        }
        Ok(0)
    }
}

/// Returns whether anything follows them.
fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = input.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.is_empty()),
            zeros => input.consume(zeros),
        }
    }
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
