//! The part of a name that stays the same from build to build.

const RUST_HASH_DIGITS: usize = 16;
/// The fewest digits that each of these is written with. Shorter words are taken for part of the name.
const ADDRESS_DIGITS: usize = 6;
const COMMIT_DIGITS: usize = 7;
const CRATE_HASH_DIGITS: usize = 12;
const DATE_DIGITS: usize = 6;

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
    match path_in(name).zip(name.rfind('/')) {
        Some((start, last_part)) => without_build_marks(&[&name[..start], &name[last_part..]].concat()),
        None => without_build_marks(name),
    }
}

/// Where an absolute path starts in a name such as `require::/srv/7/a.php`. Go's `net/http.Get` has none.
pub(crate) fn path_in(name: &str) -> Option<usize> {
    name.match_indices('/').map(|(at, _)| at).find(|&at| at == 0 || name[..at].ends_with([':', ' ', '(']))
}

/// Whether a word of a path is a number, a date or a hash, such as tells one release from the next.
pub(crate) fn is_stamp(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    (digits > 0 && digits == word.len()) || digits >= DATE_DIGITS || is_hex(word, COMMIT_DIGITS)
}

fn is_hex(digits: &str, least: usize) -> bool {
    digits.len() >= least && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A name without the addresses and hashes that a build or a run puts in it.
pub(crate) fn without_build_marks(name: &str) -> String {
    let mut stable = String::with_capacity(name.len());
    for word in name.split_inclusive(|c: char| !c.is_ascii_alphanumeric()) {
        let letters = word.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        let rust_hash = letters
            .strip_prefix('h')
            .is_some_and(|digits| digits.len() == RUST_HASH_DIGITS && is_hex(digits, RUST_HASH_DIGITS));
        // A name that is nothing but an address has no other identity.
        let address = !stable.is_empty()
            && letters.strip_prefix("0x").is_some_and(|digits| is_hex(digits, ADDRESS_DIGITS));
        let llvm_suffix = stable.ends_with(".llvm.");
        let crate_hash = stable.ends_with('[') && word.ends_with(']') && is_hex(letters, CRATE_HASH_DIGITS);
        // XHProf keeps one folder of a file that it loads, which may be that of the release.
        let release = stable.ends_with("::") && word.ends_with('/') && is_stamp(letters);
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
