//! The functions of each frame, with names for native code from samply's sidecar or from the binaries.

use super::frames::Frame;
use super::sidecar::Sidecar;
use crate::input::Fault;
use crate::input::source::Source;
use crate::profile::{Builder, FrameId, FrameKind, Function, Site};
use crate::symbols::{Position, Symbolizer};

/// One function of a frame. An address has several where code was inlined.
pub(super) struct Step {
    pub frame: FrameId,
    pub site: Option<Box<Site>>,
    pub naming: Naming,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Naming {
    /// A script's function or a label, by which a runtime says what its native code is doing.
    Label,
    Symbol,
    Unnamed,
}

/// The steps of each frame, outermost first. Give all frames at once, so that each binary is read only once.
pub(super) fn steps(
    frames: Vec<Frame>,
    builder: &mut Builder,
    source: &Source,
) -> Result<Vec<Vec<Step>>, Fault> {
    let sidecar = Sidecar::beside(source.file)?;
    let mut symbolizer = Symbolizer::new(source.file);
    symbolizer.wants_lines = builder.collects_sites();
    let mut step = |function, kind, site: Option<Site>, naming| Step {
        frame: builder.frame_of_kind(function, kind),
        site: site.map(Box::new),
        naming,
    };
    let unknown = |module: &str| Function::named(Function::UNKNOWN).in_module(module);

    let (mut steps, mut addresses, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
    for frame in frames {
        steps.push(match frame {
            Frame::Nothing => Vec::new(),
            Frame::Unnamed => vec![step(unknown(""), FrameKind::Plain, None, Naming::Unnamed)],
            Frame::Named { function, kind, line, naming } => {
                vec![step(function, kind, line.and_then(Site::at_line), naming)]
            }
            Frame::Address { library, address, kind } => {
                match sidecar.of(library).map(|find| find(address)) {
                    Some(Some(function)) => vec![step(function, kind, None, Naming::Symbol)],
                    // Firefox's child processes list their own program without a name.
                    None if !library.module().is_empty() => {
                        let module = symbolizer
                            .module(library.module(), library.code_id.as_deref().unwrap_or_default());
                        addresses.push((module, Position::FromBase(address)));
                        waiting.push((steps.len(), kind));
                        Vec::new()
                    }
                    _ => vec![step(unknown(library.module()), kind, None, Naming::Unnamed)],
                }
            }
        });
    }

    let found = symbolizer.frames(&addresses, source.threads);
    for (((module, _), (index, kind)), frames) in addresses.into_iter().zip(waiting).zip(found) {
        if frames.is_empty() {
            let function =
                symbolizer.stand_in(module).unwrap_or_else(|| unknown(symbolizer.recorded(module).0));
            steps[index].push(step(function, kind, None, Naming::Unnamed));
        }
        for frame in frames {
            let kind = if frame.is_inlined { FrameKind::Inlined } else { kind };
            let site = frame
                .line
                .and_then(|line| Some(Site { file: Some(line.file), ..Site::at_line(line.number)? }));
            steps[index].push(step((*frame.function).clone(), kind, site, Naming::Symbol));
        }
    }
    if let Some(warning) = symbolizer.warning() {
        builder.warn(warning);
    }
    Ok(steps)
}
