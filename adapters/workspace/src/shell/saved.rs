use std::io;
use std::path::Path;

use ports::SavedOutput;
use support::{Access, create_private_folder, open_protected};

/// Older files go, which bounds the folder's size.
const KEPT_FILES: usize = 100;

pub fn create(folder: &Path) -> io::Result<SavedOutput> {
    create_private_folder(folder)?;
    // The names begin with the time, so they sort by age.
    let mut old: Vec<_> = fs_err::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    old.sort_unstable();
    for path in old.iter().rev().skip(KEPT_FILES - 1) {
        // Another process may have removed it first.
        let _ = fs_err::remove_file(path);
    }
    let path = folder.join(format!("{}.log", uuid::Uuid::now_v7().simple()));
    let file = open_protected(&path, Access::Create).map_err(io::Error::other)?;
    Ok(SavedOutput { path, file: Box::new(file) })
}
