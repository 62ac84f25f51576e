//! What a FUNCTION or PATTERN on the command line picks.

use regex::{Regex, RegexBuilder};

use super::QueryError;
use crate::profile::{Function, FunctionId, file_name};

const SUGGESTIONS: usize = 5;

/// An exact name if something has that name, else a substring in any letter case, or with `re:` a regular expression.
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

    /// The `candidates` that it picks. With `in_places` it looks in files and modules too.
    pub fn select<'f>(
        &self,
        candidates: impl Iterator<Item = (FunctionId, &'f Function)> + Clone,
        in_places: bool,
    ) -> Vec<FunctionId> {
        let is_exact = |function: &Function| {
            self.text.starts_with(&function.name)
                && (self.text == function.name || self.text == function.qualified_name())
        };
        let exact: Vec<FunctionId> =
            candidates.clone().filter(|(_, function)| is_exact(function)).map(|(id, _)| id).collect();
        if exact.is_empty() { self.search(candidates, in_places) } else { exact }
    }

    /// As [`Self::select`], but an exact name is only one match among the others.
    pub fn search<'f>(
        &self,
        candidates: impl Iterator<Item = (FunctionId, &'f Function)>,
        in_places: bool,
    ) -> Vec<FunctionId> {
        let fits = self.matcher();
        let in_place = |function: &Function| {
            [&function.file, &function.module].into_iter().flatten().any(|place| fits(place))
        };
        candidates
            .filter(|(_, function)| fits(&function.name) || (in_places && in_place(function)))
            .map(|(id, _)| id)
            .collect()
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
