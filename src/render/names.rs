//! Shortening names by their structure.

use foldhash::HashMap;

use super::text::{clip, printable};
use crate::profile::{Function, file_name};

const LONGEST_NAME: usize = 38;
const LONGEST_SCOPE: usize = 30;
/// What compilers append to the copies that they make of a function.
const CLONE_MARKS: [&str; 8] =
    ["@@", ".lto_priv.", ".isra.", ".constprop.", ".part.", ".llvm.", ".abi0", " [clone "];

/// A function's own short name, and the class, module or file that it is in.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct ShortName {
    pub scope: String,
    pub name: String,
    /// What stands between the two in the whole name, if the scope is part of that.
    joint: Option<&'static str>,
}

impl ShortName {
    pub fn of(function: &Function) -> Self {
        let (scope, name) = split(&short_hashes(&printable(&function.name)));
        let is_nameless = name.starts_with(['(', '<', '{']);
        let line = function.line.filter(|_| is_nameless).map(|line| format!(":{line}")).unwrap_or_default();
        let file = function.file.as_deref().map(|file| telling_part(file) + &line);
        let place = file.or(function.module.as_deref().map(module_label));
        let ends_whole =
            |joint: &&str| !scope.is_empty() && function.name.contains(&format!("{joint}{name}"));
        let joint = ["::", "->", "\\", "#", "."].into_iter().find(ends_whole);
        let scope = if scope.is_empty() { printable(&place.unwrap_or_default()).into() } else { scope };
        Self { scope: clip(&scope, LONGEST_SCOPE), name: clip(&name, LONGEST_NAME), joint }
    }

    /// Names for one picture, no two of them alike.
    pub fn distinct(functions: &[&Function], in_full: bool) -> Vec<Self> {
        let place = |function: &Function| printable(&function.place().unwrap_or_default()).into_owned();
        let full = |function: &Function| Self {
            scope: place(function),
            name: printable(&function.name).into(),
            joint: None,
        };
        let mut names: Vec<Self> = functions
            .iter()
            .map(|function| if in_full { full(function) } else { Self::of(function) })
            .collect();
        for group in namesakes(&names) {
            let whole: Vec<String> =
                group.iter().map(|&index| printable(&functions[index].name).into()).collect();
            let places: Vec<String> = group.iter().map(|&index| place(functions[index])).collect();
            let by_place = whole.iter().all(|name| *name == whole[0]);
            for (&index, difference) in group.iter().zip(differences(if by_place { &places } else { &whole }))
            {
                let ShortName { scope, joint, .. } = &mut names[index];
                *joint = None;
                *scope = if scope.is_empty() || difference.contains(&*scope) {
                    difference
                } else {
                    format!("{scope} {difference}").trim_end().into()
                };
            }
        }
        for group in namesakes(&names) {
            group.iter().zip(1..).for_each(|(&index, number)| names[index].name += &format!(" #{number}"));
        }
        names
    }

    /// On one line, as in `Shop\Pricing::formatPrice` or `setup (net.c)`.
    pub fn inline(&self) -> String {
        match self.joint {
            Some(joint) => format!("{}{joint}{}", self.scope, self.name),
            None if self.scope.is_empty() => self.name.clone(),
            None => format!("{} ({})", self.name, self.scope),
        }
    }
}

fn namesakes(names: &[ShortName]) -> Vec<Vec<usize>> {
    let mut groups: HashMap<[&str; 2], Vec<usize>> = HashMap::default();
    names
        .iter()
        .enumerate()
        .for_each(|(index, name)| groups.entry([&name.scope, &name.name]).or_default().push(index));
    groups.into_values().filter(|group| group.len() > 1).collect()
}

/// The words in which some texts differ.
fn differences(texts: &[String]) -> Vec<String> {
    let words: Vec<Vec<&str>> = texts
        .iter()
        .map(|text| text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect())
        .collect();
    let shortest = words.iter().map(Vec::len).min().unwrap_or(0);
    let start = (0..shortest).take_while(|&at| words.iter().all(|list| list[at] == words[0][at])).count();
    let end = (1..=shortest - start)
        .take_while(|&back| {
            words.iter().all(|list| list[list.len() - back] == words[0][words[0].len() - back])
        })
        .count();
    let middle = |list: &Vec<&str>| {
        list[start..list.len() - end].concat().trim_matches([':', ',', ' ', '/', '\\', ')', '>']).to_string()
    };
    words.iter().map(|list| clip(&middle(list), 24)).collect()
}

fn module_label(module: &str) -> String {
    if module.starts_with("[kernel") { "kernel" } else { file_name(module).trim_matches(['[', ']']) }.into()
}

/// Six digits tell the hashes in generated names apart as well as 32 or 64 do.
fn short_hashes(name: &str) -> String {
    let words = name.split_inclusive(|c: char| !c.is_ascii_hexdigit());
    let shorten = |word: &str| match word.trim_end_matches(|c: char| !c.is_ascii_hexdigit()).len() {
        digits @ 24.. => format!("{}…{}", &word[..6], &word[digits..]),
        _ => word.into(),
    };
    words.map(shorten).collect()
}

/// A file's name, with its folder where the name alone says nothing.
fn telling_part(path: &str) -> String {
    let name = file_name(path);
    let folder = file_name(&path[..path.rfind(name).unwrap_or(0)]);
    let is_generic = ["index.", "__init__.", "__main__.", "mod.", "lib.", "main."]
        .iter()
        .any(|stem| name.starts_with(stem));
    if is_generic && !folder.is_empty() { format!("{folder}/{name}") } else { name.into() }
}

/// The scope and short name within a whole name.
fn split(name: &str) -> (String, String) {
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

    #[test]
    fn namesakes_show_how_they_differ() {
        let functions = [
            Function::named("Slot<int>::fire"),
            Function::named("Slot<char>::fire"),
            Function::named("setup").in_file("net/a.c"),
            Function::named("setup").in_file("gui/a.c"),
        ];
        let names = ShortName::distinct(&functions.each_ref(), false);
        assert_eq!(
            names.iter().map(ShortName::inline).collect::<Vec<_>>(),
            ["fire (Slot int)", "fire (Slot char)", "setup (a.c net)", "setup (a.c gui)"]
        );
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded(512))]
        #[test]
        fn labels_are_never_empty_or_equal(names in proptest::collection::hash_set("(operator|[ab<>():.é# *\\[\\]-]| as ){1,9}", 1..8)) {
            let functions: Vec<Function> = names.iter().map(Function::named).collect();
            let labels = ShortName::distinct(&functions.iter().collect::<Vec<_>>(), false);
            proptest::prop_assert!(namesakes(&labels).is_empty() && labels.iter().all(|label| !label.name.is_empty()), "{labels:?}");
        }
    }
}
