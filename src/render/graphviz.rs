//! Running an installed Graphviz.

use std::io::{ErrorKind, Seek, Write};
use std::process::Command;

use super::RenderError;

/// Has Graphviz's `dot` lay out `source` and draw it in `format`, such as `svg` or `jpg`, at `scale` times its size.
pub fn run_dot(source: &str, format: &str, scale: f64) -> Result<Vec<u8>, RenderError> {
    let run = || {
        // With its input in a file, neither side can wait for the other to empty a pipe.
        let mut input = tempfile::tempfile()?;
        input.write_all(source.as_bytes())?;
        input.rewind()?;
        let resolution = ["png", "jpg", "gif"].contains(&format).then(|| format!("-Gdpi={}", 72.0 * scale));
        Command::new("dot").arg(format!("-T{format}")).args(resolution).stdin(input).output()
    };
    match run() {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => Err(RenderError::Failed(format!(
            "Graphviz's dot failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        ))),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(RenderError::Failed(
            "Graphviz's `dot` is not installed; install it, or draw svg, png or pdf with the built-in engine"
                .into(),
        )),
        Err(error) => Err(RenderError::Failed(format!("could not run Graphviz's dot: {error}"))),
    }
}
