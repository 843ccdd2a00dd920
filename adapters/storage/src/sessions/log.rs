use std::fs::{File, TryLockError};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};

use ports::{Entry, SessionLog, StoreError, Timestamp};
use support::{Access, open_protected};

use super::format;
use super::index::Index;
use crate::failure::At;

/// The kernel frees this lock when its holder dies, so there is never a stale one.
pub fn lock(file: &File, path: &Path) -> Result<(), StoreError> {
    match file.try_lock() {
        Ok(()) => Ok(()),
        Err(TryLockError::WouldBlock) => Err(StoreError::Busy),
        Err(TryLockError::Error(error)) => Err(error).at(path),
    }
}

pub struct DiskLog {
    file: File,
    path: PathBuf,
    index: Mutex<Index>,
    /// The folder's entry for this file has yet to reach the disk.
    is_new: AtomicBool,
}

impl DiskLog {
    pub fn create(path: PathBuf, mut header: Vec<u8>) -> Result<Self, StoreError> {
        let file = open_protected(&path, Access::Create).at(&path)?;
        header.push(b'\n');
        if let Err(error) = lock(&file, &path).and_then(|()| (&file).write_all(&header).at(&path)) {
            // An empty file would stand in the way of the next try.
            let _ = std::fs::remove_file(&path);
            return Err(error);
        }
        Ok(Self { file, path, index: Index::after(&header).into(), is_new: true.into() })
    }

    /// The file is left as it is until there is something to add.
    pub fn resume(file: File, path: PathBuf, index: Index) -> Self {
        Self { file, path, index: index.into(), is_new: false.into() }
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        self.index.lock().expect("no holder panics")
    }
}

impl SessionLog for DiskLog {
    fn append(&self, entry: &Entry, at: Timestamp) -> Result<usize, StoreError> {
        let mut line = format::encode(entry, at);
        let mut index = self.index();
        if index.is_torn {
            self.file.set_len(index.end).at(&self.path)?;
            index.is_torn = false;
        }
        if !index.ends_in_newline {
            line.insert(0, b'\n');
        }
        line.push(b'\n');
        if let Err(error) = (&self.file).write_all(&line) {
            index.is_torn = self.file.set_len(index.end).is_err();
            return Err(error).at(&self.path);
        }
        Ok(index.push(&line))
    }

    fn sync(&self) -> Result<(), StoreError> {
        self.file.sync_data().at(&self.path)?;
        if let Some(folder) = self.path.parent().filter(|_| self.is_new.load(Ordering::Relaxed)) {
            File::open(folder).and_then(|folder| folder.sync_all()).at(folder)?;
            self.is_new.store(false, Ordering::Relaxed);
        }
        Ok(())
    }

    fn read(&self, number: usize) -> Result<Option<Entry>, StoreError> {
        let Some(span) = self.index().span(number) else { return Ok(None) };
        let mut line = vec![0; (span.end - span.start) as usize];
        self.file.read_exact_at(&mut line, span.start).at(&self.path)?;
        Ok(format::decode(&line).ok())
    }
}

impl Drop for DiskLog {
    fn drop(&mut self) {
        // Closing is not enough while a child that is between fork and exec shares the handle.
        let _ = self.file.unlock();
    }
}
