//! From a function's registers to its caller's, by DWARF's call frame information or the frame pointer.

mod tables;

use gimli::{self, CfaRule, EvaluationResult, RegisterRule, UnwindExpression};

pub(crate) use tables::CallFrames;

/// Registers go by DWARF's numbers, and this many matter.
const REGISTERS: usize = 32;
/// Real expressions take a dozen steps. Without a limit, one that jumps back would never end.
const MOST_STEPS: u32 = 200;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Machine {
    X86_64,
    Aarch64,
}

impl Machine {
    pub const fn stack_pointer(self) -> usize {
        match self {
            Self::X86_64 => 7,
            Self::Aarch64 => 31,
        }
    }

    const fn frame_pointer(self) -> usize {
        match self {
            Self::X86_64 => 6,
            Self::Aarch64 => 29,
        }
    }

    /// x86's instruction pointer, and ARM's link register.
    pub const fn return_address(self) -> usize {
        match self {
            Self::X86_64 => 16,
            Self::Aarch64 => 30,
        }
    }

    /// ARM signs a return address in its upper bits.
    pub fn without_signature(self, address: u64) -> u64 {
        if self == Self::Aarch64 { address & u64::MAX >> 16 } else { address }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Registers {
    values: [u64; REGISTERS],
    /// A bit for each.
    known: u32,
}

impl Registers {
    #[inline]
    pub fn get(&self, number: usize) -> Option<u64> {
        self.values.get(number).copied().filter(|_| self.known >> number & 1 == 1)
    }

    #[inline]
    pub fn set(&mut self, number: usize, value: Option<u64>) {
        self.values[number] = value.unwrap_or(0);
        self.known = self.known & !(1 << number) | u32::from(value.is_some()) << number;
    }
}

/// Why no caller was found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum End {
    /// There is none.
    Root,
    /// It lies beyond the copy of the stack.
    OutOfStack,
    Lost,
}

/// How to find the caller from one instruction.
#[derive(Debug)]
pub(crate) struct Rule<'t> {
    /// The canonical frame address, which is the caller's stack pointer.
    frame_address: CfaRule<usize>,
    registers: Vec<(usize, RegisterRule<usize>)>,
    /// The section that expressions lie in.
    section: &'t [u8],
    /// Whether the caller was interrupted by a signal, and so is at an instruction and not after a call.
    pub is_signal: bool,
}

impl Rule<'_> {
    /// Whether the return address is still in the link register, as in a function that calls no other.
    pub fn returns_by_link_register(&self) -> bool {
        let link = Machine::Aarch64.return_address();
        !self.registers.iter().any(|(number, rule)| *number == link && *rule != RegisterRule::SameValue)
    }
}

/// A thread, on its way up a copy of its stack.
#[derive(Clone)]
pub(crate) struct Walk<'s> {
    machine: Machine,
    registers: Registers,
    stack: &'s [u8],
    /// The address of the copy's first byte.
    bottom: u64,
}

impl<'s> Walk<'s> {
    /// `stack` starts at the stack pointer.
    pub fn new(machine: Machine, registers: Registers, stack: &'s [u8]) -> Self {
        Self { machine, registers, stack, bottom: registers.get(machine.stack_pointer()).unwrap_or(0) }
    }

    /// Moves to the caller, and gives the address at which that goes on. Without a rule, as in code that was
    /// generated at run time, it follows the frame pointer.
    #[inline]
    pub fn step(&mut self, rule: Option<&Rule>) -> Result<u64, End> {
        let (stack_pointer, was_at_bottom) = (self.machine.stack_pointer(), self.is_at_bottom());
        let before = self.registers.get(stack_pointer);
        match rule {
            Some(rule) => self.follow(rule)?,
            None => self.registers = self.caller_by_frame_pointer()?,
        }
        // Stacks grow down. Only the innermost function may have left the stack pointer alone.
        let after = self.registers.get(stack_pointer);
        let has_risen = after > before || (after == before && was_at_bottom);
        match self
            .registers
            .get(self.machine.return_address())
            .map(|address| self.machine.without_signature(address))
        {
            Some(0) => Err(End::Root),
            Some(address) if has_risen => Ok(address),
            _ => Err(End::Lost),
        }
    }

    /// Whether none of the stack has been used yet.
    #[inline]
    pub fn is_at_bottom(&self) -> bool {
        self.registers.get(self.machine.stack_pointer()) == Some(self.bottom)
    }

    #[inline]
    fn follow(&mut self, rule: &Rule) -> Result<(), End> {
        let frame = match rule.frame_address {
            CfaRule::RegisterAndOffset { register, offset } => {
                self.register(register)?.wrapping_add_signed(offset)
            }
            CfaRule::Expression(expression) => self.evaluate(rule, expression, None)?,
        };
        // Most rules only read the stack. The others need the callee's registers while the caller's are written.
        let reads_stack_alone =
            |(_, how): &(usize, RegisterRule<usize>)| matches!(how, RegisterRule::Offset(_));
        let saved = (!rule.registers.iter().all(reads_stack_alone)).then(|| Box::new(self.clone()));
        self.registers.set(self.machine.stack_pointer(), Some(frame));
        for (number, how) in &rule.registers {
            let callee = saved.as_deref().unwrap_or(self);
            let value = match *how {
                RegisterRule::Undefined => Err(End::Root),
                RegisterRule::SameValue => continue,
                // An epilogue has popped it already, and the table need not say so.
                RegisterRule::Offset(offset) if frame.wrapping_add_signed(offset) < self.bottom => continue,
                RegisterRule::Offset(offset) => self.read(frame.wrapping_add_signed(offset)),
                RegisterRule::ValOffset(offset) => Ok(frame.wrapping_add_signed(offset)),
                RegisterRule::Register(other) => callee.register(other),
                RegisterRule::Expression(at) => {
                    callee.evaluate(rule, at, Some(frame)).and_then(|at| self.read(at))
                }
                RegisterRule::ValExpression(value) => callee.evaluate(rule, value, Some(frame)),
                _ => Err(End::Lost),
            };
            let is_needed = *number == self.machine.return_address();
            self.registers.set(*number, if is_needed { Some(value?) } else { value.ok() });
        }
        Ok(())
    }

    /// On both machines it points at the caller's frame pointer, with the return address above.
    fn caller_by_frame_pointer(&self) -> Result<Registers, End> {
        let frame = self.registers.get(self.machine.frame_pointer()).ok_or(End::Lost)?;
        if frame < self.bottom {
            return Err(if frame == 0 { End::Root } else { End::Lost });
        }
        let mut caller = Registers::default();
        caller.set(self.machine.frame_pointer(), Some(self.read(frame)?));
        caller.set(self.machine.return_address(), Some(self.read(frame.wrapping_add(8))?));
        caller.set(self.machine.stack_pointer(), frame.checked_add(16));
        Ok(caller)
    }

    fn register(&self, register: gimli::Register) -> Result<u64, End> {
        self.registers.get(register.0.into()).ok_or(End::Lost)
    }

    #[inline]
    fn read(&self, address: u64) -> Result<u64, End> {
        let offset = usize::try_from(address.checked_sub(self.bottom).ok_or(End::Lost)?);
        let word = offset.ok().and_then(|offset| self.stack.get(offset..)?.first_chunk());
        word.map(|word| u64::from_le_bytes(*word)).ok_or(End::OutOfStack)
    }

    fn evaluate(&self, rule: &Rule, at: UnwindExpression<usize>, frame: Option<u64>) -> Result<u64, End> {
        let code = rule.section.get(at.offset..).and_then(|rest| rest.get(..at.length)).ok_or(End::Lost)?;
        let encoding = gimli::Encoding { address_size: 8, format: gimli::Format::Dwarf32, version: 4 };
        let mut evaluation =
            gimli::Evaluation::new(gimli::EndianSlice::new(code, gimli::LittleEndian), encoding);
        evaluation.set_max_iterations(MOST_STEPS);
        if let Some(frame) = frame {
            evaluation.set_initial_value(frame);
        }
        let mut progress = evaluation.evaluate();
        loop {
            progress = match progress.map_err(|_| End::Lost)? {
                EvaluationResult::RequiresRegister { register, .. } => {
                    evaluation.resume_with_register(gimli::Value::Generic(self.register(register)?))
                }
                EvaluationResult::RequiresMemory { address, size: 8, .. } => {
                    evaluation.resume_with_memory(gimli::Value::Generic(self.read(address)?))
                }
                EvaluationResult::Complete => {
                    return evaluation
                        .value_result()
                        .and_then(|value| value.to_u64(!0).ok())
                        .ok_or(End::Lost);
                }
                _ => return Err(End::Lost),
            };
        }
    }
}
