//! PHP's names, as XHProf, Xdebug and Excimer write them.

use super::{Language, Name, first_word, is_word};
use crate::profile::file_name;

/// How the profilers say that a file was compiled or run.
const VERBS: [&str; 7] = ["load", "run_init", "require", "require_once", "include", "include_once", "eval"];

/// The body of a file, which goes by the file's name. Ruby's extensions are loaded under such names too.
// require_once::/app/src/boot.php    load::Pcre/Preg.php    /srv/app/shop.php
pub(super) fn script(text: &str) -> Option<Name<'_>> {
    let verb = first_word(text);
    let path = text[verb.len()..].strip_prefix("::").filter(|path| path.contains(['.', '/']));
    let mut name = Name::new(Language::Php);
    if let Some(path) = path
        && VERBS.contains(&verb)
    {
        name.push("", verb);
        name.push("::", file_name(path));
        (name.own_start, name.place) = (1, Some(path));
    } else if (text.starts_with('/') && !text.contains(' '))
        || (text.ends_with(".php") && !text.contains("::"))
    {
        name.push("", file_name(text));
        (name.language, name.place) = (Language::of_file(text), Some(text));
    } else {
        return None;
    }
    Some(name)
}

/// Whether a name with no file has a mark that only PHP makes.
pub(super) fn is_php(text: &str) -> bool {
    let word = first_word(text);
    let rest = &text[word.len()..];
    match word {
        "" => text.starts_with("{closure") && !text.contains('#'),
        "php" => rest.starts_with("::"),
        "operator" => false,
        _ => {
            rest.starts_with('\\')
                || ["->", "::{closure:", "@anonymous"].iter().any(|mark| rest.starts_with(mark))
        }
    }
}

// Twig\Template->display    php::PDO->query    App\Shop::App\{closure:/srv/shop/app.php:20-24}
pub(super) fn function(text: &str) -> Option<Name<'_>> {
    let mut name = Name::new(Language::Php);
    let (text, is_builtin) = text.strip_prefix("php::").map_or((text, false), |rest| (rest, true));
    // {anonymous-class:/srv/app/indexer.php:43-45}->visit
    if let Some((place, method)) =
        text.strip_prefix("{anonymous-class:").and_then(|rest| rest.split_once("}->"))
    {
        name.push("", method);
        name.place = Some(place);
        return Some(name);
    }
    let (path, closure) = text.split_at(text.find('{').unwrap_or(text.len()));
    let joint_at = path.as_bytes().windows(2).rposition(|pair| pair == b"::" || pair == b"->");
    let (scope, joint, own) = match joint_at {
        Some(at) => (&path[..at], if path[at..].starts_with(':') { "::" } else { "->" }, &path[at + 2..]),
        None => path.rsplit_once('\\').map_or(("", "", path), |(namespace, own)| (namespace, "\\", own)),
    };
    // An anonymous class goes on with its file and line.
    let scope = scope.find("@anonymous").map_or(scope, |at| &scope[..at + "@anonymous".len()]);
    for part in scope.split('\\').filter(|part| !part.is_empty()) {
        name.push("\\", part);
    }
    name.own_start = name.parts.len();
    let mut namespace = scope;
    if joint_at.is_some() {
        name.class_end = name.parts.len();
        namespace = scope.rsplit_once('\\').map_or("", |(namespace, _)| namespace);
    }
    name.package = if is_builtin { "php" } else { namespace }.into();
    if let Some(place) = closure.strip_prefix("{closure") {
        name.push(joint, "{closure}");
        name.place = place.strip_prefix(':').map(|place| place.trim_end_matches('}'));
    } else if closure.is_empty() && is_word(own) {
        name.push(joint, own);
    } else {
        return None;
    }
    Some(name)
}
