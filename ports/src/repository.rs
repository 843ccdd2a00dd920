use std::path::{Path, PathBuf};

use crate::State;

/// A git repository. Every call blocks. Those that only read run no program that its config names.
#[cfg_attr(feature = "mock", mockall::automock)]
pub trait Repository: Send + Sync {
    /// Checks `branch` out at `path`. A branch that does not exist starts at `HEAD`.
    fn add_worktree(&self, root: &Path, path: &Path, branch: &str) -> Result<(), String>;

    /// The commit at which `HEAD` left `branch`.
    fn merge_base(&self, root: &Path, branch: &str) -> Result<String, String>;

    /// Whether git stores this file with LF, whatever endings it has in the working tree.
    fn converts_endings(&self, root: &Path, path: &Path) -> bool;

    /// The paths that may differ between a commit and the working tree, untracked ones too, each as the commit has it.
    /// With no commit it is `HEAD`, which may not exist yet.
    fn differing(&self, root: &Path, commit: &Option<String>) -> Result<Vec<(PathBuf, State)>, String>;
}
