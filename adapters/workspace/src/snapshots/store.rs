//! One project's contents and manifests on the disk.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ports::{BlobId, FileError, SnapshotId, SnapshotLimits};
use sha1::{Digest, Sha1};
use support::{create_private_folder, lock_file, read_protected};

use super::manifest::{Content, Hash, Manifest};

/// A new layout takes new names, and the old files are then simply not found.
const LATEST: &str = "latest-2";
const HELD: &str = "held-2";
const MAX_MANIFEST_BYTES: u64 = 4 << 30;

pub struct Store(PathBuf);

pub fn hash(content: &[u8]) -> Hash {
    Hash(Sha1::new().chain_update(format!("blob {}\0", content.len())).chain_update(content).finalize().into())
}

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    /// Held for a scan, so that two sessions in one project share its work.
    pub fn lock(&self) -> Result<File, FileError> {
        create_private_folder(&self.0.join(HELD))?;
        lock_file(&self.0.join("lock"))
    }

    /// Empty if there is none, or it is damaged.
    pub fn latest(&self) -> Manifest {
        load(&self.0.join(LATEST)).unwrap_or_default()
    }

    pub fn save_latest(&self, manifest: &Manifest) -> Result<(), FileError> {
        let mut bytes = manifest.taken.to_le_bytes().to_vec();
        postcard::to_extend(manifest, &mut bytes).expect("a vector takes anything");
        write_whole(&self.0.join(LATEST), &bytes)
    }

    /// A manifest's file begins with its time, which is all that changes when the tree has not.
    pub fn stamp(&self, taken: i64) -> Result<(), FileError> {
        Ok(File::options().write(true).open(self.0.join(LATEST))?.write_all_at(&taken.to_le_bytes(), 0)?)
    }

    pub fn hold_latest(&self) -> Result<SnapshotId, FileError> {
        let id = SnapshotId(uuid::Uuid::now_v7().simple().to_string());
        std::fs::copy(self.0.join(LATEST), self.held_path(&id))?;
        Ok(id)
    }

    pub fn held(&self, id: &SnapshotId) -> Result<Manifest, FileError> {
        load(&self.held_path(id))
    }

    pub fn release(&self, id: &SnapshotId) {
        let _ = std::fs::remove_file(self.held_path(id));
    }

    pub fn write(&self, id: &BlobId, content: &[u8]) -> Result<(), FileError> {
        let path = self.object(id);
        let is_whole = path.metadata().is_ok_and(|found| found.len() == content.len() as u64);
        if is_whole && self.renew(id) { Ok(()) } else { write_whole(&path, content) }
    }

    /// Contents are not synced, so each is checked against its name.
    pub fn read(&self, id: &BlobId, limit: u64) -> Result<Vec<u8>, FileError> {
        Some(read_protected(&self.object(id), limit)?)
            .filter(|content| BlobId::from(hash(content)) == *id)
            .ok_or(FileError::NotFound)
    }

    /// Puts a content last in line for pruning, if it is there.
    pub fn renew(&self, id: &BlobId) -> bool {
        File::open(self.object(id)).and_then(|file| file.set_modified(SystemTime::now())).is_ok()
    }

    /// With no list, everything goes.
    pub fn forget(&self, ids: Option<&[BlobId]>, held_for: Duration) {
        let Some(_lock) = self.0.exists().then(|| self.lock().ok()).flatten() else { return };
        let Some(ids) = ids else { return drop(std::fs::remove_dir_all(&self.0)) };
        self.expire(held_for);
        let needed = self.needed(&self.latest());
        ids.iter()
            .map(|id| self.object(id))
            .filter(|path| !needed.contains(path))
            .for_each(|path| drop(std::fs::remove_file(path)));
    }

    fn expire(&self, held_for: Duration) {
        let age = |held: &std::fs::DirEntry| held.metadata().ok()?.modified().ok()?.elapsed().ok();
        let expired = list(self.0.join(HELD)).filter(|held| age(held) > Some(held_for));
        expired.for_each(|held| drop(std::fs::remove_file(held.path())));
    }

    /// The copies that this manifest and the held ones list.
    fn needed(&self, latest: &Manifest) -> HashSet<PathBuf> {
        let copies = |manifest: &Manifest| {
            let hashes = manifest
                .entries
                .iter()
                .filter_map(|entry| if let Content::Copied(hash) = entry.content { Some(hash) } else { None });
            hashes.map(|hash| self.object(&hash.into())).collect::<Vec<_>>()
        };
        let held = list(self.0.join(HELD)).filter_map(|held| load(&held.path()).ok());
        held.flat_map(|manifest| copies(&manifest)).chain(copies(latest)).collect()
    }

    /// Removes the oldest contents until the rest fit. What a manifest lists stays.
    pub fn prune(&self, limits: SnapshotLimits, latest: &Manifest) {
        self.expire(limits.held_for);
        let needed = self.needed(latest);
        let objects = list(self.0.join("objects")).flat_map(|group| list(group.path()));
        let mut objects: Vec<_> = objects
            .filter_map(|object| {
                object.metadata().ok().map(|found| (found.mtime(), found.mtime_nsec(), found.len(), object.path()))
            })
            .collect();
        objects.sort_unstable();
        let mut total: u64 = objects.iter().map(|(_, _, size, _)| size).sum();
        for (_, _, size, path) in objects {
            if total > limits.stored_bytes && !needed.contains(&path) && std::fs::remove_file(path).is_ok() {
                total -= size;
            }
        }
    }

    fn object(&self, id: &BlobId) -> PathBuf {
        let name = plain(&id.0);
        self.0.join("objects").join(name.get(..2).unwrap_or_default()).join(name)
    }

    fn held_path(&self, id: &SnapshotId) -> PathBuf {
        self.0.join(HELD).join(plain(&id.0))
    }
}

fn list(folder: PathBuf) -> impl Iterator<Item = std::fs::DirEntry> {
    std::fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Ids come from a log, which someone may have edited.
fn plain(id: &str) -> String {
    id.chars().filter(char::is_ascii_hexdigit).collect()
}

fn load(path: &Path) -> Result<Manifest, FileError> {
    let bytes = read_protected(path, MAX_MANIFEST_BYTES)?;
    let parsed = bytes.split_first_chunk().and_then(|(taken, rest)| Some((*taken, postcard::from_bytes(rest).ok()?)));
    let (taken, manifest) = parsed.ok_or_else(|| FileError::Other("the checkpoint is damaged".to_owned()))?;
    Ok(Manifest { taken: i64::from_le_bytes(taken), ..manifest })
}

fn write_whole(path: &Path, content: &[u8]) -> Result<(), FileError> {
    let folder = path.parent().unwrap_or(path);
    let start = || tempfile::NamedTempFile::new_in(folder);
    let mut file = start().or_else(|_| create_private_folder(folder).and_then(|()| start()))?;
    file.write_all(content)?;
    Ok(file.persist(path).map(drop).map_err(|failure| failure.error)?)
}
