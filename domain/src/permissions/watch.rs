//! Notices a command that changes what the sandbox could not protect.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ports::{FileKind, Files, SandboxLevel};
use xxhash_rust::xxh3::xxh3_64;

use super::places::PROTECTED;
use crate::project::Project;

/// The parts of a git folder that name programs.
const IN_GIT: &[&str] = &["config", "config.worktree", "commondir", "hooks", "info/attributes"];
const MAX_ENTRIES: usize = 5000;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// What the protected names are like at one moment.
pub struct Watch(BTreeMap<PathBuf, (FileKind, Option<u64>)>);

impl Watch {
    /// With namespaces only a name that is absent can change, so only the names are looked at.
    pub fn take(files: &dyn Files, project: &Project, level: SandboxLevel) -> Self {
        let is_deep = level != SandboxLevel::Namespaces;
        let git = if is_deep { project.git_folders(files) } else { Vec::new() };
        let mut waiting: Vec<_> = PROTECTED.iter().map(|name| project.root.join(name)).collect();
        waiting.extend(git.iter().flat_map(|folder| IN_GIT.iter().map(|name| folder.join(name))));
        let mut seen = BTreeMap::new();
        while let Some(path) = waiting.pop() {
            let Ok(kind) = files.kind(&path) else { continue };
            let content = match kind {
                FileKind::File if is_deep => files.read(&path, MAX_FILE_BYTES).ok(),
                FileKind::Link if is_deep => files.resolve(&path).ok().map(|target| {
                    let content = files.read(&target, MAX_FILE_BYTES).unwrap_or_default();
                    [target.into_os_string().into_encoded_bytes(), content].concat()
                }),
                FileKind::Folder if is_deep && !path.ends_with(".git") && seen.len() < MAX_ENTRIES => {
                    waiting.extend(files.list(&path).into_iter().flatten().map(|entry| path.join(entry.name)));
                    None
                }
                _ => None,
            };
            seen.insert(path, (kind, content.as_deref().map(xxh3_64)));
        }
        Self(seen)
    }

    /// A warning, if anything differs.
    pub fn compare(&self, later: &Self, project: &Project) -> Option<String> {
        let mut changed: Vec<_> =
            self.0.keys().chain(later.0.keys()).filter(|path| self.0.get(*path) != later.0.get(*path)).collect();
        changed.sort();
        changed.dedup_by(|inner, outer| inner.starts_with(outer));
        let names: Vec<_> = changed.iter().map(|path| project.show(path)).collect();
        let advice = "What is there can run programs outside the sandbox, so look before you use it";
        (!names.is_empty()).then(|| format!("a command created or changed {}. {advice}.", names.join(", ")))
    }
}
