//! What a FUNCTION or PATTERN on the command line picks.

use regex::{Regex, RegexBuilder};

use super::QueryError;
use crate::profile::{Function, FunctionId, ShortName, file_name};
use crate::symbols::name::last_word;

const SUGGESTIONS: usize = 5;

type Candidate<'a> = (FunctionId, &'a Function);

/// An exact name or a label if something has it, else a substring in any letter case, or with `re:` a regular expression.
pub(crate) struct Pattern {
    text: String,
    regex: Option<Regex>,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self, QueryError> {
        let regex = text.strip_prefix("re:").map(|expression| RegexBuilder::new(expression).build());
        Ok(Self {
            text: text.into(),
            regex: regex.transpose().map_err(|error| QueryError::BadPattern(error.to_string()))?,
        })
    }

    pub fn is_regex(&self) -> bool {
        self.regex.is_some()
    }

    /// Tells whether a text holds it, or matches it.
    fn matcher(&self) -> impl Fn(&str) -> bool {
        let lowercase = self.text.to_lowercase();
        move |text| match &self.regex {
            Some(regex) => regex.is_match(text),
            None => text.to_lowercase().contains(&lowercase),
        }
    }

    /// The values of a key that it picks. A run's file name is as exact as its whole path.
    pub fn select_values<'v>(&self, values: impl Iterator<Item = &'v str> + Clone) -> Vec<&'v str> {
        let (is_path_end, fits) = (|value: &str| file_name(value) == self.text, self.matcher());
        let tests: [&dyn Fn(&str) -> bool; 3] = [&|value| value == self.text, &is_path_end, &fits];
        let mut picks =
            tests.iter().map(|test| values.clone().filter(|value| test(value)).collect::<Vec<_>>());
        picks.find(|picked| !picked.is_empty()).unwrap_or_default()
    }

    /// The `candidates` that it names, of which the caller wants one. They are functions of `table`.
    pub fn pick(&self, table: &[Function], candidates: &[Candidate]) -> Vec<FunctionId> {
        let has_spelling = |is_spelled: fn(&Function, &str) -> bool| {
            those(candidates, |function| self.might_name(function) && is_spelled(function, &self.text))
        };
        first_found(&[
            &|| self.exact(candidates),
            &|| self.labelled(table, candidates),
            &|| has_spelling(is_without_arguments),
            &|| has_spelling(is_own_name),
            &|| self.search(candidates, false),
            &|| self.cut_labels(table, candidates),
        ])
    }

    /// Every candidate that it matches, by name, label, file or module.
    pub fn select(&self, table: &[Function], candidates: &[Candidate]) -> Vec<FunctionId> {
        let inexact = || {
            let mut found = self.search(candidates, true);
            found.extend(self.labelled(table, candidates));
            found.sort_unstable();
            found.dedup();
            found
        };
        first_found(&[&|| self.exact(candidates), &inexact])
    }

    /// The candidates whose names hold it or match it. With `in_places` it looks in files and modules too.
    pub fn search(&self, candidates: &[Candidate], in_places: bool) -> Vec<FunctionId> {
        let fits = self.matcher();
        // A JVM writes `java/util`, and people write `java.util`.
        let in_name = |name: &str| {
            fits(name) || (self.text.contains('.') && name.contains('/') && fits(&name.replace('/', ".")))
        };
        let in_place = |function: &Function| {
            [&function.file, &function.module].into_iter().flatten().any(|place| fits(place))
        };
        first_found(&[
            &|| those(candidates, |function| in_name(&function.name) || (in_places && in_place(function))),
            // Such as `vector::push_back` or `conn.serve`, where generics or a receiver's brackets are in the way.
            &|| those(candidates, |function| !self.is_regex() && fits(&function.parsed_name().bare())),
            &|| those(candidates, |function| self.is_cut_from(&function.name)),
        ])
    }

    fn exact(&self, candidates: &[Candidate]) -> Vec<FunctionId> {
        those(candidates, |function| {
            self.text.starts_with(&function.name)
                && (self.text == function.name || self.text == function.qualified_name())
        })
    }

    /// The candidates whose label it is.
    fn labelled(&self, table: &[Function], candidates: &[Candidate]) -> Vec<FunctionId> {
        let likely = those(candidates, |function| self.might_name(function));
        let labels = ShortName::in_table(table, &likely);
        let is_label = |(id, label): &(FunctionId, ShortName)| {
            label.is_written_as(&self.text) || ShortName::in_full(&table[*id]).is_written_as(&self.text)
        };
        first_found(&[
            &|| {
                likely
                    .iter()
                    .copied()
                    .zip(labels.iter().cloned())
                    .filter(is_label)
                    .map(|(id, _)| id)
                    .collect()
            },
            // Where namesakes share a label, as in a flame graph, it names them all.
            &|| likely.iter().copied().filter(|&id| is_label(&(id, ShortName::of(&table[id])))).collect(),
        ])
    }

    /// The candidates whose label it is, after a terminal has cut that to fit.
    fn cut_labels(&self, table: &[Function], candidates: &[Candidate]) -> Vec<FunctionId> {
        let Some((start, end)) = self.text.split_once('…') else { return Vec::new() };
        let end = end.rsplit('…').next().unwrap_or(end);
        let all = those(candidates, |_| true);
        let labels = ShortName::in_table(table, &all).into_iter().map(|label| label.inline());
        all.iter()
            .zip(labels)
            .filter(|(_, label)| label.starts_with(start) && label.ends_with(end))
            .map(|(&id, _)| id)
            .collect()
    }

    /// Whether it might pick `function`, whatever other functions there turn out to be.
    pub fn might_pick(&self, function: &Function) -> bool {
        self.might_name(function) || !self.search(&[(FunctionId::new(0), function)], false).is_empty()
    }

    /// A quick test that every spelling of a function's name passes.
    fn might_name(&self, function: &Function) -> bool {
        let has_last_word = || self.text.contains(&*last_word(&function.name, function.file.as_deref()));
        // A label cuts a long word short, and escapes a control character.
        let has_label =
            || self.text.contains(['…', '\\']) && self.text.contains(&ShortName::of(function).name);
        !self.is_regex() && (has_last_word() || has_label())
    }

    /// Whether it is `name` with `…` in place of a part, as when a line is cut to fit.
    fn is_cut_from(&self, name: &str) -> bool {
        let Some((start, end)) = self.text.split_once('…') else { return false };
        name.split_once(start).is_some_and(|(_, rest)| rest.contains(end))
    }

    /// The names most like this one, to suggest where it picks nothing.
    pub fn near_names<'f>(
        &self,
        candidates: impl Iterator<Item = (FunctionId, &'f Function)>,
    ) -> Vec<String> {
        let words = |name: &str| -> Vec<String> {
            let words =
                name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
            words.take(12).map(|word| word.chars().take(80).flat_map(char::to_lowercase).collect()).collect()
        };
        let wanted = words(&self.text);
        let likeness = |name: &str| {
            let words = words(name);
            let best = |wanted: &String| {
                words
                    .iter()
                    .map(|word| strsim::normalized_damerau_levenshtein(wanted, word))
                    .fold(0.0, f64::max)
            };
            wanted.iter().map(best).sum::<f64>() / wanted.len() as f64
        };
        let mut scored: Vec<(f64, &str)> = candidates
            .map(|(_, function)| (likeness(&function.name), &*function.name))
            .filter(|&(score, _)| score >= 0.6)
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1.len(), a.1).cmp(&(b.1.len(), b.1))));
        scored.dedup();
        scored.into_iter().take(SUGGESTIONS).map(|(_, name)| name.into()).collect()
    }
}

fn those(candidates: &[Candidate], test: impl Fn(&Function) -> bool) -> Vec<FunctionId> {
    candidates.iter().filter(|(_, function)| test(function)).map(|&(id, _)| id).collect()
}

fn first_found(searches: &[&dyn Fn() -> Vec<FunctionId>]) -> Vec<FunctionId> {
    searches.iter().map(|search| search()).find(|found| !found.is_empty()).unwrap_or_default()
}

/// Whether `text` is the name without its argument list, with or without its generics.
fn is_without_arguments(function: &Function, text: &str) -> bool {
    let name = function.parsed_name();
    name.without_arguments == Some(text) || name.bare() == text
}

fn is_own_name(function: &Function, text: &str) -> bool {
    ShortName::of(function).name == text
}
