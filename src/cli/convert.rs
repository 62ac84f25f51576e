//! `calldot convert`.

use clap::Args;

use super::args::{Profiles, Shared};
use super::error::{Error, warn};
use super::output::Format;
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
        if self.shared.threshold.is_some_and(|threshold| threshold > 0.0) || self.shared.depth.is_some() {
            return Err(Error::Other("a converted profile keeps every cost, so it has no --threshold or --depth; use --focus, --ignore or --hide".into()));
        }
        let study = self.shared.study(
            &self.profiles.paths,
            Detail { one_metric: format == Format::Folded, ..Detail::default() },
        )?;
        let export = match format {
            Format::Folded => export::folded(study.compared(|side| side))?,
            _ if study.base().is_some() => {
                return Err(Error::Other("only -T folded can hold a comparison".into()));
            }
            Format::Pprof => export::pprof(study.profile())?,
            Format::Callgrind => export::callgrind(study.profile()),
            _ => export::xhprof(study.profile()),
        };
        export.warnings.into_iter().for_each(warn);
        self.shared.output.stream(format, &export.write)
    }
}
