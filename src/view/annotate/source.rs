//! A function's cost by source line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::{
    AnnotateError, Missing, Recorded, SiteKey, SourceFile, SourceFolders, Spot, Subject, read_binary,
};
use crate::profile::Role;
use crate::symbols::elf::{Binary, SourceLine};

pub(crate) struct SourceView<'a> {
    pub subject: &'a Subject<'a>,
    pub whole: Spot,
    /// The binaries that lines came from.
    pub binaries: Vec<PathBuf>,
    /// The function's own file, and then those that code was inlined from, heaviest first.
    pub sections: Vec<Section>,
    /// The self cost and the callees that are on no known line.
    pub rest: Spot,
    /// What 100% of the profile stands for.
    pub total: f64,
}

/// The lines in one file.
pub(crate) struct Section {
    /// As the profile names it. It is empty where the profile does not.
    pub file: String,
    pub source: Result<SourceFile, Missing>,
    pub lines: BTreeMap<u32, Spot>,
}

type Lines = HashMap<SiteKey, SourceLine>;

impl<'a> SourceView<'a> {
    /// `binary` stands in for the one that the profile names, where lines have to come from debug information.
    pub fn new(
        subject: &'a Subject,
        folders: &SourceFolders,
        binary: Option<&Path>,
    ) -> Result<Self, AnnotateError> {
        let (lines, binaries) = subject.lines(binary)?;
        let tally = subject.tally(|site| lines.get(&site));
        let mut files: BTreeMap<&str, BTreeMap<u32, Spot>> = BTreeMap::new();
        for (line, spot) in tally.spots {
            files.entry(&line.file).or_default().insert(line.number, spot);
        }
        // A minified script has no lines, but its original is still worth showing.
        if let Some(file) = subject.original_file() {
            files.entry(file).or_default();
        }
        let section = |(file, lines): (&str, BTreeMap<u32, Spot>)| {
            // Only lines of the later run need to be in today's file.
            let last =
                lines.iter().rfind(|(_, spot)| spot.inclusive.now != 0.0).map_or(0, |(&number, _)| number);
            let source = match subject.study.profile().about.original_sources.get(file) {
                Some(Some(text)) => Ok(SourceFile::new(file, text)),
                _ => folders.read(file, last),
            };
            Section { file: file.into(), source, lines }
        };
        let mut sections: Vec<Section> = files.into_iter().map(section).collect();
        let weight = |section: &Section| match subject.function.file.as_ref() == Some(&section.file) {
            true => f64::INFINITY,
            false => section.lines.values().map(|spot| spot.inclusive.larger()).sum(),
        };
        sections.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        Ok(Self { subject, whole: tally.whole, binaries, sections, rest: tally.rest, total: tally.total })
    }
}

impl Subject<'_> {
    /// The function's file, if a source map led to that.
    pub fn original_file(&self) -> Option<&str> {
        self.function
            .file
            .as_deref()
            .filter(|file| self.study.profile().about.original_sources.contains_key(*file))
    }

    /// The line of each site: as recorded, or from the debug information of its binary.
    fn lines(&self, binary: Option<&Path>) -> Result<(Lines, Vec<PathBuf>), AnnotateError> {
        let mut lines: Lines =
            self.sites.iter().filter_map(|at| Some((at.id, self.recorded_line(at)?))).collect();
        let mut modules: BTreeMap<Option<&str>, Vec<Recorded>> = BTreeMap::new();
        for at in self.sites.iter().filter(|at| at.site.address.is_some()) {
            modules.entry(at.owner.module.as_deref()).or_default().push(*at);
        }
        // perf gives a caller the line that its call returns to, which may be a later one.
        let is_doubtful = |at: &Recorded| {
            at.site.line.is_none() || at.site.address.is_some_and(|address| address.role == Role::Return)
        };
        let mut binaries = Vec::new();
        for sites in modules.values().filter(|sites| sites.iter().any(is_doubtful)) {
            let can_do_without = binary.is_none() && sites.iter().any(|at| at.site.line.is_some());
            match self.debug_lines(sites, binary) {
                Ok((found, path)) => {
                    lines.extend(found);
                    binaries.push(path);
                }
                Err(_) if can_do_without => {}
                Err(error) => return Err(error),
            }
        }
        if lines.is_empty() && self.original_file().is_none() {
            Err(self.has_no_lines())
        } else {
            Ok((lines, binaries))
        }
    }

    fn recorded_line(&self, at: &Recorded) -> Option<SourceLine> {
        // Where the function has moved between two runs, its lines move with it.
        let moved = match (&at.site.file, at.owner.line, self.function.line) {
            (None, Some(then), Some(now)) => i64::from(now) - i64::from(then),
            _ => 0,
        };
        let file = at.site.file.as_ref().or(self.function.file.as_ref()).cloned().unwrap_or_default();
        Some(SourceLine {
            file,
            number: crate::profile::Site::line_number(i64::from(at.site.line?) + moved)?,
        })
    }

    /// For sites that are all of one module.
    fn debug_lines(
        &self,
        sites: &[Recorded],
        named: Option<&Path>,
    ) -> Result<(Lines, PathBuf), AnnotateError> {
        let image = read_binary(named, &sites[0], self.study)?;
        let located = Binary::new(&image).and_then(|binary| self.locate(&binary, sites, true));
        let located = located.map_err(|error| self.cannot_use(error))?;
        let lines = located.into_iter().filter_map(|(id, _, found)| Some((id, found.line?))).collect();
        Ok((lines, image.path))
    }
}
