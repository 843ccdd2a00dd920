//! The guides that the model is given: at the start, and as it reaches folders. Discovery only reads.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ports::{Diagnostic, EngineError, FileError, FileKind, Files, Guide, GuideKind};

use crate::project::Project;
use crate::settings::Settings;
use crate::text::{NOT_UTF8, read_text};

const FILE_NAME: &str = "AGENTS.md";
const MAX_FILE_BYTES: u64 = 256 << 10;
const MAX_TOTAL_BYTES: usize = 1 << 20;
const LINKS_OUTSIDE: &str = "left out, because it links to a file outside the project";

const NOT_OPEN: &str = "left out, because it may hold secrets or a rule denies reading it";

/// Whether a file may be read unasked.
type IsOpen<'a> = &'a dyn Fn(&Path) -> bool;

#[derive(Debug, Default)]
pub struct Guides {
    pub guides: Vec<Guide>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Guides {
    /// Adds the file at `path`, unless `is_known` says that its target is loaded already.
    fn load(
        &mut self,
        files: &dyn Files,
        project: &Project,
        (kind, path): (GuideKind, &Path),
        is_known: impl Fn(&Path) -> bool,
        is_open: IsOpen<'_>,
    ) -> Result<(), FileError> {
        let canonical = files.resolve(path)?;
        let comes_with_project = matches!(kind, GuideKind::Project | GuideKind::Folder);
        if comes_with_project && !canonical.starts_with(&project.root) {
            self.diagnostics.push(Diagnostic::new(path, LINKS_OUTSIDE));
        } else if !is_known(&canonical) && self.guides.iter().all(|guide| guide.canonical != canonical) {
            if (kind == GuideKind::Folder || (comes_with_project && canonical != path)) && !is_open(&canonical) {
                self.diagnostics.push(Diagnostic::new(path, NOT_OPEN));
                return Ok(());
            }
            let decoded = read_text(files, &canonical, MAX_FILE_BYTES).map_err(|error| match error {
                FileError::NotFound if files.kind(path) == Ok(FileKind::Link) => {
                    FileError::Other(format!("it links to {}, which does not exist", canonical.display()))
                }
                error => error,
            })?;
            if decoded.is_lossy {
                self.diagnostics.push(Diagnostic::new(path, NOT_UTF8));
            }
            self.guides.push(Guide { kind, path: path.to_owned(), canonical, text: decoded.text });
        }
        Ok(())
    }
}

/// The user's guide, the project's, then the listed files. Any that is there but cannot be used stops the start.
pub fn at_start(
    files: &dyn Files,
    project: &Project,
    settings: &Settings,
    is_open: IsOpen<'_>,
) -> Result<Guides, EngineError> {
    let usual = [(GuideKind::User, &project.home), (GuideKind::Project, &project.root)];
    let usual = usual.map(|(kind, folder)| (kind, folder.join(FILE_NAME), String::new()));
    let listed = settings.instructions.files.iter().enumerate();
    let listed =
        listed.map(|(index, path)| (GuideKind::Listed, path.0.clone(), format!("instructions.files[{index}]: ")));

    let mut found = Guides::default();
    for (kind, path, key) in usual.into_iter().chain(listed) {
        let stop = |cause: String| EngineError::usage(format!("{key}{}: {cause}", path.display()));
        match found.load(files, project, (kind, &path), |_| false, is_open) {
            Err(FileError::NotFound) if kind != GuideKind::Listed => {}
            loaded => loaded.map_err(|error| stop(error.to_string()))?,
        }
        if found.guides.iter().map(|guide| guide.text.len()).sum::<usize>() > MAX_TOTAL_BYTES {
            return Err(stop("with it, the instructions are over their limit of 1 MiB together".to_owned()));
        }
    }
    Ok(found)
}

/// The guides from each touched path's folder up to the root, nearest first, apart from those `loaded` already.
pub fn for_paths(
    files: &dyn Files,
    project: &Project,
    touched: &[PathBuf],
    loaded: &HashSet<PathBuf>,
    is_open: IsOpen<'_>,
) -> Guides {
    let (mut found, mut visited) = (Guides::default(), HashSet::new());
    for path in touched.iter().filter_map(|path| files.resolve(path).ok()) {
        let is_folder = files.kind(&path) == Ok(FileKind::Folder);
        let below_root = |folder: &&Path| folder.starts_with(&project.root) && *folder != project.root;
        for folder in path.ancestors().skip(usize::from(!is_folder)).take_while(below_root) {
            let candidate = folder.join(FILE_NAME);
            if !visited.insert(candidate.clone()) || files.kind(&candidate) == Err(FileError::NotFound) {
                continue;
            }
            let root_guide = files.resolve(&project.root.join(FILE_NAME));
            let is_known = |canonical: &Path| loaded.contains(canonical) || root_guide.as_deref() == Ok(canonical);
            if let Err(error) = found.load(files, project, (GuideKind::Folder, &candidate), is_known, is_open) {
                found.diagnostics.push(Diagnostic::new(candidate, format!("not loaded: {error}")));
            }
        }
    }
    found
}

/// Files that look like guides but are not loaded, each with the way to use it.
pub fn overlooked(files: &dyn Files, project: &Project, loaded: &[Guide]) -> Vec<Diagnostic> {
    let in_folder = |folder: &PathBuf| {
        let names = files.list(folder).unwrap_or_default().into_iter().map(|entry| entry.name);
        let alike = names.filter(|name| name.eq_ignore_ascii_case("CLAUDE.md") || name.eq_ignore_ascii_case(FILE_NAME));
        alike.filter(|name| name != FILE_NAME).map(|name| folder.join(name)).collect::<Vec<_>>()
    };
    let is_loaded =
        |path: &Path| files.resolve(path).is_ok_and(|target| loaded.iter().any(|guide| guide.canonical == target));
    let mut paths: Vec<_> = [&project.home, &project.root, &project.folder].into_iter().flat_map(in_folder).collect();
    paths.sort();
    paths.dedup();
    let advice =
        "not loaded; to use it, rename it to AGENTS.md or add its path to `instructions.files` in the settings";
    paths.into_iter().filter(|path| !is_loaded(path)).map(|path| Diagnostic::new(path, advice)).collect()
}

#[cfg(test)]
mod tests;
