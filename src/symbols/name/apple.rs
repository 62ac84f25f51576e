//! The names of Objective-C and Swift.

use super::brackets::{before_groups, find_outside, split_once_outside, split_outside};
use super::{Language, Name, is_capitalized, is_word};

/// What Swift's demangler says of a function before naming it.
const SWIFT_PREFIXES: [&str; 9] = [
    "specialized ",
    "partial apply for ",
    "partial apply forwarder for ",
    "protocol witness for ",
    "dispatch thunk of ",
    "merged ",
    "static ",
    "@objc ",
    "implicit ",
];

// -[NSString(Paths) stringByAppending:]    __21-[Cart loadWithItems:]_block_invoke_2
pub(super) fn objective_c(text: &str) -> Option<Name<'_>> {
    let method = text.trim_start_matches(|c: char| c == '_' || c.is_ascii_digit());
    let (class, rest) = method.strip_prefix(['-', '+'])?.strip_prefix('[')?.split_once(' ')?;
    let (selector, block) = rest.split_once(']')?;
    let mut name = Name::new(Language::ObjectiveC);
    name.push("", before_groups(class)?);
    name.push(" ", selector);
    (name.prefix, name.suffix) = (&method[..2], if block.is_empty() { "]" } else { "] block" });
    (name.class_end, name.own_start) = (1, 1);
    Some(name)
}

pub(super) fn is_swift(text: &str) -> bool {
    let has_prefix =
        text.starts_with("closure #") || SWIFT_PREFIXES.iter().any(|prefix| text.starts_with(prefix));
    let has_signature = text.ends_with(":)") || text.contains(") -> ") || text.contains(" : ");
    (has_prefix || has_signature || text.ends_with(".getter") || text.ends_with(".setter"))
        && !text.contains("::")
}

// closure #1 (Swift.Int) -> () in Shop.Cart.total(for: Swift.String) throws -> Swift.Int
pub(super) fn swift(mut text: &str) -> Option<Name<'_>> {
    let mut name = Name::new(Language::Swift);
    loop {
        if let Some(rest) = SWIFT_PREFIXES.iter().find_map(|prefix| text.strip_prefix(prefix)) {
            text = rest;
        } else if text.starts_with("closure #") {
            (name.prefix, text) = ("closure in ", split_once_outside(text, " in ")?.1);
        } else if text.starts_with("generic specialization ") {
            text = split_once_outside(text, " of ")?.1;
        } else {
            break;
        }
    }
    let path = &text[..find_outside(text, " ").unwrap_or(text.len())];
    for piece in split_outside(path, ".") {
        // A private name: (load in _0123ABCD)
        let piece = piece.strip_prefix('(').and_then(|rest| rest.split(' ').next()).unwrap_or(piece);
        name.push(".", before_groups(piece).filter(|word| is_word(word))?);
    }
    name.without_arguments = find_outside(path, "(").map(|end| &path[..end]);
    name.find_own_start(|part| matches!(part, "getter" | "setter" | "modify" | "didset" | "willset"));
    let scopes = &name.parts[..name.own_start];
    if scopes.last().is_some_and(|scope| is_capitalized(&scope.text)) {
        name.class_end = scopes.len();
    }
    if scopes.len() > 1 {
        name.package = scopes[0].text.clone();
    }
    Some(name)
}
