//! A project's files, the search through them, and the shell.

mod files;
#[cfg_attr(not(target_os = "linux"), path = "no_sandbox.rs")]
mod sandbox;
mod search;
mod shell;

pub use files::DiskFiles;
pub use sandbox::run_if_holder;
pub use search::TreeSearch;
pub use shell::SystemShell;
