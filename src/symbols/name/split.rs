//! Finding the scope and the short name in the whole names of many languages.

use super::LONGEST_SCOPE;
use crate::profile::{Function, file_name};

/// What compilers append to the copies that they make of a function.
const CLONE_MARKS: [&str; 8] =
    ["@@", ".lto_priv.", ".isra.", ".constprop.", ".part.", ".llvm.", ".abi0", " [clone "];

/// The scope and short name within a whole name.
pub(crate) fn split(name: &str) -> (String, String) {
    let owned = |(scope, name): (&str, &str)| (scope.to_string(), name.to_string());
    python_builtin(name)
        .or_else(|| php_closure(name))
        .or_else(|| script(name))
        .or_else(|| v8_jit(name))
        .map_or_else(|| qualified(name), owned)
}

// <method 'match' of 're.Pattern' objects>
// <built-in method builtins.exec>
fn python_builtin(name: &str) -> Option<(&str, &str)> {
    if let Some(rest) = name.strip_prefix("<method '") {
        return rest.strip_suffix("' objects>")?.split_once("' of '").map(|(method, class)| (class, method));
    }
    let builtin = name.strip_prefix("<built-in ")?.strip_suffix('>')?.split(' ').nth(1)?;
    Some(builtin.rsplit_once('.').unwrap_or(("builtins", builtin)))
}

// {closure:/app/src/boot.php:6-192}
fn php_closure(name: &str) -> Option<(&str, &str)> {
    name.split_once("{closure:").map(|(_, place)| (file_name(place.trim_end_matches('}')), "{closure}"))
}

// require_once::/app/src/boot.php
fn script(name: &str) -> Option<(&str, &str)> {
    let (verb, path) = name
        .split_once("::")
        .filter(|(verb, _)| verb.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'))
        .unwrap_or(("", name));
    let is_script = [".php", ".inc", ".phtml"].iter().any(|ending| path.ends_with(ending))
        || (path.starts_with('/') && !path.contains(' '));
    (is_script || path.ends_with("eval()'d code")).then(|| (verb, file_name(path)))
}

// JS:*render /app/view.js:12:3
fn v8_jit(name: &str) -> Option<(&str, &str)> {
    let rest = ["JS:", "LazyCompile:", "Function:", "Eval:", "Script:"]
        .iter()
        .find_map(|tier| name.strip_prefix(tier))?;
    let (function, place) = rest.trim_start_matches(['*', '~', '^', '+', '\'']).rsplit_once(' ')?;
    Some((file_name(place), if function.is_empty() { Function::ANONYMOUS } else { function }))
}

fn qualified(whole: &str) -> (String, String) {
    let end = CLONE_MARKS
        .iter()
        .filter_map(|mark| whole.find(mark))
        .filter(|&at| at > 0)
        .min()
        .unwrap_or(whole.len());
    let bare = without_brackets(&whole[..end]);
    let is_phrase = bare.contains(' ') && !bare.contains("::");
    let separators: &[&str] = match () {
        () if ["::", "->", "\\"].iter().any(|separator| bare.contains(separator)) => {
            &["::", "->", "\\", "#", "."]
        }
        () if is_phrase => &["#"],
        () => &["#", "."],
    };
    let is_hash = |part: &str| {
        part.len() == 17 && part.starts_with('h') && part[1..].bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    // These say nothing without the function that they are in.
    let is_dependent = |part: &str| {
        let stem = part.trim_end_matches(|c: char| c.is_ascii_digit());
        ["", "func", "gowrap", "deferwrap", "cold", "operator()"].contains(&stem) || part.starts_with('{')
    };
    let last_split = |text: &str| {
        let searched =
            &text[..text.rfind("operator").filter(|&at| !text[at..].contains("::")).unwrap_or(text.len())];
        separators
            .iter()
            .filter_map(|separator| searched.rfind(separator).map(|at| (at, at + separator.len())))
            .max()
            .filter(|&(at, _)| at > 0)
    };

    let mut bare = bare.as_str();
    if let Some((at, _)) = last_split(bare).filter(|&(_, start)| is_hash(&bare[start..])) {
        bare = &bare[..at];
    }
    let (mut scope_end, mut name_start) = (bare.len(), 0);
    while let Some((at, start)) = last_split(&bare[..scope_end]) {
        let is_named = !is_dependent(&bare[start..scope_end]) && !bare[..at].ends_with('.');
        scope_end = at;
        if is_named {
            name_start = start;
            break;
        }
    }
    if name_start == 0 {
        return (String::new(), if bare.is_empty() { whole.into() } else { bare.into() });
    }
    // A return type or a Go or Java package path says least.
    let mut scope =
        bare[..scope_end].rsplit([' ', '/']).next().unwrap_or_default().trim_end_matches([';', '.']);
    let next_part = |scope: &str| {
        separators.iter().filter_map(|separator| scope.find(separator).map(|at| at + separator.len())).min()
    };
    while let Some(start) = next_part(scope).filter(|_| scope.len() > LONGEST_SCOPE - 6) {
        scope = &scope[start..];
    }
    let prefix = if bare.starts_with("block ") { "block in " } else { "" };
    (scope.into(), format!("{prefix}{}", &bare[name_start..]))
}

/// Drops argument lists and generics. `<T as Trait>::f` keeps `T`, and Go's `(*T)` becomes `T`.
fn without_brackets(name: &str) -> String {
    if name == "main()" {
        return name.into();
    }
    let name = name.replace("(anonymous namespace)::", "").replace("{{closure}}", "{closure}");
    let (mut bare, mut depth, mut kept_depth) = (String::with_capacity(name.len()), 0usize, 0);
    let mut rest = name.as_str();
    while let Some(c) = rest.chars().next() {
        let shown = depth == kept_depth;
        let mut length = c.len_utf8();
        match c {
            'o' if rest.starts_with("operator") => {
                let symbol = rest[8..]
                    .strip_prefix("()")
                    .unwrap_or_else(|| rest[8..].trim_start_matches(|c| "<>=[]-!+*/&|^%~".contains(c)));
                length = rest.len() - symbol.len();
                bare.push_str(if shown { &rest[..length] } else { "" });
            }
            '-' if rest.starts_with("->") => {
                length = 2;
                bare.push_str(if shown { "->" } else { "" });
            }
            ' ' if shown && depth > 0 && rest.starts_with(" as ") => kept_depth -= 1,
            '(' | '<' | '[' => {
                let starts_part = bare.is_empty() || bare.ends_with(['.', ' ', '#']);
                let names_type =
                    shown && starts_part && (rest.starts_with("(*") || (c == '<' && rest.contains(">::")));
                // Such as (garbage collector), <module> or [unknown].
                let is_name = shown && starts_part && !names_type;
                if is_name {
                    length = rest.find([')', '>', ']']).map_or(rest.len(), |at| at + 1);
                    bare.push_str(&rest[..length]);
                } else {
                    length += usize::from(rest.starts_with("(*"));
                    (depth, kept_depth) = (depth + 1, kept_depth + usize::from(names_type));
                }
            }
            ')' | '>' | ']' if depth > 0 => (depth, kept_depth) = (depth - 1, kept_depth.min(depth - 1)),
            _ => bare.extend(shown.then_some(c)),
        }
        rest = &rest[length..];
    }
    bare.replace("::::", "::").replace(" const", "").trim().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_shorten_by_structure() {
        for (whole, scope, name) in [
            ("main()", "", "main()"),
            ("Shop\\Pricing::formatPrice", "Shop\\Pricing", "formatPrice"),
            ("Symfony\\Component\\Console\\Application->doRun", "Console\\Application", "doRun"),
            ("load::Extension/CoreExtension.php", "load", "CoreExtension.php"),
            ("{closure:/usr/share/php/Twig/autoload.php:6-192}", "autoload.php:6-192", "{closure}"),
            ("go/token.(*File).unpack", "token.File", "unpack"),
            ("runtime.gcBgMarkWorker.func2", "runtime", "gcBgMarkWorker.func2"),
            ("slices.SortFunc[go.shape.[]int]", "slices", "SortFunc"),
            (
                "std::vector<int, std::allocator<int> >::push_back(int const&) const",
                "std::vector",
                "push_back",
            ),
            ("(anonymous namespace)::Grid<(Axis)1>::scan", "Grid", "scan"),
            ("Log::operator<<(char)", "Log", "operator<<"),
            (
                "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop::h0123456789abcdef",
                "alloc::vec::Vec",
                "drop",
            ),
            ("app::run::{{closure}}", "app", "run::{closure}"),
            ("java/util/HashMap.get", "HashMap", "get"),
            ("RDoc::Markup::Parser#tokenize", "RDoc::Markup::Parser", "tokenize"),
            ("block in <main>", "", "block in <main>"),
            ("<method 'match' of 're.Pattern' objects>", "re.Pattern", "match"),
            ("JS:*render /app/view.js:12:3", "view.js:12:3", "render"),
            ("update_one_slot.lto_priv.0", "", "update_one_slot"),
            ("(garbage collector)", "", "(garbage collector)"),
        ] {
            assert_eq!(split(whole), (scope.into(), name.into()), "{whole}");
        }
    }
}
