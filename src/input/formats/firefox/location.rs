//! The strings by which the gecko format names a frame.

use crate::input::scan::symbol;
use crate::input::source_map::local_path;
use crate::profile::Function;

/// A script that was loaded by another is `loader -> script`.
fn last_script(urls: &str) -> &str {
    urls.rsplit(" -> ").next().unwrap_or(urls)
}

pub(super) fn script(urls: &str) -> String {
    let url = last_script(urls);
    local_path(url).unwrap_or_else(|| url.into())
}

// render (https://shop.example/app.js:12:3)[7]
// js::RunScript (in XUL) + 12
// https://shop.example/app.js:1:1
// Reflow
pub(super) fn located_function(location: &str) -> Function {
    if let Some((name, rest)) = location.rsplit_once(" (in ")
        && let Some((module, _)) = rest.split_once(')')
    {
        return symbol(name.as_bytes()).in_module(module);
    }
    let without_source = location.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    let located =
        without_source.filter(|(_, source)| source.parse::<u32>().is_ok()).map_or(location, |(rest, _)| rest);
    let (name, place) =
        located.strip_suffix(')').and_then(|rest| rest.split_once(" (")).unwrap_or(("", located));
    let last_number = |text: &'_ str| {
        text.rsplit_once(':').and_then(|(rest, digits)| Some((rest.len(), digits.parse::<u32>().ok()?)))
    };
    let Some((end, last)) = last_number(place).filter(|_| !name.is_empty() || place.contains(":/")) else {
        return Function::named(location);
    };
    let (end, line, column) =
        last_number(&place[..end]).map_or((end, last, None), |(end, line)| (end, line, Some(last)));
    if name.is_empty() && last_script(&place[..end]).contains(' ') {
        // A label that ends in a URL.
        return Function::named(location);
    }
    Function { line: Some(line), column, ..Function::named(name).in_file(script(&place[..end])) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locations_come_apart() {
        for (location, qualified) in [
            (
                "render (https://shop.example:8080/app.js:12:3)[7]",
                "render (https://shop.example:8080/app.js:12:3)",
            ),
            ("get total (file:///srv/a (copy).js:4:9)", "get total (/srv/a (copy).js:4:9)"),
            ("emit (resource://loader.js -> resource://emitter.js:34)", "emit (resource://emitter.js:34)"),
            ("https://shop.example/app.js:1:1", "(anonymous) (https://shop.example/app.js:1:1)"),
            ("js::RunScript(JSContext*) (in XUL) + 12", "js::RunScript(JSContext*) (XUL)"),
            ("Reflow http://shop.example:8080", "Reflow http://shop.example:8080 (unplaced)"),
            ("Paint (async)", "Paint (async) (unplaced)"),
        ] {
            assert_eq!(located_function(location).qualified_name(), qualified);
        }
    }
}
