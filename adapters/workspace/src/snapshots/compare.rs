//! What differs between two manifests.

use std::cell::LazyCell;
use std::collections::HashSet;

use ports::{Change, Changes, FileError, Tree};

use super::manifest::{Entry, Manifest, pairs};
use super::store::Store;
use crate::Git;

pub fn changes(before: &Manifest, after: &Manifest) -> Changes {
    let mut changes = Changes::default();
    let inodes = LazyCell::new(|| before.entries.iter().map(|entry| entry.stat.inode).collect::<HashSet<_>>());
    for (old, new) in pairs(&before.entries, &after.entries) {
        let is_same = |(old, new): (&Entry, &Entry)| {
            old.stat == new.stat && (old.hash() == new.hash() || old.hash().zip(new.hash()).is_none())
        };
        let Some(entry) = old.or(new).filter(|_| !old.zip(new).is_some_and(is_same)) else { continue };
        let mut leave_out = |reason| changes.left_out.push(format!("{}: {reason}", entry.path().display()));
        // It was there all along, ignored or elsewhere. To call it new would have a rewind delete the only copy.
        if old.is_none() && entry.stat.born < before.taken && !inodes.contains(&entry.stat.inode) {
            if entry.stat.changed >= before.taken {
                leave_out("it was ignored before");
            }
            continue;
        }
        match (old.map(Entry::node).transpose(), new.map(Entry::node).transpose()) {
            (Ok(before), Ok(after)) if before == after => {}
            (Ok(before), Ok(after)) => {
                changes.files.push(Change { path: entry.path().to_owned(), before, after, lines: None })
            }
            (Err(reason), _) | (_, Err(reason)) => leave_out(reason),
        }
    }
    changes.files.sort_by(|a, b| a.path.cmp(&b.path));
    changes
}

/// Copies what only git has, since its history can be rewritten. Past the budget, git's copy has to do.
pub fn secure(changes: &Changes, tree: &Tree, store: &Store, git: &Git) -> Result<(), FileError> {
    let ids = changes
        .files
        .iter()
        .flat_map(|change| change.before.iter().chain(&change.after))
        .filter_map(|node| node.content());
    let lacking: Vec<_> = ids.filter(|id| !store.renew(id)).collect();
    let (mut ids, mut copied, mut result) = (lacking.iter(), 0, Ok(()));
    git.blobs(&tree.root, &lacking, tree.limits.file_bytes, |content| {
        if let (Some(id), Ok(content)) = (ids.next(), content)
            && copied < tree.limits.copied_bytes
            && result.is_ok()
        {
            copied += content.len() as u64;
            result = store.write(id, &content);
        }
    });
    result
}
