use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Entry, EntryKind, Timestamp};

/// Stored sessions. Every call blocks.
#[cfg_attr(feature = "mock", mockall::automock)]
pub trait Sessions: Send + Sync {
    /// An id that no session has. Nothing is stored until `create`.
    fn new_id(&self) -> SessionId;

    /// The store of a session's subagents.
    fn subagents(&self, parent: &SessionId) -> Arc<dyn Sessions>;

    fn ids(&self) -> Result<Vec<SessionId>, StoreError>;

    /// Up to `limit` sessions of a project, the last changed first.
    fn recent(&self, root: &Path, limit: usize) -> Result<Vec<SessionSummary>, StoreError>;

    /// Those of every project, the last changed first.
    fn list(&self) -> Result<Vec<SessionSummary>, StoreError>;

    /// For each session, the first of its entries' texts that holds `text`, in any letter case.
    fn search(&self, ids: &[SessionId], text: &str) -> Result<Vec<Option<String>>, StoreError>;

    /// Whether it has a writer now.
    fn is_held(&self, id: &SessionId) -> bool;

    /// Deletes a session that has no writer, with its summaries and subagents.
    fn remove(&self, id: &SessionId) -> Result<(), StoreError>;

    /// Every title that was recorded, oldest first.
    fn titles(&self) -> Result<Vec<Title>, StoreError>;

    fn add_title(&self, title: &Title) -> Result<(), StoreError>;

    /// Drops those of sessions that have gone.
    fn forget_titles(&self) -> Result<(), StoreError>;

    fn summaries(&self, id: &SessionId) -> Result<Vec<SummaryRecord>, StoreError>;

    fn add_summary(&self, id: &SessionId, record: &SummaryRecord) -> Result<(), StoreError>;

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

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct SessionId(pub String);

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SessionHeader {
    pub id: SessionId,
    pub root: PathBuf,
    pub created: Timestamp,
    /// The start of the first prompt.
    pub title: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SessionSummary {
    #[serde(flatten)]
    pub header: SessionHeader,
    pub updated: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Title {
    pub session: SessionId,
    pub text: String,
    /// By the user, and not by a model.
    pub is_given: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SummaryRecord {
    Entry(Summary),
    Switched { is_on: bool },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    pub at: Timestamp,
    /// The first place in the session's log that it does not cover.
    pub next: usize,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SummaryState {
    #[default]
    Off,
    On,
    /// By an error.
    Paused,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SearchHit {
    #[serde(flatten)]
    pub session: SessionSummary,
    pub snippet: String,
}

/// What counts of a stored session, to be read by a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StoredConversation {
    pub header: SessionHeader,
    pub entries: Vec<Entry>,
    /// Lines that could not be read.
    pub damaged: usize,
}

pub struct StoredSession {
    pub header: SessionHeader,
    /// The kind of each entry, so that only those that matter need be read. A damaged one may have none.
    pub outline: Vec<Option<EntryKind>>,
    pub log: Arc<dyn SessionLog>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    #[error("{holder} is using this session; close that one, or work in a copy with `magi sessions fork`")]
    Busy { holder: String },
    #[error("this session's log or its lock has been moved or removed, so nothing more is written to it")]
    LockLost,
    #[error("this session has format {0}, which needs a newer magi")]
    NewerFormat(u32),
    #[error("no space left to write {0}; free some and try again")]
    Full(PathBuf),
    #[error("{path}: {cause}")]
    Other { path: PathBuf, cause: String },
}
