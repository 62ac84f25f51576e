//! Where inside one function its cost lies: by source line, or by instruction.

mod advice;
#[cfg(feature = "disassembly")]
pub(crate) mod blocks;
mod files;
#[cfg(feature = "disassembly")]
pub(crate) mod listing;
pub(crate) mod source;
mod tally;

use std::collections::BTreeSet;
use std::path::Path;

pub(crate) use files::{Missing, SourceFile, SourceFolders};
pub(crate) use tally::{Callee, Spot};

use crate::profile::{Address, Function, FunctionId, RecordedSite, Site, SiteFilter, SiteId};
use crate::symbols::elf::{Binary, BinaryError, Image, Located, Search};
use crate::transform::{Pattern, QueryError, Study};

/// Why a function cannot be annotated.
#[derive(Debug, thiserror::Error)]
pub(crate) enum AnnotateError {
    #[error("{problem}")]
    Unrecorded { problem: String, advice: &'static str },
    #[error("{error}")]
    Binary { error: BinaryError, advice: &'static str },
}

impl AnnotateError {
    /// What to do about it.
    pub fn advice(&self) -> &'static str {
        let (Self::Unrecorded { advice, .. } | Self::Binary { advice, .. }) = self;
        advice
    }
}

/// Collects the sites of every function that `text` may turn out to pick.
pub(crate) fn site_filter(text: &str) -> Result<SiteFilter, QueryError> {
    let (pattern, text) = (Pattern::new(text)?, text.to_string());
    Ok(SiteFilter::new(move |function| {
        // A name with its place also picks that function in a run from another folder.
        let is_qualified = text.strip_prefix(&function.name).is_some_and(|place| place.starts_with(" ("));
        is_qualified || pattern.might_pick(function)
    }))
}

/// A function of a study that was read with [`site_filter`].
pub(crate) struct Subject<'a> {
    pub study: &'a Study,
    pub function: &'a Function,
    id: FunctionId,
    sites: Vec<Recorded<'a>>,
}

/// The index of a side, and one of its sites.
type SiteKey = (usize, SiteId);

/// A site, and its function as that run knew it, which may be from another folder or version.
#[derive(Clone, Copy)]
struct Recorded<'a> {
    id: SiteKey,
    site: &'a Site,
    owner: &'a Function,
}

impl<'a> Subject<'a> {
    pub fn find(study: &'a Study, text: &str) -> Result<Self, QueryError> {
        let id = study.find_function(text)?;
        let mut sites = Vec::new();
        for (index, (side, profile)) in
            study.sides.iter().zip([study.profile()].into_iter().chain(study.base())).enumerate()
        {
            let own = side.contexts.iter().filter(|context| context.function == id);
            for site in own.filter_map(|context| context.site).collect::<BTreeSet<SiteId>>() {
                let RecordedSite { site: place, owner } = &profile.sites[site.index()];
                sites.push(Recorded { id: (index, site), site: place, owner });
            }
        }
        Ok(Self { study, function: study.function(id), id, sites })
    }

    pub fn lumps_self_cost(&self) -> bool {
        self.sites.iter().any(|at| at.site.lumps_self_cost)
    }

    /// Finds those of `sites` that have an address in `binary`.
    fn locate<'b>(
        &self,
        binary: &Binary<'b>,
        sites: &[Recorded],
        wants_lines: bool,
    ) -> Result<Vec<(SiteKey, Address, Located<'b>)>, BinaryError> {
        for id in sites.iter().filter_map(|at| at.site.build_id.as_deref()) {
            binary.check_build_id(id)?;
        }
        let (ids, addresses): (Vec<_>, Vec<_>) =
            sites.iter().filter_map(|at| Some((at.id, at.site.address?))).unzip();
        let located = binary.locate(&self.function.name, &addresses, wants_lines)?;
        Ok(ids
            .into_iter()
            .zip(addresses)
            .zip(located)
            .map(|((id, address), found)| (id, address, found))
            .collect())
    }
}

/// The binary that the user `named`, or else the module of a site.
fn read_binary(named: Option<&Path>, at: &Recorded, study: &Study) -> Result<Image, AnnotateError> {
    let function = at.owner;
    // `[kernel.kallsyms]`, `[vdso]` and `[jit]` are no files.
    let recorded = function.module.as_deref().filter(|module| !module.starts_with('['));
    let search = Search::new(study.profile().about.files.first().map(AsRef::as_ref)).of_any_age();
    let image = match (named, recorded) {
        (Some(path), _) => Image::read(path, &search),
        (None, Some(module)) => search.find(module, at.site.build_id.as_deref()),
        (None, None) => {
            let problem = format!("the profile does not say which binary holds {}", function.name);
            return Err(AnnotateError::Unrecorded { problem, advice: advice::NAME_THE_BINARY });
        }
    };
    image.map_err(|error| AnnotateError::Binary { error, advice: advice::NAME_THE_BINARY })
}
