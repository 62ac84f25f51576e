//! AArch64.

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{self, InstDecoder, Opcode, Operand};

use super::{Flow, Instruction};

const LENGTH: usize = 4;
const PAGE_MASK: u64 = !0xfff;

pub(super) fn decode(bytes: &[u8], start: u64) -> Vec<Instruction> {
    let mut code = Vec::new();
    // The register that the instruction before pointed at a page, and that page.
    let mut page = None;
    for (index, word) in bytes.as_chunks::<LENGTH>().0.iter().enumerate() {
        let address = start.wrapping_add((index * LENGTH) as u64);
        code.push(match InstDecoder::default().decode(&mut U8Reader::new(word)) {
            Ok(decoded) => describe(&decoded, address, &mut page),
            Err(_) => Instruction::new(
                address,
                LENGTH,
                &format!(".inst {:#010x}", u32::from_le_bytes(*word)),
                Flow::Next,
            ),
        });
    }
    code
}

fn flow(opcode: Opcode) -> Flow {
    use Opcode::*;
    match opcode {
        Bcc(_) | BCcc(_) | CBZ | CBNZ | TBZ | TBNZ => Flow::Branch,
        B | BR | BRAA | BRAAZ | BRAB | BRABZ => Flow::Jump,
        BL | BLR | BLRAA | BLRAAZ | BLRAB | BLRABZ => Flow::Call,
        RET | RETAA | RETAB | ERET => Flow::Return,
        BRK | UDF | HLT => Flow::Trap,
        _ => Flow::Next,
    }
}

fn describe(decoded: &a64::Instruction, address: u64, page: &mut Option<(u16, u64)>) -> Instruction {
    let mut instruction = Instruction::new(address, LENGTH, &decoded.to_string(), flow(decoded.opcode));
    let in_page =
        |base: u16, offset: i64| Some(page.filter(|page| page.0 == base)?.1.wrapping_add_signed(offset));
    instruction.reference = match (decoded.opcode, decoded.operands) {
        (Opcode::ADD, [_, Operand::RegisterOrSP(_, base), Operand::Immediate(offset), _]) => {
            in_page(base, offset.into())
        }
        (_, [_, Operand::RegPreIndex(base, offset, false), ..]) => in_page(base, offset.into()),
        _ => None,
    };
    *page = None;

    let distance =
        |operand: &Operand| if let Operand::PCOffset(distance) = operand { Some(*distance) } else { None };
    let Some(distance) = decoded.operands.iter().find_map(distance) else { return instruction };
    // The decoder writes the distance last, as `$+0x1c`.
    instruction.operands.truncate(instruction.operands.rfind('$').unwrap_or(instruction.operands.len()));
    let from = if decoded.opcode == Opcode::ADRP { address & PAGE_MASK } else { address };
    let meant = from.wrapping_add_signed(distance);
    match (instruction.flow, decoded.opcode, decoded.operands[0]) {
        (Flow::Next, Opcode::ADRP, Operand::Register(_, register)) => *page = Some((register, meant)),
        (Flow::Next, ..) => instruction.reference = Some(meant),
        _ => return Instruction { target: Some(meant), ..instruction },
    }
    instruction.operands += &format!("{meant:#x}");
    instruction
}
