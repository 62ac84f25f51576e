//! Reading many inputs at once, and adding them in their given order.

use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::formats::{FORMATS, Format};
use super::source::{Packing, Source, Stream, unpack};
use super::source_map::SourceMaps;
use super::{Fault, InputError, ReadOptions, detect, in_parallel};
use crate::profile::{Builder, Detail, Profile, Runs};

const CUT_SHORT: &str = "the compressed data is cut short";

pub(super) enum Origin<'a> {
    File(PathBuf),
    /// Folders hold other things too, so a file that is no profile is only skipped.
    InFolder(PathBuf),
    Stream(Stream<'a>),
}

pub(super) struct Input<'a> {
    name: String,
    origin: Origin<'a>,
}

impl<'a> Input<'a> {
    pub fn new(name: String, origin: Origin<'a>) -> Self {
        Self { name, origin }
    }

    fn path(&self) -> Option<&PathBuf> {
        match &self.origin {
            Origin::File(path) | Origin::InFolder(path) => Some(path),
            Origin::Stream(_) => None,
        }
    }

    pub fn size(&self) -> u64 {
        self.path().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len())
    }
}

/// The sum, and whose turn it is to add to it. Waiting for turns bounds memory by the number of threads.
struct Ledger {
    runs: Runs,
    turn: usize,
    error: Option<InputError>,
    first_skipped: Option<InputError>,
}

struct Shared {
    ledger: Mutex<Ledger>,
    turn_changed: Condvar,
}

impl Shared {
    fn wait_for(&self, turn: usize) -> MutexGuard<'_, Ledger> {
        let ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        self.turn_changed
            .wait_while(ledger, |ledger| ledger.turn != turn)
            .unwrap_or_else(PoisonError::into_inner)
    }
}

/// Ends an input's turn, even by a panic, so that no other thread waits for ever.
struct Turn<'a>(&'a Shared, usize);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.wait_for(self.1).turn += 1;
        self.0.turn_changed.notify_all();
    }
}

pub(super) fn read_all(
    inputs: Vec<Input>,
    sources: Vec<String>,
    options: &ReadOptions,
) -> Result<Profile, InputError> {
    let source_maps = SourceMaps::new(&options.source_maps)?;
    let cores = options.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let readers = cores.min(inputs.len()).max(1);
    let ledger =
        Ledger { runs: Runs::new(options.metric.clone()), turn: 0, error: None, first_skipped: None };
    let shared = Shared { ledger: Mutex::new(ledger), turn_changed: Condvar::new() };
    let queue = Mutex::new(inputs.into_iter().enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();

    in_parallel(readers, |_| {
        while let Some((turn, input)) = next() {
            let _turn = Turn(&shared, turn);
            let skippable = matches!(input.origin, Origin::InFolder(_));
            let (name, path) = (input.name.clone(), input.path().cloned());
            let add = |run, format: &Format| {
                let runs = &mut shared.wait_for(turn).runs;
                runs.note_format(format.name, format.advice_on_lines);
                Ok(runs.add(run, &name)?)
            };
            let outcome = read_one(input, options, &source_maps, cores.div_ceil(readers), &add);
            let mut ledger = shared.wait_for(turn);
            match outcome {
                Err(error @ InputError { fault: Fault::Unknown | Fault::Unsupported(_), .. })
                    if skippable =>
                {
                    ledger.runs.warn(&name, "skipped, as it is not a profile");
                    ledger.first_skipped.get_or_insert(error);
                }
                Err(error) => _ = ledger.error.get_or_insert(error),
                Ok(runs) => ledger.runs.note_input(path, runs),
            }
            if ledger.error.is_some() {
                return;
            }
        }
    });

    let ledger = shared.ledger.into_inner().unwrap_or_else(PoisonError::into_inner);
    if let Some(error) = ledger.error {
        return Err(error);
    }
    let nothing = InputError { input: sources.join(", "), format: None, fault: Fault::NoSamples };
    ledger.runs.finish(sources).ok_or(ledger.first_skipped.unwrap_or(nothing))
}

/// Returns the number of runs that the input held.
fn read_one(
    input: Input,
    options: &ReadOptions,
    source_maps: &SourceMaps,
    threads: usize,
    add: &(dyn Fn(Builder, &Format) -> Result<(), Fault> + Sync),
) -> Result<usize, InputError> {
    let detected = std::sync::OnceLock::<&Format>::new();
    let (mut runs, packing) = (0, Packing::default());
    let is_cut = || packing.is_cut.load(Ordering::Relaxed);
    let mut emit = |mut run: Builder| {
        if is_cut() {
            run.warn(format!("{CUT_SHORT}, so some costs are missing"));
        }
        if !run.costs_are_sane() {
            return Err(Fault::insane_cost());
        }
        let Some(format) = detected.get().filter(|_| !run.is_empty()) else { return Ok(()) };
        runs += 1;
        add(run, format)
    };
    let read = || -> Result<(), Fault> {
        let (raw, path): (Stream, _) = match input.origin {
            Origin::File(path) | Origin::InFolder(path) => (Box::new(File::open(&path)?), Some(path)),
            Origin::Stream(stream) => (stream, None),
        };
        let (rest, compressed) = unpack(raw, &packing, &options.progress.bytes_read)?;
        let file = path.as_deref();
        let path = path.as_deref().filter(|path| !compressed && path.is_file());
        let detail = &Detail {
            keep_recursion: options.keep_recursion,
            weights: options.weights,
            ..options.detail.clone()
        };
        let mut source = Source {
            head: Vec::new(),
            complete: false,
            rest,
            path,
            file,
            source_maps,
            detail,
            threads,
            emit: &mut emit,
        };
        source.look_further()?;
        let format = match &options.format {
            Some(name) => FORMATS.iter().find(|format| format.name == name).ok_or(Fault::Unknown)?,
            None => detect::detect(&mut source)?,
        };
        detected.get_or_init(|| format);
        let last_run = (format.read)(&mut source)?;
        (source.emit)(last_run)
    };
    let outcome = read();
    outcome.and((runs > 0).then_some(runs).ok_or(Fault::NoSamples)).map_err(|fault| {
        let fault = match fault {
            Fault::Empty if is_cut() => Fault::Broken(format!("{CUT_SHORT} within its first block")),
            fault if is_cut() => Fault::Broken(format!("{CUT_SHORT}: {fault}")),
            fault => fault,
        };
        let format = detected.get().map(|format| format.name).filter(|_| matches!(fault, Fault::Broken(_)));
        InputError { input: input.name, format, fault }
    })
}
