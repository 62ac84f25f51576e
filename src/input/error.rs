//! Why an input could not be read.

use std::io;

use crate::profile::MetricError;

/// A failure to read one input.
#[derive(Debug, thiserror::Error)]
#[error("{input}: {}{fault}", .format.map(|format| format!("{format}: ")).unwrap_or_default())]
pub struct InputError {
    /// The file, as the user named it.
    pub input: String,
    /// The format that it was being read as, where that explains the fault.
    pub format: Option<&'static str>,
    pub fault: Fault,
}

/// What was wrong with an input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("it is empty")]
    Empty,
    #[error("it holds no samples")]
    NoSamples,
    #[error("not a profile in a known format. calldot reads: {}", super::format_names().join(", "))]
    Unknown,
    /// A kind of file that is known but not read. The text says what to do.
    #[error("{0}")]
    Unsupported(&'static str),
    /// The format was recognised, but the content breaks its rules or a limit.
    #[error("{0}")]
    Broken(String),
    #[error("{0}")]
    Metric(#[from] MetricError),
}

impl Fault {
    pub(super) fn insane_cost() -> Self {
        Self::Broken("a cost is not a number, or is larger than the limit of 1e30".into())
    }

    pub(crate) fn at_byte(offset: usize, what: impl std::fmt::Display) -> Self {
        Self::Broken(format!("{what} at byte {offset}"))
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self::Broken(match error.is_eof() {
            true => format!("the JSON is cut short at line {} column {}", error.line(), error.column()),
            false => error.to_string(),
        })
    }
}
