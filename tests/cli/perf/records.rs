//! What each kind of record means. The addresses are those that `readelf` shows in the binaries.

use super::writer::*;
use super::*;

/// Offsets in `annotate/search-aarch64`. Each is past its function's prologue.
const START: u64 = 0x870;
const MAIN: u64 = 0x740;
const HALVE: u64 = 0xa80;
/// The first instruction, where the return address is still in the link register.
const COUNT_MATCHES: u64 = 0x960;

fn running_search(events: &[&str]) -> Writer {
    let mut writer = Writer::new(events);
    writer.exec(7, "search");
    writer.map(7, &data("annotate/search-aarch64"));
    writer
}

fn check<const N: usize>(writer: &Writer, args: &[&str], stacks: [(&str, u64); N]) -> String {
    let scratch = Scratch::new();
    assert_stacks(&[&[&*scratch.write("perf.data", &writer.bytes)], args].concat(), stacks)
}

#[test]
fn a_sample_sees_the_mappings_of_its_time_wherever_it_is_in_the_file() {
    let mut writer = running_search(&["cycles"]);
    for (time, pid, period) in [(1500, 7, 1), (2500, 8, 10), (3500, 8, 100), (3500, 7, 1000)] {
        writer.time = time;
        writer.sample(1, pid, period, &[HALVE, MAIN]);
    }
    writer.time = 3000;
    writer.exec(8, "other");
    writer.map(8, "/no/such/other");
    writer.time = 2000;
    writer.fork(7, 8);
    let warnings = check(&writer, &[], [("main;halve", 1011), ("[other]", 100)]);
    assert!(warnings.contains("/no/such/other: it was not found"), "{warnings}");
    check(&writer, &["--where", "process=search (8)"], [("main;halve", 10)]);
    check(&writer, &["--where", "thread=other"], [("[other]", 100)]);
}

#[test]
fn a_call_that_ends_a_function_is_still_in_it() {
    let mut writer = running_search(&["cycles"]);
    // `halve` starts where `count_matches` ends.
    writer.sample(1, 7, 1, &[0xa60, 0xa60]);
    check(&writer, &[], [("count_matches;halve", 1)]);
}

#[test]
fn aarch64_stacks_are_unwound_and_their_signatures_removed() {
    const SIGNATURE: u64 = 0x2a << 48;
    let mut writer = running_search(&[]);
    writer.architecture("aarch64");
    writer.event("cycles", |attributes| {
        attributes[3] |= 1 << 12 | 1 << 13;
        attributes[10] = (1 << 33) - 1;
    });
    let mut registers = [0; 33];
    registers[30..].copy_from_slice(&[LOADED_AT + HALVE, 0x7000, LOADED_AT + COUNT_MATCHES]);
    // `halve` has a frame of 32 bytes and `main` one of 64, each with the return address in its second word.
    let mut stack = [0; 12];
    (stack[1], stack[5]) = (SIGNATURE | (LOADED_AT + MAIN), LOADED_AT + START);
    let rest = [words(&[2]), words(&registers), words(&[96]), words(&stack), words(&[96])].concat();
    writer.sample_with(1, 7, 5, &[], &rest);
    assert_eq!(check(&writer, &[], [("_start;main;halve;count_matches", 5)]), "");
}

#[test]
fn on_aarch64_the_link_register_gives_the_caller_of_a_function_without_a_frame() {
    let mut writer = running_search(&[]);
    writer.architecture("aarch64");
    writer.event("cycles", |attributes| {
        attributes[3] |= 1 << 12;
        attributes[10] = 1 << 30;
    });
    for leaf in [COUNT_MATCHES, HALVE] {
        let chain = [PROCESS_MARKER, LOADED_AT + leaf, LOADED_AT + MAIN];
        writer.sample_with(1, 7, 1, &chain, &words(&[2, LOADED_AT + HALVE + 4]));
    }
    check(&writer, &[], [("main;halve;count_matches", 1), ("main;halve", 1)]);
}

#[test]
fn a_deferred_call_chain_joins_its_sample_and_an_unknown_kernel_is_said() {
    let mut writer = running_search(&["cycles"]);
    let kernel = [KERNEL_MARKER, 0xffff_8000_0000_1000, 0xffff_8000_0000_2000];
    writer.sample_with(1, 7, 3, &[&kernel[..], &[DEFERRED_MARKER, 99]].concat(), &[]);
    writer.stamped(22, 0, 7, &words(&[99, 2, LOADED_AT + HALVE, LOADED_AT + MAIN]));
    let warnings = check(&writer, &[], [("main;halve;[kernel.kallsyms]", 3)]);
    assert!(warnings.contains("the kernel's functions have no names"), "{warnings}");
}

#[test]
fn kinds_of_core_add_up_and_other_events_do_not() {
    let mut writer = running_search(&["cpu_atom/cycles/P", "cpu_core/cycles/P", "sched:sched_stat_runtime"]);
    writer.sample(3, 7, 56_982_369, &[MAIN]);
    writer.sample(1, 7, 10, &[HALVE]);
    writer.sample(2, 7, 200, &[HALVE]);
    check(&writer, &[], [("halve", 210)]);
    check(&writer, &["--metric", "sched:sched_stat_runtime"], [("main", 56_982_369)]);
}

#[test]
fn time_asleep_goes_to_the_stack_that_slept() {
    let mut writer = running_search(&["sched:sched_switch"]);
    writer.switch(7, 2000, false);
    writer.time = 2990;
    writer.sample(1, 7, 1, &[HALVE, MAIN]);
    for (time, is_out) in [(3000, true), (8000, false), (8200, true), (8900, false)] {
        writer.switch(7, time, is_out);
    }
    let warnings = check(&writer, &[], [("main;halve", 5000), ("(no stack)", 700), ("(on cpu)", 1200)]);
    assert!(warnings.contains("12% of the time off the CPU has no stack"), "{warnings}");
    check(&writer, &["--metric", "off-cpu"], [("main;halve", 5000), ("(no stack)", 700)]);
}

#[test]
fn a_sleep_ends_in_the_function_that_called_the_scheduler() {
    const KERNEL: u64 = 0xffff_ffff_a000_0000;
    let mut writer = running_search(&["offcpu-time"]);
    for (start, name) in [(0, b"schedule\0\0\0\0\0\0\0\0"), (0x100, b"do_nanosleep\0\0\0\0")] {
        writer.stamped(17, 0, 7, &[&words(&[KERNEL + start, 0x100])[..], name].concat());
    }
    writer.sample_with(
        1,
        7,
        500,
        &[KERNEL_MARKER, KERNEL + 8, KERNEL + 0x108, PROCESS_MARKER, LOADED_AT + MAIN],
        &[],
    );
    check(&writer, &[], [("main;do_nanosleep", 500)]);
}

#[test]
fn off_cpu_samples_and_cycles_make_wall_time() {
    let mut writer = running_search(&[]);
    // 500 samples a second.
    writer.event("cycles", |attributes| (attributes[2], attributes[5]) = (500, attributes[5] | 1 << 10));
    writer.event("offcpu-time", |_| {});
    writer.sample(1, 7, 123_456, &[MAIN]);
    writer.time = u64::MAX << 32;
    writer.sample(2, 7, 9_000_000, &[HALVE, MAIN]);
    check(&writer, &[], [("main", 2_000_000), ("main;halve", 9_000_000)]);
    check(&writer, &["--metric", "off-cpu"], [("main;halve", 9_000_000)]);
    check(&writer, &["--metric", "cycles"], [("main", 123_456)]);
}

#[test]
fn generated_code_is_named_by_its_map_or_its_jitdump() {
    /// Beyond the ids that Linux gives, so that no map in /tmp is its.
    const PID: u64 = 5_000_000;
    let (scratch, mut writer) = (Scratch::new(), Writer::new(&["cycles"]));
    writer.map(PID, "/srv/jit-5000000.dump");
    writer.map(PID, "//anon");
    for (time, period, leaf) in [(2000, 1, 0x104), (4000, 10, 0x104), (6000, 100, 0x304)] {
        writer.time = time;
        writer.sample(1, PID, period, &[leaf, 0x14]);
    }
    let profile = scratch.write("perf.data", &writer.bytes);
    assert!(assert_stacks(&[&profile], [("[jit]", 111)]).contains("/tmp/perf-5000000.map"));

    scratch.write("perf-5000000.map", "50000000 100 stale\n50000000 80 outer\r\n0x50000100 100 inner\n");
    assert_stacks(&[&profile], [("outer;inner", 11), ("outer;[jit]", 100)]);

    let record = |kind: u64, time: u64, body: Vec<u8>| {
        [words(&[(body.len() as u64 + 16) << 32 | kind, time]), body].concat()
    };
    let load = |time, number, name: &str| {
        record(0, time, [words(&[0, 0, LOADED_AT + 0x100, 0x20, number]), name.into()].concat())
    };
    let moved = record(1, 5000, words(&[0, 0, LOADED_AT + 0x100, LOADED_AT + 0x300, 0x20, 2]));
    let header = words(&[1 << 32 | 0x4a69_5444, 40, 0, 0, 0]);
    scratch.write(
        "jit-5000000.dump",
        [header, load(1000, 1, "first\0"), load(3000, 2, "second\0"), moved].concat(),
    );
    assert_stacks(&[&profile], [("outer;first", 1), ("outer;second", 110)]);
}

#[test]
fn lost_records_are_said() {
    let mut writer = running_search(&["cycles"]);
    writer.sample(1, 7, 1, &[MAIN]);
    writer.stamped(2, 0, 7, &words(&[1, 18]));
    writer.stamped(13, 0, 7, &words(&[18]));
    assert!(check(&writer, &[], [("main", 1)]).contains("perf lost 18 records"));
}

#[test]
fn lbr_stacks_need_perf() {
    let mut writer = Writer::new(&[]);
    writer.event("cycles", |attributes| (attributes[3], attributes[9]) = (attributes[3] | 1 << 11, 1 << 11));
    let output = calldot(&[]).env("PATH", "").write_stdin(writer.bytes).output().unwrap();
    assert!(
        stderr(&output).contains("it holds LBR stacks, which only `perf` decodes"),
        "{}",
        stderr(&output)
    );
}
