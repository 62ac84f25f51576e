//! `calldot convert`.

use clap::Args;

use super::error::{Error, warn};
use super::output::Format;
use super::shared::{Profiles, Shared};
use crate::profile::Detail;
use crate::render::export;

/// Save profiles, filtered and added up, in another tool's format
///
/// Writes folded (the default), pprof, callgrind or xhprof. A comparison becomes two-column folded stacks.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot convert runs/ -o merged.pb.gz
  calldot convert run.xhprof -T callgrind -o callgrind.out
  calldot convert perf.data --focus parse -T folded")]
pub(super) struct ConvertCommand {
    #[command(flatten)]
    profiles: Profiles,
    #[command(flatten)]
    shared: Shared,
}

impl ConvertCommand {
    pub fn run(self) -> Result<(), Error> {
        let format =
            self.shared.output.choose(&[Format::Folded, Format::Pprof, Format::Callgrind, Format::Xhprof])?;
        if self.shared.question.threshold.is_some_and(|threshold| threshold.0 > 0.0)
            || self.shared.question.depth.is_some()
        {
            return Err(Error::Other("a converted profile keeps every cost, so it has no --threshold or --depth; use --focus, --ignore or --hide".into()));
        }
        let mut detail = Detail { all_metrics: format != Format::Folded, ..self.shared.detail() };
        (detail.keys.of_samples, detail.keys.of_runs) = (format == Format::Pprof, format == Format::Pprof);
        let study = &self.shared.study(&self.profiles.paths, detail)?.with_all_metrics();
        let export = match format {
            Format::Folded => export::folded(study.compared(|side| side))?,
            _ if study.is_comparison() => {
                return Err(Error::Other("only -T folded can hold a comparison".into()));
            }
            Format::Pprof => export::pprof(study)?,
            Format::Callgrind => export::callgrind(study.side()),
            _ => export::xhprof(study.side()),
        };
        export.warnings.into_iter().for_each(warn);
        self.shared.output.stream(format, &export.write)
    }
}
