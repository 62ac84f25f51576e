//! Where in its function a frame was.

use super::frame::Frame;
use super::parser::FrameLine;
use crate::input::scan::{first_word, integer, rsplit_once};
use crate::profile::{Address, Role, Site, Space, text};

/// The site of the frame at `depth`, where 0 is the leaf.
pub(super) fn site(frames: &[FrameLine], depth: usize) -> Option<Site> {
    let frame = parse_frame(frames[depth]);
    let role = role(&frame, &frames[..depth]);
    let address = Some(Address { value: frame.number(), space: Space::Unknown, offset: frame.offset, role });
    let (file, line) = source_line(frames[depth].source).unzip();
    Some(Site { file, line, address, ..Site::default() })
}

fn parse_frame(line: FrameLine) -> Frame {
    let frame = Frame::parse(line.line);
    Frame { inlined: frame.inlined || line.is_marked_inlined(), ..frame }
}

fn role(frame: &Frame, below: &[FrameLine]) -> Role {
    // Frames at its own address were inlined into it, though perf does not always mark the innermost.
    match below.iter().rev().map(|&line| parse_frame(line)).find(|other| other.address != frame.address) {
        None => Role::Sampled,
        // A fault or an interrupt stops at an instruction, and not after a call.
        Some(callee) if callee.is_in_kernel() && !frame.is_in_kernel() => Role::Within,
        Some(_) => Role::Return,
    }
}

//   parse.c:120 (inlined)
fn source_line(line: &[u8]) -> Option<(String, u32)> {
    let (file, rest) = rsplit_once(line.trim_ascii(), b":")?;
    Some((text(file), Site::line_number(integer(first_word(rest).0)?)?))
}
