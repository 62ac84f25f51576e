//! pyinstrument's sessions, its JSON, and its HTML page. All hold wall time in seconds.

mod frames;
mod tree;

use memchr::memmem;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::json::Key;
use crate::input::source::Source;
use crate::profile::{Builder, Metric, key};
use frames::{Frames, Place};

/// The page's script starts with this, and its data follows the second.
const PAGE_MARK: &[u8] = b"pyinstrumentHTMLRenderer";
const PAGE_DATA: &str = "const sessionData = ";

#[derive(Deserialize)]
struct Document<'a> {
    /// A session's stacks, outermost frame first, and their seconds.
    #[serde(borrow, default)]
    frame_records: Vec<(Vec<Key<'a>>, f64)>,
    #[serde(borrow, alias = "frame_tree")]
    root_frame: Option<&'a RawValue>,
}

fn is_page(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().starts_with(b"<")
        && memmem::find(&bytes[..bytes.len().min(1024)], PAGE_MARK).is_some()
}

pub(super) fn sniff(head: &Head) -> bool {
    ["frame_records", "root_frame", "frame_tree"].iter().any(|key| head.has_key(key)) || is_page(head.bytes)
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let text = source.text()?;
    let document: Document = if is_page(text.as_bytes()) {
        let missing = || Fault::Broken("the page has no data, so it may be cut short".into());
        let (_, data) = text.split_once(PAGE_DATA).ok_or_else(missing)?;
        Document::deserialize(&mut serde_json::Deserializer::from_str(data))?
    } else {
        serde_json::from_str(&text)?
    };
    let mut builder = source.builder([Metric::wall()]);
    match document.root_frame {
        Some(root) => tree::add(&mut builder, root)?,
        None => add_records(&mut builder, &document.frame_records),
    }
    Ok(builder)
}

/// One record covers a whole blocking call, so records are no samples to be counted.
fn add_records(builder: &mut Builder, records: &[(Vec<Key>, f64)]) {
    let (mut frames, mut now) = (Frames::default(), 0.0);
    for (stack, seconds) in records {
        if builder.wants_labels() {
            let thread = stack.first().and_then(|frame| frames::thread_name(&frame.0));
            let labels = builder.labels(thread.map(|name| (key::THREAD, name)));
            builder.set_labels(labels);
        }
        let place =
            stack.iter().fold(Place::Outside, |caller, frame| frames.enter(builder, caller, &frame.0));
        let (context, cost) = (place.context(builder), nanoseconds(*seconds));
        builder.set_interval(now, now + cost);
        builder.add(context, 0, cost);
        now += cost;
    }
}

fn nanoseconds(seconds: f64) -> f64 {
    (seconds * 1e9).round().max(0.0)
}
