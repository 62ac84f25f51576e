//! The output of PHP's `serialize`, as far as XHProf uses it.

use phpserz::{PhpParser, PhpToken};

use super::Run;
use crate::input::Fault;
use crate::input::scan::{decimal, is_digits, split_once};

pub(super) fn sniff(bytes: &[u8]) -> bool {
    let array = bytes
        .trim_ascii_start()
        .strip_prefix(b"a:")
        .and_then(|rest| split_once(&rest[..rest.len().min(16)], b":{"));
    array.is_some_and(|(count, _)| is_digits(count))
}

/// Gives each array in `bytes` to `add`. Appending runs to one file leaves several.
/// Returns whether the last of several is cut short.
pub(super) fn read_each<'a>(
    bytes: &'a [u8],
    mut add: impl FnMut(Run<'a>) -> Result<(), Fault>,
) -> Result<bool, Fault> {
    let (mut rest, mut is_first) = (bytes.trim_ascii_start(), true);
    while !rest.is_empty() {
        let mut parser = PhpParser::new(rest);
        let run = read_run(&mut parser);
        let offset = bytes.len() - rest.len() + parser.position();
        // Each array of calls ends with that of its last metrics, so without this ending the file stops in it.
        if run.is_err() && !is_first && rest.starts_with(b"a:") && memchr::memmem::find(rest, b"}}").is_none()
        {
            return Ok(true);
        }
        is_first = false;
        add(run.map_err(|what| Fault::at_byte(offset, what))?)?;
        rest = bytes[offset..].trim_ascii_start();
    }
    Ok(false)
}

// a:1:{s:13:"main()==>load";a:2:{s:2:"ct";i:1;s:2:"wt";i:30;}}
fn read_run<'a>(parser: &mut PhpParser<'a>) -> Result<Run<'a>, &'static str> {
    let mut next = || parser.read_token().map_err(|_| "the serialized data is broken or cut short");
    let PhpToken::Array { .. } = next()? else { return Err("expected an array of calls") };
    let mut run = Run::default();
    loop {
        let key = match next()? {
            PhpToken::End => return Ok(run),
            PhpToken::String(key) => key.as_bytes(),
            _ => return Err("expected a key such as main()==>load"),
        };
        match next()? {
            PhpToken::Array { .. } => run.edges.start(key.into()),
            PhpToken::String(stack) if decimal(key).is_some() => {
                run.add_sample(key, stack.as_bytes().into());
                continue;
            }
            _ => return Err("expected an array of metrics"),
        }
        loop {
            let metric = match next()? {
                PhpToken::End => break,
                PhpToken::String(metric) => metric.as_bytes(),
                _ => return Err("expected the name of a metric"),
            };
            let value = match next()? {
                PhpToken::Integer(value) => Some(value as f64),
                PhpToken::Float(value) => Some(value),
                PhpToken::String(text) => decimal(text.as_bytes()),
                PhpToken::Null | PhpToken::Boolean(_) => None,
                _ => return Err("expected a number"),
            };
            run.edges.set(metric, value)?;
        }
    }
}
