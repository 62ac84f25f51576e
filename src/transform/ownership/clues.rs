//! What a function's origin, path, module and name say by themselves of whose it is.

use std::borrow::Cow;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::known;
use super::places::{Module, Source};
use crate::profile::{Function, Origin, file_name};
use crate::symbols::name::{
    Installer, Language, Name, installed, package_of_file, php_vendor, script_in_symbol,
};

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

    fn of_installed(&mut self, source: Source<'a>) -> Option<Clue> {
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

    fn of_compiled(&mut self, function: &'a Function, source: Option<Source<'a>>) -> Clue {
        // PHP's names are many and have no files, and their first word is all that matters.
        if let Some(namespace) = php_vendor(&function.name) {
            let is_autoloader = function.name.starts_with(r"Composer\Autoload\ClassLoader");
            return if is_autoloader {
                Clue::Library
            } else {
                self.named(Language::Php, namespace.into(), namespace == "App")
            };
        }
        let name = function.parsed_name();
        self.has_rust |= name.language == Language::Rust;
        let package = name.package();
        if package.as_ref().is_some_and(|package| known::is_standard(name.language, package)) {
            self.has_managed_runtime |=
                matches!(name.language, Language::Jvm | Language::Go | Language::DotNet);
            return Clue::Library;
        }
        if let Some(clue) = source.and_then(|source| self.of_installed(source)) {
            return clue;
        }
        // A JVM gives only a file's name, which could be anyone's.
        let has_path = source.is_some_and(|source| !source.is_made_up() && source.path.contains(['/', '\\']));
        let is_assembly = source.is_some_and(|source| source.path.ends_with(".s"));
        match (name.language, package) {
            // Stubs that the JVM or a framework makes, which only pass the call on.
            (Language::Jvm, _) if ["$$Lambda", "CGLIB$$"].iter().any(|mark| function.name.contains(mark)) => {
                Clue::Library
            }
            (Language::Php, _) => self.of_php(function, &name),
            // Go's runtime has assembly routines outside any package.
            (_, None) if is_assembly => Clue::Bare,
            (Language::Go, _) | (_, None) if has_path => Clue::Own,
            // A library's headers may lie anywhere.
            (language, Some(package)) if has_path && !known::is_well_known(language, &package) => Clue::Own,
            (language, Some(package)) => self.of_package(function, &name, language, package),
            (Language::Jvm | Language::DotNet, None) => Clue::Own,
            (_, None) => of_bare(function, &name),
        }
    }

    /// A file's body or a closure, outside any namespace.
    fn of_php(&mut self, function: &Function, name: &Name<'a>) -> Clue {
        match name.place.map(Source::of) {
            // XHProf's name for compiling a file.
            _ if function.name.starts_with("load::") => Clue::Library,
            Some(source) => self.of_installed(source).unwrap_or(Clue::Own),
            // XHProf gives all such closures one name, and most are autoloaders.
            None if function.name == "{closure}" => Clue::Library,
            None => Clue::Bare,
        }
    }

    fn of_package(
        &mut self,
        function: &Function,
        name: &Name,
        language: Language,
        package: Cow<'a, str>,
    ) -> Clue {
        let executable = function.module.as_deref().map(file_name);
        let (root, is_entry) = match language {
            // Only a package that is fetched has a host in its path.
            Language::Go if !package.split('/').next().is_some_and(|host| host.contains('.')) => {
                return Clue::Own;
            }
            Language::Go => (
                go_owner(&package),
                executable.is_some() && package.split('/').take(3).any(|part| Some(part) == executable),
            ),
            Language::Jvm => (organisation(&package), name.is_main()),
            Language::DotNet => (package.split('.').next().unwrap_or_default(), name.is_main()),
            _ => (&*package, name.is_main() || executable.is_some_and(|file| is_crate_of(&package, file))),
        };
        let root = match package {
            Cow::Borrowed(package) => Cow::Borrowed(&package[..root.len()]),
            Cow::Owned(_) => Cow::Owned(root.to_string()),
        };
        // Many of Rust's names could be C++'s, and a crate must be one package.
        self.named(if language == Language::Rust { Language::Native } else { language }, root, is_entry)
    }

    fn named(&mut self, language: Language, name: Cow<'a, str>, is_entry: bool) -> Clue {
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

fn of_bare(function: &Function, name: &Name) -> Clue {
    let text = &*function.name;
    if text == "main()" {
        return Clue::Own;
    }
    // Debug information gives inlined templates no namespace, and nearly all are a library's.
    let is_inlined_template = function.only_inlined && name.class().is_none() && text.contains('<');
    if text.starts_with(['(', '[', '<'])
        || text.starts_with("0x")
        || text.ends_with("@plt")
        || is_inlined_template
    {
        return Clue::Library;
    }
    known::c_function(name.first_part(), name.has_scope())
}

/// The host and the account, as in `github.com/acme`.
fn go_owner(package: &str) -> &str {
    &package[..package.match_indices('/').nth(1).map_or(package.len(), |(at, _)| at)]
}

/// The part of a JVM package that names whose it is, as in `com.acme` or `org.apache.kafka`.
fn organisation(package: &str) -> &str {
    let start = |parts: usize| {
        &package[..package.match_indices('.').nth(parts - 1).map_or(package.len(), |(at, _)| at)]
    };
    match start(1) {
        _ if known::SHARED_ORGANISATIONS.contains(&start(2)) => start(3),
        "com" | "org" | "net" | "dev" | "edu" => start(2),
        country if country.len() == 2 => start(2),
        word => word,
    }
}

/// Cargo builds the crate `tally_cli` as `tally-cli`, and its benchmarks as `tally_cli-0123abcd`.
fn is_crate_of(name: &str, executable: &str) -> bool {
    let same = |(a, b): (u8, u8)| a == b || (a == b'_' && b == b'-');
    executable.get(name.len()..).is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '.']))
        && name.bytes().zip(executable.bytes()).all(same)
}
