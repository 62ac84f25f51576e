//! Pairing the functions of two profiles that are compared. The code may have been edited in between.

use foldhash::{HashMap, HashSet};

use super::RunSet;
use super::releases::{Releases, folders_of, is_source_file};
use crate::profile::{Function, FunctionId, file_name};
use crate::symbols::name::{is_stamp, line_in, stable_name};

/// Larger groups of namesakes in one file stay unmatched, which keeps matching linear.
const MOST_PAIRS: usize = 250_000;

/// One table for both profiles, which starts with the later one's, and the place in it of each earlier function.
pub(crate) fn pair_functions(later: &[Function], earlier: &[Function]) -> (Vec<Function>, Vec<FunctionId>) {
    let ids: HashMap<&Function, FunctionId> = later.iter().zip(FunctionId::all(later.len())).collect();
    let mut places: Vec<Option<FunctionId>> =
        earlier.iter().map(|function| ids.get(function).copied()).collect();
    if places.contains(&None) {
        pair_strays(later, earlier, &mut places);
    }
    let mut table = later.to_vec();
    let mut add = |function: &Function| {
        table.push(function.clone());
        FunctionId::new(table.len() - 1)
    };
    let places =
        earlier.iter().zip(places).map(|(function, place)| place.unwrap_or_else(|| add(function))).collect();
    (table, places)
}

/// Unpaired functions that could be the same, by their indexes.
#[derive(Default)]
struct Strays {
    earlier: Vec<usize>,
    later: Vec<usize>,
}

fn pair_strays(later: &[Function], earlier: &[Function], places: &mut [Option<FunctionId>]) {
    let mut is_taken = vec![false; later.len()];
    for &id in places.iter().flatten() {
        is_taken[id] = true;
    }
    let mut by_name: HashMap<String, Strays> = HashMap::default();
    for index in (0..earlier.len()).filter(|&index| places[index].is_none()) {
        by_name.entry(stable_name(&earlier[index].name)).or_default().earlier.push(index);
    }
    for index in (0..later.len()).filter(|&index| !is_taken[index]) {
        if let Some(strays) = by_name.get_mut(&stable_name(&later[index].name)) {
            strays.later.push(index);
        }
    }
    by_name.retain(|_, strays| !strays.later.is_empty());
    if by_name.is_empty() {
        return;
    }

    let layout = Layout::new(later, earlier);
    let position = |function: &Function| (function.line.or(line_in(&function.name)), function.column);
    for strays in by_name.into_values().flat_map(|strays| strays.by_file_name(later, earlier)) {
        let mut pairs = Vec::new();
        for &old in &strays.earlier {
            pairs.extend(strays.later.iter().filter_map(|&new| Some((layout.likeness(new, old)?, old, new))));
        }
        // The most alike first. Those that are equally so pair up in the order of their lines.
        pairs.sort_by_cached_key(|&(likeness, old, new)| {
            (std::cmp::Reverse(likeness), position(&earlier[old]), position(&later[new]), old, new)
        });
        for (_, old, new) in pairs {
            if places[old].is_none() && !std::mem::replace(&mut is_taken[new], true) {
                places[old] = Some(FunctionId::new(new));
            }
        }
    }
}

impl Strays {
    /// Namesakes can number thousands, so they are only compared within one file name, unless some have no file.
    fn by_file_name(self, later: &[Function], earlier: &[Function]) -> Vec<Self> {
        let mut all =
            self.earlier.iter().map(|&old| &earlier[old]).chain(self.later.iter().map(|&new| &later[new]));
        let mut groups = Vec::new();
        if all.any(|function| function.file.is_none()) {
            groups.push(self);
        } else {
            let mut by_file: HashMap<Option<&str>, Self> = HashMap::default();
            for old in self.earlier {
                by_file.entry(earlier[old].file.as_deref().map(file_name)).or_default().earlier.push(old);
            }
            for new in self.later {
                by_file.entry(later[new].file.as_deref().map(file_name)).or_default().later.push(new);
            }
            groups.extend(by_file.into_values());
        }
        groups.retain(|group| group.earlier.len() * group.later.len() <= MOST_PAIRS);
        groups
    }
}

/// Where the two profiles have their files, once they are taken to be of one release.
struct Layout {
    later: Vec<Function>,
    earlier: Vec<Function>,
    /// The paths that both have, and the folders of those that are source files.
    shared_paths: HashSet<String>,
    program_folders: HashSet<String>,
}

impl Layout {
    fn new(later: &[Function], earlier: &[Function]) -> Self {
        let mut runs = vec![RunSet::of(0); later.len()];
        runs.resize(later.len() + earlier.len(), RunSet::of(1));
        let releases = Releases::find(&later.iter().chain(earlier).collect::<Vec<_>>(), &runs);
        let [later, earlier]: [Vec<Function>; 2] =
            [later, earlier].map(|side| side.iter().map(|function| releases.latest(function)).collect());
        let in_both = |part: fn(&Function) -> &Option<String>| {
            let [later, earlier]: [HashSet<&String>; 2] =
                [&later, &earlier].map(|side| side.iter().flat_map(part).collect());
            later.intersection(&earlier).map(|&path| path.clone()).collect::<Vec<String>>()
        };
        let (files, modules) = (in_both(|function| &function.file), in_both(|function| &function.module));
        let sources = files.iter().filter(|file| is_source_file(file));
        let program_folders =
            sources.map(|file| folders_of(file).last().unwrap_or_default().into()).collect();
        Self { shared_paths: files.into_iter().chain(modules).collect(), program_folders, later, earlier }
    }

    /// How many path parts two functions with one stable name share, or `None` if they are different functions.
    fn likeness(&self, new: usize, old: usize) -> Option<usize> {
        let (new, old) = (&self.later[new], &self.earlier[old]);
        let mut shared = shared_tail(&new.name, &old.name);
        for (new, old) in [(&new.file, &old.file), (&new.module, &old.module)] {
            let (Some(new), Some(old)) = (new, old) else { continue };
            if new != old && !self.may_have_moved(new, old) {
                return None;
            }
            shared += shared_tail(new, old);
        }
        Some(shared)
    }

    /// A path that both runs know has not moved, and two folders within the program are two parts of it.
    fn may_have_moved(&self, new: &str, old: &str) -> bool {
        let common = folders_of(new)
            .zip(folders_of(old))
            .take_while(|(new, old)| new == old)
            .map(|(folder, _)| folder);
        let working_folder = (!new.starts_with('/') && !old.starts_with('/')).then_some("");
        let is_inside = common.chain(working_folder).any(|folder| self.program_folders.contains(folder));
        let differs_in_stamps = shared_tail(new, old) == new.split('/').count();
        !self.shared_paths.contains(new)
            && !self.shared_paths.contains(old)
            && (!is_inside || differs_in_stamps)
    }
}

/// The number of last path parts that two paths have in common, but for stamps.
fn shared_tail(a: &str, b: &str) -> usize {
    fn words(part: &str) -> impl Iterator<Item = &str> {
        part.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty() && !is_stamp(word))
    }
    a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| words(a).eq(words(b))).count()
}
