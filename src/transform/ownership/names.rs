//! The clues in a name, for compiled code and for functions that have no file.

use std::borrow::Cow;

use super::clues::{Clue, Clues};
use super::known;
use super::places::Source;
use crate::profile::{Function, file_name};
use crate::symbols::name::{Language, Name, php_vendor, split_plainly};

impl<'a> Clues<'a> {
    pub(super) fn of_compiled(&mut self, function: &'a Function, source: Option<Source<'a>>) -> Clue {
        // PHP's names are many and have no files, and their first word is all that matters.
        if let Some(namespace) = php_vendor(&function.name) {
            let is_autoloader = function.name.starts_with(r"Composer\Autoload\ClassLoader");
            return if is_autoloader {
                Clue::Library
            } else {
                self.named(Language::Php, namespace.into(), namespace == "App")
            };
        }
        // XHProf's name for compiling a file.
        if function.name.starts_with("load::") && function.name.ends_with(".php") {
            return Clue::Library;
        }
        let plain = split_plainly(&function.name);
        let Some((scope, _)) =
            plain.filter(|(scope, word)| !scope.is_empty() && !word.eq_ignore_ascii_case("main"))
        else {
            return self.of_name(function, source);
        };
        let key = (scope, function.file.as_deref(), function.module.as_deref());
        if let Some(&clue) = self.by_scope.get(&key) {
            return clue;
        }
        let clue = self.of_name(function, source);
        self.by_scope.insert(key, clue);
        clue
    }

    fn of_name(&mut self, function: &'a Function, source: Option<Source<'a>>) -> Clue {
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
