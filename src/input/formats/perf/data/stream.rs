//! The samples of several files as one stream of bytes, which can be cut into chunks for all cores.

use std::io::{self, Read};

use super::fields::Fields;
use super::records::{Record, Records, kind};

pub(super) struct Samples<R> {
    /// The last is read first.
    files: Vec<R>,
    current: Option<Records<R>>,
    /// The rest of a record for which the reader had no room.
    overflow: io::Cursor<Vec<u8>>,
}

impl<R: Read> Samples<R> {
    pub fn new(mut files: Vec<R>) -> Self {
        files.reverse();
        Self { current: files.pop().map(Records::new), files, overflow: io::Cursor::default() }
    }

    /// The end of the last whole record in a chunk of this stream.
    pub fn boundary(chunk: &[u8]) -> Option<usize> {
        let mut rest = chunk;
        while Record::take(&mut rest).is_some() {}
        Some(chunk.len() - rest.len())
    }
}

impl<R: Read> Read for Samples<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut filled = self.overflow.read(out)?;
        while filled < out.len()
            && let Some(records) = &mut self.current
        {
            match records.next_bytes()? {
                Some(bytes) if Fields(bytes).u32() == Some(kind::SAMPLE) => {
                    let (now, later) = bytes.split_at(bytes.len().min(out.len() - filled));
                    out[filled..][..now.len()].copy_from_slice(now);
                    filled += now.len();
                    self.overflow = io::Cursor::new(later.into());
                }
                Some(_) => {}
                None => self.current = self.files.pop().map(Records::new),
            }
        }
        Ok(filled)
    }
}
