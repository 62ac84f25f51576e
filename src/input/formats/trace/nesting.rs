//! Which span calls which.

use super::events::Writer;
use super::spans::Span;
use crate::input::formats::raw_frames::RawFrame;
use crate::input::formats::tracer::{Place, Tracer, dotnet_function};
use crate::profile::{Builder, Function};

/// Rounding a start and a duration to microseconds makes spans overlap by up to this many nanoseconds.
const ROUNDING: i64 = 2000;

pub(super) struct Nesting<'a> {
    frames: &'a [RawFrame<'a>],
    /// By frame, once it was entered.
    places: Vec<Option<Option<Place>>>,
    /// The time of the trace's first span.
    origin: i64,
}

impl Span {
    /// Whether `later`, which starts no earlier, is called by this. Beginnings and ends say so by their
    /// order. Otherwise it is if most of it lies within this.
    fn calls(&self, later: &Span) -> bool {
        match self.depth.zip(later.depth) {
            Some((depth, later_depth)) if later.start <= self.end => depth < later_depth,
            _ => self.end - later.start > (later.end - self.end).max(0),
        }
    }
}

impl<'a> Nesting<'a> {
    pub fn new(frames: &'a [RawFrame], origin: i64) -> Self {
        Self { frames, places: vec![None; frames.len()], origin }
    }

    /// Adds the spans of one thread. No span's callees take longer than it does.
    pub fn add(&mut self, spans: impl Iterator<Item = Span>, builder: &mut Builder) {
        let origin = self.origin;
        let time = |nanoseconds: i64| (nanoseconds - origin) as f64;
        let (mut tracer, mut callers) = (Tracer::new(builder, 0), Vec::<Span>::new());
        let mut worst_overlap = 0;
        for mut span in spans {
            while let Some(over) = callers.pop_if(|caller| !caller.calls(&span)) {
                worst_overlap = worst_overlap.max(over.end - span.start);
                tracer.leave(builder, time(over.end));
            }
            if let Some(caller) = callers.last() {
                worst_overlap = worst_overlap.max(span.end - caller.end);
                span.end = span.end.min(caller.end);
            }
            let place = self.place(&span, builder);
            let context = tracer.enter(builder, place, time(span.start));
            if span.writer == Writer::Program {
                builder.set_time(time(span.start));
                builder.add_calls(context, 1.0);
            }
            callers.push(span);
        }
        for span in callers.iter().rev() {
            tracer.leave(builder, time(span.end));
        }
        if worst_overlap > ROUNDING {
            builder.warn("some spans of one thread overlap without nesting; each is a callee only if most of it lies within the other");
        }
    }

    fn place(&mut self, span: &Span, builder: &mut Builder) -> Option<Place> {
        *self.places[span.frame as usize].get_or_insert_with(|| {
            let RawFrame { name, file, line, .. } = self.frames[span.frame as usize];
            let function = match span.writer {
                Writer::Dotnet => dotnet_function(name)?,
                _ => Function::named(name).in_file(file),
            };
            Some(Place { frame: builder.frame(function), line })
        })
    }
}
