//! One file of review comments for each worktree. `sample-v1.json` must open in every later version.

use std::path::{Path, PathBuf};

use ports::{Anchor, CommentBook, Comments, DiffScope, FileError, Side, StoreError, StoredComment};
use serde::{Deserialize, Serialize};
use support::{lock_file, name_for, read_protected, write_private};

use crate::failure::{At, invalid};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 256 << 20;

pub struct DiskComments {
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Book {
    version: u32,
    /// For whoever looks into the folder.
    root: String,
    last_id: u32,
    comments: Vec<Record>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    id: u32,
    #[serde(with = "ports::exact_path")]
    path: PathBuf,
    side: Side,
    scope: DiffScope,
    text: String,
    resolved: bool,
    sent: bool,
    #[serde(with = "StoredAnchor")]
    anchor: Anchor,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Anchor")]
struct StoredAnchor {
    line: usize,
    lines: Vec<String>,
    above: Vec<String>,
    below: Vec<String>,
    twins: usize,
    twin_score: usize,
    file_fingerprint: u64,
}

impl DiskComments {
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join("comments") }
    }

    fn path(&self, root: &Path) -> PathBuf {
        self.folder.join(name_for(root) + ".json")
    }
}

impl Comments for DiskComments {
    fn load(&self, root: &Path) -> Result<CommentBook, StoreError> {
        let path = self.path(root);
        let book: Book = match read_protected(&path, MAX_BYTES) {
            Err(FileError::NotFound) => return Ok(CommentBook::default()),
            bytes => serde_json::from_slice(&bytes.at(&path)?).map_err(|error| invalid(&path, error))?,
        };
        if book.version > VERSION {
            return Err(invalid(&path, "it was written by a newer magi"));
        }
        let comment = |Record { id, path, side, scope, text, resolved, sent, anchor }| StoredComment {
            id,
            path,
            side,
            scope,
            anchor,
            text,
            is_resolved: resolved,
            is_sent: sent,
        };
        Ok(CommentBook { last_id: book.last_id, comments: book.comments.into_iter().map(comment).collect() })
    }

    fn swap(&self, root: &Path, old: &CommentBook, new: &CommentBook) -> Result<bool, StoreError> {
        let (path, lock_path) = (self.path(root), self.folder.join("lock"));
        let _lock = lock_file(&lock_path).at(&lock_path)?;
        if self.load(root)? != *old {
            return Ok(false);
        }
        let record = |StoredComment { id, path, side, scope, anchor, text, is_resolved, is_sent }| Record {
            id,
            path,
            side,
            scope,
            text,
            resolved: is_resolved,
            sent: is_sent,
            anchor,
        };
        let comments = new.comments.iter().cloned().map(record).collect();
        let book = Book { version: VERSION, root: root.display().to_string(), last_id: new.last_id, comments };
        let text = serde_json::to_string(&book).map_err(|error| invalid(&path, error))? + "\n";
        write_private(&path, text.as_bytes()).at(&path).map(|()| true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_opens_and_is_written_back_unless_someone_wrote_first() {
        let (home, root, sample) =
            (tempfile::tempdir().unwrap(), Path::new("/project"), include_str!("comments/sample-v1.json"));
        let store = DiskComments::new(home.path());
        support::create_private_folder(&store.folder).unwrap();
        fs_err::write(store.path(root), sample).unwrap();
        let (book, empty) = (store.load(root).unwrap(), CommentBook::default());
        assert_eq!([&empty, &book].map(|old| store.swap(root, old, &empty).unwrap()), [false, true]);
        assert!(store.swap(root, &empty, &book).unwrap());
        assert_eq!(fs_err::read_to_string(store.path(root)).unwrap(), sample);
    }
}
