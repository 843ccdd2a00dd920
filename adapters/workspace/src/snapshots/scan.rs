//! Brings the latest manifest up to date with the tree.

use std::collections::HashMap;
use std::ffi::OsString;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ports::{BlobId, FileError, Tree};

use super::manifest::{Content, Entry, Manifest};
use super::store::{Store, hash};
use super::{node, walk};
use crate::Git;

/// Copying this many files is quicker than asking git whether it has them.
const FEW: usize = 32;

/// What git's `HEAD` holds, by path.
type Committed = HashMap<OsString, BlobId>;

/// At the start of a turn.
pub fn before(tree: &Tree, store: &Store, git: &Git) -> Result<(), FileError> {
    let (last, head, mut next) = std::thread::scope(|scope| {
        let known = scope.spawn(|| (store.latest(), git.head(&tree.root)));
        let next = listed(tree);
        let (last, head) = known.join().expect("loading does not panic");
        next.map(|next| (last, head, next))
    })?;
    walk::add_unseen(tree, &mut next.entries, last.entries.iter().filter(|entry| entry.is_tracked));
    carry_over(&last, &mut next.entries);
    retry(tree, &mut next.entries);
    let mut committed = Committed::new();
    if head != last.head || next.entries.iter().filter(|entry| entry.is_unread()).count() > FEW {
        committed = git.committed(&tree.root);
        walk::mark_tracked(tree, &mut next.entries, &committed);
        // History can be rewritten, so only what is in `HEAD` can be leant on.
        for entry in &mut next.entries {
            if matches!(entry.content, Content::InGit(hash) if committed.get(entry.path().as_os_str()) != Some(&hash.into()))
            {
                entry.content = Content::None;
            }
        }
    }
    (next.head, next.ignored) = (head, walk::passed_over(tree, &next.entries));
    next.copied = last.copied + read_all(tree, store, &committed, &mut next.entries)?;
    if !last.entries.is_empty()
        && (&next.entries, &next.head, &next.ignored) == (&last.entries, &last.head, &last.ignored)
    {
        return store.stamp(next.taken);
    }
    drop((last, committed));
    save(tree, store, &mut next)
}

/// At its end. Every path of `earlier` is looked for, so that one that has since become ignored is not taken for deleted.
pub fn after(tree: &Tree, store: &Store, earlier: &Manifest) -> Result<Manifest, FileError> {
    let mut next = Manifest { head: earlier.head.clone(), ignored: earlier.ignored.clone(), ..listed(tree)? };
    walk::add_unseen(tree, &mut next.entries, earlier.entries.iter());
    carry_over(earlier, &mut next.entries);
    // Both sides of a change are copied, whatever git has.
    next.copied = earlier.copied + read_all(tree, store, &Committed::new(), &mut next.entries)?;
    if next.entries != earlier.entries {
        save(tree, store, &mut next)?;
    }
    Ok(next)
}

fn listed(tree: &Tree) -> Result<Manifest, FileError> {
    Ok(Manifest { taken: Manifest::now(), entries: walk::walk(tree)?, ..Manifest::default() })
}

/// A file whose times and size are as last seen is not read again.
fn carry_over(last: &Manifest, entries: &mut [Entry]) {
    let mut known = last.entries.iter().peekable();
    for entry in entries {
        while known.next_if(|old| old.path < entry.path).is_some() {}
        if let Some(old) = known.peek().filter(|old| old.path == entry.path) {
            entry.is_tracked = old.is_tracked;
            let is_same = old.stat == entry.stat && last.is_settled(old);
            entry.content = if is_same { old.content } else { Content::None };
        }
    }
}

/// Gives another chance to what could not be read, and to what there is room for by now.
fn retry(tree: &Tree, entries: &mut [Entry]) {
    let copies = entries.iter().filter(|entry| matches!(entry.content, Content::Copied(_)));
    let mut room = tree.limits.copied_bytes.saturating_sub(copies.map(|entry| entry.stat.size).sum());
    for entry in entries {
        match entry.content {
            Content::OverBudget if entry.stat.size <= room => room -= entry.stat.size,
            Content::Unreadable => {}
            _ => continue,
        }
        entry.content = Content::None;
    }
}

fn save(tree: &Tree, store: &Store, next: &mut Manifest) -> Result<(), FileError> {
    if next.copied > tree.limits.stored_bytes / 16 {
        store.prune(tree.limits, next);
        next.copied = 0;
    }
    store.save_latest(next)
}

/// Hashes each unread file, copies those that git lacks, and gives the bytes copied. Small files get the budget first.
fn read_all(tree: &Tree, store: &Store, committed: &Committed, entries: &mut [Entry]) -> Result<u64, FileError> {
    let mut unread: Vec<_> = entries.iter_mut().filter(|entry| entry.is_unread()).collect();
    unread.sort_by_key(|entry| entry.stat.size);
    let (limits, copied) = (tree.limits, AtomicU64::new(0));
    let read = |entry: &&mut Entry| {
        let (in_git, size) = (committed.get(entry.path().as_os_str()), entry.stat.size);
        let has_room = || copied.load(Relaxed) + size <= limits.copied_bytes;
        if in_git.is_none() && size <= limits.file_bytes && !has_room() {
            return Ok(Content::OverBudget);
        }
        let bytes = match node::content(&tree.root.join(entry.path()), entry.stat.kind(), limits.file_bytes) {
            Ok(bytes) => bytes,
            Err(FileError::TooLarge { .. }) => return Ok(Content::TooLarge),
            Err(_) => return Ok(Content::Unreadable),
        };
        let hash = hash(&bytes);
        match hash.into() {
            id if in_git == Some(&id) => Ok(Content::InGit(hash)),
            // Under LFS or a cipher, git's bytes are never the file's.
            _ if !has_room() => Ok(Content::OverBudget),
            id => {
                copied.fetch_add(bytes.len() as u64, Relaxed);
                store.write(&id, &bytes).map(|()| Content::Copied(hash))
            }
        }
    };
    for (content, entry) in support::spread(&unread, || read).into_iter().zip(unread) {
        entry.content = content?;
    }
    Ok(copied.into_inner())
}
