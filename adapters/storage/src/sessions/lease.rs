//! Says who writes a session. The kernel frees its lock when the holder dies, so there is never a stale one.

use std::fs::{File, TryLockError};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ports::{StoreError, Timestamp};
use support::{Access, create_private_folder, open_protected, read_protected};

use crate::failure::At;

/// A process id, a space, a time and a newline, each number at a fixed width so that a renewal overwrites it whole.
const RECORD_BYTES: usize = 10 + 1 + 15 + 1;

pub struct Lease {
    file: File,
    path: PathBuf,
}

impl Lease {
    /// The log is locked too, so that deleting the lease lets no second writer in.
    pub fn take(log: &File, log_path: &Path) -> Result<Self, StoreError> {
        let path = path_for(log_path);
        match log.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(StoreError::Busy { holder: holder(&path) }),
            Err(TryLockError::Error(error)) => return Err(error).at(log_path),
        }
        path.parent().map(create_private_folder).transpose().at(&path)?;
        let lease = Self { file: open_protected(&path, Access::Rewrite).at(&path)?, path };
        lease.stamp().map(|()| lease)
    }

    /// Checks that this is still ours, and notes the time, both through the handle that it was taken with.
    pub fn renew(&self, log: &File, log_path: &Path) -> Result<(), StoreError> {
        let mut record = [0; RECORD_BYTES];
        let is_ours =
            self.file.read_exact_at(&mut record, 0).is_ok() && process_in(&record) == Some(std::process::id());
        if is_ours && is_at(&self.file, &self.path) && is_at(log, log_path) {
            self.stamp()
        } else {
            Err(StoreError::LockLost)
        }
    }

    fn stamp(&self) -> Result<(), StoreError> {
        let record = format!("{:10} {:15}\n", std::process::id(), Timestamp::from(SystemTime::now()).0);
        self.file.write_all_at(record.as_bytes(), 0).at(&self.path)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if is_at(&self.file, &self.path) {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

fn path_for(log: &Path) -> PathBuf {
    log.with_file_name("locks").join(log.file_stem().unwrap_or_default())
}

fn is_at(file: &File, path: &Path) -> bool {
    let identity = |found: std::fs::Metadata| (found.dev(), found.ino());
    file.metadata().map(identity).ok().is_some_and(|own| path.symlink_metadata().map(identity).ok() == Some(own))
}

fn process_in(record: &[u8]) -> Option<u32> {
    str::from_utf8(record).ok()?.split_whitespace().next()?.parse().ok()
}

fn holder(path: &Path) -> String {
    let process = read_protected(path, RECORD_BYTES as u64).ok().and_then(|record| process_in(&record));
    process.map_or("another magi".to_owned(), |id| format!("another magi (process {id})"))
}
