//! speedscope's own JSON, which py-spy, rbspy, dotnet-trace, Austin and others export.

mod stacks;
mod thread;

use serde::Deserialize;

use super::tracer::{Place, dotnet_function};
use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::document::Document;
use crate::input::source::Source;
use crate::profile::{Builder, Function, Metric};
use stacks::Stacks;
use thread::Thread;

/// These write a frame for each line that ran. Others give the line on which a function is defined.
const FRAME_PER_LINE: [&str; 3] = ["py-spy", "rbspy", "austin"];

/// The frames may come after the profiles, so stacks are first kept by the indexes of theirs.
#[derive(Default)]
struct File {
    exporter: String,
    frames: Vec<Frame>,
    threads: Vec<Thread>,
    stacks: Stacks,
}

#[derive(Deserialize)]
struct Frame {
    name: Option<String>,
    file: Option<String>,
    line: Option<f64>,
    col: Option<f64>,
}

/// What each frame stands for, by its index. A frame that is no function has no place.
struct Places(Vec<Option<Place>>);

pub(super) fn sniff(head: &Head) -> bool {
    let holds = |text: &str| memchr::memmem::find(head.bytes, text.as_bytes()).is_some();
    let has_profiles = head.has_key("shared") || holds("\"sampled\"") || holds("\"evented\"");
    (head.has_key("$schema") && holds("speedscope.app")) || (head.has_key("profiles") && has_profiles)
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    source.read_documents(File::parse, File::build)
}

impl File {
    fn parse(document: &mut Document) -> Result<Self, Fault> {
        let mut file = Self::default();
        document.open_object()?;
        while let Some(key) = document.next_key()? {
            match &*key {
                "exporter" => file.exporter = document.value::<String>()?.to_lowercase(),
                "shared" => file.parse_shared(document)?,
                "profiles" => {
                    document.open_list()?;
                    while document.next_item()? {
                        file.threads.push(Thread::parse(document, file.threads.len(), &mut file.stacks)?);
                    }
                }
                _ => document.skip()?,
            }
        }
        Thread::align(&mut file.threads);
        Ok(file)
    }

    fn parse_shared(&mut self, document: &mut Document) -> Result<(), Fault> {
        document.open_object()?;
        while let Some(key) = document.next_key()? {
            match &*key {
                "frames" => self.frames = document.items()?,
                _ => document.skip()?,
            }
        }
        Ok(())
    }

    fn build(self, source: &Source) -> Result<Builder, Fault> {
        let mut builder = source.builder([]);
        let places = self.places(&mut builder);
        let contexts = self.stacks.contexts(&places, &mut builder)?;
        let metrics: Vec<usize> = self.threads.iter().map(|thread| builder.metric(thread.metric())).collect();
        let counts_samples = builder.metrics.len() == 1 && self.threads.iter().all(Thread::lists_each_sample);
        let samples = counts_samples.then(|| builder.metric(Metric::samples()));
        for (thread, metric) in self.threads.iter().zip(metrics) {
            thread.label(&mut builder);
            thread.add_samples(&contexts, metric, samples, &mut builder);
            thread.add_events(&places, metric, &mut builder)?;
        }
        if let Some(wall) = Metric::wall().counterpart(&builder.metrics) {
            builder.make_default(wall);
        }
        Ok(builder)
    }

    fn places(&self, builder: &mut Builder) -> Places {
        let has_running_lines = FRAME_PER_LINE.iter().any(|name| self.exporter.contains(name));
        let is_dotnet = ["dotnet", "microsoft.diagnostics"].iter().any(|name| self.exporter.contains(name))
            || (self.exporter.is_empty()
                && self.frames.iter().any(|frame| frame.name.as_deref() == Some("CPU_TIME")));
        let whole = |number: Option<f64>| number.filter(|&number| number >= 0.0).map(|number| number as u32);
        let mut place = |frame: &Frame| {
            let name = frame.name.as_deref().unwrap_or_default();
            let function = if is_dotnet { dotnet_function(name.as_bytes())? } else { Function::named(name) };
            let function = function.in_file(frame.file.as_deref().unwrap_or_default());
            let (function, line) = match has_running_lines {
                true => (function, whole(frame.line).unwrap_or(0)),
                false => (Function { line: whole(frame.line), column: whole(frame.col), ..function }, 0),
            };
            Some(Place { frame: builder.frame(function), line })
        };
        Places(self.frames.iter().map(&mut place).collect())
    }
}

impl Places {
    #[inline]
    fn get(&self, frame: u32) -> Result<Option<Place>, Fault> {
        let place = self.0.get(frame as usize).copied();
        place.ok_or_else(|| Fault::Broken(format!("frame {frame} is used but not listed")))
    }
}
