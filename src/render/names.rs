//! What text reports call their functions.

use foldhash::HashMap;

use super::text::printable;
use crate::profile::FunctionId;
pub(crate) use crate::profile::ShortName;
use crate::transform::Study;

/// A name on one line for each function of a report. Every one picks its function when it is typed back.
#[derive(Default)]
pub(super) struct Names(HashMap<FunctionId, String>);

impl Names {
    pub fn new(study: &Study, functions: impl Iterator<Item = FunctionId>, in_full: bool) -> Self {
        let mut functions: Vec<FunctionId> = functions.collect();
        functions.sort_unstable();
        functions.dedup();
        let names = match in_full {
            true => whole_names(study, &functions),
            false => study.short_names(&functions).iter().map(ShortName::inline).collect(),
        };
        Self(functions.into_iter().zip(names).collect())
    }

    pub fn of(&self, function: FunctionId) -> &str {
        &self.0[&function]
    }
}

/// A name that several functions have is given with its place.
fn whole_names(study: &Study, listed: &[FunctionId]) -> Vec<String> {
    let mut uses: HashMap<&str, u32> =
        listed.iter().map(|&id| (study.function(id).name.as_str(), 0)).collect();
    for function in study.side().functions.iter() {
        if let Some(count) = uses.get_mut(function.name.as_str()) {
            *count += 1;
        }
    }
    let name = |&id: &FunctionId| {
        let function = study.function(id);
        let needs_place = uses[function.name.as_str()] > 1 && function.place().is_some();
        printable(&if needs_place { function.qualified_name() } else { function.name.clone() }).into_owned()
    };
    listed.iter().map(name).collect()
}
