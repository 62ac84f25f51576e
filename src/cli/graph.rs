//! `calldot graph` and `calldot diff`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::answer::{Answer, Ask};
use super::drawing::{Drawing, PICTURE_FORMATS};
use super::error::Error;
use super::output::Format;
use super::question::{percent, share};
use super::shared::{Profiles, Shared};
use crate::render::{Picture, PictureOptions, summary};
use crate::transform::Study;
use crate::view::Percent;
use crate::view::graph::{CallGraph, GraphOptions};
use crate::view::report::HtmlReport;

/// Draw the call graph (the default command)
///
/// Writes dot (the default), svg, png, pdf, html or json. A comparison also has text and markdown.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot graph run.xhprof -o graph.svg
  calldot graph perf.data --focus parse --depth 2 -o parse.png
  calldot graph cpu.pb.gz --threshold 0.5 -T json")]
pub(super) struct GraphCommand {
    #[command(flatten)]
    profiles: Profiles,
    #[command(flatten)]
    options: Options,
}

/// Compare two runs: what changed, and is it real?
///
/// The same as `graph AFTER --base BEFORE`. Writes dot (the default), svg, png, pdf, html, json, text or markdown.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot diff old.xhprof new.xhprof -o diff.svg
  calldot diff before/ after/ -T markdown --fail-if-slower 5
  calldot diff short.folded long.folded --normalize -T text")]
pub(super) struct DiffCommand {
    /// The earlier profile, or a folder of runs
    before: PathBuf,
    /// The later profile, or a folder of runs
    after: PathBuf,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
struct Options {
    #[command(flatten)]
    shared: Shared,
    /// Leave out edges below this share [default: a fifth of the threshold, which is 1]
    #[arg(long, value_name = "PERCENT", help_heading = "Filters", value_parser = share)]
    edge_threshold: Option<Percent>,
    /// Keep the functions that explain most; 0 is no limit [default: 40, or 0 with --threshold]
    #[arg(long, value_name = "N", help_heading = "Filters")]
    max_nodes: Option<usize>,
    /// Exit with 1 if the total, or the focus, grew by more than this and beyond noise
    #[arg(long, value_name = "PERCENT", help_heading = "Output", value_parser = percent)]
    fail_if_slower: Option<f64>,
    #[command(flatten)]
    drawing: Drawing,
    /// Do not shorten names
    #[arg(long, help_heading = "Picture")]
    full_names: bool,
    /// Do not mark the critical path
    #[arg(long, help_heading = "Picture")]
    no_critical_path: bool,
}

impl DiffCommand {
    pub fn run(mut self) -> Result<ExitCode, Error> {
        self.options.shared.reading.base.insert(0, self.before);
        GraphCommand { profiles: Profiles { paths: vec![self.after] }, options: self.options }.run()
    }
}

impl Ask for GraphCommand {
    fn profiles(&self) -> &[PathBuf] {
        &self.profiles.paths
    }

    fn shared(&self) -> &Shared {
        &self.options.shared
    }

    fn format(&self) -> Result<Format, Error> {
        let others = [Format::Html, Format::Json, Format::Text, Format::Markdown];
        self.shared().output.choose(&[&PICTURE_FORMATS[..], &others].concat())
    }

    fn answer(&self, study: &Study, format: Format) -> Result<Answer, Error> {
        let drawing = &self.options.drawing;
        let graph = CallGraph::new(study, &self.options.pruning());
        let diff = |what: &str| {
            graph.diff().ok_or_else(|| {
                Error::Other(format!("{what} needs a comparison: use `calldot diff`, or add --base"))
            })
        };
        let limit = self
            .options
            .fail_if_slower
            .map(|limit| diff("--fail-if-slower").map(|diff| (limit, diff)))
            .transpose()?;

        let content = match format {
            Format::Html => {
                HtmlReport::new(&graph).to_html(&self.options.wording(), drawing.engine())?.into()
            }
            Format::Json => graph.to_json().into(),
            Format::Text => diff("-T text")?.to_text(study).into(),
            Format::Markdown => diff("-T markdown")?.to_markdown(study).into(),
            _ => drawing.picture(&Picture::new(&graph, &self.options.wording()), format)?,
        };
        let mut answer = Answer::of(content);
        if let Some((limit, diff)) = limit
            && diff.is_slower_than(limit)
        {
            answer.failures.push(format!("{} is over the limit of +{limit}%", summary::total(study)));
        }
        Ok(answer)
    }
}

impl Options {
    fn pruning(&self) -> GraphOptions {
        GraphOptions {
            threshold: self.shared.question.threshold,
            edge_threshold: self.edge_threshold,
            max_nodes: self.max_nodes,
        }
    }

    fn wording(&self) -> PictureOptions {
        PictureOptions {
            title: self.drawing.canvas.title.clone(),
            full_names: self.full_names,
            no_critical_path: self.no_critical_path,
        }
    }
}
