//! One append-only JSON Lines file for each session.

mod format;
mod index;
mod log;

use std::cmp::Reverse;
use std::fs::{DirEntry, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ports::{SessionHeader, SessionId, SessionLog, SessionSummary, Sessions, StoreError, StoredSession, Timestamp};
use support::{Access, create_private_folder, open_protected};

use crate::failure::{At, invalid};
use log::DiskLog;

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

    fn header(&self, id: &SessionId) -> Option<SessionHeader> {
        let file = open_protected(&self.path(id), Access::Read).ok()?;
        let line = first_line(&mut BufReader::with_capacity(1024, &file)).ok()?;
        format::decode_header(&line, id).ok().map(|(_, header)| header)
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

    fn ids(&self) -> Result<Vec<SessionId>, StoreError> {
        Ok(self.logs()?.into_iter().map(|(id, _)| id).collect())
    }

    fn recent(&self, root: &Path, limit: usize) -> Result<Vec<SessionSummary>, StoreError> {
        let dated = |(id, entry): (SessionId, DirEntry)| Some((entry.metadata().ok()?.modified().ok()?, id.0));
        let mut logs: Vec<_> = self.logs()?.into_iter().filter_map(dated).map(Reverse).collect();
        logs.sort_unstable();
        let summaries = logs.into_iter().filter_map(|Reverse((modified, id))| {
            let header = self.header(&SessionId(id)).filter(|header| header.root == root)?;
            Some(SessionSummary { header, updated: Timestamp::from(modified) })
        });
        Ok(summaries.take(limit).collect())
    }

    fn create(&self, header: &SessionHeader) -> Result<Arc<dyn SessionLog>, StoreError> {
        create_private_folder(&self.folder).at(&self.folder)?;
        Ok(Arc::new(DiskLog::create(self.path(&header.id), format::encode_header(header))?))
    }

    fn open(&self, id: &SessionId) -> Result<StoredSession, StoreError> {
        let path = self.path(id);
        let file = open_protected(&path, Access::Append).at(&path)?;
        log::lock(&file, &path)?;
        index(file, path, id)
    }

    fn read(&self, id: &SessionId) -> Result<StoredSession, StoreError> {
        let path = self.path(id);
        index(open_protected(&path, Access::Read).at(&path)?, path, id)
    }
}

fn index(file: File, path: PathBuf, id: &SessionId) -> Result<StoredSession, StoreError> {
    let mut reader = BufReader::with_capacity(64 << 10, &file);
    let line = first_line(&mut reader).at(&path)?;
    let (version, header) = format::decode_header(&line, id).map_err(|cause| invalid(&path, cause))?;
    if version > format::VERSION {
        return Err(StoreError::NewerFormat(version));
    }

    let (index, outline) = index::scan(&mut reader, &line).at(&path)?;
    Ok(StoredSession { header, outline, log: Arc::new(DiskLog::resume(file, path, index)) })
}

#[cfg(test)]
mod tests;
