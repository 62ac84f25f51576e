//! Telling apart functions that have the same short name.

use foldhash::{HashMap, HashSet};

use super::ShortName;
use crate::profile::{Function, FunctionId};
use crate::symbols::name::{clip, last_word, printable};

/// The most characters that are added to tell namesakes apart.
const LONGEST_DIFFERENCE: usize = 24;

impl ShortName {
    /// The names of the `wanted` functions. Each differs from that of every other function in `table`, shown or
    /// not, so a function has one name in every view, and that name picks it.
    pub fn in_table(table: &[Function], wanted: &[FunctionId]) -> Vec<Self> {
        fn word(function: &Function) -> std::borrow::Cow<'_, str> {
            last_word(&function.name, function.file.as_deref())
        }
        let words: HashSet<_> = wanted.iter().map(|&id| word(&table[id])).collect();
        let rivals: Vec<usize> =
            (0..table.len()).filter(|&index| words.contains(&word(&table[index]))).collect();
        let names = Self::distinct(&rivals.iter().map(|&index| &table[index]).collect::<Vec<_>>());
        let name_of = |id: &FunctionId| names[rivals.partition_point(|&index| index < id.index())].clone();
        wanted.iter().map(name_of).collect()
    }

    fn distinct(functions: &[&Function]) -> Vec<Self> {
        let mut names: Vec<Self> = functions.iter().map(|function| Self::of(function)).collect();
        // What tells most comes first: the rest of the name, then the file, the module and the line.
        let aspects: [fn(&Function) -> String; 3] = [
            |function| function.name.clone(),
            |function| function.file.clone().unwrap_or_default(),
            |function| function.module.clone().unwrap_or_default(),
        ];
        let mut groups = namesakes(&names, 0..names.len());
        let plain: Vec<(usize, String)> =
            groups.iter().flatten().map(|&index| (index, names[index].inline())).collect();
        for aspect in aspects {
            for group in &groups {
                let texts: Vec<String> =
                    group.iter().map(|&index| printable(&aspect(functions[index])).into()).collect();
                for (&index, difference) in group.iter().zip(differences(&texts)) {
                    names[index].add(&difference);
                }
            }
            groups = namesakes(&names, groups.into_iter().flatten());
        }
        for &index in groups.iter().flatten() {
            names[index].add_position(functions[index]);
        }
        // A name without its arguments stands for every overload, so it cannot be the label of one.
        for (index, label) in plain {
            if names[index].inline() == label {
                names[index].add(&arguments(functions[index]));
            }
        }
        for mut group in namesakes(&names, 0..names.len()) {
            // The numbers must not depend on the order in which functions were read.
            group.sort_by_key(|&index| functions[index]);
            for (index, number) in group.into_iter().zip(1..) {
                names[index].add(&format!("#{number}"));
            }
        }
        names
    }

    fn add(&mut self, difference: &str) {
        if difference.is_empty() {
            return;
        }
        if let Some(joined) = &mut self.joined {
            *joined += &format!(" ({difference})");
        }
        self.scope = format!("{} {difference}", self.scope).trim_start().into();
    }

    fn add_position(&mut self, function: &Function) {
        let Some(line) = function.line else { return };
        let line = format!(":{line}");
        match (&self.joined, function.column) {
            (Some(_), _) => self.add(&format!("line {}", &line[1..])),
            (None, Some(column)) if self.scope.ends_with(&line) => self.scope += &format!(":{column}"),
            (None, _) if self.scope.ends_with(&line) => {}
            (None, _) => self.scope += &line,
        }
    }
}

fn arguments(function: &Function) -> String {
    let list = function.parsed_name().without_arguments.and_then(|stem| function.name.split_once(stem));
    let Some((list, _)) = list.and_then(|(_, rest)| rest.strip_prefix('(')?.rsplit_once(')')) else {
        return String::new();
    };
    if list.is_empty() { "no arguments".into() } else { clip(&printable(list), LONGEST_DIFFERENCE) }
}

/// The groups, among `indexes`, of names that read alike.
fn namesakes(names: &[ShortName], indexes: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut groups: HashMap<String, Vec<usize>> = HashMap::default();
    for index in indexes {
        groups.entry(names[index].inline()).or_default().push(index);
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}

/// For each text, a few words in which it differs from the others.
fn differences(texts: &[String]) -> Vec<String> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let words: Vec<Vec<&str>> = texts
        .iter()
        .map(|text| text.split(|c| !is_word(c)).filter(|word| !word.is_empty()).collect())
        .collect();
    let mut holders: HashMap<&str, HashSet<&str>> = HashMap::default();
    for (text, words) in texts.iter().zip(&words) {
        for word in words {
            holders.entry(word).or_default().insert(text);
        }
    }
    let distinct_texts = texts.iter().collect::<HashSet<_>>().len();
    // The word that the fewest others have, and of those the first.
    let rarest = |words: &Vec<&str>| {
        let word = words.iter().min_by_key(|word| holders[*word].len());
        let telling = word.filter(|word| holders[*word].len() < distinct_texts);
        telling.map(|word| clip(word, LONGEST_DIFFERENCE)).unwrap_or_default()
    };
    words.iter().map(rarest).collect()
}
