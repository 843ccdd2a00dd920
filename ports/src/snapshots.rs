//! Versions of a project's files, stored by content.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::FileError;

/// Every call blocks. None touches the user's `.git`.
#[cfg_attr(feature = "mock", mockall::automock)]
pub trait Snapshots: Send + Sync {
    /// Records every file that is not ignored.
    fn take(&self, tree: &Tree) -> Result<SnapshotId, FileError>;

    /// How the tree now differs from a snapshot.
    fn compare(&self, tree: &Tree, since: &SnapshotId) -> Result<Comparison, FileError>;

    /// Copies those of these contents that only git has, as far as the limits allow. Gives those that git has lost.
    fn secure(&self, tree: &Tree, ids: &[BlobId]) -> Result<Vec<BlobId>, FileError>;

    /// What was at each of these paths from the root. One that the snapshot knows nothing of is left out.
    fn recorded(&self, root: &Path, snapshot: &SnapshotId, paths: &[PathBuf]) -> BTreeMap<PathBuf, State>;

    /// The snapshot will not be compared again.
    fn release(&self, root: &Path, snapshot: &SnapshotId);

    /// Deletes these contents unless a snapshot needs them, or with no list all that is stored for the project.
    /// A snapshot that is older than `held_for` goes first.
    fn forget(&self, root: &Path, ids: &Option<Vec<BlobId>>, held_for: Duration);

    fn keep(&self, root: &Path, content: &[u8]) -> Result<BlobId, FileError>;

    /// From the store, or else from git.
    fn contents(&self, root: &Path, ids: &[BlobId], limit: u64) -> Vec<Result<Vec<u8>, FileError>>;

    /// What is at `path` now. No link is followed.
    fn look(&self, path: &Path, limit: u64) -> Result<Option<Node<Vec<u8>>>, FileError>;

    /// Makes each path exactly this, in any order. A folder is removed only if it is empty.
    fn put(&self, placements: &[Placement]) -> Vec<Result<(), FileError>>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pub path: PathBuf,
    pub node: Option<Node<Vec<u8>>>,
    /// If the file that is there has hard links, they get the content too.
    pub keeps_links: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub root: PathBuf,
    /// Never entered.
    pub excluded: Vec<PathBuf>,
    pub limits: SnapshotLimits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SnapshotLimits {
    pub file_bytes: u64,
    /// What one snapshot may copy.
    pub copied_bytes: u64,
    /// Past this, the oldest contents of a project go.
    pub stored_bytes: u64,
    pub entries: usize,
    /// After this, a snapshot that was never released keeps no content from going.
    pub held_for: Duration,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Comparison {
    pub differences: Vec<Difference>,
    /// Names that the snapshot passed over, and that no longer exist.
    pub gone: Vec<PathBuf>,
}

/// A path whose content or stamp is not as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub path: PathBuf,
    pub before: Result<State, Unrecorded>,
    pub after: Result<State, Unrecorded>,
    /// Set if the snapshot does not list the path.
    pub arrival: Option<Arrival>,
    /// It has hard links, and was changed in place.
    pub keeps_links: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unrecorded {
    TooLarge,
    OverBudget,
    Unreadable,
}

/// The clues to where a file came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arrival {
    /// The snapshot passed over this name, or that of a folder above it.
    pub was_passed_over: bool,
    pub is_older_than_snapshot: bool,
    /// The snapshot lists the same file under another name.
    pub is_renamed: bool,
    /// It has been written or moved since.
    pub is_touched: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct SnapshotId(pub String);

/// What git would call this content.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct BlobId(pub String);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Node<Content> {
    File {
        mode: u32,
        content: Content,
    },
    /// Its content is its target.
    Link {
        content: Content,
    },
    Folder {
        mode: u32,
    },
}

impl<Content> Node<Content> {
    pub fn content(&self) -> Option<&Content> {
        match self {
            Self::File { content, .. } | Self::Link { content } => Some(content),
            Self::Folder { .. } => None,
        }
    }

    /// The same node, with its content in another form.
    pub fn try_map<T, E>(&self, convert: impl FnOnce(&Content) -> Result<T, E>) -> Result<Node<T>, E> {
        Ok(match self {
            Self::File { mode, content } => Node::File { mode: *mode, content: convert(content)? },
            Self::Link { content } => Node::Link { content: convert(content)? },
            Self::Folder { mode } => Node::Folder { mode: *mode },
        })
    }
}

/// `None` is a path with nothing there.
pub type State = Option<Node<BlobId>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    /// From the project root, or absolute if it is outside.
    #[serde(with = "crate::exact_path")]
    #[schemars(with = "crate::exact_path::Written")]
    pub path: PathBuf,
    pub before: State,
    pub after: State,
    /// Lines added and removed, where they were counted.
    pub lines: Option<(usize, usize)>,
    /// Someone else changed it too, so `after` holds work that is not the turn's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_shared: bool,
    /// It was changed in place under all of its hard links, and goes back that way. Else the other names are left alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_links: bool,
}

impl Change {
    pub fn new(path: PathBuf, before: State, after: State) -> Self {
        Self { path, before, after, lines: None, is_shared: false, keeps_links: false }
    }

    pub fn is_of_folder(&self) -> bool {
        self.before.iter().chain(&self.after).all(|node| node.content().is_none())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Changes {
    /// In path order.
    pub files: Vec<Change>,
    /// What changed but cannot be put back, each with the reason.
    pub left_out: Vec<String>,
}
