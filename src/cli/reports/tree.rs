//! `calldot tree`.

use clap::{Args, ValueEnum};

use super::Common;
use crate::cli::error::Error;
use crate::cli::output::Format;
use crate::render::report::{Chains, TreeMode};
use crate::view::flame::FlameError;
use crate::view::tree::{CallTree, Kinds};

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    /// Branches, with shares of the total
    Graph,
    /// Branches, with shares of their parent
    Fractal,
    /// Each whole chain, a frame a line
    Flat,
    /// Each whole chain on one line
    Folded,
}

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
    mode: Mode,
    /// Start at each hot function, and go up through its callers
    #[arg(long)]
    callers: bool,
    #[command(flatten)]
    common: Common,
}

impl TreeCommand {
    pub fn run(self) -> Result<(), Error> {
        let (format, study) =
            self.common.study(&[Format::Text, Format::Json], self.common.shared.detail())?;
        let threshold = self.common.threshold();
        let tree = if self.callers {
            CallTree::of_callers(study, threshold, Kinds::Merged).map_err(FlameError::from)?
        } else {
            CallTree::new(study, threshold, Kinds::Merged)
        };
        let mode = match self.mode {
            Mode::Graph => TreeMode::Graph,
            Mode::Fractal => TreeMode::Fractal,
            Mode::Flat => TreeMode::Flat,
            Mode::Folded => TreeMode::Folded,
        };
        let floor = threshold * study.compared(|side| side.total()).larger();
        let chains = Chains { study, tree: tree.changed_by(floor), mode, floor };
        self.common.shared.output.write(
            format,
            if format == Format::Json { chains.to_json() } else { chains.to_text(self.common.terminal())? },
        )
    }
}
