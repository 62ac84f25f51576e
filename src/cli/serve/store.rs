//! The profiles that a server holds.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use crate::cli::error::Error;
use crate::cli::shared::Reading;
use crate::profile::{Detail, Profile};
use crate::transform::{Query, Study};

/// Files and folders that the server was started with, or files that it found in those folders.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Inputs {
    pub paths: Vec<PathBuf>,
    pub base: Vec<PathBuf>,
}

struct Loaded {
    inputs: Inputs,
    profile: Profile,
    base: Option<Profile>,
    /// The last query's study without its focus, from which the next focus is quickly made.
    unfocused: Mutex<Option<Arc<Study>>>,
}

pub(super) struct Store {
    reading: Reading,
    metric: Option<String>,
    all: Arc<Loaded>,
    /// The runs that were last chosen. They are read as the command line reads them, so edited code is still matched.
    chosen: Mutex<Option<Arc<Loaded>>>,
}

impl Loaded {
    fn new(reading: &Reading, inputs: Inputs, metric: Option<String>, detail: Detail) -> Result<Self, Error> {
        let mut reading = reading.clone();
        reading.base.clone_from(&inputs.base);
        let (profile, base) = reading.load(&inputs.paths, metric, detail)?;
        Ok(Self { inputs, profile, base, unfocused: Mutex::default() })
    }

    fn study(&self, query: Query) -> Result<Study, Error> {
        let last = || self.unfocused.lock().unwrap_or_else(PoisonError::into_inner);
        let (known, wanted) = (last().clone(), query.without_focus());
        let unfocused = match known {
            Some(known) if *known.query() == wanted => Ok(known),
            Some(known) => known.ask(wanted).map(Arc::new),
            None => Study::new(&self.profile, self.base.as_ref(), wanted).map(Arc::new),
        };
        // A focus is never hidden, so a query may have an answer with it and none without.
        let Ok(unfocused) = unfocused else {
            return Ok(Study::new(&self.profile, self.base.as_ref(), query)?);
        };
        *last() = Some(Arc::clone(&unfocused));
        Ok(unfocused.ask(query)?)
    }
}

impl Store {
    pub fn load(reading: Reading, paths: Vec<PathBuf>, metric: Option<String>) -> Result<Self, Error> {
        let inputs = Inputs { paths, base: reading.base.clone() };
        let all = Loaded::new(&reading, inputs, metric.clone(), Detail::default())?.into();
        Ok(Self { reading, metric, all, chosen: Mutex::default() })
    }

    /// All that the server was started with, but for a base.
    pub fn profile(&self) -> &Profile {
        &self.all.profile
    }

    pub fn everything(&self) -> Inputs {
        self.all.inputs.clone()
    }

    /// The files with these numbers, which count from 1. With only `before`, it is compared with all others.
    pub fn choose(&self, before: &[usize], after: &[usize]) -> Result<Inputs, Error> {
        let files = &self.profile().about().files;
        let numbered = |numbers: &[usize]| -> Result<Vec<PathBuf>, Error> {
            if let Some(number) = numbers.iter().find(|number| !(1..=files.len()).contains(number)) {
                return Err(Error::Other(format!("there is no run {number}; the last is {}", files.len())));
            }
            Ok((1..)
                .zip(files)
                .filter(|(number, _)| numbers.contains(number))
                .map(|(_, file)| file.clone())
                .collect())
        };
        let mut inputs = self.everything();
        if !before.is_empty() {
            inputs.base = numbered(before)?;
            inputs.paths = files.iter().filter(|file| !inputs.base.contains(file)).cloned().collect();
        }
        if !after.is_empty() {
            inputs.paths = numbered(after)?;
        }
        if !before.is_empty() && inputs.paths.is_empty() {
            return Err(Error::Other("every run is before, so none is left to be after".into()));
        }
        Ok(inputs)
    }

    pub fn study(&self, inputs: &Inputs, query: Query) -> Result<Study, Error> {
        if *inputs == self.all.inputs {
            return self.all.study(query);
        }
        // The lock is held while reading, so that the parts of one page do not each read the same runs.
        let mut last = self.chosen.lock().unwrap_or_else(PoisonError::into_inner);
        let chosen = match last.take().filter(|chosen| chosen.inputs == *inputs) {
            Some(chosen) => chosen,
            None => self.read_again(inputs, self.metric.clone(), Detail::default())?.into(),
        };
        *last = Some(Arc::clone(&chosen));
        drop(last);
        chosen.study(query)
    }

    /// For a `detail` that is not held, such as the lines of one function.
    pub fn study_afresh(&self, inputs: &Inputs, query: Query, detail: Detail) -> Result<Study, Error> {
        let Loaded { profile, base, .. } = self.read_again(inputs, query.metric.clone(), detail)?;
        Ok(Study::new(profile, base.as_ref(), query)?)
    }

    fn read_again(&self, inputs: &Inputs, metric: Option<String>, detail: Detail) -> Result<Loaded, Error> {
        let is_pipe =
            |path: &PathBuf| path.as_os_str() == "-" || (path.exists() && !path.is_file() && !path.is_dir());
        if inputs.paths.is_empty() || inputs.paths.iter().chain(&inputs.base).any(is_pipe) {
            return Err(Error::Other(
                "this needs the profile read again, and it came from a pipe; save it as a file and serve that".into(),
            ));
        }
        Loaded::new(&self.reading, inputs.clone(), metric, detail)
    }
}
