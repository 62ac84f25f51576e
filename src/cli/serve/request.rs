//! Turning a request into a command line. The commands' own definitions then say what it means.

use std::path::PathBuf;

use clap::{Arg, Parser, ValueEnum};

use super::Server;
use super::http::TEXT;
use super::store::Inputs;
use crate::cli::answer::Ask;
use crate::cli::args::{Cli, Command};
use crate::cli::error::Error;
use crate::cli::line::{CommandLine, arguments_of, names_in, names_path, takes_value};
use crate::cli::output::{Format, Output};
use crate::cli::shared::Reading;

const COMMANDS: [&str; 9] = ["graph", "flame", "top", "path", "peek", "tree", "find", "info", "annotate"];
pub(super) const HTML: &str = "text/html; charset=utf-8";
pub(super) const JSON: &str = "application/json";

/// The command and the type of content of a name such as `graph.svg`.
pub(super) fn file_called(name: &str) -> Option<(&str, &'static str)> {
    let (command, extension) = name.split_once('.').filter(|(command, _)| COMMANDS.contains(command))?;
    let content_type = match Format::from_str(extension, false).ok()? {
        Format::Svg => "image/svg+xml",
        Format::Png => "image/png",
        Format::Pdf => "application/pdf",
        Format::Html => HTML,
        Format::Json => JSON,
        Format::Csv => "text/csv; charset=utf-8",
        _ => TEXT,
    };
    Some((command, content_type))
}

/// The names and values of a URL's query.
#[derive(Clone)]
pub(super) struct Parameters(pub Vec<(String, String)>);

impl Parameters {
    pub fn parse(query: &str) -> Self {
        Self(form_urlencoded::parse(query.as_bytes()).into_owned().collect())
    }

    /// Removes those of one name, and returns their values.
    pub fn take(&mut self, name: &str) -> Vec<String> {
        self.0.extract_if(.., |(known, _)| known == name).map(|(_, value)| value).collect()
    }

    /// As [`Self::take`], for numbers with commas between them.
    pub fn take_numbers(&mut self, name: &str) -> Result<Vec<usize>, Error> {
        let refusal = |_| Error::Other(format!("`{name}` takes numbers, such as 1,2,5"));
        self.take(name)
            .iter()
            .flat_map(|list| list.split(','))
            .map(|number| number.parse().map_err(refusal))
            .collect()
    }

    /// Removes the options that `command` does not have.
    pub fn keep_those_of(&mut self, command: &str) {
        let arguments = arguments_of(command);
        let is_known = |name: &str| arguments.iter().any(|argument| is_called(argument, name));
        self.0.retain(|(name, _)| is_known(name) || ["unset", "before", "after"].contains(&name.as_str()));
    }
}

pub(super) struct Request {
    pub line: CommandLine,
    pub inputs: Inputs,
}

impl Server {
    /// The command line that would write the answer to `file`.
    pub(super) fn request(
        &self,
        command: &str,
        file: &str,
        mut parameters: Parameters,
    ) -> Result<Request, Error> {
        let inputs =
            self.store.choose(&parameters.take_numbers("before")?, &parameters.take_numbers("after")?)?;
        let (arguments, unset) = (arguments_of(command), parameters.take("unset"));
        let fixed = [names_in::<Reading>(), names_in::<Output>()].concat();
        let mut line = CommandLine { command: command.into(), ..CommandLine::default() };
        let mut replaced: Vec<&str> = unset.iter().map(String::as_str).collect();
        for (name, value) in parameters.0 {
            let argument = arguments.iter().find(|argument| is_called(argument, &name));
            let argument =
                argument.ok_or_else(|| Error::Other(format!("unexpected argument '--{name}' found")))?;
            let long = argument.get_long();
            let names_program = long == Some("engine") && value == "dot";
            if names_path(argument) || names_program || fixed.iter().any(|fixed| long == Some(fixed)) {
                return Err(Error::Other(format!(
                    "`{name}` is not taken from a request, which cannot choose a file, a program, an output, or how to read"
                )));
            }
            replaced.extend(long);
            match long {
                None => line.operands.push(value),
                Some(long) if takes_value(argument) => line.options.push((long.into(), Some(value))),
                Some(long) if is_on(long, &value)? => line.options.push((long.into(), None)),
                Some(_) => {}
            }
        }
        // Otherwise the first profile would be taken for the function, or a second function for a profile.
        let subject = arguments.iter().find(|argument| argument.is_positional() && !names_path(argument));
        if let Some(subject) = subject.filter(|_| line.operands.len() != 1) {
            return Err(Error::Other(format!("{file} needs the parameter `{}`, once", subject.get_id())));
        }

        let is_inherited = |name: &str| {
            let argument = arguments.iter().find(|argument| argument.get_long() == Some(name));
            name != "base" && argument.is_some() && !replaced.contains(&name)
        };
        line.options.splice(..0, self.started.options.iter().filter(|(name, _)| is_inherited(name)).cloned());
        let text = |path: &PathBuf| path.display().to_string();
        line.operands.extend(inputs.paths.iter().map(text));
        line.options.extend(inputs.base.iter().map(|path| ("base".into(), Some(text(path)))));
        line.options.push(("output".into(), Some(file.into())));
        Ok(Request { line, inputs })
    }
}

impl Request {
    pub fn command(&self) -> Result<Option<Command>, Error> {
        let parsed = Cli::try_parse_from(self.line.words()).map_err(|error| {
            // What follows the first paragraph is about --help.
            let text = error.to_string();
            let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            Error::Other(message.lines().map(str::trim).collect::<Vec<_>>().join(" "))
        })?;
        Ok(parsed.command)
    }

    pub fn parse(&self) -> Result<Box<dyn Ask>, Error> {
        Ok(match self.command()? {
            Some(Command::Graph(command)) => Box::new(command),
            Some(Command::Flame(command)) => Box::new(command),
            Some(Command::Top(command)) => Box::new(command),
            Some(Command::Path(command)) => Box::new(command),
            Some(Command::Peek(command)) => Box::new(command),
            Some(Command::Tree(command)) => Box::new(command),
            Some(Command::Find(command)) => Box::new(command),
            Some(Command::Info(command)) => Box::new(command),
            Some(Command::Annotate(command)) => Box::new(command),
            _ => return Err(Error::Other(format!("`{}` is not served", self.line.command))),
        })
    }
}

/// An option goes by its long name or an alias, and an operand by its id.
fn is_called(argument: &Arg, name: &str) -> bool {
    let own = argument.get_long().unwrap_or(argument.get_id().as_str());
    own == name || argument.get_all_aliases().is_some_and(|aliases| aliases.contains(&name))
}

fn is_on(flag: &str, value: &str) -> Result<bool, Error> {
    match value {
        "" | "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        _ => Err(Error::Other(format!(
            "unexpected value '{value}' for '--{flag}' found; no more were expected"
        ))),
    }
}
