//! Saying briefly where a function is, when its name has no scope.

use super::LONGEST_SCOPE;
use crate::profile::function::module_name;
use crate::profile::{Function, file_name};
use crate::symbols::name::{Language, Name, installed};

/// The stems of files whose names say nothing without their folder's.
const GENERIC_FILES: [&str; 6] = ["index.", "__init__.", "__main__.", "mod.", "lib.", "main."];

/// Its file, with the line if it has no name of its own, or else its module.
pub(super) fn describe(function: &Function, name: &Name) -> String {
    if let Some(place) = name.place {
        return short_path(place, 0);
    }
    if let Some(file) = &function.file {
        let line = function.line.filter(|_| name.is_nameless()).map(|line| format!(":{line}"));
        let line = line.unwrap_or_default();
        return short_path(file, line.len()) + &line;
    }
    match function.module.as_deref() {
        Some(module) if module.starts_with("[kernel") => "kernel".into(),
        Some(module) => module_name(module).into(),
        None => String::new(),
    }
}

/// A file's name, after its package or folder where that tells more. `reserved` characters are left free.
fn short_path(path: &str, reserved: usize) -> String {
    if let Some(module) = path.strip_prefix("<frozen ") {
        return module.trim_end_matches('>').into();
    }
    let path = path.trim_end_matches(['/', '\\']);
    let name = file_name(path);
    let folder = file_name(&path[..path.len() - name.len()]);
    let language = Language::of_file(path);
    let is_script =
        matches!(language, Language::Python | Language::JavaScript | Language::Ruby | Language::Php);
    let is_relative = !path.starts_with(['/', '\\', '.']) && !path.contains(':');
    // The package, and the path from its folder on.
    let within = match installed(path).filter(|_| is_script) {
        Some(place) if place.folder.is_empty() => Some((place.package, path)),
        Some(place) => Some((place.package, &path[place.folder.len() + 1..])),
        None if language == Language::Python && is_relative => {
            path.split_once('/').map(|(first, _)| (first, path))
        }
        None => None,
    };
    let fits = |text: &String| text.chars().count() + reserved <= LONGEST_SCOPE;
    match within {
        Some((package, rest)) => {
            let longer = [rest.replace('\\', "/"), format!("{package}/…/{folder}/{name}")];
            longer.into_iter().find(fits).unwrap_or_else(|| format!("{package}/…/{name}"))
        }
        None if folder.is_empty() => name.into(),
        None if language == Language::Python || GENERIC_FILES.iter().any(|stem| name.starts_with(stem)) => {
            format!("{folder}/{name}")
        }
        None => name.into(),
    }
}
