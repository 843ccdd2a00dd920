use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};

use ports::{Entry, SessionLog, StoreError, Timestamp};
use support::{Access, open_protected};

use super::format;
use super::index::Index;
use super::lease::Lease;
use crate::failure::At;

pub struct DiskLog {
    /// A log that is only being read has none.
    lease: Option<Lease>,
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
        let written = Lease::take(&file, &path).and_then(|lease| (&file).write_all(&header).at(&path).map(|()| lease));
        // An empty file would stand in the way of the next try.
        let lease = written.inspect_err(|_| drop(std::fs::remove_file(&path)))?;
        Ok(Self { lease: Some(lease), file, path, index: Index::after(&header).into(), is_new: true.into() })
    }

    /// The file is left as it is until there is something to add.
    pub fn resume(lease: Option<Lease>, file: File, path: PathBuf, index: Index) -> Self {
        Self { lease, file, path, index: index.into(), is_new: false.into() }
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        self.index.lock().expect("no holder panics")
    }
}

impl SessionLog for DiskLog {
    fn append(&self, entry: &Entry, at: Timestamp) -> Result<usize, StoreError> {
        let mut line = format::encode(entry, at);
        let mut index = self.index();
        self.lease.as_ref().ok_or(StoreError::LockLost)?.renew(&self.file, &self.path)?;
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
        self.lease = None;
        // Closing is not enough while a child that is between fork and exec shares the handle.
        let _ = self.file.unlock();
    }
}
