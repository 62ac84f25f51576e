//! Profiles in other tools' formats.

mod callgrind;
mod folded;
mod names;
mod pprof;
mod xhprof;

use std::borrow::Cow;
use std::io::{self, Write};

use super::units::exact;
use crate::profile::{MAX_FRAMES, Side};
use crate::transform::Study;

const ESTIMATED: &str =
    "the stacks are estimated from caller-to-callee totals; self costs and the total are exact";

/// A format that [`Study::export`] writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// Folded stacks of the shown metric. A comparison has two columns, before and after.
    Folded,
    /// pprof's gzipped protobuf. It is the only one that keeps threads and labels.
    Pprof,
    /// For KCachegrind and `callgrind_annotate`.
    Callgrind,
    /// PHP-serialized, as XHProf's own viewer reads it.
    Xhprof,
    /// The same data as JSON.
    XhprofJson,
}

/// Why a study does not fit a format.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    #[error("only folded stacks can hold a comparison")]
    Comparison,
    #[error("spelt out, its stacks have more than the limit of {MAX_FRAMES} frames")]
    TooManyFrames,
    #[error("its {0} comes to more than pprof's limit of 9.2e18; the other formats can hold that")]
    TooLarge(String),
}

/// A file that is ready to be written.
pub struct Export {
    write: Writer,
    warnings: Vec<String>,
}

type Writer = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + Send + Sync>;

impl Export {
    fn holding(bytes: Vec<u8>, warnings: Vec<String>) -> Self {
        Self { write: Box::new(move |out| out.write_all(&bytes)), warnings }
    }

    /// Writes the file. `out` needs no buffer.
    pub fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        (self.write)(&mut out)
    }

    /// What had to be estimated, rounded or left out.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl Study {
    /// The filtered profile in another tool's format.
    ///
    /// ```
    /// use calldot::{ExportFormat, Query, ReadOptions};
    ///
    /// let profile = ReadOptions::default().read("example", "main;render 3\nmain;parse 7\n".as_bytes())?;
    /// let mut file = Vec::new();
    /// profile.query(&Query::default())?.export(ExportFormat::Folded)?.write_to(&mut file)?;
    /// assert_eq!(file, b"main;parse 7\nmain;render 3\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn export(&self, format: ExportFormat) -> Result<Export, ExportError> {
        match format {
            ExportFormat::Folded => folded::folded(self),
            _ if self.is_comparison() => Err(ExportError::Comparison),
            ExportFormat::Pprof => pprof::pprof(&self.with_all_metrics()),
            ExportFormat::Callgrind => Ok(callgrind::callgrind(self.with_all_metrics().side())),
            ExportFormat::Xhprof => Ok(xhprof::xhprof(self.with_all_metrics().side(), xhprof::serialized)),
            ExportFormat::XhprofJson => Ok(xhprof::xhprof(self.with_all_metrics().side(), xhprof::json)),
        }
    }
}

/// The profile as a tree of stacks. Estimated ones are announced.
fn tree<'a>(side: &'a Side, warnings: &mut Vec<String>) -> Cow<'a, Side> {
    if !side.has_stacks {
        warnings.push(ESTIMATED.into());
    }
    side.to_stacks()
}

/// For formats that spell out every stack.
fn check_frames(frames: usize) -> Result<(), ExportError> {
    if frames > MAX_FRAMES { Err(ExportError::TooManyFrames) } else { Ok(()) }
}

/// A cost in decimal digits, with no exponent however large it is.
struct Decimal(f64);

impl std::fmt::Display for Decimal {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let tidy = exact(self.0);
        match tidy.as_i64() {
            Some(whole) => whole.fmt(out),
            None => tidy.as_f64().unwrap_or(self.0).fmt(out),
        }
    }
}

/// Rounds a series of costs so that their sum stays, by carrying each rounding over to the next.
#[derive(Clone, Default)]
struct Rounder {
    carried: f64,
    has_rounded: bool,
}

impl Rounder {
    fn whole(&mut self, cost: f64) -> f64 {
        if cost.fract() == 0.0 {
            return cost;
        }
        let due = cost + self.carried;
        (self.carried, self.has_rounded) = (due - due.round(), true);
        due.round()
    }
}
