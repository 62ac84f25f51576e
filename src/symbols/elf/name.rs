//! Whether a linker's name and a profiler's are of one function.
//!
//! Each profiler demangles in its own way, but a mangled name holds every identifier with its length.

use memchr::memmem;

/// Words that mangling abbreviates or leaves out.
const UNSPELT: [&str; 8] =
    ["std", "const", "volatile", "allocator", "string", "basic_string", "ostream", "istream"];

pub(super) struct Name {
    plain: Vec<u8>,
    /// Its namespaces and its own identifier, each as it is mangled.
    mangled_parts: Vec<String>,
    last_part: String,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let without_operator = name.split("::operator").next().filter(|_| !name.starts_with("operator"));
        let outline = outside(without_operator.unwrap_or("").bytes(), b"<([{", b">)]}");
        let outline = String::from_utf8_lossy(&outline);
        // A return type may come first, and `const` last.
        let path = outline.split(' ').rfind(|word| !["", "const", "&", "&&"].contains(word)).unwrap_or("");
        let is_hash = |part: &str| part.len() == 17 && part.starts_with('h');
        let parts: Vec<&str> = (path.split('@').take(1).flat_map(|path| path.split("::")))
            .map(|part| part.trim_start_matches('~').split('.').next().unwrap_or(part))
            .filter(|part| !part.is_empty() && !is_hash(part) && !UNSPELT.contains(part))
            .collect();
        Self {
            plain: plain(name.as_bytes()),
            mangled_parts: parts.iter().map(|part| format!("{}{part}", part.len())).collect(),
            last_part: parts.last().filter(|_| path.contains("::")).copied().unwrap_or_default().into(),
        }
    }

    pub fn is_spelt(&self, raw: &[u8]) -> bool {
        if matches!(raw, [b'_', b'Z' | b'R', ..]) {
            // Rust puts an underscore between a length and an identifier that starts with one.
            let holds = |part: &String| {
                memmem::find(raw, part.as_bytes()).is_some()
                    || memmem::find(raw, part.replacen('_', "__", 1).as_bytes()).is_some()
            };
            return self.mangled_parts.iter().all(holds);
        }
        // Debug information may know a method by its own identifier alone.
        let is_method =
            !raw.is_empty() && outside(raw.iter().copied(), b"<", b">") == self.last_part.as_bytes();
        is_method || (raw.first() == self.plain.first() && plain(raw) == self.plain)
    }
}

/// A name without its version, Go's type arguments, and the suffixes of a compiler's copies.
fn plain(name: &[u8]) -> Vec<u8> {
    let mut name = outside(name.iter().copied().take_while(|&byte| byte != b'@'), b"[", b"]");
    for suffix in [".abi0", ".cold", ".constprop.", ".isra.", ".part.", ".lto_priv.", ".llvm."] {
        let is_whole = |&at: &usize| !name.get(at + suffix.len()).is_some_and(u8::is_ascii_alphabetic);
        name.truncate(memmem::find(&name, suffix.as_bytes()).filter(is_whole).unwrap_or(name.len()));
    }
    name
}

/// What is not in brackets.
fn outside(text: impl Iterator<Item = u8>, opening: &[u8], closing: &[u8]) -> Vec<u8> {
    let mut depth = 0usize;
    let is_outside = |byte: &u8| {
        depth += usize::from(opening.contains(byte));
        let is_outside = depth == 0;
        depth = depth.saturating_sub(closing.contains(byte).into());
        is_outside
    };
    text.filter(is_outside).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn profilers_spellings_match_the_linkers() {
        for (name, raw) in [
            ("parse", "parse.constprop.0"),
            ("memcpy@@GLIBC_2.14", "memcpy"),
            ("main.(*Tree[...]).Walk", "main.(*Tree[go.shape.int]).Walk"),
            ("runtime.memmove", "runtime.memmove.abi0"),
            ("net::Socket::send", "_ZN3net6Socket4sendEi"),
            ("net::Socket::send(int) const", "_ZNK3net6Socket4sendEi"),
            ("net::Socket::~Socket()", "_ZN3net6SocketD2Ev"),
            ("void (anonymous namespace)::sort<int>(int*)", "_ZN12_GLOBAL__N_14sortIiEEvPT_"),
            ("Grid::operator()(int)", "_ZN4GridclEi"),
            ("std::vector<int>::push_back", "push_back"),
            (
                "app::run::{{closure}}::h0123456789abcdef",
                "_ZN3app3run28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE",
            ),
            ("app::_start", "_RNvC3app6__start"),
        ] {
            assert!(Name::new(name).is_spelt(raw.as_bytes()), "{name}");
        }
    }

    #[test]
    fn other_functions_do_not_match() {
        for (name, raw) in [
            ("count", "count_matches"),
            ("main.parse", "main.parser"),
            ("main.parse", "main"),
            ("main.coldStart", "main"),
            ("net::Socket::send", "_ZN3net6Socket7sendallEi"),
            ("net::Socket::send", "_ZN3net4Pipe4sendEi"),
        ] {
            assert!(!Name::new(name).is_spelt(raw.as_bytes()), "{name}");
        }
    }
}
