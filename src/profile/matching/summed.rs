//! Which functions of several runs are one function, when the runs are added up.
//!
//! It is decided once, from all the runs, so their order does not matter. Two functions of one run never merge.

use std::hash::Hash;

use foldhash::HashMap;

use super::RunSet;
use super::releases::Releases;
use crate::profile::Function;
use crate::symbols::name::without_build_marks;

/// A function as its runs spell it.
struct Member<'a> {
    index: usize,
    original: &'a Function,
    /// As it would be in the latest release.
    latest: Function,
}

/// Functions that are one, under the name and place of the first.
struct Merged<'a> {
    members: Vec<Member<'a>>,
    runs: RunSet,
}

/// What each of `functions` is to be called in the sum. `runs` says which runs have each.
pub(in crate::profile) fn names_in_sum(functions: &[&Function], runs: &[RunSet]) -> Vec<Function> {
    let releases = Releases::find(functions, runs);
    let member =
        |(index, &original): (usize, &_)| Member { index, original, latest: releases.latest(original) };
    let namesakes = group_by(functions.iter().enumerate().map(member), |member| {
        (without_build_marks(&member.latest.name), member.latest.file.clone(), member.latest.module.clone())
    });
    let mut all = Vec::with_capacity(namesakes.len());
    for members in namesakes {
        if is_moved_by_release(&members) && are_apart(&members, runs) {
            all.push(Merged::new(members, runs));
            continue;
        }
        for twins in group_by(members, |member| position(&member.latest)) {
            if are_apart(&twins, runs) {
                all.push(Merged::new(twins, runs));
            } else {
                let alike = group_by(twins, |member| member.latest.name.clone());
                all.extend(alike.into_iter().map(|members| Merged::new(members, runs)));
            }
        }
    }

    let mut names = vec![Function::default(); functions.len()];
    for namesakes in group_by(all, |merged| merged.function().name.clone()) {
        for merged in complete_places(namesakes) {
            for member in &merged.members {
                names[member.index] = merged.function().clone();
            }
        }
    }
    names
}

fn group_by<T, Key: Hash + Eq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> Key) -> Vec<Vec<T>> {
    let mut groups: HashMap<Key, Vec<T>> = HashMap::default();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_values().collect()
}

fn position(function: &Function) -> (Option<u32>, Option<u32>) {
    (function.line, function.column)
}

/// Whether no run has two of them.
fn are_apart(members: &[Member], runs: &[RunSet]) -> bool {
    let mut seen = RunSet::default();
    members.iter().all(|member| seen.join(&runs[member.index]))
}

/// A function with a name of its own may be on another line in each release, if it has no namesake in its file.
fn is_moved_by_release(members: &[Member]) -> bool {
    members.len() > 1
        && !members[0].original.parsed_name().is_nameless()
        && group_by(members, |member| (&member.original.file, &member.original.module)).len() == members.len()
}

impl<'a> Merged<'a> {
    fn new(mut members: Vec<Member<'a>>, runs: &[RunSet]) -> Self {
        // The latest release's spelling comes first.
        members.sort_by(|a, b| {
            (b.latest == *b.original, b.original).cmp(&(a.latest == *a.original, a.original))
        });
        let mut all = RunSet::default();
        for member in &members {
            all.join(&runs[member.index]);
        }
        Self { members, runs: all }
    }

    fn function(&self) -> &Function {
        &self.members[0].latest
    }
}

/// Which parts of its place a function has: its file, module, line and column.
type Known = [bool; 4];

fn known(function: &Function) -> Known {
    [function.file.is_some(), function.module.is_some(), function.line.is_some(), function.column.is_some()]
}

/// Some formats know less of a function's place. Such a function joins a namesake if only that one could be meant.
fn complete_places(namesakes: Vec<Merged>) -> Vec<Merged> {
    if namesakes.len() == 1 {
        return namesakes;
    }
    let mut levels = group_by(namesakes, |merged| known(merged.function()));
    // Descending, so that each comes after all that know more.
    levels.sort_by_key(|level| std::cmp::Reverse(known(level[0].function())));
    let mut done: Vec<Merged> = Vec::new();
    for level in levels {
        let parts @ [file, module, line, column] = known(level[0].function());
        let seen_so = |function: &Function| Function {
            file: function.file.clone().filter(|_| file),
            module: function.module.clone().filter(|_| module),
            line: function.line.filter(|_| line),
            column: function.column.filter(|_| column),
            ..Function::default()
        };
        let mut sole: HashMap<Function, Option<usize>> = HashMap::default();
        for (index, merged) in done.iter().enumerate() {
            if known(merged.function()).iter().zip(parts).all(|(&has, needed)| has || !needed) {
                sole.entry(seen_so(merged.function())).and_modify(|sole| *sole = None).or_insert(Some(index));
            }
        }
        for merged in level {
            match sole.get(&seen_so(merged.function())) {
                Some(&Some(index)) if !done[index].runs.meets(&merged.runs) => {
                    done[index].runs.join(&merged.runs);
                    done[index].members.extend(merged.members);
                }
                _ => done.push(merged),
            }
        }
    }
    done
}
