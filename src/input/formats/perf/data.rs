//! `perf.data`, read by streaming the installed `perf script`.

use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};

use foldhash::HashMap;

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
    // perf's own demangling drops the arguments, which tell overloads apart.
    let spawned = perf("script", &path)
        .arg("--no-demangle")
        .stdout(Stdio::piped())
        .stderr(complaints.try_clone()?)
        .spawn();
    let mut child = spawned.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Fault::Broken("reading it needs `perf`, which is not installed; where it was recorded, run `perf script > perf.txt`".into()),
        _ => error.into(),
    })?;

    let rest = Box::new(child.stdout.take().ok_or(Fault::Empty)?);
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
    if !child.wait()?.success() && builder.is_ok() {
        let mut message = String::new();
        complaints.rewind().and_then(|()| complaints.take(2000).read_to_string(&mut message))?;
        return Err(Fault::Broken(format!(
            "`perf script` failed: {}",
            message.split_whitespace().collect::<Vec<_>>().join(" ")
        )));
    }
    let mut builder = builder?;
    if builder.collects_sites() {
        // 29a7c7d1e0 /usr/bin/app
        let listing = perf("buildid-list", &path).output()?.stdout;
        let listing = String::from_utf8_lossy(&listing);
        let ids: HashMap<&str, &str> = listing
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(id, module)| (module, id))
            .collect();
        builder.set_build_ids(|module| ids.get(module).filter(|id| !id.is_empty()).map(|&id| id.into()));
    }
    Ok(builder)
}

fn perf(tool: &str, input: &Path) -> Command {
    let mut command = Command::new("perf");
    // With the variable set, perf would send the build ids in the file to a server.
    command.args([tool, "--input"]).arg(input).env_remove("DEBUGINFOD_URLS").stdin(Stdio::null());
    command
}
