//! Showing a file or a URL in the user's browser.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

/// `BROWSER` is a list like `PATH`, of which the first command that starts is used. A command may have
/// arguments, and `%s` stands for the target where that is not to come last.
pub(in crate::cli) fn open(target: &OsStr) -> io::Result<()> {
    let list = std::env::var_os("BROWSER").unwrap_or_default();
    let mut failure = None;
    for command in std::env::split_paths(&list).filter(|command| !command.as_os_str().is_empty()) {
        match start(&command, target) {
            Ok(()) => return Ok(()),
            Err(error) => {
                failure = Some(io::Error::new(error.kind(), format!("{}: {error}", command.display())))
            }
        }
    }
    failure.map_or_else(|| open::that(target), Err)
}

fn start(command: &Path, target: &OsStr) -> io::Result<()> {
    let text = command.to_string_lossy();
    // A program's path may hold spaces.
    let words = if command.is_file() { Some(vec![text.to_string()]) } else { shlex::split(&text) };
    let Some([program, arguments @ ..]) = words.as_deref() else {
        return Err(io::Error::other("it is not a command"));
    };
    let mut process = Command::new(program);
    for argument in arguments {
        process.arg(argument.split("%s").map(OsString::from).collect::<Vec<_>>().join(target));
    }
    if !arguments.iter().any(|argument| argument.contains("%s")) {
        process.arg(target);
    }
    // Ctrl-C in the terminal must not close the browser.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut process, 0);
    match process.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
        // There a browser goes by the name of its application.
        Err(_) if cfg!(any(target_os = "macos", windows)) => open::with(target, text),
        started => started.map(drop),
    }
}
