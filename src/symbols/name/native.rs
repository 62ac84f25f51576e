//! The names of C++ and Rust, which share `::` and angle brackets.

use super::brackets::{find_outside, group_length, opens_group};
use super::{Language, Name, first_word, is_capitalized, is_number, rust};

const ANONYMOUS_NAMESPACES: [&str; 3] =
    ["(anonymous namespace)::", "`anonymous namespace'::", "{anonymous}::"];
const QUALIFIERS: [&str; 5] = [" const", " volatile", " &&", " &", " noexcept"];
/// Longer ones come first, so that `<<` is not read as `<`.
const OPERATORS: [&str; 40] = [
    "<<=", ">>=", "<=>", "->*", "()", "[]", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "->",
    "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "\"\"", "<", ">", "+", "-", "*", "/", "%", "&", "|", "^",
    "~", "!", "=", ",",
];

/// What reading one path, such as `a::B<c>::d(e) const`, has found besides its parts.
#[derive(Default)]
struct Signs {
    /// The index of the last part that is certainly a type.
    last_type: Option<usize>,
    has_generics: bool,
    /// The length of the text from the last argument list on.
    from_arguments: Option<usize>,
}

// void shop::Index<int, std::string>::add<long>(long const&) const
// <alloc::vec::Vec<T> as core::ops::drop::Drop>::drop::h0123456789abcdef
pub(super) fn function(text: &str, language: Language) -> Option<Name<'_>> {
    let mut start = text;
    loop {
        let mut name = Name::new(language);
        let (signs, rest) = path(&mut name, start)?;
        if rest.is_empty() {
            // Only a qualified or generic name is written with a return type; `itable stub` is a phrase.
            if start.len() < text.len() && name.parts.len() == 1 && !signs.has_generics {
                return None;
            }
            let end = start.len() - signs.from_arguments.unwrap_or(0);
            name.without_arguments = (end < text.len()).then(|| &start[..end]);
            return finish(name, &signs);
        }
        // What has been read was a return type, or words such as `non-virtual thunk to`.
        start = rest.trim_start_matches([' ', '*', '&', '-']);
        if start.len() == rest.len() {
            return None;
        }
        if text[..text.len() - start.len()].ends_with("decltype ") {
            start = start[group_length(start)?..].trim_start();
        }
    }
}

/// Reads parts for as long as `::` joins them, and returns the text after them.
fn path<'a>(name: &mut Name<'a>, mut rest: &'a str) -> Option<(Signs, &'a str)> {
    let mut signs = Signs::default();
    loop {
        while let Some(after) = ANONYMOUS_NAMESPACES.iter().find_map(|mark| rest.strip_prefix(mark)) {
            rest = after;
        }
        rest = part(name, rest, &mut signs)?;
        signs.from_arguments = None;
        let mut is_generic = false;
        while opens_group(rest) {
            is_generic |= rest.starts_with('<');
            if rest.starts_with('(') {
                signs.from_arguments = Some(rest.len());
            }
            // Some profilers cut long names short.
            rest = &rest[group_length(rest).unwrap_or(rest.len())..];
        }
        signs.has_generics |= is_generic;
        while signs.from_arguments.is_some()
            && let Some(after) = QUALIFIERS.iter().find_map(|qualifier| rest.strip_prefix(qualifier))
        {
            rest = after;
            signs.last_type = name.parts.len().checked_sub(2);
        }
        let Some(after) = rest.strip_prefix("::") else { return Some((signs, rest)) };
        if is_generic && signs.from_arguments.is_none() && !after.starts_with('{') {
            signs.last_type = name.parts.len().checked_sub(1);
        }
        rest = after;
    }
}

/// Reads one part, up to its generics or arguments.
fn part<'a>(name: &mut Name<'a>, text: &'a str, signs: &mut Signs) -> Option<&'a str> {
    if text.starts_with(['<', '{']) {
        let (group, rest) = text.split_at(group_length(text)?);
        let inside = &group[1..group.len() - 1];
        if inside.starts_with("lambda") {
            let number = inside.rsplit_once('#').map(|(_, number)| number).filter(|number| is_number(number));
            name.push("::", number.map_or("{lambda}".into(), |number| format!("{{lambda#{number}}}")));
        } else if group.starts_with('{') {
            rust::generated_part(name, group);
        } else if (name.parts.is_empty() && rest.starts_with("::")) || inside.starts_with("impl ") {
            rust::implementor(name, inside);
            signs.last_type = name.parts.len().checked_sub(1);
        } else if name.parts.is_empty() {
            return None;
        }
        return Some(rest);
    }
    // Clang's lambdas: 'lambda0'(int) and $_3
    if let Some(rest) = text.strip_prefix("'lambda") {
        name.push("::", "{lambda}");
        return Some(rest.split_once('\'')?.1);
    }
    let tilde = usize::from(text.starts_with('~'));
    let (word, rest) = text.split_at(tilde + first_word(&text[tilde..]).len());
    match word {
        "" => return None,
        "operator" if !rest.starts_with("::") => {
            let length = word.len() + operator_length(rest);
            name.push("::", &text[..length]);
            let rest = &text[length..];
            return Some(if rest.starts_with(" <") { &rest[1..] } else { rest });
        }
        _ if word.strip_prefix("$_").is_some_and(is_number) => name.push("::", "{lambda}"),
        _ if rust::is_hash(word) && !name.parts.is_empty() => name.language = Language::Rust,
        _ => name.push("::", word),
    }
    Some(rest)
}

/// The length of what follows the word `operator`: a symbol, `new[]`, or the type of a conversion.
fn operator_length(text: &str) -> usize {
    if !text.starts_with(' ') {
        let symbol =
            OPERATORS.iter().find(|symbol| text.starts_with(**symbol)).map_or(0, |symbol| symbol.len());
        // In `operator<<char>`, the second bracket opens the generics.
        let opens_generics = text.starts_with("<<") && !first_word(&text[2..]).is_empty();
        return if opens_generics { 1 } else { symbol };
    }
    let arguments = text.rfind("()").or_else(|| find_outside(text, "("));
    let is_allocation = text.starts_with(" new") || text.starts_with(" delete");
    if is_allocation { text.find('(') } else { arguments }.unwrap_or(text.len())
}

fn finish<'a>(mut name: Name<'a>, signs: &Signs) -> Option<Name<'a>> {
    if let [.., lambda, call] = &name.parts[..]
        && lambda.text.starts_with("{lambda")
        && call.text == "operator()"
    {
        name.parts.pop();
    }
    name.find_own_start(|part| part.starts_with('{'));
    // What a lambda contains is part of the function around the lambda.
    if let Some(lambda) = name.parts.iter().position(|part| part.text.starts_with("{lambda")) {
        name.own_start = lambda.saturating_sub(1);
    }
    let (scopes, own) = (&name.parts[..name.own_start], &name.parts.get(name.own_start)?.text);
    let Some(outermost) = scopes.first() else { return Some(name) };
    // A C++ program may have a `core::Engine`, but Rust's standard crates keep everything in modules.
    let is_in_module = scopes.get(1).is_some_and(|module| !is_capitalized(&module.text));
    if matches!(&*outermost.text, "core" | "alloc") && is_in_module {
        name.language = Language::Rust;
    }
    let innermost = &scopes[scopes.len() - 1].text;
    let is_member = own.trim_start_matches('~') == innermost;
    let named_type = scopes.iter().rposition(|part| is_capitalized(&part.text));
    let last_type = signs.last_type.filter(|&index| index < scopes.len()).max(named_type);
    name.class_end = match name.language {
        Language::Rust => last_type.map_or(0, |index| index + 1),
        // C++ writes `std::thread::join` and `boost::asio::write` alike, so an inner scope counts as a class.
        _ if is_member || last_type.is_some() || scopes.len() > 1 => scopes.len(),
        _ => 0,
    };
    if name.package.is_empty() && name.class_end != 1 {
        name.package = outermost.text.clone();
    }
    Some(name)
}
