//! What magi keeps under `$MC_HOME`.

mod comments;
mod failure;
mod lines;
mod profile;
mod sessions;

pub use comments::DiskComments;
pub use profile::DiskProfile;
pub use sessions::{DiskLogScanner, DiskSessions};
