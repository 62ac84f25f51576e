//! A sample's stack, as places in code that do not depend on where that was loaded.

use foldhash::HashMap;
use gimli::UnwindContext;

use super::fields::Fields;
use super::recording::{Code, Moment, Recording};
use super::records::Record;
use super::sample::Sample;
use crate::profile::Role;
use crate::symbols::ModuleId;
use crate::symbols::elf::{CallFrames, End, Machine, Registers, Rule, Walk};

/// From here up, an entry of a call chain says whose the next entries are.
const FIRST_MARKER: u64 = -4095i64 as u64;
const KERNEL_MARKER: u64 = -128i64 as u64;
const PROCESS_MARKER: u64 = -512i64 as u64;
/// The next entry is the key to the process's part, which is in a later record.
const DEFERRED_MARKER: u64 = -640i64 as u64;
/// A frame takes at least a word of a stack's copy, which is at most 64 KiB.
const MOST_FRAMES: usize = 8 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Location {
    pub code: Code,
    pub role: Role,
}

/// Why a stack lacks its outer frames.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Shortfall {
    /// The kernel followed no more frame pointers.
    ChainLimit,
    /// perf copied too little of the stack.
    CopyLimit,
    /// Only perf unwinds 32-bit programs.
    Is32Bit,
}

/// One thread's means of working out stacks.
pub(super) struct Unwinder<'r, 'a> {
    recording: &'r Recording<'a>,
    machine: Option<Machine>,
    rules: HashMap<(ModuleId, u64), Option<Rule<'r>>>,
    scratch: UnwindContext<usize>,
}

impl<'r, 'a> Unwinder<'r, 'a> {
    pub fn new(recording: &'r Recording<'a>) -> Self {
        let machine = recording.header.machine();
        Self { recording, machine, rules: HashMap::default(), scratch: UnwindContext::new() }
    }

    /// Fills `stack`, leaf first.
    pub fn unwind(
        &mut self,
        record: &Record,
        sample: &Sample,
        stack: &mut Vec<Location>,
    ) -> Option<Shortfall> {
        let event = &self.recording.header.events.list[sample.event];
        let space = self.recording.history.space_at(sample.pid, sample.time);
        let moment = Moment { pid: sample.pid, time: sample.time, space };
        let own_marker = if record.is_of_kernel() {
            KERNEL_MARKER
        } else if record.is_of_process() {
            PROCESS_MARKER
        } else {
            // A guest's or a hypervisor's.
            FIRST_MARKER
        };
        stack.clear();
        self.follow_chain(sample.call_chain, own_marker, sample.tid, moment, stack);
        // Without frame pointers, the kernel may follow noise to its limit. That ends in no code.
        let is_cut =
            stack.len() >= event.max_stack && stack.last().is_some_and(|last| last.code != Code::Unknown);
        let mut shortfall = is_cut.then_some(Shortfall::ChainLimit);
        let process_leaf = stack.iter().position(|at| !matches!(at.code, Code::Kernel { .. }));
        if let Some(ip) = sample.ip
            && stack.is_empty()
            && (own_marker != PROCESS_MARKER || sample.stack.is_empty())
        {
            self.follow_chain(Fields(&ip.to_le_bytes()), own_marker, sample.tid, moment, stack);
        }
        match (self.machine, process_leaf) {
            (_, None) if sample.stack.is_empty() => {}
            (_, None) if sample.is_32_bit => shortfall = Some(Shortfall::Is32Bit),
            (Some(machine), None) => {
                let (ip, registers) = registers(machine, event.register_mask, sample.registers);
                let end = self.walk(ip?, Walk::new(machine, registers, sample.stack), moment, stack);
                shortfall = (end == End::OutOfStack && sample.is_stack_full).then_some(Shortfall::CopyLimit);
            }
            (Some(machine @ Machine::Aarch64), Some(leaf)) => {
                let (_, registers) = registers(machine, event.register_mask, sample.registers);
                if let Some(link) = registers.get(machine.return_address()) {
                    self.add_caller_of_leaf(machine.without_signature(link), leaf, moment, stack);
                }
            }
            _ => {}
        }
        shortfall
    }

    /// Appends the frames of a chain that the kernel made.
    fn follow_chain(
        &self,
        chain: Fields,
        mut marker: u64,
        tid: u32,
        moment: Moment,
        stack: &mut Vec<Location>,
    ) {
        let mut is_first = true;
        for entry in chain.into_words() {
            if entry >= FIRST_MARKER {
                (marker, is_first) = (entry, true);
            } else if marker == DEFERRED_MARKER {
                let chain = self.recording.deferred.get(tid, entry).unwrap_or_default();
                let addresses = Fields(chain).into_words().filter(|&entry| entry < FIRST_MARKER);
                for (depth, address) in addresses.enumerate() {
                    stack.push(self.locate(address, depth > 0, PROCESS_MARKER, moment, stack));
                }
            } else if entry != 0 {
                stack.push(self.locate(entry, !is_first, marker, moment, stack));
                is_first = false;
            }
        }
    }

    #[inline]
    fn locate(
        &self,
        address: u64,
        is_return: bool,
        marker: u64,
        moment: Moment,
        callees: &[Location],
    ) -> Location {
        // The call is the instruction before the one to return to, and may end its function.
        let address = address.wrapping_sub(is_return.into());
        let code = match marker {
            KERNEL_MARKER => Code::Kernel { address },
            PROCESS_MARKER => self.recording.code_at(moment, address),
            _ => Code::Unknown,
        };
        let role = if is_return {
            Role::Return
        } else if callees.is_empty() {
            Role::Sampled
        } else {
            Role::Within
        };
        Location { code, role }
    }

    /// Appends the frames of a copied stack.
    fn walk(&mut self, mut address: u64, mut walk: Walk, moment: Moment, stack: &mut Vec<Location>) -> End {
        let mut is_return = false;
        for _ in 0..MOST_FRAMES {
            let location = self.locate(address, is_return, PROCESS_MARKER, moment, stack);
            // What was taken for a return address leads to no code.
            if location.code == Code::Unknown && is_return {
                break;
            }
            let rule = self.rule_at(location.code);
            is_return = !rule.is_some_and(|rule| rule.is_signal);
            let step = walk.step(rule);
            // A broken rule may lead a function back to itself without using any of the stack.
            if walk.is_at_bottom() && stack.last().is_some_and(|callee| callee.code == location.code) {
                break;
            }
            stack.push(location);
            match step {
                Ok(caller) => address = caller,
                Err(end) => return end,
            }
        }
        End::Lost
    }

    /// On ARM a function that calls no other saves no frame, so frame pointers skip its caller.
    fn add_caller_of_leaf(&mut self, link: u64, leaf: usize, moment: Moment, stack: &mut Vec<Location>) {
        let caller = self.locate(link, true, PROCESS_MARKER, moment, stack);
        if self.rule_at(stack[leaf].code).is_some_and(Rule::returns_by_link_register)
            && stack.get(leaf + 1) != Some(&caller)
        {
            stack.insert(leaf + 1, caller);
        }
    }

    #[inline]
    fn rule_at(&mut self, code: Code) -> Option<&Rule<'r>> {
        let Code::File { module, offset } = code else { return None };
        let Recording { symbolizer, call_frames, .. } = self.recording;
        let look_up = || {
            let read = || CallFrames::new(symbolizer.image(module)?);
            call_frames[module.index()].get_or_init(read).as_ref()?.rule(offset, &mut self.scratch)
        };
        self.rules.entry((module, offset)).or_insert_with(look_up).as_ref()
    }
}

/// The instruction pointer and the registers. A sample has them in the order of the bits of `mask`.
fn registers(machine: Machine, mask: u64, values: Fields) -> (Option<u64>, Registers) {
    /// DWARF's numbers for ax, bx, cx, dx, si, di, bp, sp and ip.
    const X86_FIRST: [usize; 9] = [0, 3, 2, 1, 4, 5, 6, 7, 16];
    const X86_R8: usize = 16;
    const ARM_PC: usize = 32;
    let (mut pc, mut registers) = (None, Registers::default());
    for (bit, value) in (0..64usize).filter(|bit| mask >> bit & 1 == 1).zip(values.into_words()) {
        match (machine, bit) {
            (Machine::X86_64, ..9) => registers.set(X86_FIRST[bit], Some(value)),
            (Machine::X86_64, X86_R8..24) => registers.set(bit - X86_R8 + 8, Some(value)),
            (Machine::Aarch64, ..ARM_PC) => registers.set(bit, Some(value)),
            (Machine::Aarch64, ARM_PC) => pc = Some(value),
            _ => {}
        }
    }
    (if machine == Machine::X86_64 { registers.get(machine.return_address()) } else { pc }, registers)
}
