//! The URLs of scripts and sources, as paths. Nothing here is ever fetched.

use percent_encoding::percent_decode_str;

pub(super) fn decoded(url: &str) -> String {
    percent_decode_str(url).decode_utf8_lossy().into()
}

/// The path in a `file:` URL.
pub(in crate::input) fn local_path(url: &str) -> Option<String> {
    let path = decoded(url.strip_prefix("file://")?);
    Some(path.strip_prefix('/').filter(|path| has_drive(path)).map(String::from).unwrap_or(path))
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub(super) fn is_absolute(url: &str) -> bool {
    url.starts_with('/') || url.contains("://") || has_drive(url)
}

/// Whether it is the whole path of a file on this machine. Two slashes would name another machine on Windows.
pub(super) fn is_on_this_machine(path: &str) -> bool {
    has_drive(path) || (path.starts_with('/') && !path[1..].starts_with(['/', '\\']))
}

/// A script's path if it is a file, and otherwise its URL without a query or fragment.
pub(super) fn address(url: &str) -> String {
    match url.contains("://") {
        true => {
            let bare = url.split(['?', '#']).next().unwrap_or(url);
            local_path(bare).unwrap_or_else(|| decoded(bare))
        }
        false => url.into(),
    }
}

/// What `reference` means in the file at the address `base`.
pub(super) fn resolve(base: &str, reference: &str) -> String {
    if let Some(path) = local_path(reference) {
        return path;
    }
    match reference.split_once("://") {
        Some(("http" | "https", _)) => reference.into(),
        // Bundlers name a project's files as in `webpack://shop/./src/cart.ts`.
        Some((_, rest)) => normalized(rest.split_once('/').map_or(rest, |(_, path)| path)),
        None if is_absolute(reference) => normalized(reference),
        None => {
            let host_end = base.find("://").and_then(|at| Some(at + 3 + base[at + 3..].find('/')?));
            let (host, path) = base.split_at(host_end.unwrap_or(0));
            let folder = &path[..path.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
            format!("{host}{}", normalized(&format!("{folder}{reference}")))
        }
    }
}

/// Without `.`, and without `..` where there is a folder to leave.
fn normalized(path: &str) -> String {
    let root = if path.starts_with('/') { "/" } else { "" };
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().map_or(!root.is_empty(), |last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    format!("{root}{}", parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_are_placed_by_their_script() {
        for (script, source, wanted) in [
            ("file:///srv/my%20shop/dist/app.js", "../src/cart.ts", "/srv/my shop/src/cart.ts"),
            ("file:///C:/shop/app.js", "./cart.ts", "C:/shop/cart.ts"),
            ("https://shop.test/js/app.js?v=2", "../../src/cart.ts", "https://shop.test/src/cart.ts"),
            ("/srv/app.js", "webpack://shop/./src/cart.ts", "src/cart.ts"),
            ("/srv/app.js", "webpack:///../lib/cart.ts", "../lib/cart.ts"),
            ("app.js", "src/cart.ts", "src/cart.ts"),
        ] {
            assert_eq!(resolve(&address(script), source), wanted);
        }
    }

    #[test]
    fn a_share_on_another_machine_is_not_local() {
        let is_local = |url| is_on_this_machine(&address(url));
        assert!(is_local("file:///srv/app.js") && is_local("C:\\shop\\app.js"));
        assert!(
            !["file://host/app.js", "file:////host/app.js", "\\\\host\\app.js", "/\\host/a"]
                .into_iter()
                .any(is_local)
        );
    }
}
