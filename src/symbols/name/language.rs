//! Which language a function is written in.

/// The grammar of a name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    /// A bare word or a phrase.
    #[default]
    Unknown,
    /// C or C++, or any name with `::` that shows no sign of another language.
    Native,
    Rust,
    Go,
    Jvm,
    DotNet,
    Swift,
    ObjectiveC,
    Python,
    Php,
    Ruby,
    JavaScript,
}

impl Language {
    /// The language of a source file, or of what an interpreter writes in place of one.
    pub fn of_file(path: &str) -> Self {
        let bytes = path.as_bytes();
        let extension = bytes.iter().rposition(|&byte| byte == b'.').map_or("", |dot| &path[dot + 1..]);
        // A URL may go on with a query, and a place with a line.
        match super::first_word(extension) {
            "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "tcc" => Self::Native,
            "rs" => Self::Rust,
            "go" => Self::Go,
            "java" | "kt" | "scala" | "groovy" | "clj" => Self::Jvm,
            "cs" | "fs" | "vb" => Self::DotNet,
            "swift" => Self::Swift,
            "py" | "pyx" | "pyc" => Self::Python,
            "php" | "phtml" => Self::Php,
            "rb" | "rake" | "erb" | "ru" => Self::Ruby,
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "tsx" | "vue" | "svelte" => Self::JavaScript,
            _ if path.starts_with("<frozen ") || path == "<string>" => Self::Python,
            _ if path.starts_with("<internal:") => Self::Ruby,
            _ if path.starts_with("node:") || path.contains("node_modules") => Self::JavaScript,
            _ => Self::Unknown,
        }
    }
}
