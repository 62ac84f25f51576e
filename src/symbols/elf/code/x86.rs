//! x86-64.

use iced_x86::{
    Decoder, DecoderOptions, FlowControl, Formatter, GasFormatter, IntelFormatter, Mnemonic, OpKind,
};

use super::{Flow, Instruction, Syntax};

pub(super) fn decode(bytes: &[u8], address: u64, syntax: Syntax) -> Vec<Instruction> {
    let mut formatter: Box<dyn Formatter> = match syntax {
        Syntax::Att => Box::new(GasFormatter::new()),
        Syntax::Intel => Box::new(IntelFormatter::new()),
    };
    let options = formatter.options_mut();
    options.set_uppercase_hex(false);
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_small_hex_numbers_in_decimal(false);
    options.set_rip_relative_addresses(true);
    options.set_show_branch_size(false);
    let decoder = Decoder::with_ip(64, bytes, address, DecoderOptions::NONE);
    decoder.into_iter().map(|decoded| describe(&decoded, &mut *formatter)).collect()
}

fn describe(decoded: &iced_x86::Instruction, formatter: &mut dyn Formatter) -> Instruction {
    let is_direct = decoded.op0_kind() == OpKind::NearBranch64;
    let flow = match decoded.flow_control() {
        FlowControl::ConditionalBranch => Flow::Branch,
        FlowControl::XbeginXabortXend if is_direct => Flow::Branch,
        FlowControl::UnconditionalBranch | FlowControl::IndirectBranch => Flow::Jump,
        FlowControl::Call if is_direct => Flow::Call,
        FlowControl::IndirectCall => Flow::Call,
        FlowControl::Return => Flow::Return,
        FlowControl::Exception => Flow::Trap,
        _ if matches!(decoded.mnemonic(), Mnemonic::Int3 | Mnemonic::Hlt) => Flow::Trap,
        _ => Flow::Next,
    };
    let mut instruction = Instruction::new(decoded.ip(), decoded.len(), "", flow);
    if decoded.mnemonic() == Mnemonic::Nop {
        return Instruction { mnemonic: "nop".into(), ..instruction };
    }
    formatter.format_mnemonic(decoded, &mut instruction.mnemonic);
    if !is_direct {
        formatter.format_all_operands(decoded, &mut instruction.operands);
    }
    let reference = decoded.is_ip_rel_memory_operand().then(|| decoded.ip_rel_memory_address());
    Instruction { target: is_direct.then(|| decoded.near_branch_target()), reference, ..instruction }
}
