//! Where a result goes, and in which format.

pub(super) mod browser;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::atomic;
use super::error::Error;
use crate::render::terminal::Terminal;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    #[value(alias = "gv")]
    Dot,
    Svg,
    Png,
    Pdf,
    #[value(alias = "htm")]
    Html,
    Json,
    #[value(alias = "txt")]
    Text,
    #[value(alias = "md")]
    Markdown,
    Csv,
    #[value(alias = "jpeg")]
    Jpg,
    Gif,
    Ps,
    #[value(alias = "pb", alias = "gz")]
    Pprof,
    #[value(alias = "collapsed")]
    Folded,
    #[value(alias = "cachegrind")]
    Callgrind,
    Xhprof,
}

impl Format {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    fn is_binary(self) -> bool {
        matches!(self, Self::Png | Self::Pdf | Self::Jpg | Self::Gif | Self::Pprof)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Output {
    /// Write to this file, in the format that its extension names
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    file: Option<PathBuf>,
    /// The output format, whatever the extension
    #[arg(
        short = 'T',
        long = "format",
        value_name = "FORMAT",
        hide_possible_values = true,
        ignore_case = true
    )]
    format: Option<Format>,
    /// Show the result in the browser
    #[arg(long)]
    open: bool,
}

impl Output {
    fn file(&self) -> Option<&Path> {
        self.file.as_deref().filter(|&file| file != Path::new("-"))
    }

    pub fn is_named_json(&self) -> bool {
        self.file().and_then(Path::extension).is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    }

    /// Whether the result goes straight to a terminal.
    pub fn is_terminal(&self) -> bool {
        self.file().is_none() && !self.open && io::stdout().is_terminal()
    }

    /// What the text will be read on. Only a terminal has a width, and colour follows `NO_COLOR`.
    pub fn terminal(&self) -> Terminal {
        let width = terminal_size::terminal_size()
            .map(|(width, _)| usize::from(width.0))
            .filter(|_| self.is_terminal());
        let allows_colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        Terminal { width, colour: self.is_terminal() && allows_colour, full_names: false }
    }

    /// The wanted one of a command's `formats`. The first is the default.
    pub fn choose(&self, formats: &[Format]) -> Result<Format, Error> {
        let choices = || formats.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ");
        let extension = self.file().and_then(Path::extension).map(|extension| extension.to_string_lossy());
        let format = match (self.format, extension) {
            (Some(format), _) => format,
            (None, Some(extension)) => match Format::from_str(&extension, true) {
                Ok(format) => format,
                Err(_) => {
                    return Err(Error::Other(format!(
                        "`.{extension}` names no format; add -T with one of {}",
                        choices()
                    )));
                }
            },
            (None, None) if self.open && formats.contains(&Format::Svg) => Format::Svg,
            (None, None) => formats[0],
        };
        if !formats.contains(&format) {
            return Err(Error::Other(format!("this command writes {}, not {}", choices(), format.name())));
        }
        if format.is_binary() && self.is_terminal() {
            return Err(Error::Other(format!("{} is not for a terminal; add -o FILE", format.name())));
        }
        Ok(format)
    }

    /// Fails if the output would replace one of `inputs`, or the file behind standard input.
    pub fn refuse_inputs<'a>(
        &self,
        inputs: impl Iterator<Item = &'a PathBuf>,
        reads_stdin: bool,
    ) -> Result<(), Error> {
        let Some((file, target)) = self
            .file()
            .filter(|file| file.is_file())
            .and_then(|file| Some((file, same_file::Handle::from_path(file).ok()?)))
        else {
            return Ok(());
        };
        let stdin = reads_stdin.then(same_file::Handle::stdin);
        match inputs
            .filter(|input| input.is_file())
            .map(same_file::Handle::from_path)
            .chain(stdin)
            .flatten()
            .any(|input| input == target)
        {
            true => Err(Error::Other(format!(
                "{} is one of the inputs, so it will not be overwritten",
                file.display()
            ))),
            false => Ok(()),
        }
    }

    pub fn write(&self, format: Format, content: impl AsRef<[u8]>) -> Result<(), Error> {
        self.stream(format, &|out| out.write_all(content.as_ref()))
    }

    /// As [`Self::write`], for a result that is too large to hold.
    pub fn stream(&self, format: Format, content: Content) -> Result<(), Error> {
        let written = match self.file() {
            Some(file) => atomic::write(file, content)
                .or_else(quiet_if_closed)
                .map(|()| file.to_path_buf())
                .map_err(|error| fail(file, error))?,
            None if self.open => {
                keep_temporary(format, content).map_err(|error| fail(&std::env::temp_dir(), error))?
            }
            None => return print(content),
        };
        if self.open {
            let written = std::path::absolute(&written).unwrap_or(written);
            browser::open(written.as_os_str()).map_err(|error| {
                Error::Other(format!("wrote {}, but no browser would open it: {error}", written.display()))
            })?;
        }
        Ok(())
    }
}

/// What writes a result.
pub(super) type Content<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

fn fail(place: &Path, error: io::Error) -> Error {
    Error::Other(format!("{}: {error}", place.display()))
}

fn quiet_if_closed(error: io::Error) -> io::Result<()> {
    if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
}

/// Writes to standard output.
pub(super) fn print(content: Content) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    content(&mut stdout)
        .and_then(|()| stdout.flush())
        .or_else(quiet_if_closed)
        .map_err(|error| fail("standard output".as_ref(), error))
}

/// The browser reads it after calldot has ended, so it stays. Only its owner can read it.
fn keep_temporary(format: Format, content: Content) -> io::Result<PathBuf> {
    let extension = if matches!(format, Format::Text | Format::Markdown | Format::Dot) {
        "txt".into()
    } else {
        format.name()
    };
    let mut file = tempfile::Builder::new().prefix("calldot-").suffix(&format!(".{extension}")).tempfile()?;
    content(&mut file)?;
    Ok(file.keep()?.1)
}
