//! Keeping the packed blocks of each chunk until they are read back, last first.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use super::packed::Packed;

/// Blocks beyond this size wait in a temporary file, so that memory does not follow the input's size.
const KEPT_IN_MEMORY: usize = if cfg!(test) { 1 << 10 } else { 48 << 20 };

#[derive(Default)]
pub(super) struct Spool {
    /// The first chunks. Joining them would copy them all, several times over as the whole grew.
    kept: Vec<Packed>,
    size: usize,
    /// The later chunks, and the length of each.
    spilled: Option<(File, Vec<usize>)>,
}

impl Spool {
    pub fn push(&mut self, blocks: Packed) -> io::Result<()> {
        self.size += blocks.0.len();
        if self.size <= KEPT_IN_MEMORY {
            // A copy has no spare room.
            self.kept.push(Packed(blocks.0.clone()));
            return Ok(());
        }
        let (file, lengths) = match &mut self.spilled {
            Some(spilled) => spilled,
            None => self.spilled.insert((tempfile::tempfile()?, Vec::new())),
        };
        lengths.push(blocks.0.len());
        file.write_all(&blocks.0)
    }

    pub fn pop(&mut self) -> io::Result<Option<Packed>> {
        if let Some((file, lengths)) = &mut self.spilled
            && let Some(length) = lengths.pop()
        {
            let (mut blocks, back) = (vec![0; length], SeekFrom::Current(-(length as i64)));
            file.seek(back)?;
            file.read_exact(&mut blocks)?;
            file.seek(back)?;
            return Ok(Some(Packed(blocks)));
        }
        Ok(self.kept.pop())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_come_back_last_first_from_memory_and_from_the_file() {
        let chunks = Vec::from_iter((0..20u8).map(|number| vec![number; usize::from(number % 5) * 100]));
        let mut spool = Spool::default();
        for chunk in &chunks {
            spool.push(Packed(chunk.clone())).unwrap();
        }
        assert!(!spool.kept.is_empty() && spool.spilled.is_some());
        assert!(std::iter::from_fn(|| Some(spool.pop().unwrap()?.0)).eq(chunks.into_iter().rev()));
    }
}
