//! The commands, and the options that they all share.

use std::io::IsTerminal;
use std::num::NonZero;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand};

use super::annotate::AnnotateCommand;
use super::convert::ConvertCommand;
use super::error::{Error, warn};
use super::flame::FlameCommand;
use super::graph::{DiffCommand, GraphCommand};
use super::manual::{CompletionsCommand, ManCommand};
use super::output::Output;
use super::progress;
use super::reports::{FindCommand, InfoCommand, PathCommand, PeekCommand, TopCommand, TreeCommand};
use crate::input::{ReadOptions, format_names};
use crate::profile::Detail;
use crate::transform::{Filters, Study};

/// Turns any profiler's output into a call graph that shows where the time goes
#[derive(Parser)]
#[command(name = "calldot", version, args_conflicts_with_subcommands = true, max_term_width = 110, after_help = EXAMPLES)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub graph: GraphCommand,
}

const EXAMPLES: &str = "\
Examples:
  calldot run.xhprof -o graph.svg           draw the call graph
  perf script | calldot --open              read from a pipe, and show it in the browser
  calldot diff before/ after/ -o diff.png   what got slower, and is it real?
  calldot top cpu.pb.gz                     the heaviest functions

A FUNCTION or PATTERN is an exact name if a function has it, else a substring in any letter case, or
with the prefix re: a regular expression. Exit status: 0 done, 1 --fail-if-slower, 2 error.";

#[derive(Subcommand)]
pub(super) enum Command {
    Graph(GraphCommand),
    Diff(DiffCommand),
    Top(TopCommand),
    Path(PathCommand),
    Peek(PeekCommand),
    Tree(TreeCommand),
    Find(FindCommand),
    Info(InfoCommand),
    Annotate(AnnotateCommand),
    Convert(ConvertCommand),
    Completions(CompletionsCommand),
    Man(ManCommand),
    Flame(FlameCommand),
}

#[derive(Args)]
pub(super) struct Profiles {
    /// Files, folders of profiles, or - for standard input. Several add up
    #[arg(value_name = "PROFILE")]
    pub paths: Vec<PathBuf>,
}

/// The options that mean the same in every command.
#[derive(Args)]
pub(super) struct Shared {
    #[command(flatten)]
    pub output: Output,

    /// Read the profiles as this format, whatever they look like
    #[arg(long, value_name = "FORMAT", help_heading = "Input", value_parser = PossibleValuesParser::new(format_names()), hide_possible_values = true)]
    from: Option<String>,
    /// What to measure; `calldot info` lists the choices [default: wall time, else the profiler's default]
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    pub metric: Option<String>,
    /// Compare with this earlier run; repeatable
    #[arg(long, value_name = "PROFILE", help_heading = "Input")]
    pub base: Vec<PathBuf>,
    /// Compare shares of the total, for runs of different length
    #[arg(long, help_heading = "Input")]
    normalize: bool,
    /// Average several runs instead of adding them
    #[arg(long, help_heading = "Input")]
    mean: bool,
    /// Keep foo@1 and foo'2 as functions of their own
    #[arg(long, help_heading = "Input")]
    keep_recursion: bool,
    /// Read with this many threads [default: one a core]
    #[arg(short, long, value_name = "N", help_heading = "Input")]
    jobs: Option<NonZero<u8>>,

    /// Leave out what is below this share of the total; 0 keeps everything
    #[arg(long, visible_alias = "percent-limit", value_name = "PERCENT", help_heading = "Filters", value_parser = share)]
    pub threshold: Option<f64>,
    /// Only the cost that passes through this function
    #[arg(long, value_name = "FUNCTION", help_heading = "Filters")]
    focus: Option<String>,
    /// At most this many calls up and down from the focus
    #[arg(long, value_name = "N", help_heading = "Filters", requires = "focus")]
    pub depth: Option<u16>,
    /// Make this function the root, and its cost 100%
    #[arg(long, value_name = "FUNCTION", help_heading = "Filters")]
    root: Option<String>,
    /// Drop the cost that passes through matching functions, files or modules; repeatable
    #[arg(long, value_name = "PATTERN", help_heading = "Filters")]
    ignore: Vec<String>,
    /// Drop matching functions, and give their self cost to their callers; repeatable
    #[arg(long, value_name = "PATTERN", help_heading = "Filters")]
    hide: Vec<String>,
    /// Only these threads or processes; repeatable
    #[arg(long, value_name = "PATTERN", help_heading = "Filters")]
    thread: Vec<String>,
}

/// The detail for a command that shows one metric, and needs nothing more.
pub(super) fn one_metric() -> Detail {
    Detail { one_metric: true, ..Detail::default() }
}

/// `1` and `1%` are the same.
pub(super) fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse::<f64>().ok();
    number
        .filter(|number| number.is_finite() && *number >= 0.0)
        .ok_or("expected a percentage, such as 1 or 0.5%")
}

pub(super) fn share(text: &str) -> Result<f64, &'static str> {
    percent(text)
        .and_then(|share| if share <= 100.0 { Ok(share) } else { Err("a share cannot be over 100%") })
}

impl Shared {
    /// Reads and filters the profiles, and prints their warnings. `detail` is what the command itself needs.
    pub fn study(&self, paths: &[PathBuf], detail: Detail) -> Result<Study, Error> {
        let piped = [PathBuf::from("-")];
        if paths.is_empty() && std::io::stdin().is_terminal() {
            return Err(Error::Other("name a profile, or pipe one in; `calldot --help` has examples".into()));
        }
        let paths = if paths.is_empty() { &piped } else { paths };
        if paths.iter().chain(&self.base).filter(|path| **path == piped[0]).count() > 1 {
            return Err(Error::Other("standard input can be only one of the profiles".into()));
        }
        let (threads, spread) = (detail.threads || !self.thread.is_empty(), !self.base.is_empty());
        // The two sides of a comparison may only have some other metric in common.
        let one_metric = detail.one_metric && self.base.is_empty();
        let options = ReadOptions {
            format: self.from.clone(),
            metric: self.metric.clone(),
            mean: self.mean,
            detail: Detail { keep_recursion: self.keep_recursion, threads, spread, one_metric, ..detail },
            threads: self.jobs.map(NonZero::into),
            progress: Default::default(),
        };
        let (profile, base) = progress::show(&options.progress, || options.load_pair(paths, &self.base))?;
        let inputs = std::iter::once(&profile).chain(&base).flat_map(|side| &side.about().files);
        self.output.refuse_inputs(inputs, paths.iter().chain(&self.base).any(|path| *path == piped[0]))?;

        let filters = Filters {
            threads: self.thread.clone(),
            ignore: self.ignore.clone(),
            root: self.root.clone(),
            focus: self.focus.clone(),
            depth: self.depth.map(usize::from),
            hide: self.hide.clone(),
            normalize: self.normalize,
        };
        let study = Study::new(profile, base, &filters)?;
        if self.normalize && study.base().is_none() {
            return Err(Error::Other(
                "--normalize needs a comparison: use `calldot diff`, or add --base".into(),
            ));
        }
        study.warnings().for_each(warn);
        Ok(study)
    }
}
