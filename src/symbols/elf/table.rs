//! The symbol table: which function or variable lies at an address.

use std::cmp::Reverse;
use std::ops::Range;

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use crate::profile::text;
use crate::symbols::demangled;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Symbol<'a> {
    pub range: Range<u64>,
    pub raw_name: &'a [u8],
}

impl Symbol<'_> {
    pub fn name(&self) -> String {
        demangled(text(self.raw_name))
    }
}

/// How fit a symbol is to name its address, best last. The order is perf's, so that both name a function alike.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fitness {
    is_sized: bool,
    is_strong: bool,
    is_global: bool,
    leading_underscores: Reverse<usize>,
    length: usize,
    position: Reverse<usize>,
}

/// The symbols of a binary and its debug file by address. Of several names for one, the best comes last.
pub(super) fn symbols<'a: 'f, 'f>(files: impl Iterator<Item = &'f object::File<'a>>) -> Vec<Symbol<'a>> {
    let mut found = Vec::new();
    for file in files {
        for symbol in file.symbols().chain(file.dynamic_symbols()) {
            let section = symbol.section_index().and_then(|index| file.section_by_index(index).ok());
            let (Some(section), Ok(raw_name @ [_, ..])) = (section, symbol.name_bytes()) else { continue };
            // Labels in assembly have no kind. ARM's `$x` and `$d` only mark where code and data start.
            let is_label = symbol.kind() == SymbolKind::Unknown
                && section.kind() == object::SectionKind::Text
                && raw_name[0] != b'$';
            let end = match (if is_label { SymbolKind::Text } else { symbol.kind() }, symbol.size()) {
                (SymbolKind::Text, 0) => section.address().saturating_add(section.size()),
                (SymbolKind::Text | SymbolKind::Data, size @ 1..) => symbol.address().saturating_add(size),
                _ => continue,
            };
            let fitness = Fitness {
                is_sized: symbol.size() > 0,
                is_strong: !symbol.is_weak(),
                is_global: symbol.is_global(),
                leading_underscores: Reverse(raw_name.iter().take_while(|&&byte| byte == b'_').count()),
                length: raw_name.len(),
                position: Reverse(found.len()),
            };
            found.push((Symbol { range: symbol.address()..end, raw_name }, fitness));
        }
    }
    found.sort_unstable_by(|(a, a_fitness), (b, b_fitness)| {
        (a.range.start, a_fitness).cmp(&(b.range.start, b_fitness))
    });
    // A label within a function does not end it.
    let mut covered = 0..0;
    found.retain(|(symbol, fitness)| {
        if fitness.is_sized {
            covered = symbol.range.clone();
        }
        fitness.is_sized || !covered.contains(&symbol.range.start)
    });
    // Assembly often gives no size. Such a function lasts until the next symbol.
    let (mut start, mut next_start) = (u64::MAX, u64::MAX);
    for (symbol, fitness) in found.iter_mut().rev() {
        if symbol.range.start < start {
            next_start = std::mem::replace(&mut start, symbol.range.start);
        }
        if !fitness.is_sized {
            symbol.range.end = symbol.range.end.min(next_start);
        }
    }
    found.into_iter().map(|(symbol, _)| symbol).collect()
}
