//! The profilers that come with macOS and Xcode.

pub(super) mod sample;
pub(super) mod xctrace;

use crate::input::scan::{is_hexadecimal, rsplit_once};
use crate::profile::{Function, text};
use crate::symbols::demangled;

/// The function that a symbol in a module stands for. Addresses without symbols are one function in each module.
fn function(symbol: &[u8], module: &[u8]) -> Function {
    if symbol == b"???" || symbol.strip_prefix(b"0x").is_some_and(is_hexadecimal) {
        return Function::named(Function::UNKNOWN).in_module(module);
    }
    let symbol = rsplit_once(symbol, b" (.llvm.").map_or(symbol, |(symbol, _)| symbol);
    let symbol = text(symbol);
    Function::named(demangled(mangled_again(&symbol).unwrap_or(symbol))).in_module(module)
}

/// Apple's tools demangle Rust as C++, which leaves its escapes and hash: `_$LT$Vec$LT$T$GT$$GT$::len::h0123456789abcdef`.
fn mangled_again(symbol: &str) -> Option<String> {
    let (_, hash) = symbol.rsplit_once("::h")?;
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_$.:".contains(&byte);
    (hash.len() == 16 && is_hexadecimal(hash.as_bytes()) && symbol.bytes().all(is_plain)).then(|| {
        let parts: String = symbol.split("::").map(|part| format!("{}{part}", part.len())).collect();
        format!("_ZN{parts}E")
    })
}
