//! Diffs, and the comments on them.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::StoreError;

/// A worktree's comments. Every call blocks.
#[cfg_attr(feature = "mock", mockall::automock)]
pub trait Comments: Send + Sync {
    fn load(&self, root: &Path) -> Result<CommentBook, StoreError>;

    /// Stores `new` if what is stored is still `old`, and says whether it was.
    fn swap(&self, root: &Path, old: &CommentBook, new: &CommentBook) -> Result<bool, StoreError>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CommentBook {
    /// Ids are never used twice.
    pub last_id: u32,
    pub comments: Vec<StoredComment>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredComment {
    pub id: u32,
    /// From the project root.
    pub path: PathBuf,
    pub side: Side,
    /// The diff whose old side it is on.
    pub scope: DiffScope,
    pub anchor: Anchor,
    pub text: String,
    pub is_resolved: bool,
    pub is_sent: bool,
}

/// What a comment was written on, by which it is found again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Anchor {
    /// From 1.
    pub line: usize,
    pub lines: Vec<String>,
    /// The neighbours, nearest first.
    pub above: Vec<String>,
    pub below: Vec<String>,
    /// How often the same lines stood elsewhere, and the most neighbours that such a twin shared.
    pub twins: usize,
    pub twin_score: usize,
    pub file_fingerprint: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Old,
    New,
}

/// What the working tree is compared with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DiffScope {
    /// `HEAD`.
    #[default]
    Uncommitted,
    /// The files that the last turn with changes changed, as they were before it.
    LastTurn,
    /// Where the branch left this one, or else the main one.
    Branch(Option<String>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FileDiff {
    /// From the project root.
    #[serde(with = "crate::exact_path")]
    #[schemars(with = "crate::exact_path::Written")]
    pub path: PathBuf,
    pub status: FileStatus,
    pub renamed_from: Option<String>,
    pub added: usize,
    pub removed: usize,
    /// Those of a unified diff.
    pub hunks: String,
    /// What the hunks cannot show, such as that it is binary.
    pub remark: Option<String>,
    /// It changes when either side does.
    pub version: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
    Renamed,
}

/// A comment, at the place where it is now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Comment {
    pub id: u32,
    #[serde(with = "crate::exact_path")]
    #[schemars(with = "crate::exact_path::Written")]
    pub path: PathBuf,
    pub side: Side,
    /// For a stale one, where it was written.
    pub line: usize,
    pub end_line: usize,
    pub text: String,
    /// The lines that it was written on.
    pub anchored_text: String,
    /// They are gone, or cannot be told from others.
    pub stale: bool,
    pub resolved: bool,
    pub sent: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum ReviewAction {
    /// `path` is absolute, or from the starting folder.
    Add {
        scope: DiffScope,
        #[serde(with = "crate::exact_path")]
        #[schemars(with = "crate::exact_path::Written")]
        path: PathBuf,
        side: Side,
        line: usize,
        end_line: usize,
        text: String,
    },
    Edit {
        id: u32,
        text: String,
    },
    Resolve {
        id: u32,
        resolved: bool,
    },
    Delete {
        id: u32,
    },
    /// Undoes one hunk, counted from 0, or the whole file, if its diff is still that `version`.
    Revert {
        scope: DiffScope,
        #[serde(with = "crate::exact_path")]
        #[schemars(with = "crate::exact_path::Written")]
        path: PathBuf,
        version: String,
        hunk: Option<usize>,
    },
    UndoRevert,
}

/// The word in a prompt that sends the unresolved comments along.
pub const COMMENTS_TAG: &str = "#diff-changes";
