//! Deciding what counts as a run, where a file cannot say so on its own.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::formats::Format;
use super::{Fault, InputError};
use crate::profile::{Builder, Runs};

/// How many processes may wait for further parts. Parts have like names, so they come close together.
const OPEN_PROCESSES: usize = 32;
pub(super) const NO_PROFILE: &str = "skipped, as it is not a profile";

/// What a reader knows of how its input relates to others.
#[derive(Default)]
pub(super) enum Standing {
    /// A run, whatever else there is.
    #[default]
    Whole,
    /// Folded stacks with these first frames. Without `is_sure`, its lines are like `build 4711` or are mostly no
    /// stacks, so it may be no profile at all.
    Stacks { roots: HashSet<Box<[u8]>>, is_sure: bool },
    /// Some of what one process wrote.
    Parts(Parts),
}

/// The parts of a process's profile, which Valgrind writes for each dump and each thread.
#[derive(Default, Clone)]
pub(super) struct Parts {
    /// Its id and its command line.
    pub process: [Vec<u8>; 2],
    /// The number of each dump, with that of its thread.
    pub numbers: Vec<[Option<u64>; 2]>,
}

impl Parts {
    /// Whether `later` is more of the same run. In a container every run has the same id, but numbers its parts anew.
    pub fn continue_in(&self, later: &Self) -> bool {
        self.process == later.process && later.numbers.iter().all(|number| !self.numbers.contains(number))
    }
}

pub(super) struct Candidate {
    pub run: Builder,
    pub name: String,
    pub format: &'static Format,
    pub is_in_folder: bool,
}

/// The sum of the runs, and those that wait to be added.
pub(super) struct Admission {
    pub runs: Runs,
    open: VecDeque<(Parts, Candidate)>,
    doubtful: Vec<(HashSet<Box<[u8]>>, Candidate)>,
    sure_roots: HashSet<Box<[u8]>>,
    /// Whether a folder held a file that is surely a profile.
    has_sure_file: bool,
}

impl Admission {
    pub fn new(runs: Runs) -> Self {
        Self {
            runs,
            open: VecDeque::new(),
            doubtful: Vec::new(),
            sure_roots: HashSet::default(),
            has_sure_file: false,
        }
    }

    pub fn offer(&mut self, candidate: Candidate, standing: Standing) -> Result<(), InputError> {
        match standing {
            Standing::Whole => {}
            Standing::Stacks { roots, is_sure: false } if candidate.is_in_folder => {
                self.doubtful.push((roots, candidate));
                return Ok(());
            }
            Standing::Stacks { roots, .. } => self.sure_roots.extend(roots),
            Standing::Parts(parts) => return self.add_parts(parts, candidate),
        }
        self.close_all_but(0)?;
        self.add(candidate)
    }

    fn add_parts(&mut self, parts: Parts, mut candidate: Candidate) -> Result<(), InputError> {
        for warning in std::mem::take(&mut candidate.run.warnings) {
            self.runs.warn(&candidate.name, &warning);
        }
        let latest = self.open.iter_mut().rfind(|(known, _)| known.process == parts.process);
        match latest.filter(|(known, _)| known.continue_in(&parts)) {
            Some((known, first)) => {
                known.numbers.extend(parts.numbers);
                first.run = join(std::mem::take(&mut first.run), candidate.run);
            }
            None => self.open.push_back((parts, candidate)),
        }
        self.close_all_but(OPEN_PROCESSES)
    }

    fn close_all_but(&mut self, kept: usize) -> Result<(), InputError> {
        while self.open.len() > kept
            && let Some((_, candidate)) = self.open.pop_front()
        {
            self.add(candidate)?;
        }
        Ok(())
    }

    fn add(&mut self, Candidate { run, name, format, is_in_folder }: Candidate) -> Result<(), InputError> {
        self.has_sure_file |= is_in_folder;
        self.runs.note_format(format.name, format.advice_on_lines);
        let added = self.runs.add(run, &name);
        added.map_err(|error| InputError { input: name, format: None, fault: Fault::from(error) })
    }

    /// A doubtful file is a run if one of its functions starts a stack in a sure one. Where no file is
    /// sure, the doubtful ones vouch for each other.
    pub fn finish(mut self) -> Result<Runs, InputError> {
        self.close_all_but(0)?;
        let doubtful = std::mem::take(&mut self.doubtful);
        let mut known = std::mem::take(&mut self.sure_roots);
        if !self.has_sure_file {
            let mut files_with: HashMap<&[u8], usize> = HashMap::default();
            for root in doubtful.iter().flat_map(|(roots, _)| roots) {
                *files_with.entry(root).or_default() += 1;
            }
            let most = files_with.values().copied().max().unwrap_or(0);
            known.extend(
                files_with
                    .into_iter()
                    .filter(|&(_, files)| files >= most.min(2))
                    .map(|(root, _)| root.into()),
            );
        }
        for (roots, candidate) in doubtful {
            if roots.is_empty() || !roots.is_disjoint(&known) {
                self.add(candidate)?;
            } else {
                self.runs.warn(&candidate.name, &format!("{NO_PROFILE} of the same program as the others"));
            }
        }
        Ok(self.runs)
    }
}

fn join(mut first: Builder, mut second: Builder) -> Builder {
    let whole = [(0, first.mark()), (1, second.mark())];
    Builder::join(vec![first, second], whole)
}
