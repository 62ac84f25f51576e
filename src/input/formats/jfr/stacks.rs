//! The stack traces of one chunk, each resolved once.

use foldhash::HashMap;

use super::chunk::{Chunk, Value};
use super::methods::{Method, Namer};
use crate::profile::{Builder, ContextId, FrameId, FrameKind, Function, Site};

/// The root of stacks that were deeper than the recorder keeps.
const TRUNCATED: &str = "(truncated)";

#[derive(Clone, Copy)]
pub(super) struct Stack {
    pub context: ContextId,
    pub is_truncated: bool,
}

/// A method as it ran: interpreted, compiled or inlined.
#[derive(Clone, Copy)]
struct Frame {
    id: FrameId,
    is_hidden: bool,
    /// An index into [`Stacks::likely_files`].
    file: usize,
}

pub(super) struct Stacks<'a> {
    chunk: &'a Chunk<'a>,
    namer: &'a mut Namer,
    stacks: HashMap<u64, Stack>,
    /// By the ids of the method and of the frame's type.
    frames: HashMap<(u64, u64), Frame>,
    likely_files: Vec<Option<String>>,
    /// The frames and lines of the stack being read, leaf first.
    scratch: Vec<(Frame, i32)>,
}

impl<'a> Stacks<'a> {
    pub fn new(chunk: &'a Chunk<'a>, namer: &'a mut Namer) -> Self {
        let (stacks, frames) = Default::default();
        Self { chunk, namer, stacks, frames, likely_files: Vec::new(), scratch: Vec::new() }
    }

    /// The stack that `field` of the event `class` means by `id`.
    #[inline]
    pub fn get(&mut self, builder: &mut Builder, class: usize, field: usize, id: u64) -> Stack {
        if let Some(&known) = self.stacks.get(&id) {
            return known;
        }
        let stack = self.resolve(builder, self.chunk.constant(class, field, id));
        self.stacks.insert(id, stack);
        stack
    }

    fn resolve(&mut self, builder: &mut Builder, trace: Option<Value>) -> Stack {
        self.scratch.clear();
        if let Some(trace) = &trace {
            self.read_frames(builder, trace);
        }
        if self.scratch.is_empty() {
            return Stack { context: builder.stack([]), is_truncated: false };
        }
        let is_truncated = trace.and_then(|trace| trace.number("truncated")) == Some(1);
        let mut context = ContextId::OUTSIDE;
        if is_truncated {
            let root = builder.frame(Function::pseudo(TRUNCATED));
            context = builder.child(context, root);
        }
        for (depth, &(frame, line)) in self.scratch.iter().enumerate().rev() {
            // One hidden method serves every lambda of a class, so it would join calls that have nothing in common.
            if frame.is_hidden && depth > 0 {
                continue;
            }
            context = builder.child(context, frame.id);
            let site = || Some(Site { file: self.likely_files[frame.file].clone(), ..Site::at_line(line)? });
            context = builder.enter_site(context, site);
        }
        Stack { context, is_truncated }
    }

    fn read_frames(&mut self, builder: &mut Builder, trace: &Value) -> Option<()> {
        let chunk = self.chunk;
        let (class, count, mut reader) = trace.array("frames")?;
        let [method, frame_type, line] =
            ["method", "type", "lineNumber"].map(|name| chunk.schema.classes[class].field(name));
        let (method, mut slots) = (method?, Vec::new());
        for _ in 0..count {
            chunk.schema.read_fields(class, &mut reader, &mut slots).ok()?;
            let key = (slots[method], frame_type.map_or(0, |field| slots[field]));
            let frame = *self.frames.entry(key).or_insert_with(|| {
                let method = self.namer.method(chunk.constant(class, method, key.0).as_ref());
                let ran =
                    frame_type.and_then(|field| chunk.constant(class, field, key.1)?.text("description"));
                let Method { function, likely_file, is_hidden, is_kernel } = method;
                let kind = match ran.as_deref() {
                    _ if is_kernel => FrameKind::Kernel,
                    Some("Inlined") => FrameKind::Inlined,
                    Some("JIT compiled" | "C1 compiled") => FrameKind::Jit,
                    _ => FrameKind::Plain,
                };
                self.likely_files.push(likely_file);
                Frame {
                    id: builder.frame_of_kind(function, kind),
                    is_hidden,
                    file: self.likely_files.len() - 1,
                }
            });
            self.scratch.push((frame, line.map_or(0, |field| slots[field] as i32)));
        }
        Some(())
    }
}
