//! Python's pstats files, from `cProfile`, `profile` and the sampler of Python 3.15.

mod launch;
mod marshal;
mod sampled;
mod traced;

use marshal::Value;

use crate::input::Fault;
use crate::input::binary::Cursor;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::profile::{Builder, Function};

/// A dict whose first key is a tuple of three.
pub(super) fn sniff(head: &Head) -> bool {
    matches!(head.bytes, [0xfb | b'{', b')' | 0xa9 | b'(' | 0xa8, 3, ..])
}

/// Each dump in the file is a run.
pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let bytes = source.bytes()?;
    let mut input = Cursor::new(&bytes);
    while !input.rest().trim_ascii_start().is_empty() {
        let Value::Dict(items) = marshal::parse(&mut input)? else { return Err(misshapen()) };
        let (marks, pairs): (Vec<_>, Vec<_>) =
            items.as_chunks().0.iter().partition(|[key, _]| marks_samples(key));
        let entries: Vec<Entry> = pairs.into_iter().map(Entry::new).collect::<Result<_, _>>()?;
        let run =
            if marks.is_empty() { traced::build(source, &entries) } else { sampled::build(source, &entries) };
        (source.emit)(run?)?;
    }
    Ok(source.builder([]))
}

fn marks_samples(key: &Value) -> bool {
    matches!(key, Value::Tuple(parts) if matches!(parts[..], [Value::Text(b"__sampled__")]))
}

fn misshapen() -> Fault {
    Fault::Broken("an entry does not have the shape that pstats gives it".into())
}

fn nanoseconds(seconds: f64) -> f64 {
    (seconds * 1e9).round()
}

/// Times are in seconds.
struct Entry<'v, 'a> {
    key: &'v Value<'a>,
    /// The sampler has its own samples and all its samples in place of these two.
    primitive_calls: f64,
    calls: f64,
    own: f64,
    cumulative: f64,
    /// Each caller's key, and what is known of its calls.
    callers: &'v [[Value<'a>; 2]],
}

impl<'v, 'a> Entry<'v, 'a> {
    fn new([key, stats]: &'v [Value<'a>; 2]) -> Result<Self, Fault> {
        use Value::{Dict, Number, Tuple};
        let Tuple(stats) = stats else { return Err(misshapen()) };
        let [Number(primitive_calls), Number(calls), Number(own), Number(cumulative), Dict(ref callers)] =
            stats[..]
        else {
            return Err(misshapen());
        };
        Ok(Self { key, primitive_calls, calls, own, cumulative, callers: callers.as_chunks().0 })
    }
}

// ("lib/json/decoder.py", 332, "decode")
fn function(key: &Value) -> Result<Function, Fault> {
    let Value::Tuple(parts) = key else { return Err(misshapen()) };
    let [Value::Text(file) | Value::Bytes(file), ref line, Value::Text(name) | Value::Bytes(name)] =
        parts[..]
    else {
        return Err(misshapen());
    };
    let line = match *line {
        Value::Number(line) if line > 0.0 => Some(line as u32),
        _ => None,
    };
    let file = if file == b"~" { b"" } else { file };
    Ok(Function { line, ..Function::named(name).in_file(file).built_in_unless_in_file() })
}
