use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Entry, EntryKind, Timestamp};

/// Stored sessions. Every call blocks.
#[cfg_attr(feature = "mock", mockall::automock)]
pub trait Sessions: Send + Sync {
    /// An id that no session has. Nothing is stored until `create`.
    fn new_id(&self) -> SessionId;

    fn ids(&self) -> Result<Vec<SessionId>, StoreError>;

    /// Up to `limit` sessions of a project, the last changed first.
    fn recent(&self, root: &Path, limit: usize) -> Result<Vec<SessionSummary>, StoreError>;

    fn create(&self, header: &SessionHeader) -> Result<Arc<dyn SessionLog>, StoreError>;

    /// Becomes the one writer of a session.
    fn open(&self, id: &SessionId) -> Result<StoredSession, StoreError>;

    /// A session as it is now, whoever is writing it. Nothing can be appended.
    fn read(&self, id: &SessionId) -> Result<StoredSession, StoreError>;
}

/// An open session, whose entries are numbered from 0. Dropping it lets another writer in.
#[cfg_attr(feature = "mock", mockall::automock)]
pub trait SessionLog: Send + Sync {
    /// Adds the whole entry or nothing, and gives its number. It then survives the death of the process.
    fn append(&self, entry: &Entry, at: Timestamp) -> Result<usize, StoreError>;

    /// Makes what was appended survive the death of the machine.
    fn sync(&self) -> Result<(), StoreError>;

    /// `None` if that entry is damaged.
    fn read(&self, index: usize) -> Result<Option<Entry>, StoreError>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SessionId(pub String);

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionHeader {
    pub id: SessionId,
    pub root: PathBuf,
    pub created: Timestamp,
    /// The start of the first prompt.
    pub title: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionSummary {
    #[serde(flatten)]
    pub header: SessionHeader,
    pub updated: Timestamp,
}

pub struct StoredSession {
    pub header: SessionHeader,
    /// The kind of each entry, so that only those that matter need be read. A damaged one may have none.
    pub outline: Vec<Option<EntryKind>>,
    pub log: Arc<dyn SessionLog>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    #[error("another magi is using this session; close that one first")]
    Busy,
    #[error("this session has format {0}, which needs a newer magi")]
    NewerFormat(u32),
    #[error("no space left to write {0}; free some and try again")]
    Full(PathBuf),
    #[error("{path}: {cause}")]
    Other { path: PathBuf, cause: String },
}
