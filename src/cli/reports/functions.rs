//! The commands that list functions: top, find, path and peek.

use clap::Args;

use super::{Common, ReportCommand};
use crate::cli::error::Error;
use crate::cli::output::Format;
use crate::profile::Detail;
use crate::render::report::Report;
use crate::transform::Study;
use crate::view::table::{Order, TableOptions};

#[derive(Args)]
struct Rows {
    /// Show this many rows, however light; 0 is no limit
    #[arg(short = 'n', long = "rows", alias = "max-nodes", value_name = "N")]
    rows: Option<usize>,
}

impl Rows {
    /// For a list that leaves nothing out unless asked.
    fn all_unless_asked(&self, common: &Common) -> TableOptions {
        TableOptions::heaviest(common.shared.question.threshold, self.rows.or(Some(0)))
    }
}

/// List the heaviest functions
///
/// Writes text, json or csv. By default: the first 40 of those that reach 1% of the total.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot top run.xhprof
  calldot top run.xhprof --sort calls -n 10 --metrics cpu,memory
  calldot top after.folded --base before.folded -T csv")]
pub(in crate::cli) struct TopCommand {
    /// The order of the rows; in a comparison, by the size of the change
    #[arg(long, value_name = "KEY", default_value = "self")]
    sort: Order,
    #[command(flatten)]
    rows: Rows,
    /// Further metrics to show side by side, or `all`
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    metrics: Vec<String>,
    #[command(flatten)]
    common: Common,
}

impl ReportCommand for TopCommand {
    fn common(&self) -> &Common {
        &self.common
    }

    fn widen(&self, detail: Detail) -> Detail {
        Detail { all_metrics: !self.metrics.is_empty(), ..detail }
    }

    fn text(&self, study: &Study, format: Format) -> Result<String, Error> {
        let heaviest = TableOptions::heaviest(self.common.shared.question.threshold, self.rows.rows);
        let table =
            study.functions(&TableOptions { order: self.sort, metrics: self.metrics.clone(), ..heaviest })?;
        Ok(self.common.word(format, &Report::functions(study, &table)))
    }
}

/// List the functions whose name holds a text
///
/// Writes text, json or csv.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot find parse run.xhprof
  calldot find 're:^Twig.*Visitor' run.xhprof --sort total")]
pub(in crate::cli) struct FindCommand {
    /// A part of a name in any letter case, or re:EXPRESSION
    text: String,
    /// The order of the rows
    #[arg(long, value_name = "KEY", default_value = "name")]
    sort: Order,
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    common: Common,
}

impl ReportCommand for FindCommand {
    fn common(&self) -> &Common {
        &self.common
    }

    fn text(&self, study: &Study, format: Format) -> Result<String, Error> {
        let options = TableOptions { order: self.sort, ..self.rows.all_unless_asked(&self.common) };
        Ok(self.common.word(format, &Report::functions(study, &study.find(&self.text, &options)?)))
    }
}

/// Print the critical path
///
/// Writes text, json or csv. In a comparison it leads to the first regression.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot path run.xhprof
  calldot path after.pb.gz --base before.pb.gz")]
pub(in crate::cli) struct PathCommand {
    #[command(flatten)]
    common: Common,
}

impl ReportCommand for PathCommand {
    fn common(&self) -> &Common {
        &self.common
    }

    fn text(&self, study: &Study, format: Format) -> Result<String, Error> {
        Ok(self.common.word(format, &Report::path(study, &study.critical_path(self.common.threshold()))))
    }
}

/// Show one function with its callers and callees
///
/// Writes text, json or csv. Each caller and callee has the cost and calls of its edge, and that edge's share of the function.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot peek formatPrice run.xhprof
  calldot peek formatPrice after.xhprof --base before.xhprof")]
pub(in crate::cli) struct PeekCommand {
    function: String,
    /// Further metrics to show [default: all]
    #[arg(
        long,
        value_name = "NAME,...",
        value_delimiter = ',',
        default_value = "all",
        hide_default_value = true
    )]
    metrics: Vec<String>,
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    common: Common,
}

impl ReportCommand for PeekCommand {
    fn common(&self) -> &Common {
        &self.common
    }

    fn widen(&self, detail: Detail) -> Detail {
        Detail { all_metrics: true, ..detail }
    }

    fn text(&self, study: &Study, format: Format) -> Result<String, Error> {
        let options =
            TableOptions { metrics: self.metrics.clone(), ..self.rows.all_unless_asked(&self.common) };
        Ok(self
            .common
            .word(format, &Report::peek(study, &study.peek(study.find_function(&self.function)?, &options)?)))
    }
}
