//! The Firefox Profiler's two formats: gecko, which Firefox saves, and processed, which profiler.firefox.com,
//! samply, vernier and Python write.

mod document;
mod frames;
mod location;
mod names;
mod samples;
mod sidecar;
mod stacks;
mod table;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::input::Fault;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::profile::Builder;
use document::{Process, Thread};
use frames::Tables;
use samples::Clock;
use stacks::Stacks;

pub(super) fn sniff(head: &Head) -> bool {
    let has_any = |keys: &[&str]| keys.iter().any(|key| head.has_key(key));
    let holds_any = |texts: &[&str]| texts.iter().any(|text| head.holds(text));
    // Libraries or the marker schema can fill the head before any thread comes.
    let has_own_words = || holds_any(&["\"stackTable\"", "\"breakpadId\"", "\"preprocessedProfileVersion\""]);
    (head.has_key("meta") && has_any(&["threads", "libs"]))
        || (has_any(&["meta", "libs", "profile"]) && has_own_words() && !head.holds("\"wt\""))
}

fn has_rows(thread: &Thread) -> bool {
    [Some(&thread.samples), thread.js_allocations.as_ref(), thread.native_allocations.as_ref()]
        .into_iter()
        .flatten()
        .any(|table| table.length > 0)
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    let document: Process = serde_json::from_slice(&source.bytes()?)?;
    let mut threads = document.all_threads();
    threads.retain(|(_, thread)| has_rows(thread));
    let Some((first, _)) = threads.first() else { return Err(Fault::NoSamples) };
    let measures_cpu = |(process, thread): &(&Process, &Thread)| {
        // The first sample of a thread has no earlier one to be measured from.
        thread.samples.length < 2 || samples::cpu_scale(&process.meta, thread).is_some()
    };
    let clock = Clock {
        start: first.meta.start_time,
        interval: samples::interval(&first.meta, &threads),
        has_cpu: threads.iter().all(measures_cpu),
    };

    // Since version 60, threads share their tables.
    let (mut tables, mut table_of_thread) = (IndexMap::<_, _, RandomState>::default(), Vec::new());
    for (process, thread) in &threads {
        let lacking =
            || Fault::Broken("a thread has samples, but no tables of stacks, frames or strings".into());
        let own = Tables::of(process, thread).ok_or_else(lacking)?;
        table_of_thread.push(tables.insert_full(std::ptr::from_ref(own.stacks), own).0);
    }
    let mut builder = source.builder([]);
    let mut stacks = Stacks::name_all(tables.into_values().collect(), &mut builder, source)?;
    for ((process, thread), table) in threads.iter().zip(table_of_thread) {
        samples::add(&mut builder, &mut stacks[table], &clock, &process.meta, thread)?;
    }
    // Sleeping threads are sampled too, so time on the CPU says more, wherever it was measured.
    if let Some(cpu) = builder.metrics.iter().position(|metric| metric.name == "cpu") {
        let is_measured = builder.own_costs(cpu).iter().any(|&cost| cost > 0.0);
        let others = (0..builder.metrics.len()).filter(|&metric| metric != cpu);
        builder.keep_metrics(&is_measured.then_some(cpu).into_iter().chain(others).collect::<Vec<_>>());
    }
    Ok(builder)
}
