//! The folder that a launch's commands see as `/tmp`.

use std::fs::File;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

const PREFIX: &str = "magi-sandbox-tmp-";
/// A younger folder may be one that its maker is about to lock.
const SETTLED: Duration = Duration::from_secs(60);

pub struct TempFolder {
    pub path: PathBuf,
    _folder: TempDir,
    /// Tells others that it is in use. The kernel lets go of it however we end.
    _lock: File,
}

impl TempFolder {
    pub fn create(parent: &Path) -> io::Result<Self> {
        let parent = parent.canonicalize()?;
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .permissions(PermissionsExt::from_mode(0o700))
            .tempdir_in(&parent)?;
        let lock = File::open(&folder)?;
        // Where folders cannot be locked, none can be swept either.
        let _ = lock.try_lock();
        std::thread::spawn(move || sweep(&parent));
        Ok(Self { path: folder.path().to_owned(), _folder: folder, _lock: lock })
    }
}

/// Removes those of the user's that a killed magi left behind.
fn sweep(parent: &Path) {
    let entries = std::fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())) {
        let is_old_and_ours = entry.metadata().is_ok_and(|found| {
            let age = found.modified().ok().and_then(|time| time.elapsed().ok());
            found.is_dir() && found.uid() == rustix::process::geteuid().as_raw() && age > Some(SETTLED)
        });
        if is_old_and_ours && File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok()) {
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_abandoned_folder_is_swept() {
        let parent = tempfile::tempdir().unwrap();
        let in_use = TempFolder::create(parent.path()).unwrap();
        let [abandoned, new, users] =
            [&format!("{PREFIX}old"), &format!("{PREFIX}new"), "magi-clone"].map(|name| parent.path().join(name));
        [&abandoned, &new, &users].iter().for_each(|path| std::fs::create_dir(path).unwrap());
        for path in [&in_use.path, &users, &abandoned] {
            File::open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        }
        sweep(parent.path());
        assert_eq!([&in_use.path, &abandoned, &new, &users].map(|path| path.exists()), [true, false, true, true]);
    }
}
