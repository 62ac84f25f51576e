//! Putting rows together from their elements, any of which may refer to an earlier one.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::elements::{Element, Tag};
use crate::input::Fault;
use crate::input::formats::macos::function;
use crate::profile::{Builder, ContextId, FrameId, LabelsId, Metric, Site, Unit, key};

/// An index into [`Table::texts`].
type TextId = usize;

#[derive(Clone, Copy, Default)]
struct Line {
    file: Option<TextId>,
    number: u32,
}

#[derive(Clone, Copy)]
enum Value {
    Number(u64),
    Text(TextId),
    Line(Line),
    Frame(FrameId, Line),
    Stack(ContextId),
}

/// The columns of the row being read.
#[derive(Default)]
struct Row {
    time: Option<u64>,
    weight: Option<(Tag, u64)>,
    stack: Option<ContextId>,
    thread: Option<TextId>,
    process: Option<TextId>,
    state: Option<TextId>,
}

pub(super) struct Table {
    builder: Builder,
    by_id: HashMap<u64, Value>,
    /// Nearly every row has a new time that is never used again, so those stay out of `by_id`. Ids rise.
    times: Vec<(u64, u64)>,
    texts: IndexSet<Box<str>, RandomState>,
    frames_by_name: HashMap<(TextId, Option<TextId>), FrameId>,
    labels: HashMap<[Option<TextId>; 3], LabelsId>,
    row: Row,
    /// The children of the elements that have not ended yet.
    frames: Vec<(FrameId, Line)>,
    binary: Option<TextId>,
    line: Line,
    /// The metrics for the weights and for their number. Rows of a table with other weights are left out.
    metrics: Option<(Tag, usize, usize)>,
    has_waiting_threads: bool,
}

impl Table {
    pub fn new(builder: Builder) -> Self {
        let (by_id, times, texts, frames_by_name, labels, row, frames, binary, line, metrics) =
            Default::default();
        Self {
            builder,
            by_id,
            times,
            texts,
            frames_by_name,
            labels,
            row,
            frames,
            binary,
            line,
            metrics,
            has_waiting_threads: false,
        }
    }

    #[inline]
    pub fn add(&mut self, element: Element) -> Result<(), Fault> {
        let (tag, id, value) = match element {
            Element::New { tag: Tag::Row, .. } => {
                self.end_row();
                return Ok(());
            }
            Element::New { tag, id, text } => (tag, id, self.value(tag, text)),
            Element::Number { tag: Tag::Time, id: Some(id), number }
                if self.times.last().is_none_or(|last| last.0 < id) =>
            {
                self.times.push((id, number));
                (Tag::Time, None, Value::Number(number))
            }
            Element::Number { tag, id, number } => (tag, id, Value::Number(number)),
            Element::Reference(tag, id) => {
                let missing = || Fault::Broken(format!("element {id} is used but not defined"));
                let time = || {
                    let index = self.times.binary_search_by_key(&id, |&(id, _)| id).ok()?;
                    Some(Value::Number(self.times[index].1))
                };
                (tag, None, self.by_id.get(&id).copied().or_else(time).ok_or_else(missing)?)
            }
        };
        if let Some(id) = id {
            self.by_id.insert(id, value);
        }
        match (tag, value) {
            (Tag::Time, Value::Number(time)) => self.row.time = Some(time),
            (Tag::Weight | Tag::Cycles, Value::Number(weight)) => self.row.weight = Some((tag, weight)),
            (Tag::Thread, Value::Text(text)) => self.row.thread = Some(text),
            (Tag::Process, Value::Text(text)) => self.row.process = Some(text),
            (Tag::State, Value::Text(text)) => self.row.state = Some(text),
            (Tag::Binary, Value::Text(text)) => self.binary = Some(text),
            (Tag::Path, Value::Text(text)) => self.line.file = Some(text),
            (_, Value::Line(line)) => self.line = line,
            (_, Value::Frame(frame, line)) => self.frames.push((frame, line)),
            (_, Value::Stack(context)) => self.row.stack = Some(context),
            _ => {}
        }
        Ok(())
    }

    /// The value of an element whose children have just been added.
    fn value(&mut self, tag: Tag, text: Box<str>) -> Value {
        match tag {
            Tag::Source => Value::Line(Line { number: text.parse().unwrap_or(0), ..self.line }),
            Tag::Frame => {
                let (name, binary) = (self.texts.insert_full(text).0, self.binary.take());
                let frame = *self.frames_by_name.entry((name, binary)).or_insert_with(|| {
                    let module = binary.map_or("", |binary| &self.texts[binary]);
                    self.builder.frame(function(self.texts[name].as_bytes(), module.as_bytes()))
                });
                Value::Frame(frame, std::mem::take(&mut self.line))
            }
            // Xcode 26 wraps one backtrace in another.
            Tag::Backtrace if self.frames.is_empty() => {
                Value::Stack(self.row.stack.unwrap_or(ContextId::OUTSIDE))
            }
            Tag::Backtrace => {
                let mut context = ContextId::OUTSIDE;
                for (frame, line) in self.frames.drain(..).rev() {
                    let file = || line.file.map(|file| self.texts[file].to_string());
                    context = self.builder.child(context, frame);
                    context = self
                        .builder
                        .enter_site(context, || Some(Site { file: file(), ..Site::at_line(line.number)? }));
                }
                Value::Stack(context)
            }
            _ => Value::Text(self.texts.insert_full(text).0),
        }
    }

    fn end_row(&mut self) {
        let (row, builder) = (std::mem::take(&mut self.row), &mut self.builder);
        let Some((tag, weight)) = row.weight else { return };
        let (wanted, cost, samples) = *self.metrics.get_or_insert_with(|| {
            let cost = if tag == Tag::Cycles { Metric::new("cycles", Unit::Count) } else { Metric::cpu() };
            (tag, builder.metric(cost), builder.metric(Metric::samples()))
        });
        if tag != wanted {
            return;
        }
        self.has_waiting_threads |= row.state.is_some_and(|state| &*self.texts[state] == "Blocked");
        if builder.wants_labels() {
            let values = [row.thread, row.process, row.state];
            let labels = *self.labels.entry(values).or_insert_with(|| {
                let values = values.map(|text| text.map_or("", |text| &self.texts[text]));
                builder.labels([key::THREAD, key::PROCESS, "state"].into_iter().zip(values))
            });
            builder.set_labels(labels);
        }
        if let Some(time) = row.time {
            builder.set_time(time as f64);
        }
        let context = builder.or_no_stack(row.stack.unwrap_or(ContextId::OUTSIDE));
        builder.add(context, cost, weight as f64);
        builder.add(context, samples, 1.0);
    }

    /// `None` if no row had a weight and frames.
    pub fn finish(mut self) -> Option<Builder> {
        let (tag, cost, _) = self.metrics?;
        if self.has_waiting_threads && tag == Tag::Weight {
            self.builder.metrics[cost] = Metric::wall();
        }
        (!self.frames_by_name.is_empty()).then_some(self.builder)
    }
}
