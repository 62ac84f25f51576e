//! PHP's own functions and classes, which XHProf does not mark.

use std::sync::LazyLock;

use foldhash::HashSet;

/// What `ReflectionExtension` lists for the extensions that every PHP 8.2 has, and the best known of the rest.
const NAMES: &str = include_str!("builtins.txt");
/// The extensions that start all their functions' names with their own and an underscore.
const EXTENSIONS: &str = "apc apcu curl exif ftp gmp grapheme igbinary ldap mb mysql mysqli oci opcache openssl pcntl pg \
    posix socket sodium sqlsrv tideways uprofiler xdebug xhprof xmlwriter";

// str_repeat    PDOStatement::execute
pub(super) fn is_built_in(name: &str) -> bool {
    static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| NAMES.split_ascii_whitespace().collect());
    static PREFIXES: LazyLock<HashSet<&str>> = LazyLock::new(|| EXTENSIONS.split(' ').collect());
    let end = name.bytes().position(|byte| matches!(byte, b':' | b'\\'));
    match end.map(|end| name.split_at(end)) {
        Some((class, rest)) => rest.starts_with(':') && KNOWN.contains(class),
        None => {
            KNOWN.contains(name) || name.split_once('_').is_some_and(|(prefix, _)| PREFIXES.contains(prefix))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letter_case_says_nothing() {
        for name in ["str_repeat", "mb_strlen", "PDOStatement::execute", "mysqli::query", "DateTime::format"]
        {
            assert!(is_built_in(name), "{name}");
        }
        for name in [
            "render_row",
            "hash_password",
            "array_flatten",
            "main()",
            "Cart::count",
            r"Exception\Handler::run",
        ] {
            assert!(!is_built_in(name), "{name}");
        }
    }
}
