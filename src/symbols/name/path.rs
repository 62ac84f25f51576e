//! What a source file's path says of the package that it belongs to.

use std::borrow::Cow;

use super::{Language, first_word};

/// Who put a package where it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Installer {
    /// It came with the language.
    Language,
    /// It came from npm, pip, Composer, RubyGems, Cargo, Go or the operating system.
    PackageManager,
}

/// A package that lies in a folder for installed code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Installed<'a> {
    pub package: &'a str,
    pub installer: Installer,
    /// The folder that holds the package.
    pub folder: &'a str,
}

/// The installed package that holds a file. The innermost one counts, since packages hold their dependencies.
pub(crate) fn installed(path: &str) -> Option<Installed<'_>> {
    let of_language = |package| Some(Installed { package, installer: Installer::Language, folder: "" });
    if let Some(module) = path.strip_prefix("<frozen ") {
        return of_language(first_word(module));
    }
    if path.starts_with("node:") {
        return of_language("node");
    }
    if path.starts_with("<internal:") {
        return of_language("ruby");
    }
    let is_separator = |&(_, byte): &(usize, u8)| byte == b'/' || byte == b'\\';
    path.bytes()
        .enumerate()
        .rev()
        .filter(is_separator)
        .find_map(|(at, _)| inside(&path[..at], &path[at + 1..]))
}

/// The package that `rest` starts with, if `folder` is one that holds packages.
fn inside<'a>(folder: &'a str, rest: &'a str) -> Option<Installed<'a>> {
    use Installer::{Language as Standard, PackageManager};
    let (above, last) = last_of(folder);
    let parent = || last_of(above).1;
    let is_version = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    let is_in = |language| Language::of_file(rest) == language;
    let (package, installer) = match last {
        "node_modules" => (leading(rest, if rest.starts_with('@') { 2 } else { 1 }), PackageManager),
        "site-packages" | "dist-packages" => (module(rest), PackageManager),
        "gems" if !is_version(rest) => (unversioned(leading(rest, 1)), PackageManager),
        // Composer's own files lie directly in vendor/composer.
        "vendor" if is_in(Language::Php) => (leading(last_of(rest).0, 2), PackageManager),
        "vendor" | "_vendor" | "third_party" | "_deps" if !rest.starts_with("bundle") => {
            (module(rest), PackageManager)
        }
        "php" | "pear" if parent() == "share" => (module(rest), PackageManager),
        "nodejs" if parent() == "share" || parent() == "lib" => (module(rest), PackageManager),
        "vendor_ruby" | "site_ruby" => (module(rest), Standard),
        "include" if matches!(above, "/usr" | "/usr/local") || rest.starts_with("c++") => {
            (module(rest), Standard)
        }
        "mod" if parent() == "pkg" && rest.contains('@') => (rest.split('@').next()?, PackageManager),
        "library" | "src" if last_of(above).0.ends_with("rustc") => (module(rest), Standard),
        "library" if above.ends_with("rustlib/src/rust") => (module(rest), Standard),
        "deps" if above == "/rust" => (unversioned(leading(rest, 1)), Standard),
        "checkouts" if parent() == "git" => (leading(rest, 1).rsplit_once('-')?.0, PackageManager),
        "Lib" if is_in(Language::Python) => (module(rest), Standard),
        _ if above.ends_with("src") && last_of(above).0.ends_with("registry") => {
            (unversioned(leading(rest, 1)), PackageManager)
        }
        _ if is_version(last) && parent() == "ruby" => (module(rest), Standard),
        _ if ["python", "pypy"].iter().any(|name| last.strip_prefix(name).is_some_and(is_version))
            && parent().starts_with("lib") =>
        {
            (module(rest), Standard)
        }
        _ => return None,
    };
    Some(Installed { package: if package.is_empty() { last } else { package }, installer, folder })
}

/// The package of a file in a language whose names state none: where it is installed, or else its folder.
pub(crate) fn package_of_file(path: &str) -> Option<Cow<'_, str>> {
    if let Some(installed) = installed(path) {
        return Some(with_slashes(installed.package));
    }
    if path.starts_with(['<', '(', '[']) {
        return None;
    }
    // Python's profilers write paths from the folder that imports start at.
    let path = path.trim_start_matches("./");
    let is_relative = !path.starts_with(['/', '\\', '.']) && !path.contains(':');
    let package = if is_relative { module(path) } else { last_of(last_of(path).0).1 };
    (!package.is_empty()).then(|| package.into())
}

fn with_slashes(package: &str) -> Cow<'_, str> {
    if package.contains('\\') { package.replace('\\', "/").into() } else { package.into() }
}

/// A path before and after its last separator.
fn last_of(path: &str) -> (&str, &str) {
    let at = path.bytes().rposition(|byte| byte == b'/' || byte == b'\\');
    at.map_or(("", path), |at| (&path[..at], &path[at + 1..]))
}

/// The first `count` parts of a path.
fn leading(path: &str, count: usize) -> &str {
    &path[..path.match_indices(['/', '\\']).nth(count - 1).map_or(path.len(), |(at, _)| at)]
}

/// The first folder of a path, or the stem of a lone file.
fn module(path: &str) -> &str {
    let first = leading(path, 1);
    if first.len() < path.len() { first } else { first.split('.').next().unwrap_or(first) }
}

// rack-test-2.1.0    nokogiri-1.16.0-x86_64-linux
fn unversioned(folder: &str) -> &str {
    let starts_version =
        |&(at, _): &(usize, &str)| folder[at + 1..].starts_with(|c: char| c.is_ascii_digit());
    &folder[..folder.match_indices('-').find(starts_version).map_or(folder.len(), |(at, _)| at)]
}
