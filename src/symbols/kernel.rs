//! The kernel's functions, from `kallsyms`.

use std::path::Path;

use super::elf::{Search, to_hexadecimal};
use crate::profile::text;

/// What perf calls the kernel's own module.
pub(crate) const KERNEL: &str = "[kernel.kallsyms]";
/// No function is this long, so an address further from a symbol is in code that the list lacks.
const LONGEST_FUNCTION: u64 = 1 << 20;

/// What a recording knows of the kernel that it was made on.
#[derive(Debug, Default)]
pub(crate) struct RecordedKernel {
    pub build_id: Option<String>,
    pub release: Option<String>,
    /// A symbol, and where it was. Each boot moves the kernel.
    pub anchor: Option<(String, u64)>,
}

pub(crate) struct KernelSymbols {
    listing: Vec<u8>,
    /// Each function's address and the offset of its name, in rising order.
    functions: Vec<(u64, usize)>,
    /// From the recording's addresses to the listing's.
    shift: u64,
}

impl KernelSymbols {
    /// From the copy that `perf record` kept, or from the running kernel if that is the same build.
    pub fn find(recorded: &RecordedKernel, search: &Search) -> Option<Self> {
        let cached = recorded.build_id.as_deref().and_then(|id| search.cached(id, "kallsyms"));
        let cached = cached.and_then(|path| Self::read(&path, recorded));
        if cached.as_ref().is_some_and(|cached| cached.shift == 0) {
            return cached;
        }
        // A copy from another boot has the modules in other places, so the running kernel may know better.
        let is_same_build = is_running(recorded);
        let running =
            (is_same_build != Some(false)).then(|| Self::read(Path::new("/proc/kallsyms"), recorded));
        let is_same_boot = |running: &Self| recorded.anchor.is_some() && running.shift == 0;
        running.flatten().filter(|running| is_same_build.is_some() || is_same_boot(running)).or(cached)
    }

    fn read(path: &Path, recorded: &RecordedKernel) -> Option<Self> {
        Self::parse(std::fs::read(path).ok()?, recorded.anchor.as_ref())
    }

    // ffffffff81000000 T _text
    // ffffffffc0201000 t ext4_bread	[ext4]
    fn parse(listing: Vec<u8>, anchor: Option<&(String, u64)>) -> Option<Self> {
        let (mut functions, mut modules, mut shift, mut start) = (Vec::new(), Vec::new(), 0, 0);
        for end in memchr::memchr_iter(b'\n', &listing) {
            let line = &listing[std::mem::replace(&mut start, end + 1)..end];
            let Some(space) = memchr::memchr(b' ', line) else { continue };
            let (digits, [_, b'T' | b't' | b'W' | b'w', b' ', name @ ..]) = line.split_at(space) else {
                continue;
            };
            let address = str::from_utf8(digits).ok().and_then(|digits| u64::from_str_radix(digits, 16).ok());
            // Those who may not know the addresses are shown zeros.
            let Some(address @ 1..) = address else { continue };
            if let Some((_, recorded)) = anchor.filter(|(anchor, _)| anchor.as_bytes() == name) {
                shift = address.wrapping_sub(*recorded);
            }
            let list = if name.ends_with(b"]") { &mut modules } else { &mut functions };
            list.push((address, end - name.len()));
        }
        // Modules do not move with the kernel.
        if shift == 0 {
            functions.append(&mut modules);
        }
        functions.sort();
        (!functions.is_empty()).then_some(Self { listing, functions, shift })
    }

    /// The function at an address of the recording, and the distance from its start.
    pub fn at(&self, address: u64) -> Option<(String, u64)> {
        let address = address.wrapping_add(self.shift);
        let after = self.functions.partition_point(|&(start, _)| start <= address);
        let (start, name) = self.functions[after.checked_sub(1)?];
        let name = self.listing[name..].split(u8::is_ascii_whitespace).next()?;
        (address - start < LONGEST_FUNCTION).then(|| (text(name), address - start))
    }
}

/// Whether the kernel that is running is the recorded build, if the recording says enough to tell.
fn is_running(recorded: &RecordedKernel) -> Option<bool> {
    match (&recorded.build_id, &recorded.release) {
        (Some(id), _) => {
            Some(std::fs::read("/sys/kernel/notes").is_ok_and(|notes| to_hexadecimal(&notes).contains(id)))
        }
        (None, Some(release)) => {
            Some(std::fs::read_to_string("/proc/sys/kernel/osrelease").is_ok_and(|own| own.trim() == release))
        }
        (None, None) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LISTING: &[u8] = b"ffffffff81000000 T _text\nffffffff81000100 t read\nffffffff81000180 D table\n\
        ffffffffc0000000 t bread\t[ext4]\n";

    #[test]
    fn a_listing_from_another_boot_names_the_kernel_but_not_its_modules() {
        let at = |text: u64, address| {
            KernelSymbols::parse(LISTING.into(), Some(&("_text".into(), text)))?.at(address)
        };
        assert_eq!(at(0xffffffff81000000, 0xffffffff81000104), Some(("read".into(), 4)));
        assert_eq!(at(0xffffffff81000000, 0xffffffffc0000008), Some(("bread".into(), 8)));
        assert_eq!(at(0xffffffff81200000, 0xffffffff81200104), Some(("read".into(), 4)));
        assert_eq!(at(0xffffffff81200000, 0xffffffffc0200008), None);
    }

    #[test]
    fn a_listing_of_zeros_is_none() {
        assert!(KernelSymbols::parse(b"0000000000000000 T _text\n".into(), None).is_none());
    }
}
