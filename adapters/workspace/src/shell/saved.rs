use std::cmp::Reverse;
use std::io;
use std::path::Path;

use ports::{Quota, SavedOutput};
use support::{Access, create_private_folder, open_protected};

pub fn create(folder: &Path, kept: Quota) -> io::Result<SavedOutput> {
    create_private_folder(folder)?;
    // The names begin with the time, so they sort by age.
    let mut older: Vec<_> = fs_err::read_dir(folder)?.flatten().collect();
    older.sort_by_cached_key(|entry| Reverse(entry.file_name()));
    let mut bytes = 0;
    for (entry, newer) in older.iter().zip(1..) {
        bytes += entry.metadata().map_or(0, |found| found.len());
        if newer >= kept.files || bytes > kept.bytes {
            // Another process may have removed it first.
            let _ = fs_err::remove_file(entry.path());
        }
    }
    let path = folder.join(format!("{}.log", uuid::Uuid::now_v7().simple()));
    let file = open_protected(&path, Access::Create).map_err(io::Error::other)?;
    Ok(SavedOutput { path, file: Box::new(file) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_go_when_there_are_too_many_or_too_much() {
        for kept in [Quota { files: 3, bytes: 100 }, Quota { files: 100, bytes: 8 }] {
            let folder = tempfile::tempdir().unwrap();
            let save = |_| {
                let mut saved = create(folder.path(), kept).unwrap();
                saved.file.write_all(b"four").unwrap();
                saved.path
            };
            assert_eq!([(); 5].map(save).map(|path| path.exists()), [false, false, true, true, true]);
        }
    }
}
