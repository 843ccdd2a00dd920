//! One append-only JSON Lines file for each session.

mod beside;
mod format;
mod index;
mod lease;
mod log;
mod scanner;
mod search;

use std::cmp::Reverse;
use std::fs::{DirEntry, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ports::{
    SessionHeader, SessionId, SessionLog, SessionSummary, Sessions, StoreError, StoredSession, SummaryRecord,
    Timestamp, Title,
};
use support::{Access, create_private_folder, open_protected, spread};

use crate::failure::{At, invalid};
use lease::Lease;
use log::DiskLog;
pub use scanner::DiskLogScanner;
use search::Needle;

const MAX_HEADER_BYTES: u64 = 64 << 10;

pub struct DiskSessions {
    folder: PathBuf,
}

impl DiskSessions {
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join("sessions") }
    }

    fn path(&self, id: &SessionId) -> PathBuf {
        self.folder.join(format!("{id}.jsonl"))
    }

    fn logs(&self) -> Result<Vec<(SessionId, DirEntry)>, StoreError> {
        let entries = match std::fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.at(&self.folder)?,
        };
        let named =
            |entry: DirEntry| Some((SessionId(entry.file_name().to_str()?.strip_suffix(".jsonl")?.into()), entry));
        Ok(entries.flatten().filter_map(named).collect())
    }

    fn summary(&self, id: &SessionId) -> Option<SessionSummary> {
        let file = open_protected(&self.path(id), Access::Read).ok()?;
        let line = first_line(&mut BufReader::with_capacity(1024, &file)).ok()?;
        Some(SessionSummary {
            header: format::decode_header(&line, id).ok()?.1,
            updated: Timestamp::from(file.metadata().ok()?.modified().ok()?),
        })
    }

    fn titles_path(&self) -> PathBuf {
        self.folder.with_file_name("titles.jsonl")
    }

    fn summaries_path(&self, id: &SessionId) -> PathBuf {
        self.folder.join("summaries").join(format!("{id}.jsonl"))
    }
}

fn first_line(reader: &mut BufReader<&File>) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line)?;
    Ok(line)
}

impl Sessions for DiskSessions {
    fn new_id(&self) -> SessionId {
        SessionId(uuid::Uuid::now_v7().to_string())
    }

    fn subagents(&self, parent: &SessionId) -> Arc<dyn Sessions> {
        Arc::new(Self { folder: self.folder.join("subagents").join(&parent.0) })
    }

    fn ids(&self) -> Result<Vec<SessionId>, StoreError> {
        Ok(self.logs()?.into_iter().map(|(id, _)| id).collect())
    }

    fn recent(&self, root: &Path, limit: usize) -> Result<Vec<SessionSummary>, StoreError> {
        let dated = |(id, entry): (SessionId, DirEntry)| Some((entry.metadata().ok()?.modified().ok()?, id.0));
        let mut logs: Vec<_> = self.logs()?.into_iter().filter_map(dated).map(Reverse).collect();
        logs.sort_unstable();
        let summaries = logs.into_iter().filter_map(|Reverse((_, id))| self.summary(&SessionId(id)));
        Ok(summaries.filter(|summary| summary.header.root == root).take(limit).collect())
    }

    fn list(&self) -> Result<Vec<SessionSummary>, StoreError> {
        let mut summaries: Vec<_> =
            spread(&self.ids()?, || |id: &SessionId| self.summary(id)).into_iter().flatten().collect();
        summaries.sort_unstable_by(|a, b| (b.updated, &b.header.id.0).cmp(&(a.updated, &a.header.id.0)));
        Ok(summaries)
    }

    fn search(&self, ids: &[SessionId], text: &str) -> Result<Vec<Option<String>>, StoreError> {
        let needle = Needle::new(text).map_err(|error| invalid(&self.folder, error))?;
        Ok(spread(ids, || {
            let mut find = needle.finder();
            move |id: &SessionId| find(&self.path(id))
        }))
    }

    fn is_held(&self, id: &SessionId) -> bool {
        open_protected(&self.path(id), Access::Read)
            .is_ok_and(|file| file.try_lock_shared().map(|()| file.unlock()).is_err())
    }

    fn remove(&self, id: &SessionId) -> Result<(), StoreError> {
        let (path, subagents) = (self.path(id), self.folder.join("subagents").join(&id.0));
        let file = open_protected(&path, Access::Append).at(&path)?;
        let _lease = Lease::take(&file, &path)?;
        let if_there = |result: io::Result<()>| {
            result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
        };
        // The log goes last, so that what a failure leaves can be pruned again. An id of dots would name another folder.
        if !id.0.trim_matches('.').is_empty() {
            if_there(std::fs::remove_dir_all(&subagents)).at(&subagents)?;
        }
        if_there(std::fs::remove_file(self.summaries_path(id))).and_then(|()| std::fs::remove_file(&path)).at(&path)
    }

    fn titles(&self) -> Result<Vec<Title>, StoreError> {
        beside::titles(&self.titles_path())
    }

    fn add_title(&self, title: &Title) -> Result<(), StoreError> {
        beside::add_title(&self.titles_path(), title)
    }

    fn forget_titles(&self) -> Result<(), StoreError> {
        beside::keep_titles(&self.titles_path(), |id| self.path(&SessionId(id.to_owned())).exists())
    }

    fn summaries(&self, id: &SessionId) -> Result<Vec<SummaryRecord>, StoreError> {
        beside::summaries(&self.summaries_path(id))
    }

    fn add_summary(&self, id: &SessionId, record: &SummaryRecord) -> Result<(), StoreError> {
        beside::add_summary(&self.summaries_path(id), record)
    }

    fn create(&self, header: &SessionHeader) -> Result<Arc<dyn SessionLog>, StoreError> {
        create_private_folder(&self.folder).at(&self.folder)?;
        Ok(Arc::new(DiskLog::create(self.path(&header.id), format::encode_header(header))?))
    }

    fn open(&self, id: &SessionId) -> Result<StoredSession, StoreError> {
        let path = self.path(id);
        let file = open_protected(&path, Access::Append).at(&path)?;
        index(Some(Lease::take(&file, &path)?), file, path, id)
    }

    fn read(&self, id: &SessionId) -> Result<StoredSession, StoreError> {
        let path = self.path(id);
        index(None, open_protected(&path, Access::Read).at(&path)?, path, id)
    }
}

fn index(lease: Option<Lease>, file: File, path: PathBuf, id: &SessionId) -> Result<StoredSession, StoreError> {
    let mut reader = BufReader::with_capacity(64 << 10, &file);
    let line = first_line(&mut reader).at(&path)?;
    let (version, header) = format::decode_header(&line, id).map_err(|cause| invalid(&path, cause))?;
    if version > format::VERSION {
        return Err(StoreError::NewerFormat(version));
    }

    let (index, outline) = index::scan(&mut reader, &line).at(&path)?;
    Ok(StoredSession { header, outline, log: Arc::new(DiskLog::resume(lease, file, path, index)) })
}

#[cfg(test)]
mod tests;
