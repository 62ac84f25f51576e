//! One thread's events as spans, in the order in which they are entered.

use std::cmp::Reverse;

use super::events::{Phase, SpanEvent, Writer};
use crate::input::formats::raw_frames::RawFrame;
use crate::profile::Builder;

#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: i64,
    pub end: i64,
    pub frame: u32,
    pub writer: Writer,
    /// For one that was begun and ended: how many such spans it lies in.
    pub depth: Option<u32>,
}

/// Matches ends with their beginnings. Its lists go by frame, and serve one thread after another.
pub(super) struct Pairing<'a> {
    frames: &'a [RawFrame<'a>],
    open: Vec<u32>,
    ends_to_come: Vec<u32>,
}

/// For spans that were written as they ended: turns that post-order into pre-order, in place and with one
/// stack, which is much faster than sorting. Of two equal spans the later is then the caller.
fn put_callers_first(events: &mut [SpanEvent]) {
    let (mut callers, mut placed) = (Vec::<SpanEvent>::new(), events.len());
    for index in (0..events.len()).rev() {
        let event = events[index];
        while let Some(later) = callers.pop_if(|caller| caller.order() > event.order()) {
            placed -= 1;
            events[placed] = later;
        }
        callers.push(event);
    }
    events[..placed].copy_from_slice(&callers);
}

impl SpanEvent {
    /// A caller starts before its callees, or with them and ends later.
    fn order(&self) -> (i64, Reverse<i64>) {
        (self.start, Reverse(self.end))
    }

    fn span(&self, depth: Option<u32>) -> Span {
        Span { start: self.start, end: self.end, frame: self.frame, writer: self.writer, depth }
    }
}

impl<'a> Pairing<'a> {
    pub fn new(frames: &'a [RawFrame]) -> Self {
        Self { frames, open: vec![0; frames.len()], ends_to_come: vec![0; frames.len()] }
    }

    pub fn spans(
        &mut self,
        mut events: Vec<SpanEvent>,
        builder: &mut Builder,
    ) -> impl Iterator<Item = Span> + use<> {
        let last = events.iter().map(|event| event.end).max().unwrap_or(0);
        let mut halves: Vec<SpanEvent> =
            events.extract_if(.., |event| event.phase != Phase::Complete).collect();
        halves.sort_by_key(|event| event.start);
        let mut paired = self.pair(&halves, last, builder).into_iter().peekable();

        if events.is_sorted_by_key(|event| event.end) && !events.is_sorted_by_key(|event| event.start) {
            put_callers_first(&mut events);
        }
        events.sort_by_key(SpanEvent::order);
        let mut complete = events.into_iter().map(|event| event.span(None)).peekable();
        std::iter::from_fn(move || {
            let order = |span: &Span| (span.start, Reverse(span.end));
            let next_paired = paired.peek().map(order);
            complete
                .next_if(|span| next_paired.is_none_or(|paired| order(span) < paired))
                .or_else(|| paired.next())
        })
    }

    /// An end closes the innermost span of its name, and all within that. Failing such a span, it closes the
    /// innermost, unless an end that fits that one better is still to come.
    fn pair(&mut self, halves: &[SpanEvent], last: i64, builder: &mut Builder) -> Vec<Span> {
        let is_unnamed = |event: &SpanEvent| self.frames[event.frame as usize].name.is_empty();
        let mut unnamed_to_come = 0;
        for end in halves.iter().filter(|event| event.phase == Phase::End) {
            self.ends_to_come[end.frame as usize] += 1;
            unnamed_to_come += usize::from(is_unnamed(end));
        }
        let (mut spans, mut stack) = (Vec::<Span>::new(), Vec::new());
        for event in halves {
            let frame = event.frame as usize;
            if event.phase == Phase::Begin {
                spans.push(Span { end: last, ..event.span(Some(stack.len() as u32)) });
                stack.push(spans.len() - 1);
                self.open[frame] += 1;
                continue;
            }
            self.ends_to_come[frame] -= 1;
            unnamed_to_come -= usize::from(is_unnamed(event));
            let Some(&innermost) = stack.last() else { continue };
            let closes = match self.open[frame] {
                _ if is_unnamed(event) => spans[innermost].frame,
                1.. => event.frame,
                0 if unnamed_to_come == 0 && self.ends_to_come[spans[innermost].frame as usize] == 0 => {
                    spans[innermost].frame
                }
                0 => continue,
            };
            while let Some(index) = stack.pop() {
                spans[index].end = event.start;
                self.open[spans[index].frame as usize] -= 1;
                if spans[index].frame == closes {
                    break;
                }
            }
        }
        if !stack.is_empty() {
            builder.warn("some spans never end, so they last until their thread's last event");
        }
        for index in stack {
            self.open[spans[index].frame as usize] -= 1;
        }
        spans
    }
}
