//! The `samples` and `stackFrames` beside a trace's events, where Hermes keeps its profile.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;

use super::Names;
use super::ids::{Id, Thread};
use crate::input::Fault;
use crate::input::document::{Document, Items};
use crate::input::formats::raw_frames::{FrameTable, RawFrame};
use crate::input::formats::v8::{Nodes, Tree, intervals};
use crate::input::json::Number;
use crate::profile::{Builder, Function, Origin, Site};

#[derive(Default)]
pub(super) struct SampleTable {
    threads: IndexMap<Thread, Samples, RandomState>,
    /// A node's id in the tree is the index of its id here.
    ids: IndexSet<Id, RandomState>,
    nodes: Nodes,
}

#[derive(Default)]
struct Samples {
    /// In microseconds.
    times: Vec<f64>,
    leaves: Vec<i64>,
    weights: Vec<f64>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Sample {
    pid: Id,
    tid: Id,
    ts: Number,
    sf: Id,
    weight: Number,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct StackFrame {
    name: String,
    parent: Id,
    func_line: Number,
    func_column: Number,
}

impl SampleTable {
    pub fn is_empty(&self) -> bool {
        self.threads.is_empty()
    }

    fn node(&mut self, id: Id) -> Option<i64> {
        (id != Id::Absent).then(|| self.ids.insert_full(id).0 as i64)
    }

    pub fn parse_samples(&mut self, document: &mut Document) -> Result<(), Fault> {
        document.list(|Items::<Sample>(samples)| {
            for Sample { pid, tid, ts, sf, weight } in samples {
                if let Some((time, leaf)) = ts.0.zip(self.node(sf)) {
                    let samples = self.threads.entry(Thread { pid, tid }).or_default();
                    samples.times.push(time);
                    samples.leaves.push(leaf);
                    samples.weights.push(weight.0.unwrap_or(1.0));
                }
            }
        })
    }

    pub fn parse_frames(&mut self, document: &mut Document) -> Result<(), Fault> {
        if document.peek()? != Some(b'{') {
            return document.skip();
        }
        document.open_object()?;
        while let Some(key) = document.next_key()? {
            let frame: StackFrame = document.value()?;
            let (name, file) = split_place(&frame.name);
            let [line, column] =
                [frame.func_line, frame.func_column].map(|number| number.0.unwrap_or(0.0) as u32);
            let raw = RawFrame { name: name.as_bytes(), file: file.as_bytes(), line, column };
            let (id, parent) = (self.ids.insert_full(Id::from(&*key)).0, self.node(frame.parent));
            self.nodes.push_node(id as i64, parent, raw, 0.0);
        }
        Ok(())
    }

    /// For a builder that has V8's metrics.
    pub fn add_to(self, names: &Names, builder: &mut Builder) -> Result<(), Fault> {
        let (mut tree, mut table) = (Tree::default(), FrameTable::default());
        tree.append(self.nodes, &mut table);
        let frames: Vec<_> =
            table.frames().iter().map(|frame| Some(builder.frame(function(frame)?))).collect();
        let contexts = tree.contexts(builder, &frames)?;
        for (thread, samples) in &self.threads {
            names.label(thread, builder);
            for (sample, start, end) in intervals(&samples.times, None) {
                let leaf = samples.leaves[sample];
                let unlisted =
                    || Fault::Broken(format!("frame {} is used but not listed", self.ids[leaf as usize]));
                let context =
                    builder.or_no_stack(contexts.by_index[contexts.index(leaf).ok_or_else(unlisted)?]);
                builder.set_time((start * 1e3).round());
                builder.add(context, 0, ((end - start) * 1e3).round());
                builder.add(context, 1, samples.weights[sample]);
            }
        }
        Ok(())
    }
}

/// The name and file in `price(shop.js:3:1)`. The numbers are where it was running, so they are no part of it.
fn split_place(name: &str) -> (&str, &str) {
    let split = || {
        let (function, place) = name.strip_suffix(')')?.split_once('(')?;
        let mut parts = place.rsplitn(3, ':');
        let has_numbers = parts.by_ref().take(2).all(|number| number.parse::<u32>().is_ok());
        Some((function, parts.next().filter(|_| has_numbers)?))
    };
    split().unwrap_or((name, ""))
}

fn function(frame: &RawFrame) -> Option<Function> {
    let is_built_in = [&b"[Native] "[..], b"[GC "].iter().any(|start| frame.name.starts_with(start));
    let function = Function::named(frame.name).in_file(frame.file);
    let function = function.with_origin(if is_built_in { Origin::Runtime } else { Origin::Unknown });
    let (line, column) = (Site::line_number(frame.line), Site::line_number(frame.column));
    (frame.name != b"[root]").then_some(Function { line, column, ..function })
}
