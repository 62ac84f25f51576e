//! `perf.data`, read by streaming the installed `perf script`.

use std::io::{self, Read, Seek};
use std::process::{Command, Stdio};

use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::profile::Builder;

pub(in crate::input::formats) fn sniff_data(head: &Head) -> bool {
    head.bytes.starts_with(b"PERFILE2") || head.bytes.starts_with(b"2ELIFREP")
}

pub(in crate::input::formats) fn read_data(source: &mut Source) -> Result<Builder, Fault> {
    // perf seeks in its input, so piped or compressed data needs a file.
    let mut copy = None;
    let path = match source.path {
        Some(path) => std::path::absolute(path)?,
        None => {
            let file = copy.insert(tempfile::NamedTempFile::new()?);
            io::copy(&mut source.head.as_slice().chain(&mut source.rest), file)?;
            file.path().into()
        }
    };
    let mut complaints = tempfile::tempfile()?;
    let mut command = Command::new("perf");
    // With the variable set, perf would send the build ids in the file to a server.
    command.args(["script", "--input"]).arg(path).env_remove("DEBUGINFOD_URLS");
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(complaints.try_clone()?).spawn();
    let mut perf = spawned.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Fault::Broken("reading it needs `perf`, which is not installed; where it was recorded, run `perf script > perf.txt`".into()),
        _ => error.into(),
    })?;

    let rest = Box::new(perf.stdout.take().ok_or(Fault::Empty)?);
    let mut script = Source {
        head: Vec::new(),
        complete: false,
        rest,
        path: None,
        detail: source.detail,
        threads: source.threads,
        emit: source.emit,
    };
    let builder = script.look_further().and_then(|()| super::read(&mut script));
    drop(script);
    if !perf.wait()?.success() && builder.is_ok() {
        let mut message = String::new();
        complaints.rewind().and_then(|()| complaints.take(2000).read_to_string(&mut message))?;
        return Err(Fault::Broken(format!(
            "`perf script` failed: {}",
            message.split_whitespace().collect::<Vec<_>>().join(" ")
        )));
    }
    builder
}
