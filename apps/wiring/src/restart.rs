//! Starts this program anew in place, from the executable that is now at its path.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use ports::{Flags, SessionId};

use crate::Hosting;

/// All that the interface needs to come back as it was, in a new process.
#[derive(Clone, Debug, PartialEq)]
pub struct Reopening {
    /// Absent if nothing was stored.
    pub session: Option<SessionId>,
    pub flags: Flags,
    pub place: Hosting,
    pub draft: String,
}

/// Once the file has been replaced, the system no longer gives its path, so it is taken at the start.
pub fn executable() -> &'static Path {
    static PATH: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::current_exe().and_then(std::fs::canonicalize).unwrap_or_default());
    &PATH
}

/// Returns only if it fails. A draft may be too long for an argument, so it goes by a private file.
pub fn restart(arguments: Vec<OsString>, draft: &str) -> io::Error {
    let mut command = Command::new(executable());
    command.args(arguments);
    if draft.is_empty() {
        return command.arg("--restarted").exec();
    }
    let saving = || {
        let mut file = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile()?;
        file.write_all(draft.as_bytes()).map(|()| file)
    };
    match saving() {
        Ok(file) => command.arg("--restarted").arg("--draft").arg(file.path()).exec(),
        Err(error) => error,
    }
}

const DRAFT_PREFIX: &str = "magi-draft-";

/// What the new process is left by the old one.
pub struct Restarted {
    pub draft: String,
}

impl Restarted {
    /// Deletes the file that `restart` made.
    pub fn taking(draft: Option<&Path>) -> Self {
        Self { draft: draft.and_then(take_draft).unwrap_or_default() }
    }
}

fn take_draft(path: &Path) -> Option<String> {
    path.file_name()?.to_str().filter(|name| name.starts_with(DRAFT_PREFIX))?;
    std::fs::read_to_string(path).ok().inspect(|_| drop(std::fs::remove_file(path)))
}
