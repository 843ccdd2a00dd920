use std::path::{Path, PathBuf};

use crate::Cancel;

/// Searches a tree. Every call blocks, skips `.git`, follows no link, and gives its results in path order.
#[cfg_attr(feature = "mock", mockall::automock)]
pub trait Search: Send + Sync {
    /// The matching lines of each text file, with their context.
    fn grep(&self, query: &GrepQuery, cancel: &Cancel) -> Result<Found<GrepLine>, SearchError>;

    fn find(&self, query: &FindQuery, cancel: &Cancel) -> Result<Found<PathBuf>, SearchError>;

    /// Whether `scope` holds more than `count` entries. It stops counting once it knows.
    fn holds_more_than(&self, scope: &Scope, count: usize, cancel: &Cancel) -> bool;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// A folder or one file.
    pub path: PathBuf,
    /// Also visit what `.gitignore` and its kin exclude.
    pub include_ignored: bool,
    /// A glob on the path below `path`. One with no `/` matches a name at any depth.
    pub glob: Option<String>,
    /// Files and folders that are never entered.
    pub excluded: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default)]
pub struct GrepQuery {
    pub scope: Scope,
    /// Files that are searched only if the scope names them.
    pub skips: Option<fn(&Path) -> bool>,
    pub pattern: String,
    pub ignore_case: bool,
    /// Lines to give on each side of a match.
    pub context: usize,
    pub max_lines: usize,
    /// Of a longer line, this many bytes around its first match are kept.
    pub max_line_bytes: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FindQuery {
    pub scope: Scope,
    pub max_paths: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found<T> {
    /// The first results, up to the query's limit.
    pub items: Vec<T>,
    /// How many matches there are in all.
    pub total: usize,
    /// How many files and folders the walk saw.
    pub visited: usize,
    /// How many of them could not be read.
    pub unreadable: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GrepLine {
    pub path: PathBuf,
    pub number: u64,
    pub text: String,
    /// False for a line of context.
    pub is_match: bool,
    /// The line was longer than the query allows.
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SearchError {
    #[error("the pattern is not a valid regular expression: {0}")]
    Regex(String),
    #[error("the glob is not valid: {0}")]
    Glob(String),
}
