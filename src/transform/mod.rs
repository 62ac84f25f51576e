//! Filters, and the comparison of two profiles.

mod compare;
mod depth;
mod hide;
mod pattern;
mod split;
mod through;
mod unfold;

use std::sync::Arc;

pub(crate) use depth::Deeper;
pub(crate) use pattern::Pattern;

use crate::profile::{Function, FunctionId, Kind, Profile, Totals};

const CANDIDATES_LISTED: usize = 15;

/// What to keep of a profile. A function or pattern is an exact name if a function has that name,
/// else a substring in any letter case, or with the prefix `re:` a regular expression.
#[derive(Debug, Clone, Default)]
pub struct Filters {
    /// Only these threads. The profile must have been read with [`crate::profile::Detail::threads`].
    pub threads: Vec<String>,
    /// Drop the cost that passes through these.
    pub ignore: Vec<String>,
    /// Make this function the root.
    pub root: Option<String>,
    /// Only the cost that passes through this function.
    pub focus: Option<String>,
    /// With a focus: show at most this many calls up and down from it. It changes no number.
    pub depth: Option<usize>,
    /// Drop these functions, and give their self cost to their callers.
    pub hide: Vec<String>,
    /// In a comparison, scale the earlier profile to the later one's total.
    pub normalize: bool,
}

/// Why filters could not be applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FilterError {
    #[error("{0}")]
    BadPattern(String),
    #[error("no function matches `{text}`")]
    NoMatch { text: String, near: Vec<String> },
    /// `heaviest` holds names that each pick one function, with its share of the total.
    #[error("`{text}` matches {count} functions")]
    Ambiguous { text: String, count: usize, heaviest: Vec<(String, f64)> },
    #[error("no thread matches `{text}`")]
    NoThread { text: String, threads: Vec<String> },
    #[error("the filters leave nothing")]
    NothingLeft,
    #[error("{before} before cannot be compared with {after} after; choose a --metric that both have")]
    Incomparable { before: String, after: String },
    #[error(
        "a file that holds two runs is a comparison already; read it alone or, if it is folded stacks, as one column with --from folded"
    )]
    AlreadyCompared,
}

/// A filtered profile, and perhaps an earlier one to compare it with. Every view is made from one.
pub struct Study {
    /// The profile, then the earlier one if there is one. They share their functions.
    pub(crate) sides: Vec<Profile>,
    pub(crate) filters: Filters,
    pub(crate) focus: Option<FunctionId>,
    /// The later profile's totals without the focus.
    pub(crate) unfocused: Option<Totals>,
    /// The later profile's threads and their costs, if it kept them apart.
    pub(crate) threads: Vec<(String, f64)>,
    /// For each side, the cost that a sample stands for.
    pub(crate) cost_per_sample: Vec<Option<f64>>,
}

impl Study {
    /// Filters `profile`, and `base` if there is one to compare it with.
    pub fn new(mut profile: Profile, base: Option<Profile>, filters: &Filters) -> Result<Self, FilterError> {
        let before = match base {
            Some(mut base) => compare::align(&mut profile, &mut base).map(|()| Some(base))?,
            None => compare::take_before(&mut profile),
        };
        let sides: Vec<Profile> = std::iter::once(profile).chain(before).collect();
        let cost_per_sample =
            sides.iter().map(|side| side.cost_per_sample().filter(|_| sides.len() > 1)).collect();
        let mut study = Self {
            sides,
            filters: filters.clone(),
            focus: None,
            unfocused: None,
            threads: Vec::new(),
            cost_per_sample,
        };

        study.choose_threads()?;
        if let Some(ignored) = study.mark_all(&filters.ignore, "--ignore")? {
            study.apply(|side| through::drop_through(side, &ignored))?;
        }
        if let Some(root) = &filters.root {
            let root = study.mark([study.find_function(root)?]);
            study.apply(|side| through::keep_through(side, &root, false))?;
        }
        if filters.normalize && study.sides.len() > 1 {
            let total = study.profile().total();
            for (side, cost) in study.sides.iter_mut().zip(&mut study.cost_per_sample) {
                let factor = side.normalize(total);
                cost.iter_mut().for_each(|cost| *cost *= factor);
            }
            if let [after, before] = &mut study.sides[..] {
                compare::normalize_calls(after, before);
            }
        }
        study.focus = filters.focus.as_ref().map(|focus| study.find_function(focus)).transpose()?;
        if let Some(mut hidden) = study.mark_all(&filters.hide, "--hide")? {
            study.focus.into_iter().for_each(|focus| hidden[focus] = false);
            study.hide(hidden)?;
        }
        if let Some(focus) = study.focus {
            study.unfocused = Some(Totals::shown(study.profile()));
            let focus = study.mark([focus]);
            study.apply(|side| through::keep_through(side, &focus, true))?;
        }
        Ok(study)
    }

    /// The filtered profile: in a comparison, the later one.
    pub fn profile(&self) -> &Profile {
        &self.sides[0]
    }

    /// The filtered earlier profile of a comparison.
    pub fn base(&self) -> Option<&Profile> {
        self.sides.get(1)
    }

    /// Whether a run has only caller-to-callee totals, so that its stacks must be estimated.
    pub(crate) fn lacks_stacks(&self) -> bool {
        self.sides.iter().any(|side| !side.about.has_stacks)
    }

    /// What reading and filtering had to say.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.sides.iter().rev().flat_map(|side| &side.about.warnings).map(String::as_str)
    }

    /// The one function that `text` picks.
    pub fn find_function(&self, text: &str) -> Result<FunctionId, FilterError> {
        let (pattern, present) = (Pattern::new(text)?, self.present());
        match pattern.select(present.iter().copied(), false)[..] {
            [] => {
                Err(FilterError::NoMatch { text: text.into(), near: pattern.near_names(present.into_iter()) })
            }
            [only] => Ok(only),
            ref several => Err(self.ambiguity(text, several)),
        }
    }

    fn ambiguity(&self, text: &str, matches: &[FunctionId]) -> FilterError {
        let (totals, functions) = (Totals::shown(self.profile()), &self.profile().functions);
        let mut heaviest = matches.to_vec();
        heaviest
            .sort_by(|&a, &b| totals.costs[b].inclusive.abs().total_cmp(&totals.costs[a].inclusive.abs()));
        let describe = |id: FunctionId| {
            let has_namesake =
                matches.iter().any(|&other| other != id && functions[other].name == functions[id].name);
            let name = if has_namesake { functions[id].qualified_name() } else { functions[id].name.clone() };
            (name, totals.costs[id].inclusive / totals.whole)
        };
        FilterError::Ambiguous {
            text: text.into(),
            count: matches.len(),
            heaviest: heaviest.into_iter().take(CANDIDATES_LISTED).map(describe).collect(),
        }
    }

    /// The functions that occur on either side.
    pub(crate) fn present(&self) -> Vec<(FunctionId, &Function)> {
        let occurs =
            self.mark(self.sides.iter().flat_map(|side| &side.contexts).map(|context| context.function));
        FunctionId::all(occurs.len())
            .zip(self.profile().functions.iter())
            .filter(|&(id, function)| occurs[id] && function.site.is_none())
            .collect()
    }

    fn mark(&self, functions: impl IntoIterator<Item = FunctionId>) -> Vec<bool> {
        let mut marks = vec![false; self.profile().functions.len()];
        functions.into_iter().for_each(|id| marks[id] = true);
        marks
    }

    /// The functions that any of `patterns` picks, if there are some.
    fn mark_all(&mut self, patterns: &[String], option: &str) -> Result<Option<Vec<bool>>, FilterError> {
        let mut picked = Vec::new();
        for text in patterns {
            let matches = Pattern::new(text)?.select(self.present().iter().copied(), true);
            if matches.is_empty() {
                self.sides[0].about.warnings.push(format!("{option} `{text}` matches nothing"));
            }
            picked.extend(matches);
        }
        Ok((!picked.is_empty()).then(|| self.mark(picked)))
    }

    fn apply(&mut self, filter: impl Fn(&Profile) -> Profile) -> Result<(), FilterError> {
        self.sides.iter_mut().for_each(|side| *side = filter(side));
        if self.sides.iter().all(|side| side.contexts.is_empty()) {
            Err(FilterError::NothingLeft)
        } else {
            Ok(())
        }
    }

    fn hide(&mut self, mut hidden: Vec<bool>) -> Result<(), FilterError> {
        let functions: Arc<[Function]> =
            self.profile().functions.iter().cloned().chain([Function::named("(hidden)")]).collect();
        self.sides.iter_mut().for_each(|side| side.functions = Arc::clone(&functions));
        hidden.push(false);
        if functions.iter().any(|function| function.site.is_some()) {
            self.sides.iter().for_each(|side| hide::mark_sites(side, &mut hidden));
        }
        self.apply(|side| hide::hide(side, &hidden, FunctionId::new(hidden.len() - 1)))
    }

    /// Keeps the wanted threads, and takes the threads' own frames away, since they are not functions.
    fn choose_threads(&mut self) -> Result<(), FilterError> {
        let profile = self.profile();
        let threads: Vec<_> = FunctionId::all(profile.functions.len())
            .zip(profile.functions.iter())
            .filter(|(_, function)| function.kind == Kind::Thread)
            .collect();
        let mut chosen = Vec::new();
        for text in &self.filters.threads {
            let matches = Pattern::new(text)?.select(threads.iter().copied(), false);
            if matches.is_empty() {
                return Err(FilterError::NoThread {
                    text: text.clone(),
                    threads: threads
                        .iter()
                        .take(CANDIDATES_LISTED)
                        .map(|(_, thread)| thread.name.clone())
                        .collect(),
                });
            }
            chosen.extend(matches);
        }
        if threads.is_empty() {
            return Ok(());
        }
        let is_thread = self.mark(threads.iter().map(|&(id, _)| id));
        if !chosen.is_empty() {
            let chosen = self.mark(chosen);
            self.apply(|side| through::keep_through(side, &chosen, true))?;
        }
        let profile = self.profile();
        let roots = profile
            .arcs
            .iter()
            .zip(&profile.columns[profile.about.metric].flow)
            .filter(|(arc, _)| arc.caller().is_none());
        let named = roots
            .map(|(arc, &cost)| (profile.contexts[arc.to].function, cost))
            .filter(|&(id, cost)| is_thread[id] && cost != 0.0);
        self.threads = named.map(|(id, cost)| (profile.functions[id].name.clone(), cost)).collect();
        self.threads.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.hide(is_thread)
    }
}
