//! Recognising a function in another run, despite moved lines, other folders, addresses and hashes.

use foldhash::{HashMap, HashSet};

use super::{Function, FunctionId, FunctionTable, file_name};
use crate::symbols::name::{line_in, stable_name};

/// How much may differ between two runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Matching {
    /// Runs to be added up. Unnamed functions on different lines are different functions.
    SameCode,
    /// Runs to be compared. The code may have been edited, so unnamed functions pair up in order.
    EditedCode,
}

/// Places the functions of further runs in a table.
pub(crate) struct Matcher {
    matching: Matching,
    /// The table's functions by stable name, and its paths, as far as `indexed`.
    by_name: HashMap<String, Vec<FunctionId>>,
    paths: HashSet<String>,
    indexed: usize,
}

impl Matcher {
    pub fn new(matching: Matching) -> Self {
        Self { matching, by_name: HashMap::default(), paths: HashSet::default(), indexed: 0 }
    }

    /// The place in `table` of each of one run's `functions`. Those that it lacks are added.
    pub fn place<'a>(
        &mut self,
        table: &mut FunctionTable,
        functions: impl Iterator<Item = &'a Function>,
    ) -> Vec<FunctionId> {
        let functions: Vec<&Function> = functions.collect();
        let mut places: Vec<_> =
            functions.iter().map(|&function| table.get_index_of(function).map(FunctionId::new)).collect();
        if places.contains(&None) {
            self.index(table);
            self.pair_strays(table, &functions, &mut places);
        }
        let mut add = |function: &Function| FunctionId::new(table.insert_full(function.clone()).0);
        functions.iter().zip(places).map(|(function, place)| place.unwrap_or_else(|| add(function))).collect()
    }

    fn index(&mut self, table: &FunctionTable) {
        for (index, function) in table.iter().enumerate().skip(self.indexed) {
            self.by_name.entry(stable_name(&function.name)).or_default().push(FunctionId::new(index));
            for path in paths(function) {
                if !self.paths.contains(path) {
                    self.paths.insert(path.into());
                }
            }
        }
        self.indexed = table.len();
    }

    fn pair_strays(&self, table: &FunctionTable, functions: &[&Function], places: &mut [Option<FunctionId>]) {
        let taken: HashSet<FunctionId> = places.iter().flatten().copied().collect();
        let run_paths: HashSet<&str> = functions.iter().flat_map(|function| paths(function)).collect();
        let mut strays: HashMap<String, Vec<usize>> = HashMap::default();
        for index in (0..functions.len()).filter(|&index| places[index].is_none()) {
            strays.entry(stable_name(&functions[index].name)).or_default().push(index);
        }
        for (name, strays) in strays {
            let Some(namesakes) = self.by_name.get(&name) else { continue };
            // Namesakes can number thousands, so they are only compared within one file name.
            let mut groups: HashMap<Option<&str>, (Vec<usize>, Vec<FunctionId>)> = HashMap::default();
            let placeless = |function: &Function| function.file.is_none() && function.module.is_none();
            let by_file = !strays.iter().any(|&index| placeless(functions[index]))
                && !namesakes.iter().any(|id| placeless(&table[id.index()]));
            fn file_of(function: &Function, by_file: bool) -> Option<&str> {
                function.file.as_deref().filter(|_| by_file).map(file_name)
            }
            strays.iter().for_each(|&index| {
                groups.entry(file_of(functions[index], by_file)).or_default().0.push(index)
            });
            for &id in namesakes.iter().filter(|id| !taken.contains(id)) {
                groups.entry(file_of(&table[id.index()], by_file)).or_default().1.push(id);
            }
            for (new, old) in groups.into_values().filter(|(new, old)| new.len() * old.len() <= MOST_PAIRS) {
                let mut pairs = Vec::new();
                for &index in &new {
                    let scored = |&id: &FunctionId| {
                        Some((self.distance(functions[index], &table[id.index()], &run_paths)?, index, id))
                    };
                    pairs.extend(old.iter().filter_map(scored));
                }
                if self.matching == Matching::SameCode {
                    drop_guesses(&mut pairs, functions, table);
                }
                pair_nearest(pairs, functions, table, places);
            }
        }
    }

    /// How far apart two functions with one stable name are, or `None` if they are different functions.
    fn distance(&self, new: &Function, old: &Function, run_paths: &HashSet<&str>) -> Option<i64> {
        let has_stable_identity =
            new.name != Function::ANONYMOUS && !new.name.contains("closure") && !new.name.starts_with('<');
        let differs = |new: Option<u32>, old: Option<u32>| new.zip(old).is_some_and(|(new, old)| new != old);
        let moved = differs(new.line, old.line)
            || differs(new.column, old.column)
            || line_in(&new.name) != line_in(&old.name);
        let renamed_only = new.name != old.name && !moved;
        if (self.matching == Matching::SameCode && moved && (!has_stable_identity || new.file == old.file))
            || (self.matching == Matching::SameCode && renamed_only && !new.name.contains('/'))
        {
            return None;
        }
        let mut shared = shared_tail(&new.name, &old.name);
        for (new, old) in [(&new.file, &old.file), (&new.module, &old.module)] {
            let (Some(new), Some(old)) = (new, old) else { continue };
            // A path that both runs know has not moved.
            let redeployed = !self.paths.contains(new) && !run_paths.contains(old.as_str());
            if new != old && !redeployed {
                return None;
            }
            shared += shared_tail(new, old);
        }
        Some(-(shared as i64))
    }
}

/// Larger groups of namesakes in one file stay unmatched, which keeps matching linear.
const MOST_PAIRS: usize = 250_000;

/// A function that lacks its place is not taken for one of several namesakes that have theirs.
fn drop_guesses(pairs: &mut Vec<(i64, usize, FunctionId)>, functions: &[&Function], table: &FunctionTable) {
    let (mut of_new, mut of_old) = (HashMap::<usize, u32>::default(), HashMap::<FunctionId, u32>::default());
    for &(_, index, id) in pairs.iter() {
        *of_new.entry(index).or_default() += 1;
        *of_old.entry(id).or_default() += 1;
    }
    let known = |function: &Function| {
        [
            function.file.is_some(),
            function.module.is_some(),
            function.line.is_some(),
            function.column.is_some(),
        ]
    };
    pairs.retain(|&(_, index, id)| {
        known(functions[index]) == known(&table[id.index()]) || of_new[&index] + of_old[&id] == 2
    });
}

/// Takes the closest pairs first. Equally close ones pair up in the order of their lines.
fn pair_nearest(
    mut pairs: Vec<(i64, usize, FunctionId)>,
    functions: &[&Function],
    table: &FunctionTable,
    places: &mut [Option<FunctionId>],
) {
    let position = |function: &Function| (function.line.or(line_in(&function.name)), function.column);
    pairs.sort_by_cached_key(|&(distance, index, id)| {
        (distance, position(functions[index]), position(&table[id.index()]), index, id)
    });
    let mut used = HashSet::default();
    for (_, index, id) in pairs {
        if places[index].is_none() && used.insert(id) {
            places[index] = Some(id);
        }
    }
}

fn paths(function: &Function) -> impl Iterator<Item = &str> {
    [&function.file, &function.module].into_iter().filter_map(|path| path.as_deref())
}

/// The number of last path parts that two paths have in common.
fn shared_tail(a: &str, b: &str) -> usize {
    let stem = |part: &'_ str| part.trim_end_matches(|c: char| !c.is_alphabetic()).len();
    let same = |(a, b): &(&str, &str)| a[..stem(a)] == b[..stem(b)];
    a.rsplit('/').zip(b.rsplit('/')).take_while(same).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(name: &str, file: &str, line: u32) -> Function {
        Function { line: Some(line), ..Function::named(name).in_file(file) }
    }

    fn places(matching: Matching, old: &[Function], new: &[Function]) -> Vec<usize> {
        let mut table: FunctionTable = old.iter().cloned().collect();
        Matcher::new(matching).place(&mut table, new.iter()).iter().map(|id| id.index()).collect()
    }

    #[test]
    fn names_match_despite_hashes_addresses_folders_and_closure_lines() {
        for (old, new) in [
            ("app::parse::h0123456789abcdef", "app::parse::hfedcba9876543210"),
            ("app::parse::h0123456789abcdef", "app::parse"),
            ("app[1a2b3c4d5e6f7a8b]::parse", "app[99aabbccddeeff00]::parse"),
            ("load::20240101/index.php", "load::20240202/index.php"),
            ("ns::Foo::calc", "ns::Foo::calc(std::function<void (int)>) const [clone .isra.0]"),
            ("V::operator()", "V::operator()(int)"),
            ("parse.llvm.123", "parse.llvm.9876"),
            ("Job$$Lambda/0x00007f01aa00.run", "Job$$Lambda/0x00007f99bb00.run"),
            ("require::/srv/releases/41/boot.php", "require::/srv/releases/42/boot.php"),
            ("{closure:/srv/41/a.php:3-5}", "{closure:/srv/42/a.php:13-15}"),
        ] {
            assert_eq!(
                places(Matching::EditedCode, &[Function::named(old)], &[Function::named(new)]),
                [0],
                "{new}"
            );
        }
    }

    #[test]
    fn different_functions_stay_apart() {
        for (old, new) in [
            ("0x00001000", "0x00002000"),
            ("text/template.New", "html/template.New"),
            ("step1", "step2"),
            ("load::a/x.php", "load::b/x.php"),
            ("(idle)", "(program)"),
        ] {
            assert_eq!(
                places(Matching::EditedCode, &[Function::named(old)], &[Function::named(new)]),
                [1],
                "{new}"
            );
        }
        let old = [at("main", "a/util.c", 1), at("setup", "a/util.c", 9)];
        let new = [at("main", "a/util.c", 1), at("setup", "b/util.c", 9)];
        assert_eq!(places(Matching::EditedCode, &old, &new), [0, 2]);
    }

    #[test]
    fn redeployed_namesakes_follow_their_folders() {
        let old = [at("init", "/r/1/net/mod.py", 4), at("init", "/r/1/gui/mod.py", 4)];
        let new = [at("init", "/r/2/gui/mod.py", 4), at("init", "/r/2/net/mod.py", 4)];
        assert_eq!(places(Matching::SameCode, &old, &new), [1, 0]);
    }

    #[test]
    fn a_function_with_no_place_joins_only_a_sole_namesake() {
        let (placed, bare) = ([at("run", "a.py", 3), at("run", "b.py", 3)], [Function::named("run")]);
        assert_eq!(places(Matching::SameCode, &placed, &bare), [2]);
        assert_eq!(places(Matching::SameCode, &bare, &placed), [1, 2]);
        assert_eq!(places(Matching::SameCode, &placed[..1], &bare), [0]);
        assert_eq!(places(Matching::SameCode, &placed, &[Function::named("run").in_file("b.py")]), [1]);
    }

    #[test]
    fn unnamed_functions_move_only_in_edited_code() {
        let old = [at("", "a.js", 10), at("", "a.js", 50)];
        let new = [at("", "a.js", 57), at("", "a.js", 17)];
        assert_eq!(places(Matching::EditedCode, &old, &new), [1, 0]);
        assert_eq!(places(Matching::SameCode, &old, &new), [2, 3]);
    }
}
