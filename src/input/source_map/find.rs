//! Which map belongs to which script.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::{MapFile, MappedScript, Script, url};
use crate::input::InputError;
use crate::profile::Builder;

/// How many of the last parts of a script's path are tried below a folder.
const DEEPEST: usize = 4;

type Found = Option<Result<Arc<MapFile>, String>>;

/// The maps for some profiles, each read once however many profiles need it.
#[derive(Default)]
pub(in crate::input) struct SourceMaps {
    /// The maps and the folders that the user named.
    files: Vec<Arc<MapFile>>,
    folders: Vec<PathBuf>,
    by_script_path: Mutex<HashMap<PathBuf, Found>>,
}

impl SourceMaps {
    /// Each of `named` must be a folder or a source map.
    pub fn new(named: &[PathBuf]) -> Result<Self, InputError> {
        let mut maps = Self::default();
        for path in named {
            let fail =
                |fault| InputError { input: path.display().to_string(), format: Some("source map"), fault };
            match path.is_dir() {
                true => maps.folders.push(path.clone()),
                false => maps.files.push(Arc::new(MapFile::at(path).map_err(fail)?)),
            }
        }
        Ok(maps)
    }

    /// The map of each script of the profile in the file `profile`. It warns of maps that were found and are of no use.
    pub fn find(
        &self,
        scripts: &[Script],
        profile: Option<&Path>,
        builder: &mut Builder,
    ) -> Vec<Option<Arc<MappedScript>>> {
        let folder = profile.and_then(Path::parent);
        let (mut chosen, mut unfit) = (vec![None; scripts.len()], Vec::new());
        for file in &self.files {
            match best_script(file, scripts, &chosen) {
                Some(index) => chosen[index] = Some(file.clone()),
                None => unfit.push(file.clone()),
            }
        }
        for (script, chosen) in scripts.iter().zip(&mut chosen).filter(|(_, chosen)| chosen.is_none()) {
            for path in self.places(script, folder) {
                match self.of_script(&path) {
                    None => {}
                    Some(Err(why)) => builder.warn(why),
                    Some(Ok(file)) => match file.fit(script) {
                        // With no function to judge by, only the script's own place is sure.
                        Some(0) if path != Path::new(&script.address) => {}
                        Some(_) => *chosen = Some(file),
                        None => unfit.push(file),
                    },
                }
                if chosen.is_some() {
                    break;
                }
            }
        }
        for file in unfit.iter().filter(|file| !chosen.iter().flatten().any(|used| used.path == file.path)) {
            let path = file.path.display();
            builder
                .warn(format!("the source map {path} is not used, since it is of another script or build"));
        }
        let mut mapped = |(script, file): (&Script, Option<Arc<MapFile>>)| {
            let may_quote = builder.collects_sites() && self.is_within_reach(&file.as_ref()?.path, folder);
            let script = MappedScript::new(script, file?, may_quote);
            if builder.collects_sites() {
                script.offer_sources(builder);
            }
            Some(Arc::new(script))
        };
        scripts.iter().zip(chosen).map(&mut mapped).collect()
    }

    /// Whether the user named `map`, or it lies under a named folder, the profile's or the current one.
    fn is_within_reach(&self, map: &Path, folder: Option<&Path>) -> bool {
        let named = self.files.iter().map(|file| &file.path).chain(&self.folders).map(PathBuf::as_path);
        let mut allowed =
            named.chain(folder).chain([Path::new(".")]).filter_map(|path| path.canonicalize().ok());
        map.canonicalize().is_ok_and(|map| allowed.any(|path| map.starts_with(path)))
    }

    /// Where a script may be now. A copy comes first, since the original may have been built again.
    fn places(&self, script: &Script, folder: Option<&Path>) -> Vec<PathBuf> {
        let is_plain = |part: &&str| !matches!(*part, "" | "." | "..") && !part.contains(':');
        let mut parts: Vec<&str> =
            script.address.rsplit(['/', '\\']).take(DEEPEST).take_while(is_plain).collect();
        parts.reverse();
        let mut places = Vec::new();
        for folder in self.folders.iter().map(PathBuf::as_path).chain(folder) {
            places.extend((0..parts.len()).map(|start| folder.join(parts[start..].join("/"))));
        }
        places.extend(url::is_on_this_machine(&script.address).then(|| PathBuf::from(&script.address)));
        places
    }

    fn of_script(&self, path: &Path) -> Found {
        let mut known = self.by_script_path.lock().unwrap_or_else(PoisonError::into_inner);
        let load = || MapFile::of_script(path).map(|loaded| loaded.map(Arc::new));
        known.entry(path.into()).or_insert_with(load).clone()
    }
}

/// The script that a named map fits best: among those of its name if there are any, and else among all.
fn best_script(file: &MapFile, scripts: &[Script], chosen: &[Option<Arc<MapFile>>]) -> Option<usize> {
    let has_its_name = |script: &Script| file.path.file_stem().is_some_and(|stem| stem == script.name());
    let any_has = scripts.iter().any(has_its_name);
    let free = scripts.iter().enumerate().filter(|(index, _)| chosen[*index].is_none());
    let fits = free.filter_map(|(index, script)| {
        let fit = file.fit(script)?;
        (if any_has { has_its_name(script) } else { fit > 0 }).then_some((fit, index))
    });
    fits.max().map(|(_, index)| index)
}
