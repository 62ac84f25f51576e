//! pprof's older forms: the text that Go writes with `debug=1`, its goroutine dumps, and gperftools' files.

mod addresses;
mod cpu;
mod dump;
mod header;
mod maps;
mod text;

pub(in crate::input::formats) use cpu::{read as read_cpu, sniff as sniff_cpu};
pub(in crate::input::formats) use dump::{read as read_dump, sniff as sniff_dump};
pub(in crate::input::formats) use text::{read as read_text, sniff as sniff_text};

use crate::input::scan::{integer, rsplit_once};
use crate::profile::{Builder, ContextId, FrameId, Function, Site};

/// A frame of Go's, which names the line that was running.
#[derive(Clone, Copy)]
struct GoFrame {
    frame: FrameId,
    line: u64,
}

impl GoFrame {
    /// `place` is `file:line`.
    fn new(name: &[u8], place: &[u8], builder: &mut Builder) -> Self {
        let (file, line) = rsplit_once(place, b":").unwrap_or((place, b""));
        Self { frame: builder.frame(Function::named(name).in_file(file)), line: integer(line).unwrap_or(0) }
    }

    /// The context at the end of `frames`, which are leaf first.
    fn stack(frames: &[Self], builder: &mut Builder) -> ContextId {
        let mut context = ContextId::OUTSIDE;
        for frame in frames.iter().rev() {
            context = builder.child(context, frame.frame);
            context = builder.enter_site(context, || Site::at_line(frame.line));
        }
        builder.or_no_stack(context)
    }
}

/// Go writes labels as a JSON object: `{"route":"/search", "user":"7"}`.
fn go_labels(object: &[u8]) -> Vec<(String, String)> {
    let mut objects =
        serde_json::Deserializer::from_slice(object).into_iter::<std::collections::BTreeMap<_, _>>();
    objects.next().and_then(Result::ok).into_iter().flatten().collect()
}

const CUT_SHORT: &str = "it is cut short, so some stacks are missing or lack their outer frames";
