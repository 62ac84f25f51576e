//! Runs, threads and labels with their costs, as `samples.js` reads them.

use foldhash::HashMap;
use serde::Serialize;

use crate::profile::{Unit, key};
use crate::render::html::cells::Cell;
use crate::render::units::count;
use crate::transform::{Filters, NO_VALUE, Query, QueryError, Study};

/// A key such as a request's id has a value for every sample.
const MOST_VALUES: usize = 5000;

#[derive(Serialize)]
pub(crate) struct SamplesPart {
    /// In the order in which they were read.
    files: Vec<(String, Cell)>,
    keys: Vec<Key>,
}

#[derive(Serialize)]
struct Key {
    key: String,
    /// Heaviest first.
    values: Vec<(String, Cell)>,
    caption: String,
}

impl SamplesPart {
    /// `all_runs` has every run that can be chosen, of which `study` may have only some.
    pub fn new(study: &Study, all_runs: &Study) -> Result<Self, QueryError> {
        let (profile, unit) = (study.profile(), study.metric().unit);
        // Where each file is one run, the list of files says it all.
        let is_listed =
            |&name: &&str| name != key::RUN || profile.run_count() > profile.about().files.len().max(1);
        let mut keys = Vec::new();
        for name in profile.keys().filter(is_listed) {
            let widened = without_conditions_on(study, name)?;
            let values = widened.costs_by_value(name);
            if values.iter().any(|&(value, _)| value != NO_VALUE) {
                let caption = match values.len() > MOST_VALUES {
                    true => format!("The heaviest of {}", count(values.len() as f64)),
                    false => "Summed before any filter on functions".into(),
                };
                keys.push(Key { key: name.into(), values: rows(&values, MOST_VALUES, unit), caption });
            }
        }
        Ok(Self { files: files(all_runs), keys })
    }
}

/// A key's other values stay on offer while one of them is chosen.
fn without_conditions_on(study: &Study, key: &str) -> Result<Study, QueryError> {
    let Query { metric, filters, .. } = study.query();
    if filters.conditions.iter().all(|condition| condition.key != key) {
        return Ok(study.clone());
    }
    let conditions = filters.conditions.iter().filter(|condition| condition.key != key).cloned().collect();
    let filters = Filters { conditions, time: filters.time, ..Filters::default() };
    study.ask(Query { metric: metric.clone(), filters, ..Query::default() })
}

fn files(study: &Study) -> Vec<(String, Cell)> {
    let names: Vec<String> = study.about().files.iter().map(|file| file.display().to_string()).collect();
    let mut costs: HashMap<&str, f64> = names.iter().map(|name| (name.as_str(), 0.0)).collect();
    for (run, cost) in study.costs_by_value(key::RUN) {
        // The runs of a file that holds several are `FILE#1`, `FILE#2` and so on.
        let file =
            if costs.contains_key(run) { run } else { run.rsplit_once('#').map_or(run, |(file, _)| file) };
        *costs.entry(file).or_default() += cost;
    }
    let values: Vec<(&str, f64)> = names.iter().map(|name| (name.as_str(), costs[name.as_str()])).collect();
    rows(&values, usize::MAX, study.metric().unit)
}

fn rows(values: &[(&str, f64)], most: usize, unit: Unit) -> Vec<(String, Cell)> {
    let sizes = || values.iter().map(|(_, cost)| cost.abs());
    let (whole, longest) = (sizes().sum(), sizes().fold(0.0, f64::max));
    values
        .iter()
        .take(most)
        .map(|&(value, cost)| (value.into(), Cell::plain(cost, unit, whole, longest)))
        .collect()
}
