//! Shortening names by their structure.

use foldhash::{HashMap, HashSet};

use super::text::{clip, printable};
use crate::profile::{Function, file_name};

/// The most characters of a function's own name, and of its class, module or file, that a label shows.
const LONGEST_NAME: usize = 38;
const LONGEST_SCOPE: usize = 30;
/// Outer scopes are added while they fit in this. The rest of a label's room is for telling namesakes apart.
const USUAL_SCOPE: usize = 24;

/// A function's own short name, and the class, module or file that it is in.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct ShortName {
    pub scope: String,
    pub name: String,
    /// The two as the language writes them together, if the scope is part of the whole name.
    joined: Option<String>,
}

impl ShortName {
    pub fn of(function: &Function) -> Self {
        let parsed = function.parsed_name();
        let tidy = |text: &str, limit| clip(&short_hashes(&printable(text)), limit);
        let name = tidy(&parsed.own(), LONGEST_NAME);
        let scope = tidy(&parsed.scope(USUAL_SCOPE), LONGEST_SCOPE);
        let goes_by_place = scope.is_empty() || (parsed.is_nameless() && parsed.place.is_some());
        if !goes_by_place {
            let joined = tidy(&parsed.within(&scope), LONGEST_SCOPE + LONGEST_NAME);
            return Self { scope, name, joined: Some(joined) };
        }
        let line = function.line.filter(|_| parsed.is_nameless());
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = parsed.place.map(telling_part).filter(|place| *place != name);
        let place = place.or_else(|| function.file.as_deref().map(|file| telling_part(file) + &line));
        let place = place.or_else(|| function.module.as_deref().map(module_label));
        Self { scope: tidy(&place.unwrap_or_default(), LONGEST_SCOPE), name, joined: None }
    }

    /// Names for one picture, no two of them alike.
    pub fn distinct(functions: &[&Function], in_full: bool) -> Vec<Self> {
        let place = |function: &Function| printable(&function.place().unwrap_or_default()).into_owned();
        let full = |function: &Function| Self {
            scope: place(function),
            name: printable(&function.name).into(),
            joined: None,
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
                let ShortName { scope, joined, .. } = &mut names[index];
                *joined = None;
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
        match &self.joined {
            Some(joined) => joined.clone(),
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
    let tidy = |words: &[&str]| {
        words.concat().trim_matches([':', ',', ' ', '/', '\\', '(', ')', '<', '>']).to_string()
    };
    let middles: Vec<&[&str]> = words.iter().map(|list| &list[start..list.len() - end]).collect();
    let firsts: HashSet<String> = middles.iter().map(|middle| tidy(&middle[..middle.len().min(1)])).collect();
    // Often the first word is enough, and the rest would end within brackets.
    let length = if firsts.len() == texts.len() { 1 } else { usize::MAX };
    middles.iter().map(|middle| clip(&tidy(&middle[..middle.len().min(length)]), 24)).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn namesakes_show_how_they_differ() {
        let functions = [
            Function::named("Slot<int>::fire"),
            Function::named("Slot<char>::fire"),
            Function::named("has<ctype<char> >(locale)"),
            Function::named("has<num_get<char, iterator<char> > >(locale)"),
            Function::named("setup").in_file("net/a.c"),
            Function::named("setup").in_file("gui/a.c"),
        ];
        let names = ShortName::distinct(&functions.each_ref(), false);
        assert_eq!(
            names.iter().map(ShortName::inline).collect::<Vec<_>>(),
            [
                "fire (Slot int)",
                "fire (Slot char)",
                "has (ctype)",
                "has (num_get)",
                "setup (a.c net)",
                "setup (a.c gui)"
            ]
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
