//! The `calldot` command.

fn main() -> std::process::ExitCode {
    calldot::cli::run()
}
