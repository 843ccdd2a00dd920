//! Checkpoints of a project, under `$MC_HOME/checkpoints`.
//!
//! A snapshot is a list of files with the hash of each. Hashes are git's, so a file whose hash is in `HEAD` has exactly
//! those bytes there and need not be copied. A file whose times and size are as last seen is not read again.

mod compare;
mod manifest;
mod node;
mod scan;
mod store;
mod survey;
mod walk;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ports::{BlobId, Comparison, FileError, Node, Placement, SnapshotId, Snapshots, State, Tree};

use crate::Git;
use store::Store;

/// Each waits for the disk to take its file, and a disk takes many at once.
const WRITERS: usize = 16;

pub struct DiskSnapshots {
    folder: PathBuf,
    git: Git,
}

impl DiskSnapshots {
    pub fn new(home: &Path, git: Git) -> Self {
        Self { folder: home.join("checkpoints"), git }
    }

    fn store(&self, root: &Path) -> Store {
        Store::new(self.folder.join(support::name_for(root)))
    }
}

impl Snapshots for DiskSnapshots {
    fn take(&self, tree: &Tree) -> Result<SnapshotId, FileError> {
        let store = self.store(&tree.root);
        let _lock = store.lock()?;
        scan::before(tree, &store, &self.git)?;
        store.hold_latest()
    }

    fn compare(&self, tree: &Tree, since: &SnapshotId) -> Result<Comparison, FileError> {
        let store = self.store(&tree.root);
        let _lock = store.lock()?;
        scan::after(tree, &store, store.held(since)?)
    }

    fn secure(&self, tree: &Tree, ids: &[BlobId]) -> Result<Vec<BlobId>, FileError> {
        let store = self.store(&tree.root);
        // Another session may be pruning.
        let _lock = store.lock()?;
        let lacking: Vec<_> = ids.iter().filter(|id| !store.renew(id)).collect();
        let (mut ids, mut lost, mut copied, mut result) = (lacking.iter(), Vec::new(), 0, Ok(()));
        self.git.blobs(&tree.root, &lacking, tree.limits.file_bytes, |content| match (ids.next(), content) {
            (Some(id), Err(_)) => lost.push((*id).clone()),
            (Some(id), Ok(content)) if copied < tree.limits.copied_bytes && result.is_ok() => {
                copied += content.len() as u64;
                result = store.write(id, &content);
            }
            _ => {}
        });
        result.map(|()| lost)
    }

    fn recorded(&self, root: &Path, snapshot: &SnapshotId, paths: &[PathBuf]) -> BTreeMap<PathBuf, State> {
        let Ok(manifest) = self.store(root).held(snapshot) else { return BTreeMap::new() };
        paths.iter().filter_map(|path| Some((path.clone(), manifest.state_of(path)?))).collect()
    }

    fn release(&self, root: &Path, snapshot: &SnapshotId) {
        self.store(root).release(snapshot);
    }

    fn forget(&self, root: &Path, ids: &Option<Vec<BlobId>>, held_for: Duration) {
        self.store(root).forget(ids.as_deref(), held_for);
    }

    fn keep(&self, root: &Path, content: &[u8]) -> Result<BlobId, FileError> {
        let id = store::hash(content).into();
        self.store(root).write(&id, content).map(|()| id)
    }

    fn contents(&self, root: &Path, ids: &[BlobId], limit: u64) -> Vec<Result<Vec<u8>, FileError>> {
        let store = self.store(root);
        let mut contents: Vec<_> = ids.iter().map(|id| store.read(id, limit)).collect();
        let is_lacking = |content: &Result<_, _>| !matches!(content, Ok(_) | Err(FileError::TooLarge { .. }));
        let (lacking, slots): (Vec<_>, Vec<_>) =
            ids.iter().zip(&mut contents).filter(|(_, content)| is_lacking(content)).unzip();
        let mut slots = slots.into_iter();
        self.git.blobs(root, &lacking, limit, |content| {
            slots.next().into_iter().zip([content]).for_each(|(slot, content)| *slot = content)
        });
        contents
    }

    fn look(&self, path: &Path, limit: u64) -> Result<Option<Node<Vec<u8>>>, FileError> {
        node::look(path, limit)
    }

    fn put(&self, placements: &[Placement]) -> Vec<Result<(), FileError>> {
        support::spread_over(WRITERS, placements, || node::put)
    }
}

#[cfg(test)]
mod tests;
