//! A project's files, the search through them, their history, and the shell with its sandbox.

mod files;
mod git;
#[cfg_attr(not(target_os = "linux"), path = "no_sandbox.rs")]
mod sandbox;
mod search;
mod shell;
mod snapshots;

pub use files::DiskFiles;
pub use git::Git;
pub use sandbox::run_if_holder;
pub use search::TreeSearch;
pub use shell::SystemShell;
pub use snapshots::DiskSnapshots;
