//! The command line: arguments in, one output and an exit status out.

mod args;
mod atomic;
mod drawing;
mod error;
mod graph;
mod output;
mod progress;

use std::process::ExitCode;

use clap::Parser;

use args::{Cli, Command};

/// Runs the command in the process's arguments.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command.unwrap_or(Command::Graph(cli.graph)) {
        Command::Graph(command) => command.run(),
        Command::Diff(command) => command.run(),
    };
    outcome.unwrap_or_else(|error| {
        error.report();
        ExitCode::from(2)
    })
}
