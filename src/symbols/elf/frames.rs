//! The functions that were running at addresses of one binary.

use std::sync::Arc;

use foldhash::HashMap;

use super::debug::Scope;
use super::{Binary, SourceLine};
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

impl Binary<'_> {
    /// The frames at each linked address, outermost first. There are none where no function is known.
    pub fn frames(&self, module: &str, addresses: &[Option<u64>], wants_lines: bool) -> Vec<Vec<Frame>> {
        let new_function = |name: String, file: Option<&str>| {
            Arc::new(Function::named(name).in_file(file.unwrap_or_default()).in_module(module))
        };
        #[cfg(feature = "disassembly")]
        let stubs = super::code::Names::new(self);
        self.with_scopes(|scopes| {
            let mut by_symbol: HashMap<u64, Arc<Function>> = HashMap::default();
            let mut by_scope: HashMap<_, Arc<Function>> = HashMap::default();
            let mut frames_at = |address: u64| {
                let mut inlined = scopes.at(address);
                let outermost = inlined.pop();
                let mut function_of = |scope: &Scope<'_>, raw_name| {
                    let create = || new_function(demangled(text(raw_name)), scope.declared_in.as_deref());
                    by_scope.entry((raw_name, scope.declared_in.clone())).or_insert_with(create).clone()
                };
                // The symbol's name is the one that perf shows. Its file is that of its first instruction, so
                // that it stays one function where debug information has gaps.
                let function = match (self.symbols_at(address).next(), &outermost) {
                    (Some(symbol), _) => {
                        let create = || {
                            let file =
                                scopes.at(symbol.range.start).pop().and_then(|first| first.declared_in);
                            new_function(symbol.name(), file.as_deref())
                        };
                        by_symbol.entry(symbol.range.start).or_insert_with(create).clone()
                    }
                    (None, Some(scope)) if !scope.raw_name.is_empty() => function_of(scope, scope.raw_name),
                    #[cfg(feature = "disassembly")]
                    (None, _) => new_function(stubs.stub_around(address)?, None),
                    #[cfg(not(feature = "disassembly"))]
                    (None, _) => return None,
                };
                let line_of = |scope: &Scope| if wants_lines { scope.line() } else { None };
                let line = outermost.as_ref().and_then(line_of);
                let mut frames = vec![Frame { function, is_inlined: false, line }];
                for scope in inlined.iter().rev().filter(|scope| !scope.raw_name.is_empty()) {
                    let function = function_of(scope, scope.raw_name);
                    frames.push(Frame { function, is_inlined: true, line: line_of(scope) });
                }
                Some(frames)
            };
            addresses.iter().map(|address| address.and_then(&mut frames_at).unwrap_or_default()).collect()
        })
    }
}
