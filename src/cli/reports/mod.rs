//! The commands that answer in text: top, path, peek, tree, find and info.

mod functions;
mod tree;

use std::path::PathBuf;

use clap::Args;
pub(super) use functions::{FindCommand, PathCommand, PeekCommand, TopCommand};
pub(super) use tree::TreeCommand;

use super::answer::{Answer, Ask};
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
pub(super) struct Common {
    #[command(flatten)]
    profiles: Profiles,
    #[command(flatten)]
    shared: Shared,
    /// Show whole names, and do not cut them to fit the terminal
    #[arg(long, help_heading = "Output")]
    full_names: bool,
}

/// A command whose options are [`Common`] and a few of its own.
pub(super) trait ReportCommand {
    const FORMATS: &[Format] = &[Format::Text, Format::Json, Format::Csv];

    fn common(&self) -> &Common;

    /// Adds what it needs to what the query does.
    fn widen(&self, detail: Detail) -> Detail {
        detail
    }

    fn text(&self, study: &Study, format: Format) -> Result<String, Error>;
}

impl<T: ReportCommand> Ask for T {
    fn profiles(&self) -> &[PathBuf] {
        &self.common().profiles.paths
    }

    fn shared(&self) -> &Shared {
        &self.common().shared
    }

    fn format(&self) -> Result<Format, Error> {
        self.shared().output.choose(T::FORMATS)
    }

    fn detail(&self) -> Result<Detail, Error> {
        Ok(self.widen(self.shared().detail()))
    }

    fn answer(&self, study: &Study, format: Format) -> Result<Answer, Error> {
        self.text(study, format).map(Answer::of)
    }
}

impl Common {
    /// The threshold, with its usual default.
    fn threshold(&self) -> Percent {
        self.shared.question.threshold.unwrap_or(Percent::DEFAULT_THRESHOLD)
    }

    fn terminal(&self) -> Terminal {
        let mut terminal = self.shared.output.terminal();
        terminal.width.take_if(|_| self.full_names);
        terminal.full_names = self.full_names;
        terminal
    }

    fn word(&self, format: Format, report: &Report) -> String {
        match format {
            Format::Json => report.to_json(),
            Format::Csv => report.to_csv(),
            _ => report.to_text(self.terminal()),
        }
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

impl ReportCommand for InfoCommand {
    const FORMATS: &[Format] = &[Format::Text, Format::Json];

    fn common(&self) -> &Common {
        &self.common
    }

    fn widen(&self, detail: Detail) -> Detail {
        // Each run's total is known anyway, but not what a choice of samples leaves of it.
        let filters = self.common.shared.question.query().filters;
        let keys = match filters.conditions.is_empty() && filters.time.is_none() {
            true => Keys { of_samples: true, ..detail.keys.clone() },
            false => Keys::all(),
        };
        Detail { keys, all_metrics: true, ..detail }
    }

    fn text(&self, study: &Study, format: Format) -> Result<String, Error> {
        Ok(self.common.word(format, &Report::info(study, &study.overview())))
    }
}
