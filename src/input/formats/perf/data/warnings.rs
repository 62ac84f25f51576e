//! What a recording lacks, and how to record it whole.

use super::frames::Frames;
use super::recording::{Code, Recording};
use super::records::Damage;
use super::stacks::Shortfall;
use super::survey::Survey;
use super::tally::{Counts, Tally};

/// A smaller share of the samples changes no picture.
const NOTABLE_PERCENT: f64 = 1.0;

fn notable_percent(part: f64, whole: f64) -> Option<f64> {
    Some(100.0 * part / whole).filter(|&percent| percent >= NOTABLE_PERCENT)
}

pub(super) fn warnings(
    recording: &Recording,
    survey: &Survey,
    tally: &Tally,
    frames: &Frames,
) -> Vec<String> {
    let Counts { samples, broken, by_shortfall, off_cpu, off_cpu_without_stack } = tally.counts;
    let mut warnings = Vec::new();
    if survey.damage == Some(Damage::Broken) {
        warnings.push("a record in it is broken, so some of what was recorded is missing".into());
    } else if survey.damage.is_some() || recording.header.is_unfinished {
        warnings.push("it is cut short, as when perf is killed, so its last samples may be missing".into());
    }
    if broken > 0 {
        warnings.push(format!("{broken} of its samples are broken, and were left out"));
    }
    if let lost @ 1.. = survey.lost() {
        warnings.push(format!(
            "perf lost {lost} records beside the {samples} samples that it kept; record with a lower `-F` or a \
             larger `-m`"
        ));
    }
    let share =
        |shortfall: Shortfall| notable_percent(by_shortfall[shortfall as usize] as f64, samples as f64);
    if let Some(percent) = share(Shortfall::CopyLimit) {
        warnings.push(format!(
            "{percent:.0}% of the stacks were deeper than perf copied, and lack their outer frames; record with \
             a larger copy, up to `--call-graph dwarf,65528`, or with frame pointers"
        ));
    }
    if let Some(percent) = share(Shortfall::ChainLimit) {
        warnings.push(format!(
            "{percent:.0}% of the stacks were deeper than the kernel follows, and lack their outer frames; \
             raise its limit with `sysctl kernel.perf_event_max_stack=1024` and record again"
        ));
    }
    if let Some(percent) = share(Shortfall::Is32Bit) {
        warnings.push(format!("{percent:.0}% of the samples are of 32-bit programs, and lack their callers"));
    }
    if let Some(percent) = notable_percent(off_cpu_without_stack, off_cpu) {
        warnings.push(format!(
            "{percent:.0}% of the time off the CPU has no stack; to sample every switch, record with \
             `-e sched:sched_switch/period=1/`"
        ));
    }
    warnings.extend(recording.symbolizer.warning());
    if frames.lacks_kernel_names {
        let advice =
            "read it where it was recorded, as a user who may read /proc/kallsyms, or use `perf archive`";
        warnings.push(format!("the kernel's functions have no names; {advice}"));
    }
    if let Some(pid) = process_without_map(recording, tally) {
        warnings.push(format!(
            "code that process {pid} generated has no names; have it write /tmp/perf-{pid}.map, as `node \
             --perf-basic-prof` and `python -X perf` do, and keep that file there or beside the profile"
        ));
    }
    warnings
}

fn process_without_map(recording: &Recording, tally: &Tally) -> Option<u32> {
    let lacks_map = |pid| recording.history.processes.get(&pid)?.generated.get()?.is_empty().then_some(pid);
    tally.locations.iter().find_map(|location| match location.code {
        Code::Generated { pid, .. } => lacks_map(pid),
        _ => None,
    })
}
