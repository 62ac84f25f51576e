//! Choosing the grammar that a name is read by.

use super::brackets::find_outside;
use super::{
    Language, Name, apple, dotnet, first_word, go, is_number, is_word, jvm, native, php, rust, scripting,
};

/// What compilers append to the copies that they make of a function.
const CLONE_MARKS: [&str; 7] = ["lto_priv", "isra", "constprop", "part", "llvm", "__uniq", "localalias"];

impl<'a> Name<'a> {
    /// Takes a whole name apart. The function's source `file` settles names that several languages could have.
    pub fn parse(whole: &'a str, file: Option<&str>) -> Self {
        let language = file.map_or(Language::Unknown, Language::of_file);
        // XHProf's root is `main()`, and V8 names a regular expression by its pattern.
        let is_regex = whole.strip_prefix("RegExp:").is_some_and(|rest| !rest.starts_with(':'));
        if (is_word(whole) && !whole.contains('$')) || whole == "main()" || is_regex {
            return Self::whole(language, whole);
        }
        let is_sound = |name: &Self| {
            name.own_start < name.parts.len() && name.parts.iter().all(|part| !part.text.is_empty())
        };
        let name = with_own_mark(whole).or_else(|| by_language(whole, language));
        name.filter(is_sound).unwrap_or_else(|| Self::whole(language, whole))
    }
}

/// Names that say what they are, whatever their file.
fn with_own_mark(whole: &str) -> Option<Name<'_>> {
    let marked = match whole.as_bytes() {
        [b'<', ..] => scripting::python_builtin(whole),
        [b'-' | b'+', ..] | [b'_', b'_', b'0'..=b'9', ..] => apple::objective_c(whole),
        _ if whole[first_word(whole).len()..].starts_with(':') => scripting::jit_symbol(whole),
        _ => None,
    };
    marked.or_else(|| php::script(whole))
}

fn by_language(whole: &str, language: Language) -> Option<Name<'_>> {
    match language {
        Language::Python => scripting::python(whole),
        Language::JavaScript => scripting::javascript(whole),
        Language::Ruby => scripting::ruby(whole),
        Language::Php => php::function(whole),
        Language::Jvm => jvm::method(whole),
        Language::Go => go::function(whole.trim_end_matches(".abi0")),
        _ => compiled(whole, language),
    }
}

/// A symbol of a compiled language, or a name that came with no file.
fn compiled(whole: &str, language: Language) -> Option<Name<'_>> {
    let (module, symbol) = without_module(whole);
    let (text, suffix) = without_marks(symbol);
    let mut name = match language {
        _ if is_word(text) && !text.contains('$') => Some(Name::whole(language, text)),
        Language::Swift => apple::swift(text),
        Language::DotNet => dotnet::method(text),
        Language::Native | Language::Rust if !text.contains("$LT$") => native::function(text, language),
        _ => by_shape(text),
    }?;
    name.place = name.place.or(module);
    if !suffix.is_empty() {
        name.suffix = suffix;
    }
    Some(name)
}

fn by_shape(text: &str) -> Option<Name<'_>> {
    if text.contains('$') && (text.contains("$LT$") || text.contains("$u7b$")) {
        return rust::escaped(text);
    }
    if php::is_php(text) {
        return php::function(text);
    }
    if scripting::is_ruby(text) {
        return scripting::ruby(text);
    }
    if text.contains(";::") || text.contains(":::") {
        return jvm::method(text);
    }
    if find_outside(text, ".").is_none() && !apple::is_swift(text) {
        return native::function(text, Language::Native);
    }
    if dotnet::is_dotnet(text) {
        dotnet::method(text)
    } else if apple::is_swift(text) {
        apple::swift(text)
    } else if text.contains(".<locals>.") {
        scripting::python(text)
    } else if jvm::is_jvm(text) {
        jvm::method(text)
    } else if text.starts_with(|c: char| c.is_ascii_lowercase()) {
        go::function(text)
    } else {
        dotnet::method(text)
    }
}

// ntdll.dll!RtlUserThreadStart
fn without_module(whole: &str) -> (Option<&str>, &str) {
    let is_module = |module: &str| module.split(['.', '-']).all(is_word) && module != "operator";
    match whole.split_once('!') {
        Some((module, symbol)) if is_module(module) && !first_word(symbol).is_empty() => {
            (Some(module), symbol)
        }
        _ => (None, whole),
    }
}

/// A symbol without its version and the marks of a compiler's copy, and the one such mark that a label keeps.
// update_one_slot.lto_priv.0    memcpy@@GLIBC_2.14    parse(int) [clone .cold]
fn without_marks(symbol: &str) -> (&str, &'static str) {
    let mut text = symbol;
    let mut suffix = "";
    if let Some((stem, version)) = text.rsplit_once('@')
        && version.split('.').all(is_word)
        && (version == "plt" || version.starts_with(|c: char| c.is_ascii_uppercase()))
    {
        (text, suffix) = (stem.trim_end_matches('@'), if version == "plt" { "@plt" } else { "" });
    }
    if text.ends_with(']')
        && let Some((stem, marks)) = text.split_once(" [clone ")
    {
        (text, suffix) = (stem, if marks.contains(".cold") { ".cold" } else { suffix });
    }
    loop {
        let (stem, numbered) = match text.rsplit_once('.') {
            Some((stem, number)) if is_number(number) => (stem, true),
            _ => (text, false),
        };
        match stem.rsplit_once('.') {
            Some((stem, "cold")) => (text, suffix) = (stem, ".cold"),
            Some((stem, "abi0" | "localalias")) => text = stem,
            Some((stem, mark)) if numbered && CLONE_MARKS.contains(&mark) => text = stem,
            _ => return (text, suffix),
        }
    }
}
