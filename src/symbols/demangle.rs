//! Rust's and C++'s names, from the symbols that their compilers give the linker.

/// Longer symbols exist only to make demanglers slow.
const LONGEST_MANGLED: usize = 16 << 10;

/// `symbol` demangled, or as it is if it is not mangled. A version such as `@plt` stays.
pub(crate) fn demangled(symbol: impl Into<String>) -> String {
    let symbol = symbol.into();
    let is_mangled = matches!(symbol.as_bytes(), [b'_', b'Z' | b'R', ..] | [b'_', b'_', b'Z' | b'R', ..]);
    if !is_mangled || symbol.len() > LONGEST_MANGLED {
        return symbol;
    }
    let (mangled, version) = symbol.split_at(symbol.find('@').unwrap_or(symbol.len()));
    demangle(mangled).map(|name| name + version).unwrap_or(symbol)
}

fn demangle(mangled: &str) -> Option<String> {
    // Rust's older scheme is also valid C++, and ends in a hash.
    let is_rust = !mangled.trim_start_matches('_').starts_with('Z') || mangled.contains("17h");
    if let Ok(name) = rustc_demangle::try_demangle(mangled)
        && is_rust
    {
        return Some(format!("{name:#}"));
    }
    let mut name = Bounded(String::new());
    let options = cpp_demangle::DemangleOptions::new().no_return_type();
    cpp_demangle::Symbol::new(mangled.as_bytes()).ok()?.structured_demangle(&mut name, &options).ok()?;
    Some(name.0)
}

/// Stops a symbol whose back-references would unfold without end.
struct Bounded(String);

impl std::fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.push_str(text);
        if self.0.len() > 64 << 10 { Err(std::fmt::Error) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_demangle_as_cxxfilt_and_rustfilt_do() {
        assert_eq!(demangled("_Zpl6BlivetS_"), "operator+(Blivet, Blivet)");
        assert_eq!(demangled("_ZN3net4sendEi@plt"), "net::send(int)@plt");
        assert_eq!(demangled("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
        assert_eq!(demangled("_RNvC3app4main"), "app::main");
        assert_eq!(demangled("_Zebra"), "_Zebra");
    }
}
