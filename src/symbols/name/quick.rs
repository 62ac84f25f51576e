//! Answers that most names give without being parsed, for questions that are put to every function.

use std::borrow::Cow;

use super::{Name, first_word, is_word_byte, rust, scripting};

/// The last part of a name, such as `wait` in `java/lang/Object.wait(J)V`.
pub(crate) fn last_word<'a>(whole: &'a str, file: Option<&str>) -> Cow<'a, str> {
    let start = whole.bytes().rposition(|byte| !is_word_byte(byte)).map_or(0, |at| at + 1);
    let (before, word) = whole.split_at(start);
    let follows_scope = before.is_empty()
        || before.ends_with(['.', '#', '\\'])
        || before.ends_with("::")
        || before.ends_with("->");
    let is_mark = matches!(word, "" | "cold" | "abi0")
        || word.starts_with(|c: char| c.is_ascii_digit())
        || rust::is_hash(word);
    if follows_scope && !is_mark && !before.contains(' ') {
        return word.into();
    }
    Name::parse(whole, file).parts.pop().map(|part| part.text).unwrap_or_default()
}

/// The outermost namespace of a PHP name.
pub(crate) fn php_vendor(whole: &str) -> Option<&str> {
    let word = first_word(whole);
    (!word.is_empty() && whole[word.len()..].starts_with('\\')).then_some(word)
}

/// The file in a symbol that an interpreter has written for perf.
pub(crate) fn script_in_symbol(whole: &str) -> Option<&str> {
    let is_tier = whole[first_word(whole).len()..].starts_with(':');
    if is_tier { scripting::jit_symbol(whole)?.place.map(without_position) } else { None }
}

// /app/view.js:12:3
fn without_position(mut place: &str) -> &str {
    while let Some((file, _)) = place.rsplit_once(':').filter(|(_, number)| super::is_number(number)) {
        place = file;
    }
    place
}
