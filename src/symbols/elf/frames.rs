//! The functions that were running at addresses of one binary.

use std::sync::Arc;

use foldhash::HashMap;

use super::dwarf::Scope;
use super::{Binary, SourceLine, Symbol};
use crate::profile::{Function, text};
use crate::symbols::demangled;

/// One of the functions at an address.
#[derive(Debug, Clone)]
pub(crate) struct Frame {
    /// Its demangled name, its module and, with debug information, the file in which it was written.
    pub function: Arc<Function>,
    /// Whether it was inlined into the frame before it.
    pub is_inlined: bool,
    /// Where in the function the address is, if lines were asked for. In a caller, that is the line of the call.
    pub line: Option<SourceLine>,
}

/// A signal handler returns to the first instruction of these, so the byte before it stands for them.
const SIGNAL_RETURNS: [&[u8]; 2] = [b"__restore_rt", b"__kernel_rt_sigreturn"];

impl<'a> Binary<'a> {
    /// The frames at each linked address, outermost first. There are none where no function is known.
    pub fn frames(&self, module: &str, addresses: &[u64], wants_lines: bool) -> Vec<Vec<Frame>> {
        let new_function = |name: String, file: Option<&str>| {
            Arc::new(Function::named(name).in_file(file.unwrap_or_default()).in_module(module))
        };
        let symbols: Vec<_> = addresses.iter().map(|&address| self.function_at(address)).collect();
        // A function's file is that of its first instruction, so that it stays one where debug information has
        // gaps. What has no symbol, such as a stub, has no debug information either.
        let named =
            addresses.iter().zip(&symbols).filter_map(|(&at, symbol)| Some([at, (*symbol)?.range.start]));
        let scopes = self.scopes(named.collect::<Vec<_>>().as_flattened(), wants_lines);
        let mut scopes = scopes.as_chunks().0.iter();
        #[cfg(feature = "disassembly")]
        let stub_around = {
            let names = super::code::Names::new(self);
            move |address| names.stub_around(address)
        };
        #[cfg(not(feature = "disassembly"))]
        let stub_around = |_: u64| None;

        let (mut by_symbol, mut by_scope) = (HashMap::default(), HashMap::default());
        let mut frames_at = |address: u64, symbol: Option<&Symbol>| {
            let Some(symbol) = symbol else {
                let function = new_function(stub_around(address)?, None);
                return Some(vec![Frame { function, is_inlined: false, line: None }]);
            };
            let [here, at_start]: &[Vec<Scope>; 2] = scopes.next()?;
            // The symbol's name is the one that perf shows.
            let create =
                || new_function(symbol.name(), at_start.first().and_then(|own| own.declared_in.as_deref()));
            let function = Arc::clone(by_symbol.entry(symbol.range.start).or_insert_with(create));
            let line = here.first().and_then(|own| own.line.clone());
            let mut frames = vec![Frame { function, is_inlined: false, line }];
            for Scope { raw_name, declared_in, line } in
                here.iter().skip(1).filter(|scope| !scope.raw_name.is_empty())
            {
                let create = || new_function(demangled(text(raw_name)), declared_in.as_deref());
                let function =
                    Arc::clone(by_scope.entry((*raw_name, declared_in.clone())).or_insert_with(create));
                frames.push(Frame { function, is_inlined: true, line: line.clone() });
            }
            Some(frames)
        };
        addresses
            .iter()
            .zip(&symbols)
            .map(|(&address, &symbol)| frames_at(address, symbol).unwrap_or_default())
            .collect()
    }

    fn function_at(&self, address: u64) -> Option<&Symbol<'a>> {
        let next =
            || self.symbols_at(address.checked_add(1)?).find(|next| SIGNAL_RETURNS.contains(&next.raw_name));
        self.symbols_at(address).next().or_else(next)
    }
}
