//! The list of files: those that changed, then any others that have open comments.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ports::{Comment, FileDiff, FileStatus};

#[derive(Default)]
pub struct Files {
    pub listed: Vec<FileDiff>,
    /// How many of them have changed, once that is known.
    pub changed: Option<Result<usize, String>>,
    pub comments: Vec<Comment>,
    pub chosen: usize,
    /// With the version that was seen, so that a file which changes again is unseen again.
    seen: HashSet<(PathBuf, String)>,
}

impl Files {
    pub fn current(&self) -> Option<&FileDiff> {
        self.listed.get(self.chosen)
    }

    pub fn comments_on<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Comment> {
        self.comments.iter().filter(move |comment| comment.path == path)
    }

    pub fn comments_here(&self) -> Vec<Comment> {
        self.current().into_iter().flat_map(|file| self.comments_on(&file.path)).cloned().collect()
    }

    pub fn is_seen(&self, file: &FileDiff) -> bool {
        self.seen.contains(&(file.path.clone(), file.version.clone()))
    }

    /// Whether it is now seen.
    pub fn toggle_seen(&mut self) -> bool {
        let Some(key) = self.current().map(|file| (file.path.clone(), file.version.clone())) else { return false };
        !self.seen.remove(&key) && self.seen.insert(key)
    }

    /// Whether there was a file in that direction.
    pub fn step(&mut self, by: isize) -> bool {
        self.chosen
            .checked_add_signed(by)
            .filter(|next| *next < self.listed.len())
            .map(|next| self.chosen = next)
            .is_some()
    }

    pub fn forget_diffs(&mut self) {
        (self.listed, self.changed, self.chosen) = (Vec::new(), None, 0);
    }

    pub fn set_diffs(&mut self, diffs: Result<Vec<FileDiff>, String>) {
        self.changed = Some(diffs.as_ref().map(Vec::len).map_err(String::clone));
        self.relist(diffs.unwrap_or_default());
    }

    pub fn set_comments(&mut self, comments: Vec<Comment>) {
        self.comments = comments;
        if let Some(changed) = &self.changed {
            self.relist(self.listed[..*changed.as_ref().unwrap_or(&0)].to_vec());
        }
    }

    fn relist(&mut self, mut listed: Vec<FileDiff>) {
        for comment in self.comments.iter().filter(|comment| !comment.resolved) {
            if listed.iter().all(|file| file.path != comment.path) {
                listed.push(unchanged(comment.path.clone()));
            }
        }
        let same = self.current().and_then(|current| listed.iter().position(|file| file.path == current.path));
        self.chosen = same.unwrap_or(self.chosen.min(listed.len().saturating_sub(1)));
        self.listed = listed;
    }
}

fn unchanged(path: PathBuf) -> FileDiff {
    let (status, remark) = (FileStatus::Modified, Some("unchanged here".to_owned()));
    FileDiff {
        path,
        status,
        renamed_from: None,
        added: 0,
        removed: 0,
        hunks: String::new(),
        remark,
        version: String::new(),
    }
}
