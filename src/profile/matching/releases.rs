//! Finding the folders that hold one program in different runs, such as `releases/41` and `releases/42`.
//!
//! Two folders that any run has both of are different. Otherwise, it takes two of three signs that they are the same:
//! their paths differ only in stamps, they stand apart from the rest of their runs, and they have the same functions.

use std::borrow::Cow;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::RunSet;
use crate::profile::{Function, file_name};
use crate::symbols::name::{installed, is_stamp, path_in};

/// Two folders have the same functions if they share some in this many files, or else this many in one file.
const SHARED_FILES: usize = 2;
const SHARED_FUNCTIONS: usize = 5;

/// The latest folder of the program, for each of its other folders.
pub(super) struct Releases(HashMap<String, String>);

/// A folder or a file.
#[derive(Default)]
struct Node<'a> {
    parent: Option<usize>,
    runs: RunSet,
    /// Whether a source file lies directly in it, and whether some run has two things in it.
    holds_source: bool,
    is_crowded: bool,
    /// Whether the same goes for any folder above it.
    is_inside_program: bool,
    has_neighbours: bool,
    is_source: bool,
    /// For those that could be a release: the named functions below it.
    contents: Vec<Content<'a>>,
}

/// A function's path from a folder, its name and its line.
type Content<'a> = (&'a str, &'a str, Option<u32>);

/// Every path and its folders, parents first.
type Nodes<'a> = IndexMap<&'a str, Node<'a>, RandomState>;

impl Releases {
    /// `runs` goes with `functions`.
    pub fn find(functions: &[&Function], runs: &[RunSet]) -> Self {
        let mut nodes = list_nodes(functions, runs);
        survey(&mut nodes);
        let mut candidates = list_contents(&mut nodes, functions);
        // Outer folders first, and of those the latest, as far as names tell.
        candidates.sort_by_cached_key(|&index| {
            let path = nodes.keys()[index];
            (folders_of(path).count(), std::cmp::Reverse((path.len(), path)))
        });
        let mut programs = Programs::default();
        let mut moves = HashMap::default();
        let mut is_settled = vec![false; nodes.len()];
        for index in candidates {
            if std::iter::successors(nodes[index].parent, |&above| nodes[above].parent)
                .any(|above| is_settled[above])
            {
                continue;
            }
            if let Some(latest) = programs.place(&nodes, index) {
                (is_settled[index], is_settled[latest]) = (true, true);
                moves.insert(nodes.keys()[index].to_string(), nodes.keys()[latest].to_string());
            }
        }
        Self(moves)
    }

    /// `function` as it would be in the latest release.
    pub fn latest(&self, function: &Function) -> Function {
        let moved = |path: &Option<String>| path.as_deref().map(|path| self.moved(path).into_owned());
        let (before, path) = function.name.split_at(path_in(&function.name).unwrap_or(function.name.len()));
        Function {
            name: [before, &self.moved(path)].concat(),
            file: moved(&function.file),
            module: moved(&function.module),
            ..*function
        }
    }

    fn moved<'a>(&self, path: &'a str) -> Cow<'a, str> {
        let mut starts = folders_of(path).chain([path]);
        let found = starts.find_map(|start| Some([self.0.get(start)?, &path[start.len()..]].concat()));
        found.map_or(path.into(), Cow::Owned)
    }
}

/// The folders that lead to `path`, outermost first.
pub(super) fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices(['/', '\\']).filter(|&(end, _)| end > 0).map(|(end, _)| &path[..end])
}

/// Not a stand-in such as `<string>` or `node:events`.
pub(super) fn is_source_file(path: &str) -> bool {
    file_name(path).contains('.') && !path.starts_with(['<', '['])
}

/// A function's paths, each with whether it is a source file's.
fn paths(function: &Function) -> impl Iterator<Item = (&str, bool)> {
    let sources = [function.file.as_deref(), path_in(&function.name).map(|start| &function.name[start..])];
    sources
        .into_iter()
        .flatten()
        .map(|path| (path, true))
        .chain(function.module.as_deref().map(|path| (path, false)))
}

fn list_nodes<'a>(functions: &[&'a Function], runs: &[RunSet]) -> Nodes<'a> {
    // The first is the working folder, in which relative paths start.
    let mut nodes: Nodes = [("", Node::default())].into_iter().collect();
    for (function, runs) in functions.iter().zip(runs) {
        for (path, is_source) in paths(function) {
            if !nodes.contains_key(path) {
                let mut parent = (!path.starts_with('/') && !path.contains(':')).then_some(0);
                for start in folders_of(path).chain([path]) {
                    let entry = nodes.entry(start);
                    let index = entry.index();
                    entry.or_insert_with(|| Node { parent, ..Node::default() });
                    parent = Some(index);
                }
            }
            nodes[path].is_source |= is_source;
            nodes[path].runs.join(runs);
        }
    }
    nodes
}

/// Gives each folder the runs of what is in it, and notes what else lies around each.
fn survey(nodes: &mut Nodes) {
    for index in (0..nodes.len()).rev() {
        if let Some(parent) = nodes[index].parent {
            let (runs, is_source) =
                (nodes[index].runs.clone(), nodes[index].is_source && is_source_file(nodes.keys()[index]));
            let folder = &mut nodes[parent];
            folder.is_crowded |= !folder.runs.join(&runs);
            folder.holds_source |= is_source;
        }
    }
    for index in 0..nodes.len() {
        if let Some(parent) = nodes[index].parent.map(|parent| &nodes[parent]) {
            (nodes[index].is_inside_program, nodes[index].has_neighbours) =
                (parent.is_inside_program || parent.holds_source, parent.has_neighbours || parent.is_crowded);
        }
    }
}

/// Fills in the contents of the nodes that could be a release, and returns their indexes.
fn list_contents<'a>(nodes: &mut Nodes<'a>, functions: &[&'a Function]) -> Vec<usize> {
    let could_be = |(path, node): (&&str, &Node)| {
        // One program can load two versions of a package.
        let is_package =
            || installed(&format!("{path}/file")).is_some_and(|package| path.contains(package.package));
        !path.is_empty() && !node.is_source && (node.is_alone() || (has_stamp(path) && !is_package()))
    };
    let is_candidate: Vec<bool> = nodes.iter().map(could_be).collect();
    for function in functions.iter().filter(|function| function.name != Function::ANONYMOUS) {
        let name = &function.name[..path_in(&function.name).unwrap_or(function.name.len())];
        for (path, _) in paths(function) {
            let mut next = nodes.get_index_of(path);
            while let Some(index) = next {
                if is_candidate[index] {
                    let rest = &path[nodes.keys()[index].len()..];
                    nodes[index].contents.push((rest, name, function.line));
                }
                next = nodes[index].parent;
            }
        }
    }
    (0..nodes.len()).filter(|&index| is_candidate[index]).collect()
}

impl Node<'_> {
    fn is_alone(&self) -> bool {
        !self.has_neighbours && !self.is_inside_program
    }
}

fn words(path: &str) -> impl Iterator<Item = &str> {
    path.split(|c: char| !c.is_alphanumeric())
}

fn has_stamp(path: &str) -> bool {
    words(file_name(path)).any(is_stamp)
}

/// The folders so far, by the program that they hold. A program goes by the index of its latest folder.
#[derive(Default)]
struct Programs<'a> {
    runs: HashMap<usize, RunSet>,
    by_content: HashMap<Content<'a>, usize>,
    by_unstamped_path: HashMap<Vec<&'a str>, usize>,
}

impl<'a> Programs<'a> {
    /// Adds a folder to the program that it holds, and returns that program unless it is a new one.
    fn place(&mut self, nodes: &Nodes<'a>, index: usize) -> Option<usize> {
        let (path, node) = (nodes.keys()[index], &nodes[index]);
        let mut shared: HashMap<usize, (usize, HashSet<&str>)> = HashMap::default();
        for content in &node.contents {
            if let Some(&program) = self.by_content.get(content) {
                let (functions, files) = shared.entry(program).or_default();
                *functions += 1;
                files.insert(content.0);
            }
        }
        shared.retain(|_, (functions, files)| files.len() >= SHARED_FILES || *functions >= SHARED_FUNCTIONS);

        let unstamped = words(path).map(|word| if is_stamp(word) { "" } else { word }).collect();
        let by_stamp = has_stamp(path).then(|| *self.by_unstamped_path.entry(unstamped).or_insert(index));
        let stands_apart =
            !node.is_inside_program && node.parent.is_none_or(|parent| !nodes[parent].is_crowded);
        let by_stamp =
            by_stamp.filter(|&program| program != index && (stands_apart || shared.contains_key(&program)));
        let alike = shared.iter().filter(|&(&program, _)| node.is_alone() && nodes[program].is_alone());
        let by_functions =
            alike.max_by_key(|&(&program, &(functions, _))| (functions, nodes.keys()[program]));

        let is_elsewhere =
            |program: &usize| self.runs.get(program).is_some_and(|runs| !runs.meets(&node.runs));
        let found =
            [by_stamp, by_functions.map(|(&program, _)| program)].into_iter().flatten().find(is_elsewhere);
        let program = found.unwrap_or(index);
        self.runs.entry(program).or_default().join(&node.runs);
        for &content in &node.contents {
            self.by_content.entry(content).or_insert(program);
        }
        found
    }
}
