//! Recordings that were cut, killed or corrupted, and binaries that are broken.

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;

/// The plain bytes of a recording.
fn recording(name: &str) -> Vec<u8> {
    content(&format!("perf-data/{name}"))
}

fn samples_and_warnings(bytes: &[u8]) -> (u64, String) {
    let scratch = Scratch::new();
    let (stacks, warnings) =
        stacks_and_warnings(&[&scratch.write("perf.data", bytes), "--metric", "samples"]);
    (stacks.values().sum(), warnings)
}

#[test]
fn a_killed_recording_gives_what_it_holds() {
    for (name, samples) in [("fp.data.gz", 41), ("zstd.data", 41)] {
        let mut bytes = recording(name);
        // Until it ends, perf leaves the size of the records at 0, and writes nothing after them.
        let [start, size] = [40, 48].map(|at| u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap()));
        bytes.truncate((start + size) as usize);
        bytes[48..56].fill(0);
        let (found, warnings) = samples_and_warnings(&bytes);
        assert_eq!(found, samples);
        assert!(warnings.contains("it is cut short"), "{warnings}");
    }
}

#[test]
fn a_cut_recording_gives_what_it_holds_or_says_why_not() {
    for name in ["dwarf.data.gz", "pipe.data.gz"] {
        let bytes = recording(name);
        let (found, warnings) = samples_and_warnings(&bytes[..bytes.len() / 2 + 1]);
        assert!((1..39).contains(&found) && warnings.contains("it is cut short"), "{found} {warnings}");
        assert!(refuse(&[], &bytes[..60]).contains("cut short"));
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_damage_to_a_recording_or_its_binary_makes_up_samples(
        name in prop::sample::select(&["dwarf.data.gz", "zstd.data", "pipe.data.gz", "group.data", "wall.data.gz"]),
        in_recording in prop::collection::vec(any::<(Index, u8)>(), 0..12),
        in_binary in prop::collection::vec(any::<(Index, u8)>(), 0..200),
    ) {
        let (mut bytes, mut binary) = (recording(name), recording("shop"));
        // Most of a recording with copies of stacks is those copies.
        let length = bytes.len().min(12_000);
        for (place, byte) in in_recording {
            *place.get_mut(&mut bytes[..length]) = byte;
        }
        for (place, byte) in in_binary {
            *place.get_mut(&mut binary) = byte;
        }
        let scratch = Scratch::new();
        scratch.write("shop", binary);
        let mut command = calldot(&["-T", "json", "--metric", "samples", &scratch.write("perf.data", bytes)]);
        let output = command.env("PATH", "").output().unwrap();
        match serde_json::from_slice::<serde_json::Value>(&output.stdout) {
            Ok(graph) => prop_assert!(graph["total"].as_f64().unwrap() <= 54.0),
            Err(_) => prop_assert_eq!(output.status.code(), Some(2), "{}", stderr(&output)),
        }
    }
}
