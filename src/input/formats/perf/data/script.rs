//! Recordings that only perf can decode, read by streaming the installed `perf script`.

use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};

use super::header::Header;
use crate::input::Fault;
use crate::input::source::Source;
use crate::profile::{Builder, text};

/// perf's default is 127 frames.
const MOST_FRAMES: &str = "--max-stack=8192";
/// By default a tracepoint's samples have no period, and without call chains no frame.
const FIELDS: &str = "--fields=+period,+ip,+sym,+symoff,+dso";
const LONGEST_COMPLAINT: u64 = 64 << 10;

/// `obstacle` is what the recording holds that calldot cannot decode.
pub(super) fn read(
    source: &mut Source,
    path: &Path,
    header: &Header,
    obstacle: &str,
) -> Result<Builder, Fault> {
    let mut complaints = tempfile::tempfile()?;
    let input = if header.is_in_folder { path.parent().unwrap_or(path) } else { path };
    let spawned = Command::new("perf")
        // perf's own demangling drops the arguments, which tell overloads apart.
        .args(["script", "--no-demangle", MOST_FRAMES, FIELDS, "--input"])
        .arg(std::path::absolute(Path::new(".").join(input))?)
        // A user's settings can turn stacks upside down.
        .env("PERF_CONFIG", "/dev/null")
        // With this set, perf would send the build ids in the file to a server.
        .env_remove("DEBUGINFOD_URLS")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(complaints.try_clone()?)
        .spawn();
    let mut child = spawned.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Fault::Broken(format!(
            "it holds {obstacle}, which only `perf` decodes, and that is not installed; where it was recorded, \
             run `perf script > perf.txt`"
        )),
        _ => error.into(),
    })?;

    source.replace_stream(Box::new(child.stdout.take().ok_or(Fault::Empty)?));
    let builder = source.look_further().and_then(|()| crate::input::formats::perf::read(source));
    // Closing its output ends a perf that is still writing.
    source.replace_stream(Box::new(io::empty()));
    let status = child.wait()?;
    let mut said = Vec::new();
    complaints.rewind().and_then(|()| complaints.take(LONGEST_COMPLAINT).read_to_end(&mut said))?;
    let (mut builder, said) = (builder?, text(&said));
    if !status.success() {
        let words: Vec<&str> = said.split_whitespace().take(100).collect();
        return Err(Fault::Broken(format!("`perf script` failed: {}", words.join(" "))));
    }
    // Processed 5108 events and lost 18 chunks!
    for line in said.lines().filter(|line| line.contains(" lost ")) {
        builder.warn(format!("perf says: {}", line.trim()));
    }
    if builder.collects_sites() {
        builder.set_build_ids(|module| header.build_ids.get(module).cloned());
    }
    Ok(builder)
}
