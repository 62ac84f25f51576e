//! `calldot annotate`.

use std::path::PathBuf;

use clap::Args;

use super::answer::{Answer, Ask};
use super::drawing::{Drawing, PICTURE_FORMATS};
use super::error::Error;
use super::output::Format;
use super::shared::{Profiles, Shared};
use crate::profile::Detail;
use crate::render::annotate::AnnotationStyle;
use crate::render::terminal::Terminal;
use crate::transform::Study;
use crate::view::annotate::source::SourceView;
use crate::view::annotate::{SourceFolders, Subject, site_filter};

/// Show where in a function its cost lies: by source line or by instruction
///
/// Writes text (the default) or json. With --asm it also draws the function's basic blocks, as dot, svg, png
/// or pdf. Here --threshold is a share of the function, and folds the lines or instructions that cost less.
#[derive(Args)]
#[command(after_help = "\
Examples:
  calldot annotate parse cpu.pb.gz                          cost by source line
  calldot annotate parse callgrind.out --source-dir ~/app   for sources that are elsewhere
  calldot annotate parse perf.data --asm --source           instructions among their source lines
  calldot annotate parse perf.data --asm -o blocks.svg      the graph of its basic blocks")]
pub(super) struct AnnotateCommand {
    /// An exact name, else a substring in any letter case, or with re: a regular expression
    function: String,
    #[command(flatten)]
    profiles: Profiles,

    /// Look for sources under this folder too; only these and the current one are quoted; repeatable
    #[arg(long, value_name = "FOLDER", help_heading = "Source")]
    source_dir: Vec<PathBuf>,
    /// Lines to show around each that has a cost
    #[arg(
        short = 'C',
        long,
        value_name = "N",
        default_value_t = 3,
        help_heading = "Source",
        conflicts_with = "asm"
    )]
    context: u32,
    /// The executable or library that holds the function [default: the one that the profile names]
    #[arg(long, value_name = "FILE", help_heading = "Source")]
    binary: Option<PathBuf>,

    /// Show instructions, of an x86-64 or AArch64 ELF binary
    #[arg(long, help_heading = "Instructions")]
    asm: bool,
    /// Put source lines among the instructions
    #[arg(long, help_heading = "Instructions", requires = "asm")]
    source: bool,
    /// Give every instruction its address, and not only jump targets their offset
    #[arg(long, help_heading = "Instructions", requires = "asm")]
    addresses: bool,
    /// Do not draw arrows from jumps to their targets
    #[arg(long, help_heading = "Instructions", requires = "asm")]
    no_arrows: bool,
    /// Write x86 in Intel's syntax, and not in AT&T's
    #[arg(long, help_heading = "Instructions", requires = "asm")]
    intel: bool,

    #[command(flatten)]
    shared: Shared,
    /// Do not shorten names, nor cut lines to fit the terminal
    #[arg(long, help_heading = "Output")]
    full_names: bool,
    #[command(flatten)]
    drawing: Drawing,
}

impl Ask for AnnotateCommand {
    fn profiles(&self) -> &[PathBuf] {
        &self.profiles.paths
    }

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn format(&self) -> Result<Format, Error> {
        if self.asm && cfg!(not(feature = "disassembly")) {
            return Err(Error::Other("this build of calldot has no `disassembly` feature".into()));
        }
        let (output, words) = (&self.shared.output, [Format::Text, Format::Json]);
        let any = output.choose(&[&words[..], &PICTURE_FORMATS].concat());
        if self.asm {
            return any;
        }
        output.choose(&words).map_err(|error| match any {
            Ok(picture) => {
                Error::Other(format!("{} is for the graph of basic blocks; add --asm", picture.name()))
            }
            Err(_) => error,
        })
    }

    fn detail(&self) -> Result<Detail, Error> {
        Ok(Detail { sites: Some(site_filter(&self.function)?), ..self.shared.detail() })
    }

    fn answer(&self, study: &Study, format: Format) -> Result<Answer, Error> {
        let folders = source_folders(&self.source_dir)?;
        let subject = Subject::find(study, &self.function)?;
        #[cfg(feature = "disassembly")]
        if self.asm {
            return Ok(Answer::of(self.instructions(&subject, &folders, format)?));
        }
        let view = SourceView::new(&subject, &folders, self.binary.as_deref())?;
        let quoted = view.sections.iter().filter_map(|section| Some(&section.source.as_ref().ok()?.path));
        self.shared.output.refuse_inputs(quoted.chain(&view.binaries).chain(&self.binary), false)?;
        let content = match format {
            Format::Json => view.to_json(),
            _ => view.to_text(&self.style(), self.terminal()),
        };
        Ok(Answer::of(content))
    }
}

pub(super) fn source_folders(named: &[PathBuf]) -> Result<SourceFolders, Error> {
    SourceFolders::new(named)
        .map_err(|(folder, error)| Error::Other(format!("--source-dir {}: {error}", folder.display())))
}

impl AnnotateCommand {
    fn style(&self) -> AnnotationStyle {
        AnnotationStyle {
            threshold: self.shared.question.threshold.map(|percent| percent.share()),
            context: self.context,
            full_names: self.full_names,
            full_addresses: self.addresses,
            no_arrows: self.no_arrows,
        }
    }

    fn terminal(&self) -> Terminal {
        let terminal = self.shared.output.terminal();
        Terminal { width: terminal.width.filter(|_| !self.full_names), ..terminal }
    }

    #[cfg(feature = "disassembly")]
    fn instructions(
        &self,
        subject: &Subject,
        folders: &SourceFolders,
        format: Format,
    ) -> Result<Vec<u8>, Error> {
        use crate::render::RenderError;
        use crate::symbols::elf::code::Syntax;
        use crate::view::annotate::listing::{Listing, ListingOptions};

        let syntax = if self.intel { Syntax::Intel } else { Syntax::Att };
        let listing = Listing::new(
            subject,
            &ListingOptions { binary: self.binary.as_deref(), syntax, lines: self.source },
        )?;
        self.shared.output.refuse_inputs([&listing.binary].into_iter(), false)?;
        if self.source
            && listing.routines.iter().flat_map(|routine| &routine.steps).all(|step| step.line.is_none())
        {
            super::error::warn(format!(
                "{} has no debug lines for the function; build it with -g",
                listing.binary.display()
            ));
        }
        let style = self.style();
        match format {
            Format::Text => Ok(listing.to_text(&style, folders, self.terminal()).into()),
            Format::Json => Ok(listing.to_json().into()),
            _ => {
                let picture = listing.to_picture(&style, folders, self.drawing.canvas.title.as_deref());
                // The call graph's advice, to prune it, does not apply to blocks.
                self.drawing.picture(&picture, format).map_err(|error| match error {
                    Error::Render(RenderError::Layout(error)) => {
                        Error::Other(format!("{error}; use -T text"))
                    }
                    other => other,
                })
            }
        }
    }
}
