//! What magi keeps under `$MC_HOME`.

mod failure;
mod profile;
mod sessions;

pub use profile::DiskProfile;
pub use sessions::DiskSessions;
