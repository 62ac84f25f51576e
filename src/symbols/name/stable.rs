//! The part of a name that stays the same from build to build.

/// The first line number in a closure's name, such as 12 in `{closure:/app/a.php:12-14}`.
pub(crate) fn line_in(name: &str) -> Option<u32> {
    let tail = &name[name.find("closure")?..];
    let numbers = &tail[tail.trim_end_matches(|c: char| !c.is_alphabetic()).len()..];
    numbers.split(|c: char| !c.is_ascii_digit()).find_map(|number| number.parse().ok())
}

/// A name without what changes between builds and deployments: folders, closure lines, addresses, hashes
/// and arguments.
pub(crate) fn stable_name(name: &str) -> String {
    let mut name = without_arguments(name);
    if line_in(name).is_some() && !name.contains('#') {
        name = name.trim_end_matches(|c: char| !c.is_alphabetic());
    }
    let mut stable = String::with_capacity(name.len());
    // An absolute path keeps its last part: `require::/srv/7/a.php`. Go's `net/http.Get` is no path.
    let starts_path = |&(at, _): &(usize, &str)| at == 0 || name[..at].ends_with([':', ' ', '(']);
    if let (Some((start, _)), Some(end)) = (name.match_indices('/').find(starts_path), name.rfind('/')) {
        stable.push_str(&name[..start]);
        name = &name[end..];
    }
    for word in name.split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
        let letters = word.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        let is_hex = |digits: &str, least: usize| {
            digits.len() >= least && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        let rust_hash =
            letters.strip_prefix('h').is_some_and(|digits| digits.len() == 16 && is_hex(digits, 16));
        // A name that is nothing but an address has no other identity.
        let address =
            !stable.is_empty() && letters.strip_prefix("0x").is_some_and(|digits| is_hex(digits, 6));
        let llvm_suffix = stable.ends_with(".llvm.");
        let crate_hash = stable.ends_with('[') && word.ends_with(']') && is_hex(letters, 12);
        // XHProf keeps one folder of a file that it loads, which may be that of the release.
        let release = stable.ends_with("::")
            && word.ends_with('/')
            && (is_hex(letters, 7) || letters.parse::<u32>().is_ok());
        stable.push_str(if rust_hash || crate_hash || address || llvm_suffix || release {
            &word[letters.len()..]
        } else {
            word
        });
    }
    stable.truncate(stable.trim_end_matches(".llvm.").trim_end_matches("::").len());
    stable
}

/// Some tools print a C++ function's arguments, and some do not.
fn without_arguments(name: &str) -> &str {
    let signature = name.split(" [clone ").next().unwrap_or(name).trim_end_matches(" const");
    let mut depth = 0;
    let closes_all = |c: char| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth == 0
    };
    let start = signature.rfind(closes_all).filter(|&start| signature.ends_with(')') && start > 0);
    let stem = start.map(|start| &signature[..start]);
    stem.filter(|stem| !stem.ends_with(' ') && !stem.ends_with("operator")).unwrap_or(name)
}
