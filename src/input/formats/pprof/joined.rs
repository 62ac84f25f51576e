//! Profiles that were joined with `cat`. Each has its own strings and ids, so they cannot be read as one.

use super::wire::fields;

const SAMPLE_TYPE: u64 = 1;
const SAMPLE: u64 = 2;
const STRING: u64 = 6;

/// The length of the first profile in `bytes`.
///
/// A profile's strings start with an empty one, so a later profile shows by a second empty string, with sample
/// types and samples on both sides. It starts after the first's last string, at the first field that a
/// profile has once and that has come before.
pub(super) fn first_length(bytes: &[u8]) -> usize {
    let (mut seen, mut offset, mut start) = (0u64, 0, None);
    let bit = |number: u64| 1u64.checked_shl(number as u32).unwrap_or(0);
    let whole_profile = bit(SAMPLE_TYPE) | bit(SAMPLE) | bit(STRING);
    for field in fields(bytes) {
        let has_come = seen & bit(field.number) != 0;
        match field.number {
            STRING if field.content.is_empty() && seen & whole_profile == whole_profile => {
                let start = start.unwrap_or(offset);
                let has_more = fields(&bytes[start..]).any(|field| field.number == SAMPLE_TYPE);
                return if has_more { start } else { bytes.len() };
            }
            STRING => start = None,
            // Samples, mappings, locations, functions and comments may follow the strings.
            2..=5 | 13 => {}
            _ if has_come && seen & whole_profile == whole_profile => start = start.or(Some(offset)),
            _ => {}
        }
        seen |= bit(field.number);
        offset += field.whole.len();
    }
    bytes.len()
}
