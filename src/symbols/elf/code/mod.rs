//! A function's instructions.

mod aarch64;
mod names;
mod x86;

use std::ops::Range;

use foldhash::HashMap;
use object::{Architecture, Object, ObjectSegment};

pub(crate) use names::Names;

use super::{Binary, BinaryError, Fault, Located, SourceLine};
use crate::profile::{Address, Role, Space};

const LARGEST_FUNCTION: u64 = 4 << 20;
/// Signals and failed unwinding leave a few samples' addresses astray. More than one in this many is another binary.
const STRAYS_TOLERATED: usize = 8;

/// How x86 instructions are spelt.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Syntax {
    #[default]
    Att,
    Intel,
}

/// Where execution goes after an instruction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Next,
    /// To the target or to the next instruction.
    Branch,
    Jump,
    Call,
    Return,
    Trap,
}

#[derive(Debug, Clone)]
pub(crate) struct Instruction {
    pub address: u64,
    pub length: u8,
    pub mnemonic: String,
    /// Without the target.
    pub operands: String,
    pub flow: Flow,
    /// Where a branch, jump or call goes, if the instruction says so.
    pub target: Option<u64>,
    /// The memory that it names by its distance.
    pub reference: Option<u64>,
}

impl Instruction {
    /// `text` is a mnemonic and its operands.
    fn new(address: u64, length: usize, text: &str, flow: Flow) -> Self {
        let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
        let (mnemonic, operands) = (mnemonic.into(), operands.into());
        Self { address, length: length as u8, mnemonic, operands, flow, target: None, reference: None }
    }

    pub fn is_padding(&self) -> bool {
        ["nop", "int3", "udf"].contains(&&*self.mnemonic)
    }
}

/// The index of the instruction that holds `address`.
pub(crate) fn index_of(code: &[Instruction], address: u64) -> Option<usize> {
    let index = code.partition_point(|instruction| instruction.address <= address).checked_sub(1)?;
    (address - code[index].address < code[index].length.into()).then_some(index)
}

impl Binary<'_> {
    pub fn disassemble(&self, range: Range<u64>, syntax: Syntax) -> Result<Vec<Instruction>, BinaryError> {
        let lacking = |what: &str| self.fail(Fault::Lacking(what.into()));
        let size = range.end.saturating_sub(range.start);
        if size > LARGEST_FUNCTION {
            return Err(lacking("the function is larger than the limit of 4 MiB"));
        }
        let bytes = self.elf.segments().find_map(|segment| segment.data_range(range.start, size).ok()?);
        let bytes =
            bytes.ok_or_else(|| lacking("it holds no code for the function, as a debug file does not"))?;
        match self.elf.architecture() {
            Architecture::X86_64 | Architecture::X86_64_X32 => Ok(x86::decode(bytes, range.start, syntax)),
            Architecture::Aarch64 => Ok(aarch64::decode(bytes, range.start)),
            other => {
                Err(lacking(&format!("it is for {other:?}, and only x86-64 and AArch64 are disassembled")))
            }
        }
    }

    /// The line that each instruction was compiled from, inlined or not.
    pub fn lines(&self, code: &[Instruction]) -> Vec<Option<SourceLine>> {
        let addresses: Vec<u64> = code.iter().map(|instruction| instruction.address).collect();
        self.scopes(&addresses, true).into_iter().map(|mut scopes| scopes.pop()?.line).collect()
    }

    /// Fails where samples fall inside instructions, or calls return to where there is no call.
    pub(super) fn check_instructions(
        &self,
        addresses: &[Address],
        located: &[Located],
    ) -> Result<(), BinaryError> {
        let mut functions: HashMap<Range<u64>, Vec<Instruction>> = HashMap::default();
        let mut strays = Vec::new();
        for (at, found) in addresses.iter().zip(located) {
            let disassemble =
                |range: &Range<u64>| self.disassemble(range.clone(), Syntax::Att).unwrap_or_default();
            let code = functions.entry(found.symbol.range.clone()).or_insert_with_key(disassemble);
            let Some(instruction) = index_of(code, found.address).map(|index| &code[index]) else { continue };
            // Some profilers step back from a return address themselves, into the call.
            let fits = match instruction.flow {
                Flow::Call => at.space != Space::Linked || instruction.address == found.address,
                _ => at.role != Role::Return && instruction.address == found.address,
            };
            strays.extend((!fits).then_some((at, found)));
        }
        let is_exact = addresses.iter().all(|at| at.space == Space::Linked);
        match strays.first() {
            Some((at, found)) if is_exact || strays.len() * STRAYS_TOLERATED > addresses.len() => {
                let (name, offset) = (found.symbol.name(), found.address - found.symbol.range.start);
                let what = if at.role == Role::Return { "there is no call" } else { "no instruction starts" };
                Err(self.fail(Fault::Mismatch(format!(
                    "{what} at {name}+{offset:#x}, where the profile has one"
                ))))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(100))]

        #[test]
        fn any_bytes_are_instructions_end_to_end(words in prop::collection::vec(any::<[u8; 4]>(), 0..500), start: u32) {
            let (bytes, start) = (words.as_flattened(), u64::from(start));
            for code in [x86::decode(bytes, start, Syntax::Att), aarch64::decode(bytes, start)] {
                let mut next = start;
                for instruction in code {
                    prop_assert!(instruction.address == next && !instruction.mnemonic.is_empty());
                    next += u64::from(instruction.length);
                }
                prop_assert_eq!(next - start, bytes.len() as u64);
            }
        }
    }
}
