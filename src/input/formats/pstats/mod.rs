//! Python's pstats files, from `cProfile` and `profile`.

mod marshal;

use marshal::Value;

use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, Function, Metric};

/// A dict whose first key is a tuple of three.
pub(super) fn sniff(head: &Head) -> bool {
    matches!(head.bytes, [0xfb | b'{', b')' | 0xa9 | b'(' | 0xa8, 3, ..])
}

fn misshapen() -> Fault {
    Fault::Broken("an entry does not have the shape that pstats gives it".into())
}

fn nanoseconds(seconds: f64) -> f64 {
    (seconds * 1e9).round()
}

// ("lib/json/decoder.py", 332, "decode")
fn context(builder: &mut Builder, key: &Value) -> Result<ContextId, Fault> {
    let Value::Tuple(parts) = key else { return Err(misshapen()) };
    let [Value::Text(file) | Value::Bytes(file), Value::Number(line), Value::Text(name) | Value::Bytes(name)] =
        parts[..]
    else {
        return Err(misshapen());
    };
    let file = if file == b"~" { b"" } else { file };
    let function = builder.frame(Function {
        line: (line > 0.0).then_some(line as u32),
        ..Function::named(name).in_file(file).built_in_unless_in_file()
    });
    Ok(builder.shared(function, 0))
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    use Value::{Dict, Number, Tuple};
    let bytes = source.bytes()?;
    let Dict(entries) = marshal::parse(&bytes)? else { return Err(misshapen()) };
    let mut builder = source.builder([Metric::wall()]);
    for [key, stats] in entries.as_chunks().0 {
        let Tuple(stats) = stats else { return Err(misshapen()) };
        let [_, Number(calls), Number(own), Number(cumulative), Dict(ref callers)] = stats[..] else {
            return Err(misshapen());
        };
        let callee = context(&mut builder, key)?;
        builder.add(callee, 0, nanoseconds(own));
        builder.add_outermost(callee, 0, nanoseconds(cumulative));

        let (mut calls_left, mut time_left) = (calls, cumulative);
        for [caller, edge] in callers.as_chunks().0 {
            let caller = context(&mut builder, caller)?;
            let link = builder.link(caller, callee);
            let (count, time) = match *edge {
                // Here all calls come first, where a function's own entry has them second.
                Tuple(ref edge) if let [Number(count), _, _, Number(time)] = edge[..] => (count, time),
                // `profile` only counts.
                Number(count) => {
                    if count < calls {
                        builder.mark_estimated(link);
                    }
                    (count, cumulative * count / calls.max(count).max(1.0))
                }
                _ => return Err(misshapen()),
            };
            builder.add_link_calls(link, count);
            builder.add_flow(link, 0, nanoseconds(time));
            calls_left -= count;
            time_left -= if caller == callee { 0.0 } else { time };
        }
        if calls_left > 0.0 || callers.is_empty() {
            let entry = builder.link(ContextId::OUTSIDE, callee);
            builder.add_link_calls(entry, calls_left.max(0.0));
            builder.add_flow(entry, 0, nanoseconds(time_left.max(0.0)));
        }
    }
    Ok(builder)
}
