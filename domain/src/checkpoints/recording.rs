//! What is known first-hand of a turn's changes, and how that corrects a comparison of snapshots.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ports::{Change, Changes, SnapshotId, State};

use super::{MAX_KEPT_BYTES, keep};
use crate::Outside;
use crate::tools::fingerprint;

#[derive(Default)]
pub struct Recording {
    /// Why there is no snapshot.
    pub failure: Option<String>,
    pub has_run_command: bool,
    pub branch: Option<String>,
    /// A snapshot lacks those that are ignored or outside.
    by_tools: BTreeMap<PathBuf, Handled>,
}

/// A file that a file tool has changed.
struct Handled {
    /// As the first tool found it.
    before: State,
    /// No command had run by then, so whatever differs from the snapshot is the user's.
    is_users: bool,
    /// The fingerprint of what a tool last wrote.
    written: Option<u64>,
    is_shared: bool,
}

impl Recording {
    pub fn knows(&self, path: &Path) -> bool {
        self.by_tools.contains_key(path)
    }

    pub fn note_original(&mut self, path: PathBuf, before: State) {
        self.by_tools
            .insert(path, Handled { before, is_users: !self.has_run_command, written: None, is_shared: false });
    }

    pub fn note_write(&mut self, path: &Path, replaced: Option<u64>, written: u64) {
        if let Some(file) = self.by_tools.get_mut(path) {
            file.is_shared |= !self.has_run_command && file.written.is_some() && file.written != replaced;
            file.written = Some(written);
        }
    }

    /// Blocks.
    pub fn correct(mut self, outside: &Outside, root: &Path, snapshot: Option<&SnapshotId>, changes: &mut Changes) {
        if self.has_run_command {
            changes.left_out.extend(self.failure.map(|cause| format!("what commands changed: {cause}")));
        } else {
            // Only file tools have worked, so any other change is the user's own.
            self.by_tools.retain(|_, file| file.written.is_some());
            changes.files.retain(|change| self.by_tools.keys().any(|path| path.starts_with(&change.path)));
            changes.left_out.clear();
        }
        // After a command, what a tool found may be the turn's own work already.
        let doubtful: Vec<_> =
            self.by_tools.iter().filter(|(_, file)| !file.is_users).map(|(path, _)| path.clone()).collect();
        let recorded =
            snapshot.filter(|_| !doubtful.is_empty()).map(|id| outside.snapshots.recorded(root, id, &doubtful));
        let mut recorded = recorded.unwrap_or_default();
        for (path, Handled { before, written, mut is_shared, .. }) in self.by_tools {
            let before = recorded.remove(&path).unwrap_or(before);
            let name = format!("{}: ", path.display());
            let found = changes.files.binary_search_by(|change| change.path.cmp(&path));
            // A tool keeps them, but only a snapshot can tell what a command did.
            let keeps_links = found.map_or(!self.has_run_command, |at| changes.files[at].keeps_links);
            let after = match found.map(|at| changes.files.remove(at).after).or_else(|_| keep(outside, root, &path)) {
                Ok(after) => after,
                Err(error) => {
                    changes.left_out.push(format!("{name}{error}"));
                    continue;
                }
            };
            changes.left_out.retain(|entry| !entry.starts_with(&name));
            let now = || outside.files.read(&root.join(&path), MAX_KEPT_BYTES).ok().as_deref().map(fingerprint);
            is_shared |= !self.has_run_command && now() != written;
            if before != after {
                let (Ok(at) | Err(at)) = found;
                changes.files.insert(at, Change { is_shared, keeps_links, ..Change::new(path, before, after) });
            }
        }
    }
}
