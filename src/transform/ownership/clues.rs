//! What a function's origin, path, module and name say by themselves of whose it is.

use std::borrow::Cow;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::known;
use super::places::{Module, Source};
use crate::profile::{Function, Origin, file_name};
use crate::symbols::name::{Installer, Language, installed, package_of_file, script_in_symbol};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Clue {
    /// No code, so neither own nor a library's.
    StandIn,
    Own,
    Library,
    /// A library function that never calls the program back, such as `malloc` or the kernel's entry.
    Sealed,
    /// Part of an interpreter, which is the program only where nothing else is.
    Interpreter,
    /// It goes with its package, of which this is the index.
    Package(usize),
    /// A name with no package and no file, as in C.
    Bare,
}

/// A package that may be the program's or a library.
#[derive(Debug, Clone)]
pub(super) struct Package {
    pub standing: Standing,
    /// Whether it holds `main`, or shares the executable's name.
    pub is_entry: bool,
    /// The installed package whose folder it lies in.
    pub host: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// It lies where a package manager puts things.
    Installed,
    /// The profile gives no path, but it has the name of a well-known library.
    WellKnown,
    /// The profile gives only its name.
    Open,
}

#[derive(Default)]
pub(super) struct Clues<'a> {
    /// By function.
    pub clues: Vec<Clue>,
    pub packages: IndexMap<(Language, Cow<'a, str>), Package, RandomState>,
    /// Whether a JVM, Go or .NET runtime shows, to which names like C's then belong.
    pub has_managed_runtime: bool,
    pub has_rust: bool,
    /// Whether scripts have their files here, so that a function with no place is the interpreter's.
    scripts_have_files: bool,
    /// py-spy cuts every path down to the package, which hides where it is installed.
    has_whole_python_paths: bool,
    has_whole_javascript_paths: bool,
    /// The module that holds `main`.
    main_module: Option<&'a str>,
    /// Functions with one scope, file and module have one clue, which saves parsing most names.
    pub by_scope: HashMap<(&'a str, Option<&'a str>, Option<&'a str>), Clue>,
}

impl<'a> Clues<'a> {
    pub fn of(functions: &'a [Function]) -> Self {
        let mut all = Self::default();
        let mut sources: HashMap<&str, Source> = HashMap::default();
        let mut source_of = |function: &'a Function| {
            if matches!(&*function.name, "main" | "main.main") {
                all.main_module = all.main_module.or(function.module.as_deref());
            }
            let path = function.file.as_deref().or_else(|| script_in_symbol(&function.name))?;
            Some(*sources.entry(path).or_insert_with(|| Source::of(path)))
        };
        let by_function: Vec<Option<Source>> = functions.iter().map(&mut source_of).collect();
        for source in sources.values().filter(|source| source.is_script() && !source.is_made_up()) {
            all.scripts_have_files = true;
            all.has_whole_python_paths |= source.language == Language::Python && source.installed.is_some();
            all.has_whole_javascript_paths |=
                source.language == Language::JavaScript && !source.is_relative();
        }
        let mut modules: HashMap<&str, Module> = HashMap::default();
        for (function, source) in functions.iter().zip(by_function) {
            let module = function
                .module
                .as_deref()
                .map(|path| *modules.entry(path).or_insert_with(|| Module::of(path)));
            let clue = all.clue(function, source, module.filter(|&module| module != Module::Anonymous));
            all.clues.push(clue);
        }
        all
    }

    fn clue(&mut self, function: &'a Function, source: Option<Source<'a>>, module: Option<Module>) -> Clue {
        match (function.origin, source, module) {
            (Origin::Pseudo, ..) => Clue::StandIn,
            (Origin::Own, ..) => Clue::Own,
            (Origin::Kernel, ..) | (_, _, Some(Module::Kernel)) => Clue::Sealed,
            (Origin::Library | Origin::Runtime | Origin::Idle, ..) => Clue::Library,
            (_, Some(source), _) if source.is_script() => self.of_script(function, source),
            (_, _, Some(Module::Interpreter)) => Clue::Interpreter,
            (_, _, Some(Module::System)) => Clue::Library,
            // With no paths to go by, the program is the module that holds `main`.
            (_, _, Some(Module::Program)) if self.is_beside_main(function) => Clue::Library,
            (_, Some(source), None) if self.scripts_have_files && source.language == Language::Unknown => {
                self.of_script(function, source)
            }
            (_, None, None) if self.scripts_have_files => Clue::Library,
            _ => self.of_compiled(function, source),
        }
    }

    fn is_beside_main(&self, function: &Function) -> bool {
        let modules = self.main_module.zip(function.module.as_deref());
        modules.is_some_and(|(main, module)| main != module && !module.contains(['/', '\\']))
    }

    fn of_script(&mut self, function: &Function, source: Source<'a>) -> Clue {
        if let Some(clue) = self.of_installed(source) {
            return clue;
        }
        let is_top_level = function.name.starts_with(['<', '(', '{']);
        if source.is_made_up() || source.is_third_party_url() || (is_top_level && source.is_launcher()) {
            return Clue::Library;
        }
        match source.language {
            Language::Python if source.is_relative() && !self.has_whole_python_paths => {
                match package_of_file(source.path) {
                    Some(package) if known::is_standard(Language::Python, &package) => Clue::Library,
                    Some(package) => self.named(Language::Python, package, false),
                    None => Clue::Own,
                }
            }
            // Before `node:`, Node.js gave its own files relative paths.
            Language::JavaScript if source.is_relative() && self.has_whole_javascript_paths => {
                let is_node = source.path.starts_with("internal/") || file_name(source.path) == source.path;
                if is_node && source.path.ends_with(".js") { Clue::Library } else { Clue::Own }
            }
            _ => Clue::Own,
        }
    }

    pub fn of_installed(&mut self, source: Source<'a>) -> Option<Clue> {
        let place = source.installed?;
        if place.installer == Installer::Language {
            return Some(Clue::Library);
        }
        let count = self.packages.len();
        let index = self.add(source.language, place.package.into(), || Standing::Installed);
        if index == count
            && let Some(host) = installed(place.folder)
            && host.installer == Installer::PackageManager
        {
            let host = self.add(source.language, host.package.into(), || Standing::Installed);
            self.packages[index].host = Some(host);
        }
        Some(Clue::Package(index))
    }

    pub fn named(&mut self, language: Language, name: Cow<'a, str>, is_entry: bool) -> Clue {
        let standing =
            || if known::is_well_known(language, &name) { Standing::WellKnown } else { Standing::Open };
        let index = self.add(language, name.clone(), standing);
        self.packages[index].is_entry |= is_entry;
        Clue::Package(index)
    }

    fn add(&mut self, language: Language, name: Cow<'a, str>, standing: impl FnOnce() -> Standing) -> usize {
        let entry = self.packages.entry((language, name));
        let index = entry.index();
        entry.or_insert_with(|| Package { standing: standing(), is_entry: false, host: None });
        index
    }
}
