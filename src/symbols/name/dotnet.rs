//! The names of .NET, as its tracer and its perf maps write them.

use super::brackets::{before_groups, find_outside, split_once_outside, split_outside};
use super::{Language, Name, is_word};

/// Whether a dotted name has a mark that only .NET makes.
pub(super) fn is_dotnet(text: &str) -> bool {
    (text.contains("] ") && text.contains("::"))
        || ["`", "+<", "..ctor", "..cctor", ">b__", ">g__"].iter().any(|mark| text.contains(mark))
}

// System.Collections.Generic.List`1[System.__Canon].Add(!0)
// instance void [Shop] Shop.Cart+<Load>d__4::MoveNext()[OptimizedTier1]
pub(super) fn method(text: &str) -> Option<Name<'_>> {
    let mut name = Name::new(Language::DotNet);
    let mut path = &text[..find_outside(text, "(").unwrap_or(text.len())];
    if let Some((before, after)) = path.rsplit_once("] ") {
        (name.place, path) = (before.rsplit_once('[').map(|(_, assembly)| assembly), after);
    }
    name.without_arguments = (path.len() < text.len()).then_some(path);
    let (class, method) = match split_once_outside(path, "::") {
        Some(halves) => halves,
        None => {
            let last = split_outside(path, ".").last()?;
            let class = path[..path.len() - last.len()].strip_suffix('.')?;
            // The second dot of `Cart..ctor` belongs to the method.
            class.strip_suffix('.').map_or((class, last), |class| (class, &path[class.len() + 1..]))
        }
    };
    let outermost = split_outside(class, "+").next()?;
    let simple_name = split_outside(outermost, ".").last()?;
    name.package = outermost[..outermost.len() - simple_name.len()].trim_end_matches('.').into();
    let mut state_machine = None;
    for (depth, nested) in split_outside(class, "+").enumerate() {
        if let Some((function, _)) = generated(nested) {
            state_machine = Some(function).filter(|function| !function.is_empty());
            break;
        }
        for piece in split_outside(nested, ".") {
            let word = before_groups(piece)?.split('`').next().filter(|word| is_word(word))?;
            name.push(if depth > 0 { "+" } else { "." }, word);
        }
    }
    (name.class_end, name.own_start) = (name.parts.len(), name.parts.len());
    match (state_machine, generated(method)) {
        (Some(function), _) => {
            name.push(".", function);
            name.push(".", method);
        }
        (None, Some((function, kind))) => {
            name.push(".", function);
            if let Some(local) = kind.strip_prefix("g__") {
                name.push(".", local.split('|').next()?);
            } else if kind.starts_with("b__") {
                name.push(".", "{lambda}");
            }
        }
        (None, None) => {
            name.push(".", before_groups(method).filter(|word| is_word(word.trim_start_matches('.')))?)
        }
    }
    Some(name)
}

/// The function that the compiler made something for, and what it made.
// <Load>d__4    <Main>b__0_0    <>c__DisplayClass1_0    <<Main>$>d__0
fn generated(part: &str) -> Option<(&str, &str)> {
    let (function, kind) = part.strip_prefix('<')?.trim_start_matches('<').split_once('>')?;
    Some((function, kind))
}
