//! `calldot tree`.

use clap::Args;

use super::{Common, ReportCommand};
use crate::cli::error::Error;
use crate::cli::output::Format;
use crate::render::report::{Chains, TreeMode};
use crate::transform::Study;
use crate::view::flame::FlameError;

/// Print call chains, as perf report does
///
/// Writes text or json.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot tree perf.data --percent-limit 2
  calldot tree perf.data --callers --mode fractal
  calldot tree cpu.pb.gz --root main.parse --mode flat")]
pub(in crate::cli) struct TreeCommand {
    #[arg(long, value_name = "MODE", default_value = "graph")]
    mode: TreeMode,
    /// Start at each hot function, and go up through its callers
    #[arg(long)]
    callers: bool,
    #[command(flatten)]
    common: Common,
}

impl ReportCommand for TreeCommand {
    const FORMATS: &[Format] = &[Format::Text, Format::Json];

    fn common(&self) -> &Common {
        &self.common
    }

    fn text(&self, study: &Study, format: Format) -> Result<String, Error> {
        let threshold = self.common.threshold();
        let stacks = if self.callers {
            study.callers(threshold).map_err(FlameError::from)?
        } else {
            study.stacks(threshold)
        };
        let chains = Chains { study, stacks, mode: self.mode };
        Ok(if format == Format::Json { chains.to_json() } else { chains.to_text(self.common.terminal())? })
    }
}
