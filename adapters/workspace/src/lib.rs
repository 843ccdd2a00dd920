//! A project's files, the search through them, and the shell.

mod files;
mod search;
mod shell;

pub use files::DiskFiles;
pub use search::TreeSearch;
pub use shell::SystemShell;
