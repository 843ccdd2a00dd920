//! What differs between two manifests.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use ports::{Change, Changes, FileError, Node, Tree};

use super::manifest::{Entry, Manifest, pairs};
use super::store::Store;
use crate::Git;

/// A build's `clean` removes thousands.
const MAX_NAMED_VANISHED: usize = 20;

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
        let is_older = || entry.stat.born < before.taken && !inodes.contains(&entry.stat.inode);
        if old.is_none() && (before.ignores(entry.path()) || is_older()) {
            if entry.stat.changed >= before.taken {
                leave_out("it was ignored before");
            }
            continue;
        }
        match (old.map(Entry::node).transpose(), new.map(Entry::node).transpose()) {
            (Ok(before), Ok(after)) if before == after => {}
            (Ok(before), Ok(after)) => changes.files.push(Change::new(entry.path().to_owned(), before, after)),
            (Err(reason), _) | (_, Err(reason)) => leave_out(reason),
        }
    }
    changes.files.sort_by(|a, b| a.path.cmp(&b.path));
    changes
}

/// The ignored files and folders that are gone. Nothing holds them, but the user should know.
pub fn vanished(before: &Manifest, tree: &Tree) -> Vec<String> {
    let paths = before.ignored.iter().map(|path| Path::new(OsStr::from_bytes(path)));
    let mut gone = paths.filter(|path| tree.root.join(path).symlink_metadata().is_err());
    let named =
        gone.by_ref().take(MAX_NAMED_VANISHED).map(|path| format!("{}: it was ignored, and is gone", path.display()));
    let mut lines: Vec<_> = named.collect();
    lines.extend(Some(gone.count()).filter(|more| *more > 0).map(|more| format!("{more} more ignored files are gone")));
    lines
}

/// Copies what only git has, since its history can be rewritten. Past the budget, git's copy has to do. What git has
/// lost meanwhile is left out, so that the rest can still be rewound.
pub fn secure(changes: &mut Changes, tree: &Tree, store: &Store, git: &Git) -> Result<(), FileError> {
    let nodes = changes.files.iter().flat_map(|change| change.before.iter().chain(&change.after));
    let lacking: Vec<_> = nodes.filter_map(Node::content).filter(|id| !store.renew(id)).collect();
    let (mut ids, mut lost, mut copied, mut result) = (lacking.iter(), HashSet::new(), 0, Ok(()));
    git.blobs(&tree.root, &lacking, tree.limits.file_bytes, |content| match (ids.next(), content) {
        (Some(id), Err(_)) => drop(lost.insert((*id).clone())),
        (Some(id), Ok(content)) if copied < tree.limits.copied_bytes && result.is_ok() => {
            copied += content.len() as u64;
            result = store.write(id, &content);
        }
        _ => {}
    });
    let is_lost = |change: &mut Change| change.before.iter().filter_map(Node::content).any(|id| lost.contains(id));
    let gone = changes.files.extract_if(.., is_lost);
    changes.left_out.extend(gone.map(|change| format!("{}: git no longer has its content", change.path.display())));
    result
}
