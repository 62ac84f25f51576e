//! The commands that answer in text: top, path, peek, tree, find and info.

mod functions;
mod tree;

use clap::Args;
pub(super) use functions::{FindCommand, PathCommand, PeekCommand, TopCommand};
pub(super) use tree::TreeCommand;

use super::error::Error;
use super::output::Format;
use super::shared::{Profiles, Shared};
use crate::profile::{Detail, Keys};
use crate::render::report::Report;
use crate::render::terminal::Terminal;
use crate::transform::Study;
use crate::view::Percent;

/// What every report takes.
#[derive(Args)]
struct Common {
    #[command(flatten)]
    profiles: Profiles,
    #[command(flatten)]
    shared: Shared,
    /// Do not shorten names to fit the terminal
    #[arg(long, help_heading = "Output")]
    full_names: bool,
}

impl Common {
    fn study(&self, formats: &[Format], detail: Detail) -> Result<(Format, &'static Study), Error> {
        let format = self.shared.output.choose(formats)?;
        Ok((format, self.shared.study(&self.profiles.paths, detail)?))
    }

    /// The threshold, with its usual default.
    fn threshold(&self) -> Percent {
        self.shared.question.threshold.unwrap_or(Percent::DEFAULT_THRESHOLD)
    }

    fn terminal(&self) -> Terminal {
        let mut terminal = self.shared.output.terminal();
        terminal.width.take_if(|_| self.full_names);
        terminal
    }

    fn write(&self, format: Format, report: &Report) -> Result<(), Error> {
        self.shared.output.write(
            format,
            match format {
                Format::Json => report.to_json(),
                Format::Csv => report.to_csv(),
                _ => report.to_text(self.terminal()),
            },
        )
    }
}

/// Describe a profile: format, metrics, totals, keys with their values, time span and warnings
///
/// Writes text or json.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot info perf.data
  calldot info runs/ -T json")]
pub(super) struct InfoCommand {
    #[command(flatten)]
    common: Common,
}

impl InfoCommand {
    pub fn run(self) -> Result<(), Error> {
        // Each run's total is known anyway, but not what a choice of samples leaves of it.
        let filters = self.common.shared.question.query().filters;
        let keys = match filters.conditions.is_empty() && filters.time.is_none() {
            true => Keys { of_samples: true, ..self.common.shared.detail().keys },
            false => Keys::all(),
        };
        let (format, study) = self.common.study(
            &[Format::Text, Format::Json],
            Detail { keys, all_metrics: true, ..self.common.shared.detail() },
        )?;
        self.common.write(format, &Report::info(study, &study.overview()))
    }
}
