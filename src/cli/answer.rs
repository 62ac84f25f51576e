//! What the commands that ask about a profile have in common.

use std::path::PathBuf;
use std::process::ExitCode;

use super::error::{Error, fail};
use super::output::Format;
use super::shared::Shared;
use crate::profile::Detail;
use crate::transform::Study;

/// A command that turns a study into bytes. Reading and writing are left to its caller.
pub(super) trait Ask {
    fn profiles(&self) -> &[PathBuf];

    fn shared(&self) -> &Shared;

    /// The format that was asked for, if this command writes it.
    fn format(&self) -> Result<Format, Error>;

    /// The least that the profiles must be read with.
    fn detail(&self) -> Result<Detail, Error> {
        Ok(self.shared().detail())
    }

    fn answer(&self, study: &Study, format: Format) -> Result<Answer, Error>;

    /// Reads the profiles, and writes the answer.
    fn run(&self) -> Result<ExitCode, Error> {
        let format = self.format()?;
        let study = self.shared().study(self.profiles(), self.detail()?)?;
        let over_budget = self.shared().budgets.failures(study)?;
        let Answer { content, failures } = self.answer(study, format)?;
        self.shared().output.write(format, content)?;
        Ok(conclude([failures, over_budget].concat()))
    }
}

/// Reports the limits that were passed, and gives the exit status.
pub(super) fn conclude(failures: Vec<String>) -> ExitCode {
    let status = ExitCode::from(u8::from(!failures.is_empty()));
    for failure in failures {
        fail(failure);
    }
    status
}

pub(super) struct Answer {
    pub content: Vec<u8>,
    /// The limits that were passed. Any gives the exit status 1.
    pub failures: Vec<String>,
}

impl Answer {
    pub fn of(content: impl Into<Vec<u8>>) -> Self {
        Self { content: content.into(), failures: Vec::new() }
    }
}
