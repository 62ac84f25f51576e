//! V8's `.cpuprofile`, from Chrome and Node.js.

use foldhash::HashMap;
use serde::Deserialize;

use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, Function, Metric, Origin, Site};

/// Times are in microseconds.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct CpuProfile {
    pub nodes: Vec<Node>,
    pub samples: Vec<i64>,
    /// The gap before each sample.
    pub time_deltas: Vec<f64>,
    pub start_time: f64,
    pub end_time: Option<f64>,
    /// The old format nests its nodes here, has its times in seconds, and may list absolute timestamps.
    head: Option<OldNode>,
    timestamps: Vec<f64>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase")]
pub(super) struct Node {
    id: i64,
    call_frame: CallFrame,
    #[serde(default)]
    hit_count: f64,
    #[serde(default)]
    children: Vec<i64>,
    parent: Option<i64>,
    #[serde(default)]
    position_ticks: Vec<LineTicks>,
}

/// A node's own samples on one line, which counts from 1.
#[derive(Deserialize, Default)]
#[serde(default)]
struct LineTicks {
    line: i64,
    ticks: f64,
}

/// Lines and columns count from 0, and -1 is unknown.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct CallFrame {
    function_name: String,
    url: String,
    line_number: Option<i64>,
    column_number: Option<i64>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct OldNode {
    id: Option<i64>,
    function_name: String,
    url: String,
    line_number: i64,
    column_number: i64,
    hit_count: f64,
    children: Vec<OldNode>,
}

pub(super) fn sniff(head: &Head) -> bool {
    let holds = |text: &str| memchr::memmem::find(head.bytes, text.as_bytes()).is_some();
    (head.has_key("nodes") || head.has_key("head"))
        && (head.has_key("startTime") || holds("\"functionName\""))
        && !holds("\"selfSize\"")
}

pub(super) fn metrics() -> [Metric; 2] {
    [Metric::wall(), Metric::samples()]
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let mut profile: CpuProfile = serde_json::from_str(&source.text()?)?;
    profile.modernise();
    let mut builder = source.builder(metrics());
    profile.add_to(&mut builder)?;
    Ok(builder)
}

impl CallFrame {
    fn function(&self) -> Function {
        let from_one =
            |number: Option<i64>| u32::try_from(number?).ok().map(|number| number.saturating_add(1));
        let file = self.url.strip_prefix("file://").unwrap_or(&self.url);
        let function = Function {
            line: from_one(self.line_number),
            column: from_one(self.column_number),
            ..Function::named(&self.function_name).in_file(file)
        };
        if function.name == "(idle)" {
            function.with_origin(Origin::Idle)
        } else {
            function.built_in_unless_in_file()
        }
    }
}

impl CpuProfile {
    fn modernise(&mut self) {
        let Some(head) = self.head.take() else { return };
        let mut pending = vec![(head, None)];
        while let Some((old, parent)) = pending.pop() {
            let id = old.id.unwrap_or(-1 - self.nodes.len() as i64);
            let (line_number, column_number) =
                (old.line_number.checked_sub(1), old.column_number.checked_sub(1));
            let call_frame =
                CallFrame { function_name: old.function_name, url: old.url, line_number, column_number };
            self.nodes.push(Node { id, call_frame, hit_count: old.hit_count, parent, ..Node::default() });
            pending.extend(old.children.into_iter().rev().map(|child| (child, Some(id))));
        }
        (self.start_time, self.end_time) =
            (self.start_time * 1e6, self.end_time.map(|seconds| seconds * 1e6));
        let mut last = self.start_time;
        self.time_deltas =
            self.timestamps.iter().map(|&time| time - std::mem::replace(&mut last, time)).collect();
    }

    /// The context of each node, by id. `(root)` is no function, so it is the outside.
    fn contexts(&self, builder: &mut Builder) -> Result<HashMap<i64, ContextId>, Fault> {
        let nodes: HashMap<i64, &Node> = self.nodes.iter().map(|node| (node.id, node)).collect();
        let listed = self.nodes.iter().flat_map(|node| node.children.iter().map(|&child| (child, node.id)));
        let parents: HashMap<i64, i64> =
            listed.chain(self.nodes.iter().filter_map(|node| Some((node.id, node.parent?)))).collect();
        let mut contexts = HashMap::default();
        let mut chain = Vec::new();
        for node in &self.nodes {
            let mut next = Some(node.id);
            while let Some(id) = next.filter(|id| !contexts.contains_key(id)) {
                if chain.len() == self.nodes.len() {
                    return Err(Fault::Broken(format!("node {id} is its own ancestor")));
                }
                chain.push(*nodes.get(&id).ok_or_else(|| missing(id))?);
                next = parents.get(&id).copied();
            }
            let mut context = next.map_or(ContextId::OUTSIDE, |id| contexts[&id]);
            while let Some(node) = chain.pop() {
                if context != ContextId::OUTSIDE || node.call_frame.function_name != "(root)" {
                    let function = builder.frame(node.call_frame.function());
                    context = builder.child(context, function);
                }
                contexts.insert(node.id, context);
            }
        }
        Ok(contexts)
    }

    /// For each node whose lines are wanted: their contexts, and their shares of its own cost.
    fn line_shares(
        &self,
        builder: &mut Builder,
        contexts: &HashMap<i64, ContextId>,
    ) -> HashMap<i64, Vec<(ContextId, f64)>> {
        let mut shares = HashMap::default();
        for node in self.nodes.iter().filter(|node| !node.position_ticks.is_empty()) {
            let ticks: f64 = node.position_ticks.iter().map(|line| line.ticks).sum();
            if builder.collects_sites() && ticks > 0.0 && builder.wants_sites_in(contexts[&node.id]) {
                let share = |at: &LineTicks| {
                    (builder.enter_site(contexts[&node.id], || Site::at_line(at.line)), at.ticks / ticks)
                };
                shares.insert(node.id, node.position_ticks.iter().map(share).collect());
            }
        }
        shares
    }

    /// Adds the samples to a builder that has [`metrics`].
    pub fn add_to(&self, builder: &mut Builder) -> Result<(), Fault> {
        let contexts = self.contexts(builder)?;
        let line_shares = self.line_shares(builder, &contexts);
        let mut add = |id: i64, start: Option<f64>, micros: f64, samples: f64| {
            let context = *contexts.get(&id).ok_or_else(|| missing(id))?;
            let context = builder.or_no_stack(context);
            if let Some(start) = start {
                builder.set_time((start * 1e3).round());
            }
            for &(context, share) in line_shares.get(&id).map_or(&[(context, 1.0)][..], Vec::as_slice) {
                builder.add(context, 0, (micros * 1e3).round() * share);
                builder.add(context, 1, samples * share);
            }
            Ok(())
        };
        let duration = self.end_time.map(|end| end - self.start_time);
        if self.samples.is_empty() || self.time_deltas.is_empty() {
            let hits: f64 = self.nodes.iter().map(|node| node.hit_count).sum();
            let interval = duration.unwrap_or(0.0).max(0.0) / hits;
            let added = self
                .nodes
                .iter()
                .filter(|node| node.hit_count > 0.0)
                .try_for_each(|node| add(node.id, None, node.hit_count * interval, node.hit_count));
            builder.forget_timeline();
            return added;
        }
        if self.samples.len() > self.time_deltas.len() {
            return Err(Fault::Broken(format!(
                "there are {} samples but {} time deltas",
                self.samples.len(),
                self.time_deltas.len()
            )));
        }
        // Deltas can be negative, so samples are put in order, and each lasts until the next.
        let times = self.time_deltas.iter().scan(0.0, |time, delta| {
            *time += delta;
            Some(*time)
        });
        let mut samples: Vec<(f64, i64)> = times.zip(self.samples.iter().copied()).collect();
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (first, last) = (samples[0].0, samples[samples.len() - 1].0);
        let end = duration.unwrap_or(last + (last - first) / (samples.len() as f64 - 1.0).max(1.0)).max(last);
        let ends = samples.iter().skip(1).map(|&(time, _)| time).chain([end]);
        samples
            .iter()
            .zip(ends)
            .try_for_each(|(&(start, id), end)| add(id, Some(self.start_time + start), end - start, 1.0))
    }
}

fn missing(id: i64) -> Fault {
    Fault::Broken(format!("node {id} is used but not listed"))
}
